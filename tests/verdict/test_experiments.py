"""When a rerun is asked for, and what its result may change."""

from pathlib import Path

import numpy as np
import pytest
from porting_kit.experiments.library_substitution import LibrarySubstitution, SubstitutedRuns
from porting_kit.experiments.without_fma import UnfusedRuns, WithoutFma

from porting_kit.backends.base import Build
from porting_kit.compare.tolerance import Tolerance
from porting_kit.experiments.pair import Pair, Side
from porting_kit.recording.layout import DeviceCode
from porting_kit.verdict.evidence import PortEvidence, Rerun
from porting_kit.verdict.judge import judge
from porting_kit.verdict.reasons import Code
from tests.verdict.records import FLOATS, changed, reference, run

ORIGINAL = reference(run(FLOATS))
SLIGHT, ONE_LARGE, ALL_LARGE = FLOATS * np.float32(1.0001), changed(FLOATS, 5, 9), FLOATS * 2


def evidence_for(kind, *runs, own_math=False):
    side = Side(Build(None, Path(), None, code=DeviceCode(own_math=own_math)), None)
    return PortEvidence(runs, (Rerun(kind(Pair("sycl", None, side, side, ORIGINAL, runs, None, None))),))


def after(evidence, result):
    judgement, pending = judge(ORIGINAL, evidence.with_result(evidence.reruns[0].experiment, result), Tolerance())
    assert pending is None
    return judgement.verdict, *judgement.reason.codes[:2]


@pytest.mark.parametrize(
    ("runs", "own_math", "asked"),
    [
        ([run(FLOATS)], True, False),
        ([run(SLIGHT)], False, True),
        ([run(ONE_LARGE)], False, True),
        ([run(ALL_LARGE)], False, False),
        ([run(ALL_LARGE)], True, True),
        ([run(SLIGHT, status=1)], True, False),
        ([run(SLIGHT), run(FLOATS, under={"order": 1})], True, False),
    ],
)
def test_builds_without_fma_are_asked_for_only_where_rounding_could_be_the_cause(runs, own_math, asked):
    evidence = evidence_for(WithoutFma, *runs, own_math=own_math)
    judgement, pending = judge(ORIGINAL, evidence, Tolerance())
    assert (pending is not None, judgement.reason.code is Code.EXPERIMENT_PENDING) == (asked, asked)
    assert judge(ORIGINAL, evidence, Tolerance(rtol=1e-6))[1] is None


@pytest.mark.parametrize(
    ("fused", "unfused", "own_math", "expected"),
    [
        (SLIGHT, FLOATS, False, ("close", Code.SMALL_ROUNDING, Code.FMA)),
        (SLIGHT, FLOATS, True, ("close", Code.SMALL_ROUNDING, Code.MATH_LIBRARY)),
        (ONE_LARGE, FLOATS, False, ("inconclusive", Code.LARGE_ROUNDING, Code.FMA)),
        (SLIGHT, SLIGHT, False, ("different", Code.WRONG_VALUES, Code.ELEMENT)),
    ],
)
def test_agreement_without_fma_excuses_only_a_small_error(fused, unfused, own_math, expected):
    evidence = evidence_for(WithoutFma, run(fused), own_math=own_math)
    assert after(evidence, UnfusedRuns(ORIGINAL, (run(unfused),))) == expected


@pytest.mark.parametrize(
    ("own", "substituted", "is_rough", "expected"),
    [
        (SLIGHT, FLOATS, False, ("close", Code.SMALL_ROUNDING, Code.LIBRARY_ROUNDING)),
        (SLIGHT, FLOATS, True, ("inconclusive", Code.LARGE_ROUNDING, Code.LIBRARY_ROUNDING)),
        (ONE_LARGE, FLOATS, False, ("inconclusive", Code.LARGE_ROUNDING, Code.LIBRARY_ROUNDING)),
        (SLIGHT, SLIGHT, False, ("different", Code.WRONG_VALUES, Code.ELEMENT)),
    ],
)
def test_agreement_on_the_originals_library_results_excuses_only_a_small_error(own, substituted, is_rough, expected):
    assert (
        after(evidence_for(LibrarySubstitution, run(own)), SubstitutedRuns((run(substituted),), is_rough)) == expected
    )


@pytest.mark.parametrize("kind", [WithoutFma, LibrarySubstitution])
def test_an_experiment_that_shows_nothing_changes_nothing(kind):
    assert after(evidence_for(kind, run(SLIGHT)), None) == ("different", Code.WRONG_VALUES, Code.ELEMENT)
