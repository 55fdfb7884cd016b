"""When the original can vouch for no port."""

import numpy as np
import pytest

from porting_kit.recording.journal import Observation
from porting_kit.verdict.reference import SourceFacts
from tests.verdict.records import FLOATS, INTEGERS, buffer, changed, outcome, reference, run, unwritten

REFILLED, REORDERED = {"fill": 1, "order": 1}, {"order": 2}
OTHER = changed(INTEGERS, 3, 0)


@pytest.mark.parametrize(
    ("original", "codes"),
    [
        (run(INTEGERS, faults=["could not launch k"]), "runtime-fault"),
        (run(INTEGERS, status=3), "exit-status"),
        (run(INTEGERS, status=1, read_stdin=True), "read-all-input exit-status"),
        (run(INTEGERS, status=-11), "crash"),
        (run(INTEGERS, status=-15, exceeded="time", faults=["a call failed"]), "time-limit"),
        (run(INTEGERS, status=-15, exceeded="time", faults=["trap"], observations={Observation.TRAP}), "runtime-fault"),
        (run(INTEGERS, status=-9, exceeded="memory"), "memory-limit"),
        (run(INTEGERS, status=-9, exceeded="output"), "output-limit"),
        (run(buffer(INTEGERS, overrun=True)), "buffer-overrun"),
        (run(INTEGERS, observations={Observation.OUT_OF_MEMORY}), "out-of-device-memory"),
        (run(INTEGERS, gaps=["too large"]), "incomplete-record"),
        (run(INTEGERS, ended=False), "no-exit-handlers"),
    ],
)
def test_an_original_that_fails_matches_nothing_not_even_itself(original, codes):
    assert outcome(original, original) == f"inconclusive original-fails {codes}"


@pytest.mark.parametrize(
    ("other", "codes"),
    [
        (run(INTEGERS, status=1, under=REFILLED), "original-fails-when-varied exit-status"),
        (run(INTEGERS[:9], under=REORDERED), "allocations-vary race"),
        (run(buffer(OTHER, fill=1), under=REFILLED), "buffer-varies uninitialised-memory try-check"),
        (run(OTHER, under=REORDERED), "buffer-varies race try-check"),
        (run(INTEGERS, stdout="7", under=REORDERED), "output-varies race"),
    ],
)
def test_an_original_whose_runs_disagree(other, codes):
    assert outcome(reference(run(INTEGERS), other), run(INTEGERS)) == f"inconclusive {codes}"


def test_a_kernel_that_reads_the_clock_is_not_called_a_race():
    base = run(INTEGERS, observations={Observation.KERNEL_CLOCK})
    assert outcome(reference(base, run(OTHER, under=REORDERED)), base) == "inconclusive buffer-varies-with-clock"


@pytest.mark.parametrize(("refused", "advice"), [([], "try-library-calls"), (["gemm"], "library-call-refused")])
def test_unset_memory_may_be_a_librarys_doing(refused, advice):
    base = run(INTEGERS, observations={Observation.LIBRARY_CALL}, refused=refused)
    original = reference(base, run(buffer(OTHER, fill=1), under=REFILLED))
    assert outcome(original, base) == f"inconclusive buffer-varies uninitialised-memory {advice}"


def test_atomics_that_cancel_are_too_unsteady():
    original = reference(run(FLOATS), run(FLOATS * np.float32(1.01), under=REORDERED), atomics_round=True)
    assert outcome(original, run(FLOATS)) == "inconclusive buffer-varies order-of-atomics try-check"


def test_what_varies_may_be_ignored_if_something_else_is_left():
    def with_y(values, **traits):
        return run(values, buffer(FLOATS, "y"), **traits)

    original = reference(with_y(INTEGERS), with_y(OTHER, under=REORDERED))
    assert outcome(original, with_y(OTHER), ignore=("x",)) == "identical all-identical"
    assert outcome(original, with_y(OTHER), ignore=("x", "y")) == "inconclusive nothing-to-compare"


def test_memory_that_is_never_written_or_all_nan_proves_nothing():
    fresh = [run(buffer(unwritten(INTEGERS, ..., fill), fill=fill), under={"fill": fill}) for fill in (0, 1)]
    assert outcome(reference(*fresh), fresh[0]) == "inconclusive nothing-to-compare"
    assert outcome(run(FLOATS * np.nan), run(FLOATS * np.nan)) == "inconclusive all-nan"


def test_a_program_must_launch_a_kernel_unless_its_text_shows_that_it_need_not():
    idle, kernels = run(INTEGERS), {"kernels": {"k": ()}}
    assert outcome(reference(idle, **kernels), idle) == "inconclusive no-launch"
    assert outcome(reference(idle, facts=SourceFacts(need_not_launch=True), **kernels), idle).startswith("identical")
    assert outcome(reference(run(INTEGERS, launched={"k": (64, 0)}), **kernels), idle).startswith("identical")
