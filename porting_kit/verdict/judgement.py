"""A verdict, with all that a report shows of it."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from porting_kit.compare.comparison import Comparison
from porting_kit.recording.findings import Fault
from porting_kit.recording.journal import Allocation, Run
from porting_kit.verdict.buffers import BufferResult
from porting_kit.verdict.levels import PASSING, Verdict
from porting_kit.verdict.line_coverage import Coverage
from porting_kit.verdict.reasons import Code, Reason
from porting_kit.verdict.reference import Reference


@dataclass(frozen=True)
class Judgement:
    """`run` is the one that the verdict rests on, and `outputs` its buffers by their names in the original.

    `basis` says what else a pass rests on. `faults` are the checker's that the original does not have. `coverage` is by
    dialect. A `counterexample` is the judgement on a probe that failed. difference_maps.py fills in `maps` and
    `stdout_diff`.
    """

    reason: Reason
    reference: Reference | None = None
    run: Run | None = None
    buffers: tuple[BufferResult, ...] = ()
    outputs: dict[str, Allocation] = field(default_factory=dict)
    stdout: Verdict | Literal["ignored"] = "inconclusive"
    basis: tuple[Reason, ...] = ()
    faults: tuple[Fault, ...] = ()
    coverage: dict[str, Coverage] = field(default_factory=dict)
    counterexample: "Judgement | None" = None
    maps: dict[str, dict[str, Any]] = field(default_factory=dict)
    stdout_diff: dict[str, Any] | None = None

    @property
    def verdict(self) -> Verdict:
        return self.reason.verdict

    @property
    def passes(self) -> bool:
        return self.verdict in PASSING

    @property
    def shown(self) -> "Judgement":
        """The one whose buffers show why the verdict is what it is."""
        return self.counterexample or self

    @property
    def comparisons(self) -> dict[str, Comparison]:
        return {result.buffer: result.comparison for result in self.buffers if result.comparison}

    def qualified(self, code: Code, **fields: object) -> "Judgement":
        """With its reason as the `cause` of another."""
        return replace(self, reason=code(cause=self.reason, **fields))

    def resting_on(self, *basis: Reason) -> "Judgement":
        return replace(self, basis=(*self.basis, *basis))
