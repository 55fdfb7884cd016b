"""What a port's runs cannot show, and how that weakens its verdict."""

import itertools
from dataclasses import dataclass

from porting_kit.recording.journal import Run
from porting_kit.verdict.judgement import Judgement
from porting_kit.verdict.reasons import Code, Reason
from porting_kit.verdict.solvers import with_solvers_caveats


@dataclass(frozen=True)
class RandomNumbers:
    """`replayed`: what the original's host drew was given to the port. `in_kernels` is why kernels drew other numbers.

    With `nearly_same`, those differ only by rounding. That may explain a difference, but cannot fake a match.
    """

    replayed: bool = False
    in_kernels: Reason | None = None
    nearly_same: bool = False


@dataclass(frozen=True)
class Caveats:
    """`stand_ins` say what did the work of a vendor's library or headers.

    With `recurses`, the port's kernels need a stack of a size that the engine cannot know.
    """

    random_numbers: RandomNumbers | None = None
    stand_ins: tuple[Reason, ...] = ()
    not_tried: tuple[Reason, ...] = ()
    recurses: bool = False


def with_caveats(judgement: Judgement, caveats: Caveats, original: Run) -> Judgement:
    judgement = with_solvers_caveats(judgement.resting_on(*caveats.not_tried), original)
    if caveats.random_numbers and judgement.verdict != "inconclusive":
        judgement = _allowing_for_random_numbers(judgement, caveats.random_numbers, original)
    if judgement.verdict == "inconclusive":
        return judgement
    if caveats.recurses and judgement.passes and judgement.run and judgement.run.stack_limit < original.stack_limit:
        return judgement.qualified(Code.SMALLER_STACK, expected=original.stack_limit, actual=judgement.run.stack_limit)
    return judgement.qualified(Code.STAND_INS, stand_ins=caveats.stand_ins) if caveats.stand_ins else judgement


def _allowing_for_random_numbers(judgement: Judgement, numbers: RandomNumbers, original: Run) -> Judgement:
    """A verdict stands only if the two had the same numbers."""
    assert judgement.run
    replayed = numbers.replayed and bool(original.draws or judgement.run.draws)
    in_kernels = None if numbers.nearly_same and judgement.passes else numbers.in_kernels
    if why := (_broken_replay(original, judgement.run) if replayed else None) or in_kernels:
        return judgement.qualified(Code.OTHER_RANDOM_NUMBERS, why=why)
    return judgement.qualified(Code.REPLAYED_RANDOM_NUMBERS) if replayed else judgement


def _broken_replay(original: Run, port: Run) -> Reason | None:
    pairs = itertools.zip_longest(*([draw.what for draw in run.draws] for run in (original, port)), fillvalue="nothing")
    for number, (expected, actual) in enumerate(pairs, 1):
        if expected != actual:
            return Code.OTHER_DRAW(number=number, expected=expected, actual=actual)
    return Code.TOO_MANY_DRAWS() if any(draw.numbers is None for draw in original.draws) else None
