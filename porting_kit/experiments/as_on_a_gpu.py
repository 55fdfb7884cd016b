"""Compares the results that a SYCL port gave under the checker.

DPC++'s CPU device starts work at once, and chooses its own size of sub-group. The engine puts work off until it is
waited for, and gives 32 and 64.
"""

from dataclasses import dataclass, replace
from typing import cast

from porting_kit.checks import checker
from porting_kit.checks.sampling import SampledCheck, sampling
from porting_kit.compare.tolerance import Tolerance
from porting_kit.experiments import probing
from porting_kit.experiments.pair import Pair
from porting_kit.monitor import Monitor
from porting_kit.recording.conditions import Conditions
from porting_kit.recording.journal import Observation
from porting_kit.verdict.failures import gap_in_record
from porting_kit.verdict.judgement import Judgement
from porting_kit.verdict.reasons import Code, Reason
from porting_kit.verdict.reference import checkers_word


@dataclass(frozen=True)
class Compared:
    """`failed` is the verdict to give instead."""

    lanes: tuple[int, ...] = ()
    failed: Judgement | None = None
    is_exact: bool = True


@dataclass(frozen=True)
class AsOnGpu:
    pair: Pair
    activity: str = "running it as a GPU would"

    def applies(self, judgement: Judgement, tolerance: Tolerance) -> bool:
        return judgement.passes

    def run(self, judgement: Judgement, tolerance: Tolerance, monitor: Monitor) -> Compared:
        # The checker diverts a faulty access, which changes the results.
        check = self.pair.program.checked(monitor)
        if not check or not check.sample or check.faults or any(map(gap_in_record, check.runs)):
            return Compared()
        judgement = probing.with_noise(self.pair.original, check.runs, tolerance, monitor)
        if judgement.passes or probing.shows_nothing(judgement):
            lanes = sorted({run.conditions.lanes for run in check.runs if check.build.code.uses_lanes})
            return Compared(tuple(lanes), is_exact=not tolerance.ignore and judgement.verdict == "identical")
        return Compared(failed=self._explained(judgement, check, tolerance, monitor), is_exact=False)

    def holds_at_any_tolerance(self, result: Compared) -> bool:
        return result.is_exact

    def interpret(self, result: Compared, judgement: Judgement, tolerance: Tolerance) -> Judgement:
        if result.failed:
            return replace(result.failed, coverage=judgement.coverage)
        sizes = " and ".join(map(str, result.lanes))
        return judgement.resting_on(Code.SUB_GROUP_SIZES_TRIED(sizes=sizes)) if sizes else judgement

    def _explained(self, failed: Judgement, check: SampledCheck, tolerance: Tolerance, monitor: Monitor) -> Judgement:
        assert failed.run
        conditions, observations = failed.run.conditions, failed.run.observations
        if failed.reason.code in {Code.INTERMITTENT, Code.ONE_WIDTH_ONLY}:
            failed = replace(failed, reason=cast(Reason, failed.reason.fields["cause"]))
        if Observation.NO_INIT in observations and Code.NEVER_WRITTEN in failed.reason.codes:
            return failed.qualified(Code.DISCARDED)
        if conditions.lanes != check.runs[0].conditions.lanes:
            return failed.qualified(Code.ONE_SUB_GROUP_SIZE_ONLY, lanes=conditions.lanes)
        invocation = checker.with_patience(sampling(self.pair.program.invocation))
        waiting = check.build.run(replace(check.runs[0].conditions, waits=True), invocation, monitor)
        if probing.with_noise(self.pair.original, [waiting], tolerance, monitor).passes:
            return self._without_wait(failed, monitor)
        return failed.qualified(Code.ONLY_ON_THE_ENGINE) if failed.verdict == "different" else failed

    def _without_wait(self, judgement: Judgement, monitor: Monitor) -> Judgement:
        """With the line, if it is the host that does not wait."""
        program = self.pair.program
        build = checker.checked_build(program.sources, program.dialect, program.link_flags, monitor)
        invocation = checker.with_patience(sampling(program.invocation))
        faults = checker.confirmed_faults(build.run(Conditions(), invocation, monitor), build, invocation, monitor)
        if not faults:
            return judgement.qualified(Code.ONLY_WHEN_PUT_OFF)
        return replace(judgement, reason=Code.PORT_HAS_FAULT(finding=checkers_word(faults)), faults=tuple(faults))
