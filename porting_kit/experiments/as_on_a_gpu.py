"""Compares the results that a SYCL port gave under the checker.

DPC++'s CPU device starts work at once, and chooses its own size of sub-group. The engine puts work off until it is
waited for, and gives 32 and 64.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from porting_kit.checks import checker
from porting_kit.checks.sampling import SampledCheck, sampling
from porting_kit.compare.tolerance import Tolerance
from porting_kit.experiments import probing
from porting_kit.experiments.pair import Pair
from porting_kit.monitor import Monitor
from porting_kit.recording.conditions import Conditions
from porting_kit.recording.journal import Run
from porting_kit.verdict.failures import gap_in_record
from porting_kit.verdict.judgement import Judgement
from porting_kit.verdict.reasons import Code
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
        def judged(runs: Sequence[Run]) -> Judgement:
            return probing.with_noise(self.pair.original, runs, tolerance, monitor)

        # The checker diverts a faulty access, which changes the results.
        check = self.pair.program.checked(monitor)
        if not check or not check.sample or check.faults or any(map(gap_in_record, check.runs)):
            return Compared()
        each = [judged([run]) for run in check.runs]
        if not (failed := [own for own in each if not own.passes and not probing.shows_nothing(own)]):
            lanes = tuple(run.conditions.lanes for run in check.runs if check.build.code.uses_lanes)
            return Compared(lanes, is_exact=not tolerance.ignore and all(own.verdict == "identical" for own in each))
        first = failed[0]
        assert first.run
        if len(failed) < len(each):
            first = first.qualified(Code.ONE_SUB_GROUP_SIZE_ONLY, lanes=first.run.conditions.lanes)
        elif judged([self._waiting(check, monitor)]).passes:
            first = self._without_wait(first, monitor)
        elif first.verdict == "different":
            first = first.qualified(Code.ONLY_ON_THE_ENGINE)
        return Compared(failed=first, is_exact=False)

    def holds_at_any_tolerance(self, result: Compared) -> bool:
        return result.is_exact

    def interpret(self, result: Compared, judgement: Judgement, tolerance: Tolerance) -> Judgement:
        if result.failed:
            return replace(result.failed, coverage=judgement.coverage)
        sizes = " and ".join(map(str, result.lanes))
        return judgement.resting_on(Code.SUB_GROUP_SIZES_TRIED(sizes=sizes)) if sizes else judgement

    def _waiting(self, check: SampledCheck, monitor: Monitor) -> Run:
        invocation = checker.with_patience(sampling(self.pair.program.invocation))
        return check.build.run(replace(check.runs[0].conditions, waits=True), invocation, monitor)

    def _without_wait(self, judgement: Judgement, monitor: Monitor) -> Judgement:
        """With the line, if it is the host that does not wait."""
        program = self.pair.program
        build = checker.checked_build(program.sources, program.dialect, program.link_flags, monitor)
        invocation = checker.with_patience(sampling(program.invocation))
        faults = checker.confirmed_faults(build.run(Conditions(), invocation, monitor), build, invocation, monitor)
        if not faults:
            return judgement.qualified(Code.ONLY_WHEN_PUT_OFF)
        return replace(judgement, reason=Code.PORT_HAS_FAULT(finding=checkers_word(faults)), faults=tuple(faults))
