"""Schedules one verification. Each dialect goes its own way on a thread, and each result is published as it comes."""

import functools
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import replace
from typing import TypeVar

from porting_kit import resources
from porting_kit.backends.choice import Placement
from porting_kit.engine.build import describe
from porting_kit.experiments.pair import Original
from porting_kit.monitor import Monitor
from porting_kit.resources import compiled
from porting_kit.resources.compiled import Compiled
from porting_kit.verdict.reasons import Reason
from porting_kit.verify import saved
from porting_kit.verify.builder import Builder
from porting_kit.verify.follow_up import FollowUp
from porting_kit.verify.gathering import Gatherer
from porting_kit.verify.options import Options
from porting_kit.verify.platform import platform_of
from porting_kit.verify.progress import LiveResults
from porting_kit.verify.results import Results
from porting_kit.verify.subject import Subject

T = TypeVar("T")

_WAITING = "waiting for the original"
_POLL_SECONDS = 0.05


class Session:
    def __init__(
        self,
        subject: Subject,
        options: Options,
        placement: Placement,
        monitor: Monitor,
        on_change: Callable[[Results], None],
    ) -> None:
        self._saved = _read_saved(subject, options, monitor)
        subject = _on_as_many_devices(subject, placement, self._saved)
        self._subject, self._options, self._placement, self._monitor = subject, options, placement, monitor
        self._live = LiveResults(_first_results(subject, options, placement, self._saved), monitor, on_change)
        self._builder = Builder(subject, options.architectures, placement, self._live, monitor)
        self._gatherer = Gatherer(subject, options, self._builder, self._live, monitor)

    def run(self) -> Results:
        """An interrupt, or the monitor's stop, ends every child process before it is raised."""
        with ThreadPoolExecutor(1 + len(self._subject.ports) + len(self._options.architectures)) as pool:
            try:
                self._live.update()
                self._schedule(pool)
            except BaseException:
                self._live.stop()
                raise
        return self._live.current

    def _schedule(self, pool: ThreadPoolExecutor) -> None:
        subject, options, gatherer, live = self._subject, self._options, self._gatherer, self._live
        compiling = {name: pool.submit(self._builder.compile_for, name) for name in options.architectures}
        recalled = self._saved
        pending = (
            pool.submit(gatherer.recall_original, recalled.runs) if recalled else pool.submit(gatherer.run_original)
        )
        ports = [
            pool.submit(
                gatherer.verify_port,
                dialect,
                functools.partial(self._await_original, dialect, pending),
                [job for name, job in compiling.items() if resources.dialect_for(name) == dialect],
            )
            for dialect in subject.ports
        ]
        original = self._await(pending)
        if subject.oracle and isinstance(original, Original):
            gatherer.ask_oracle(original)
        elif subject.oracle:
            live.update(finished="numpy")
        for port in ports:
            self._await(port)
        if compiling:
            self._await_compiled(compiling)
        if isinstance(original, Original):
            follow_up = FollowUp(subject, options, self._builder, gatherer, original, live, self._monitor)
            self._await(pool.submit(follow_up.look_closer))
            if options.timed:
                follow_up.time_all(recalled.timed if recalled else None)
        for lost, other in self._placement.moves.items():
            live.remark(f"The worker {lost} was lost, and {other} ran the rest of its work, on a like device.")

    def _await(self, future: Future[T]) -> T:
        """A stop is shown at once, even if that thread is slow to notice it."""
        while not wait([future], _POLL_SECONDS).done:
            self._monitor.check()
        return future.result()

    def _await_original(self, dialect: str, pending: Future[Original | Reason]) -> Original | Reason:
        if not pending.done():
            self._live.begin(dialect, _WAITING)
        return pending.result()

    def _await_compiled(self, compiling: dict[str, Future[Compiled]]) -> None:
        self._live.begin("resources", f"compiling for {', '.join(compiling)}")
        reference = self._live.current.reference
        launched = reference.run.launched if reference else {}
        results = tuple(self._await(job).as_launched(launched) for job in compiling.values())
        self._live.update(finished="resources", compiled=results, remarks=list(compiled.flags(results)))


def _read_saved(subject: Subject, options: Options, monitor: Monitor) -> saved.SavedRun | None:
    if not options.against:
        return None
    invocation = subject.invocation(describe(subject.complete(subject.parsed.sources), "cuda", monitor))
    found = saved.read(options.against, subject.parsed.sources, invocation)
    return replace(found, platform=replace(found.platform, saved_in=options.against.name))


def _on_as_many_devices(subject: Subject, placement: Placement, recalled: saved.SavedRun | None) -> Subject:
    """Only the engine and the fetched DPC++ can show the CPU as several devices, and all sides must see the same."""
    platforms = [*map(platform_of, placement.backends.values()), *([recalled.platform] if recalled else [])]
    if all(platform.kind == "cpu" and "/" not in platform.id for platform in platforms):
        return subject
    return replace(subject, invocation=lambda code: replace(subject.invocation(code), devices=1))


def _first_results(
    subject: Subject, options: Options, placement: Placement, recalled: saved.SavedRun | None
) -> Results:
    platforms = {dialect: platform_of(backend) for dialect, backend in placement.backends.items()}
    return Results(
        subject.parsed.sources,
        subject.ports,
        ({"cuda": recalled.platform} if recalled else {}) | platforms,
        options.tolerance,
        dict.fromkeys((subject.dialect, *subject.ports), "building") | ({"numpy": _WAITING} if subject.oracle else {}),
        remarks=placement.remarks,
        suggested_calls=subject.suggested_calls,
        args=subject.args,
        constants=subject.constants,
        written=subject.written,
        diagnosing=options.diagnose,
        dialect=subject.dialect,
    )
