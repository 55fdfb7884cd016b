"""What the original's runs with random rounding allow a port, and when they are asked for."""

from types import SimpleNamespace

import numpy as np
import pytest

from porting_kit.compare.tolerance import Tolerance
from porting_kit.experiments.rounding_noise import RoundingNoise
from porting_kit.recording.layout import DeviceCode
from porting_kit.verdict.evidence import PortEvidence, Rerun
from porting_kit.verdict.judge import judge
from porting_kit.verdict.runs import judge_runs
from tests.verdict.records import FLOATS, INTEGERS, changed, judged, outcome, reference, run, unwritten

ORIGINAL = reference(run(FLOATS))
SLIGHT = FLOATS * np.float32(1.0001)


def evidence_for(port, rounds=True):
    original = SimpleNamespace(code=DeviceCode(rounds=rounds), reference=ORIGINAL)
    noise = RoundingNoise(original, lambda reference, tolerance: judge_runs(reference, [port], tolerance))
    return PortEvidence((port,), reruns=(Rerun(noise),))


@pytest.mark.parametrize(
    ("port", "rounds", "tolerance", "asked"),
    [
        (run(FLOATS), True, {}, False),
        (run(SLIGHT), True, {}, True),
        (run(FLOATS * 2), True, {}, True),
        (run(SLIGHT), True, {"rtol": 1e-6}, True),
        (run(SLIGHT), True, {"rtol": 1e-3}, False),
        (run(SLIGHT), True, {"atol": 0}, False),
        (run(SLIGHT), False, {}, False),
        (run(SLIGHT, status=1), True, {}, False),
        (run(unwritten(FLOATS, 3, 0)), True, {}, False),
    ],
)
def test_noise_is_measured_only_where_rounding_could_be_the_cause(port, rounds, tolerance, asked):
    _, pending = judge(ORIGINAL, evidence_for(port, rounds), Tolerance(**tolerance))
    assert (pending is not None) == asked


@pytest.mark.parametrize(
    ("rounded", "port", "expected"),
    [
        (SLIGHT, FLOATS * np.float32(0.99985), "close all-close largest-error within-noise"),
        (SLIGHT, FLOATS * np.float32(1.0003), "different wrong-values element other-value"),
        (changed(FLOATS, 5, 9), changed(FLOATS, 5, 7), "inconclusive large-rounding"),
        (changed(FLOATS, 5, 9), changed(FLOATS, 6, 7), "different wrong-values element other-value"),
    ],
)
def test_each_value_has_its_own_noise_and_a_large_one_proves_nothing(rounded, port, expected):
    assert outcome(ORIGINAL.with_noise(run(rounded)), run(port)).startswith(expected)


def test_the_digits_are_those_that_the_noise_leaves():
    (row,) = judged(ORIGINAL.with_noise(run(FLOATS * np.float32(1.00005))), run(FLOATS * np.float32(1.00007))).buffers
    assert row.digits == -np.log10(2 * 5e-5)


def test_an_integer_that_rounding_moves_is_never_close():
    original = reference(run(INTEGERS)).with_noise(run(changed(INTEGERS, 200, 202)))
    assert outcome(original, run(changed(INTEGERS, 200, 202))) == "inconclusive large-rounding"


@pytest.mark.parametrize(
    ("rounded", "printed", "verdict"),
    [
        ("sum 1000.10", "sum 999.85", "close"),
        ("sum 1000.10", "sum 1000.40", "different"),
        ("sum 1100.00", "sum 900.00", "inconclusive"),
    ],
)
def test_a_printed_number_has_noise_too(rounded, printed, verdict):
    original = reference(run(stdout="sum 1000.00")).with_noise(run(stdout=rounded))
    assert judged(original, run(stdout=printed)).verdict == verdict


@pytest.mark.parametrize(("values", "verdict"), [(SLIGHT, "inconclusive"), (FLOATS * 2, "different")])
def test_without_a_measurement_a_slight_error_is_left_open(values, verdict):
    evidence = evidence_for(run(values))
    unmeasured = evidence.with_result(evidence.reruns[0].experiment, Tolerance(), None)
    judgement, pending = judge(ORIGINAL, unmeasured, Tolerance())
    assert (judgement.verdict, pending) == (verdict, None)


@pytest.mark.parametrize(
    ("values", "printed", "verdict"),
    [
        (np.nextafter(FLOATS, 9), "error 3.7e-09", "inconclusive"),
        (np.nextafter(FLOATS, 9), "mistake 5.6e-09", "different"),
        (FLOATS, "error 3.7e-09", "different"),
    ],
)
def test_without_a_measurement_a_number_that_rounding_may_move_is_left_open(values, printed, verdict):
    original, evidence = reference(run(FLOATS, stdout="error 5.6e-09")), evidence_for(run(values, stdout=printed))
    unmeasured = evidence.with_result(evidence.reruns[0].experiment, Tolerance(), None)
    assert judge(original, unmeasured, Tolerance())[0].verdict == verdict
