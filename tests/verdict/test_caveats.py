"""What runs cannot show."""

import numpy as np
import pytest

from porting_kit.recording.journal import Draw
from porting_kit.verdict.caveats import Caveats, RandomNumbers
from porting_kit.verdict.evidence import PortEvidence
from porting_kit.verdict.reasons import Code
from tests.verdict.records import INTEGERS, judged, outcome, run

RIGHT, WRONG = run(INTEGERS), run(INTEGERS + 1)
KEPT = np.zeros(4, np.uint8)


def given(**caveats):
    return PortEvidence((), caveats=Caveats(**caveats))


@pytest.mark.parametrize(
    ("port", "nearly_same", "verdict"),
    [
        (RIGHT, False, "inconclusive"),
        (WRONG, False, "inconclusive"),
        (RIGHT, True, "identical"),
        (WRONG, True, "inconclusive"),
    ],
)
def test_other_numbers_in_kernels(port, nearly_same, verdict):
    evidence = given(random_numbers=RandomNumbers(in_kernels=Code.DRAWS_IN_KERNELS(), nearly_same=nearly_same))
    assert judged(RIGHT, port, evidence=evidence).verdict == verdict


@pytest.mark.parametrize(
    ("kept", "asked", "expected"),
    [
        (KEPT, ["4 uniform"], "identical replayed-random-numbers all-identical"),
        (KEPT, ["4 normal"], "inconclusive other-random-numbers all-identical other-draw"),
        (KEPT, [], "inconclusive other-random-numbers all-identical other-draw"),
        (None, ["4 uniform"], "inconclusive other-random-numbers all-identical too-many-draws"),
    ],
)
def test_a_replay_counts_only_if_the_port_asks_for_the_same_numbers(kept, asked, expected):
    original = run(INTEGERS, draws=[Draw("4 uniform", kept)])
    port = run(INTEGERS, draws=[Draw(what, None) for what in asked])
    assert outcome(original, port, evidence=given(random_numbers=RandomNumbers(replayed=True))) == expected


def test_stand_ins_are_admitted_and_change_no_verdict():
    stand_ins = Code.LIBRARY_STAND_IN(stand_in="OpenBLAS", library="hipBLAS"), Code.IMITATED_HEADERS(why="it is off")
    assert str(judged(RIGHT, RIGHT, evidence=given(stand_ins=stand_ins)).reason) == (
        "1 buffer agrees bit for bit (OpenBLAS stood in for hipBLAS, built with the kit's imitation of AMD's headers, "
        "which may differ, since it is off)"
    )
    assert judged(RIGHT, WRONG, evidence=given(stand_ins=stand_ins)).verdict == "different"
