"""Tells the rounding of fused multiply-adds, and of AMD's math library, from a fault in the port.

Both sides are built again with no FMA. A HIP port is also given the original's math functions.
"""

from dataclasses import dataclass, replace

from porting_kit.compare.numbers import SURE
from porting_kit.compare.tolerance import Tolerance
from porting_kit.errors import BuildError, ToolchainError
from porting_kit.experiments import trials
from porting_kit.experiments.pair import Pair, is_steadily_different
from porting_kit.recording.journal import Run
from porting_kit.verdict.buffers import BufferResult
from porting_kit.verdict.judgement import Judgement
from porting_kit.verdict.reasons import Code
from porting_kit.verdict.reference import Reference
from porting_kit.verdict.runs import judge_runs


@dataclass(frozen=True)
class UnfusedRuns:
    reference: Reference
    runs: tuple[Run, ...]

    def judged(self, tolerance: Tolerance) -> Judgement:
        return judge_runs(self.reference, self.runs, tolerance)


@dataclass(frozen=True)
class WithoutFma:
    pair: Pair
    activity: str = "running with no fused multiply-adds"

    @property
    def is_possible(self) -> bool:
        port = self.pair.port.build
        return (
            self.pair.is_on_cpu and not port.why_imitated and (self.pair.original.build.code.fuses or self.swaps_math)
        )

    @property
    def swaps_math(self) -> bool:
        return self.pair.port.build.code.own_math

    def applies(self, judgement: Judgement) -> bool:
        """To a port that is different only as rounding could make it: by little, or in few places.

        With another math library, by any amount. Nothing but those functions may part a HIP port from its original,
        and a long iteration can magnify their last bits without bound.
        """
        if not is_steadily_different(judgement):
            return False
        different = [result for result in judgement.buffers if result.verdict == "different"]
        rounded = bool(different) or any(result.verdict == "close" for result in judgement.buffers)
        return self.swaps_math or (rounded and all(map(_is_slight, different)))

    def run(self) -> UnfusedRuns | None:
        pair = self.pair
        try:
            original, port = (
                side.rebuild(replace(side.build.sources, contracts=False)) for side in (pair.original, pair.port)
            )
            _, reference = trials.run_original(pair.parsed, original, pair.invocation, pair.monitor)
            runs = trials.run_port(port, [run.conditions for run in pair.runs], pair.invocation, pair.monitor)
        except (BuildError, ToolchainError):
            return None  # the verdict on the real builds stands
        return UnfusedRuns(reference, runs)

    def interpret(self, result: UnfusedRuns, judgement: Judgement, tolerance: Tolerance) -> Judgement:
        """Two other builds that agree cannot vouch for a large error: a wrong term may be zero unless it is fused."""
        if not (unfused := result.judged(tolerance)).passes:
            return judgement
        cause = (Code.MATH_LIBRARY if self.swaps_math else Code.FMA)(cause=judgement.reason, rerun=unfused.reason)
        if widened := self.pair.passing_at(replace(tolerance, rtol=SURE)):
            return replace(widened, reason=Code.SMALL_ROUNDING(cause=cause))
        return replace(judgement, reason=Code.LARGE_ROUNDING(cause=cause))


def _is_slight(result: BufferResult) -> bool:
    return bool(result.wrong) and (
        result.wrong <= result.values / 10 or (result.holds_floats and result.max_rel < SURE)
    )
