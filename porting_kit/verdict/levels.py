"""The four verdicts, and their order."""

from collections.abc import Iterable
from typing import Literal

Verdict = Literal["identical", "close", "inconclusive", "different"]

PASSING: frozenset[Verdict] = frozenset({"identical", "close"})
_BEST_FIRST: tuple[Verdict, ...] = ("identical", "close", "inconclusive", "different")


def rank(verdict: Verdict) -> int:
    """Higher is worse."""
    return _BEST_FIRST.index(verdict)


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return max(verdicts, key=rank, default="identical")
