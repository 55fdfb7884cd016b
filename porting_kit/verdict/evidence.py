"""All that a verdict rests on, whatever the tolerance."""

from dataclasses import dataclass, field, replace
from typing import Any, Generic, Protocol, TypeVar

from porting_kit.compare.answers import Answer
from porting_kit.compare.tolerance import Tolerance
from porting_kit.recording.journal import Run
from porting_kit.verdict.caveats import Caveats
from porting_kit.verdict.judgement import Judgement
from porting_kit.verdict.reasons import Reason

Result = TypeVar("Result")


class Experiment(Protocol[Result]):
    """Further runs that may tell rounding from a fault. Only `run` has effects."""

    @property
    def activity(self) -> str: ...

    def applies(self, judgement: Judgement) -> bool: ...

    def run(self) -> Result | None:
        """None if it shows nothing."""

    def interpret(self, result: Result, judgement: Judgement, tolerance: Tolerance) -> Judgement: ...


@dataclass(frozen=True)
class Rerun(Generic[Result]):
    experiment: Experiment[Result]
    done: bool = False
    result: Result | None = None


@dataclass(frozen=True)
class PortEvidence:
    """There are no `runs` if the original was in doubt. `reruns` are those that could be made, in order."""

    runs: tuple[Run, ...]
    reruns: tuple[Rerun[Any], ...] = ()
    caveats: Caveats = field(default_factory=Caveats)

    def with_result(self, experiment: Experiment[Result], result: Result | None) -> "PortEvidence":
        reruns = (Rerun(experiment, True, result) if old.experiment is experiment else old for old in self.reruns)
        return replace(self, reruns=tuple(reruns))


@dataclass(frozen=True)
class OracleEvidence:
    """What a function of the user's says that each buffer holds at the end. None if it was not called."""

    answers: dict[str, Answer] | None


# A bare reason is why there are no runs.
Evidence = PortEvidence | OracleEvidence | Reason
