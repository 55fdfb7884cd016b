"""What follows the verdicts: diagnoses, checks, bounds and timings."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

from porting_kit.checks import checker
from porting_kit.diagnose.diagnoser import diagnose
from porting_kit.errors import BuildError, ToolchainError
from porting_kit.experiments import trials
from porting_kit.experiments.pair import Original
from porting_kit.experiments.probing import Probed
from porting_kit.monitor import Monitor
from porting_kit.recording.journal import Run
from porting_kit.resources import counting, roofline
from porting_kit.verdict.evidence import PortEvidence
from porting_kit.verdict.reasons import Code
from porting_kit.verify import timing
from porting_kit.verify.builder import Builder
from porting_kit.verify.gathering import Gatherer
from porting_kit.verify.options import Options
from porting_kit.verify.progress import LiveResults
from porting_kit.verify.subject import Subject

_ACTIVITY = "checks"


@dataclass(frozen=True)
class FollowUp:
    subject: Subject
    options: Options
    builder: Builder
    gatherer: Gatherer
    original: Original
    live: LiveResults
    monitor: Monitor

    def look_closer(self) -> None:
        for dialect in self.subject.ports if self.options.diagnose else ():
            self._diagnose(dialect)
        for dialect in ("cuda", "hip", "sycl") if self.options.check else ():
            if dialect in self.builder.builds and not self._has_timed_out(dialect):
                self._check(dialect)
        if self.options.cost:
            self._bound()
        if _ACTIVITY in self.live.current.activity:
            self.live.update(finished=_ACTIVITY)

    def time_all(self, recalled: Run | None) -> None:
        """One at a time, now that nothing else of ours is running. `recalled` is the original's, from a saved run."""
        if not (dialects := [dialect for dialect in self.builder.backends if self._can_time(dialect)]):
            return
        runners: dict[str, Callable[[], Run]] = {"cuda": lambda: recalled} if recalled else {}
        runners |= {dialect: functools.partial(self._run_timed, dialect) for dialect in dialects}
        times = timing.Times()
        for times in timing.measured(runners, self.live.current.platforms, self.options.work):
            self.live.update(timings=times.kernels, overheads=times.overheads)
        self.live.update(finished="timings", remarks=list(times.remarks))

    def _diagnose(self, dialect: str) -> None:
        results = self.live.current
        judgement, evidence = results.judgements[dialect], results.evidence[dialect]
        found_by_checker = judgement.reason.find(Code.PORT_HAS_FAULT)
        if judgement.verdict == "different" and not found_by_checker and isinstance(evidence, PortEvidence):
            self.live.begin(_ACTIVITY, f"finding where {dialect.upper()} goes wrong")
            failed = (rerun.result.failed for rerun in evidence.reruns if isinstance(rerun.result, Probed))
            pair = next((attempt.pair for attempt in failed if attempt), self.gatherer.pairs[dialect])
            diagnosis = diagnose(judgement.shown, pair, results.tolerance, self.monitor)
            self.live.update(diagnoses={dialect: diagnosis})

    def _check(self, dialect: str) -> None:
        self.live.begin(_ACTIVITY, f"checking {dialect.upper()}")
        sources = self.builder.builds[dialect].sources
        try:
            build = checker.checked_build(sources, dialect, self.subject.link_flags, self.monitor)
        except (BuildError, ToolchainError) as error:
            self.live.remark(f"{dialect.upper()} cannot be checked: {error}")
        else:
            result = checker.check(build, dialect, self.subject.link_flags, self.original.invocation, self.monitor)
            self.live.update(check_results=[result])

    def _has_timed_out(self, dialect: str) -> bool:
        """A port's check would take several times that limit, and end no better."""
        pair = self.gatherer.pairs.get(dialect)
        return bool(pair and pair.runs[0].outcome.exceeded == "time")

    def _bound(self) -> None:
        found: list[roofline.Bound] = []
        for dialect in (own for own in (self.subject.dialect, *self.subject.ports) if self._can_time(own)):
            self.live.begin(_ACTIVITY, f"counting the bytes and operations of {dialect.upper()}")
            sources = self.subject.complete(self.subject.sources_in(dialect))
            counted = counting.count(sources, dialect, self.subject.link_flags, self.original.invocation, self.monitor)
            found += counted.bounds
            self.live.update(remarks=list(counted.remarks))
        ordered = roofline.hottest_first(found, self.subject.dialect)
        self.live.update(bounds=ordered, remarks=list(roofline.flags(ordered, self.subject.dialect)))

    def _can_time(self, dialect: str) -> bool:
        if dialect == self.subject.dialect:
            return self.original.reference.problem is None
        run = self.live.current.judgements[dialect].run
        return run is not None and run.ended

    def _run_timed(self, dialect: str) -> Run:
        self.live.begin("timings", f"timing {dialect.upper()}")
        lanes = 32 if dialect == "cuda" else self.builder.trials(dialect)[-1].lanes
        recorded = (
            self.original.reference.run if dialect == self.subject.dialect else self.gatherer.pairs[dialect].runs[0]
        )
        return trials.run_timed(self.builder.builds[dialect], lanes, self.original.invocation, self.monitor, recorded)
