"""All that a verdict rests on."""

from dataclasses import dataclass, field, replace
from typing import Any, Generic, Protocol, Self, TypeVar

from porting_kit.compare.answers import Answer
from porting_kit.compare.tolerance import Tolerance
from porting_kit.monitor import Monitor
from porting_kit.recording.journal import Run
from porting_kit.verdict.caveats import Caveats
from porting_kit.verdict.judgement import Judgement
from porting_kit.verdict.reasons import Reason

Result = TypeVar("Result")


class Experiment(Protocol[Result]):
    """Further runs that may tell rounding from a fault, or break a port that passes so far. Only `run` has effects."""

    @property
    def activity(self) -> str: ...

    def applies(self, judgement: Judgement, tolerance: Tolerance) -> bool: ...

    def run(self, judgement: Judgement, tolerance: Tolerance, monitor: Monitor) -> Result: ...

    def holds_at_any_tolerance(self, result: Result) -> bool:
        """If not, it is run again for another."""

    def interpret(self, result: Result, judgement: Judgement, tolerance: Tolerance) -> Judgement: ...


@dataclass(frozen=True)
class Rerun(Generic[Result]):
    """`tolerance` is the one that it was run for, if it has been."""

    experiment: Experiment[Result]
    tolerance: Tolerance | None = None
    result: Any = None

    def is_done_for(self, tolerance: Tolerance) -> bool:
        if self.tolerance is None or self.tolerance == tolerance:
            return self.tolerance is not None
        return self.experiment.holds_at_any_tolerance(self.result)


@dataclass(frozen=True, kw_only=True)
class _WithReruns:
    reruns: tuple[Rerun[Any], ...] = ()  # those that could be made, in order

    def with_result(self, experiment: Experiment[Result], tolerance: Tolerance, result: Result) -> Self:
        reruns = (Rerun(experiment, tolerance, result) if old.experiment is experiment else old for old in self.reruns)
        return replace(self, reruns=tuple(reruns))


@dataclass(frozen=True)
class PortEvidence(_WithReruns):
    """There are no `runs` if the original was in doubt."""

    runs: tuple[Run, ...]
    caveats: Caveats = field(default_factory=Caveats)


@dataclass(frozen=True)
class OracleEvidence(_WithReruns):
    """What a function of the user's says that each buffer holds at the end. None if it was not called."""

    answers: dict[str, Answer] | None


# A bare reason is why there are no runs.
Evidence = PortEvidence | OracleEvidence | Reason
