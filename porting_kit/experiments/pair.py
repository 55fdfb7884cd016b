"""What an experiment is made on."""

from collections.abc import Callable
from dataclasses import dataclass

from porting_kit.backends.base import Build, Invocation
from porting_kit.compare.tolerance import Tolerance
from porting_kit.monitor import Monitor
from porting_kit.recording.journal import Run
from porting_kit.source.files import Sources
from porting_kit.source.parse import Parsed
from porting_kit.verdict.failures import failure
from porting_kit.verdict.judgement import Judgement
from porting_kit.verdict.reasons import Code
from porting_kit.verdict.reference import Reference
from porting_kit.verdict.runs import judge_runs


@dataclass(frozen=True)
class Side:
    """`rebuild` makes another build for the same device."""

    build: Build
    rebuild: Callable[[Sources], Build]


@dataclass(frozen=True, eq=False)
class Pair:
    """The original and one port, once both have run. `runs` are the port's."""

    dialect: str
    parsed: Parsed
    original: Side
    port: Side
    reference: Reference
    runs: tuple[Run, ...]
    invocation: Invocation
    monitor: Monitor

    @property
    def is_on_cpu(self) -> bool:
        return self.original.build.device.kind == self.port.build.device.kind == "cpu"

    def passing_at(self, tolerance: Tolerance) -> Judgement | None:
        judgement = judge_runs(self.reference, self.runs, tolerance)
        return judgement if judgement.passes else None


def is_steadily_different(judgement: Judgement) -> bool:
    """In every run, and with the port ending as it should. Only then may rounding be the cause."""
    steady = judgement.verdict == "different" and Code.INTERMITTENT not in judgement.reason.codes
    return bool(steady and judgement.run and not failure(judgement.run))
