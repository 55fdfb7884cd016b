"""Compares the results that a port gave under the checker, where a few blocks took turns at their atomics."""

from dataclasses import dataclass

from porting_kit.compare.tolerance import Tolerance
from porting_kit.experiments import probing
from porting_kit.experiments.pair import Pair
from porting_kit.monitor import Monitor
from porting_kit.recording.journal import Observation
from porting_kit.verdict.judgement import Judgement
from porting_kit.verdict.reasons import Code


@dataclass(frozen=True)
class Rivals:
    """Its result is the verdict to give instead, if there is one."""

    pair: Pair
    activity: str = "letting blocks meet at their atomics"

    def applies(self, judgement: Judgement, tolerance: Tolerance) -> bool:
        check = self.pair.program.check
        return judgement.passes and bool(check and check.sample and Observation.RIVALS in check.runs[0].observations)

    def run(self, judgement: Judgement, tolerance: Tolerance, monitor: Monitor) -> Judgement | None:
        original, port = self.pair.original.program.checked(monitor), self.pair.program.checked(monitor)
        # The checker diverts a faulty access, which changes the results.
        if not original or not port or original.faults or port.faults:
            return None
        found = probing.with_noise(self.pair.original, port.runs, tolerance, monitor)
        if found.verdict != "different":
            return None
        # An order that the original's own runs never had may change its results too.
        is_steady = probing.with_noise(self.pair.original, original.runs, tolerance, monitor).passes
        return found.qualified(Code.ONLY_WITH_RIVALS) if is_steady else None

    def holds_at_any_tolerance(self, result: Judgement | None) -> bool:
        return False

    def interpret(self, result: Judgement | None, judgement: Judgement, tolerance: Tolerance) -> Judgement:
        return result or judgement
