"""The one path from a port's runs to the verdict that is shown, for a verification and for judging again."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from porting_kit.compare.judge import Judgement, Unfused, judge, may_be_fusion, may_be_libraries
from porting_kit.compare.numbers import Check
from porting_kit.compare.reference import Reference
from porting_kit.compare.verdicts import Tolerance
from porting_kit.recording.journal import Run

Rerun = Literal["relayed", "unfused"]
Caveat = Callable[[Judgement], Judgement]


@dataclass(frozen=True)
class PortRuns:
    """All that a port's verdict rests on, whatever the tolerance. There are no `runs` if the original was in doubt.

    `caveats` are what the runs cannot show, such as a library's stand-in. `untried` reruns could be made, and were not.
    """

    runs: tuple[Run, ...]
    caveats: tuple[Caveat, ...] = ()
    untried: frozenset[Rerun] = frozenset()
    relayed: tuple[Run, ...] = ()  # given the original's results after each library call; see verify/relay.py
    unfused: Unfused | None = None
    own_math: bool = False  # see recording/layout.py


def judge_port(
    reference: Reference, port: PortRuns, tolerance: Tolerance, check: Check
) -> tuple[Judgement, Rerun | None]:
    """The verdict, and the rerun that could still better it."""
    if not port.runs:
        reason = "the port was not run, since the original was in doubt. Verify again"
        return Judgement("inconclusive", reference.doubt(tolerance) or reason), None
    judgement = judge(reference, port.runs, tolerance, check, port.unfused, port.relayed)
    calls_for: dict[Rerun, bool] = {
        "relayed": may_be_libraries(judgement),
        "unfused": may_be_fusion(judgement, port.own_math),
    }
    helpful = (rerun for rerun in calls_for if rerun in port.untried and calls_for[rerun])
    rerun = next(helpful, None) if tolerance.is_default else None
    for caveat in port.caveats:
        judgement = caveat(judgement)
    if rerun:
        advice = "Verify again for the further runs that tell rounding from a fault"
        judgement = replace(judgement, reason=f"{judgement.reason}. {advice}")
    return judgement, rerun
