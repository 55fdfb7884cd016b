"""One verification. Each dialect goes its own way on a thread, and each result is published as it comes."""

import functools
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from porting_kit import resources
from porting_kit.backends.base import Backend, Build, Invocation
from porting_kit.backends.choice import Placement
from porting_kit.checks import running
from porting_kit.compare.evidence import with_evidence
from porting_kit.compare.findings import Findings, Platform
from porting_kit.compare.judge import Judgement, Unfused
from porting_kit.compare.ports import Caveat, PortRuns, Rerun, judge_port
from porting_kit.compare.reference import Reference
from porting_kit.diagnose.inquiry import Inquiry
from porting_kit.engine.build import describe
from porting_kit.engine.targets import architectures_for
from porting_kit.errors import BuildError, ToolchainError
from porting_kit.monitor import Monitor
from porting_kit.recording.journal import Run
from porting_kit.resources import amd, compiled, nvidia
from porting_kit.resources.compiled import Compiled
from porting_kit.source import libraries
from porting_kit.source.files import Sources
from porting_kit.verify import remarks, runs, saved, stand_ins, timing
from porting_kit.verify.options import Options
from porting_kit.verify.random_numbers import Streams
from porting_kit.verify.relay import Relay
from porting_kit.verify.subject import Subject

T = TypeVar("T")

_WAITING = "waiting for CUDA"
_CLOSER = "checks"
_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class _Ran:
    """The original, once it has run."""

    reference: Reference
    invocation: Invocation


@dataclass(frozen=True)
class _NotRun:
    why: str
    built: bool


class Session:
    def __init__(
        self,
        subject: Subject,
        options: Options,
        placement: Placement,
        monitor: Monitor,
        on_change: Callable[[Findings], None],
    ) -> None:
        self._subject, self._options, self._monitor, self._on_change = subject, options, monitor, on_change
        self._placement, self._backends = placement, dict(placement.backends)
        self._builds: dict[str, Build] = {}
        self._to_time: dict[str, Build] = {}
        self._compiling: dict[str, Future[Compiled]] = {}
        self._lock = threading.Lock()
        activity = dict.fromkeys(("cuda", *subject.ports), "building")
        activity |= {"numpy": _WAITING} if subject.opinion else {}
        self.findings = Findings(
            subject.parsed.sources,
            subject.ports,
            {dialect: platform_of(each) for dialect, each in self._backends.items()},
            options.tolerance,
            activity,
            remarks=placement.remarks,
            suggested_calls=subject.suggested_calls,
            shapes=subject.shapes,
            args=subject.args,
            constants=subject.constants,
            written=subject.written,
            diagnosing=options.diagnose,
        )

    def run(self) -> Findings:
        """An interrupt, or the monitor's stop, ends every child process before it is raised."""
        against = self._read_saved()
        self._on_change(self.findings)
        with ThreadPoolExecutor(1 + len(self._subject.ports) + len(self._options.architectures)) as pool:
            try:
                self._compiling = {each: pool.submit(self._compile_for, each) for each in self._options.architectures}
                pending = pool.submit(self._recall_original, against) if against else pool.submit(self._run_original)
                ports = [pool.submit(self._verify_port, dialect, pending) for dialect in self._subject.ports]
                original = self._await(pending)
                self._give_opinion(original)
                for port in ports:
                    self._await(port)
                self._gather_compiled()
                if isinstance(original, _Ran):
                    self._await(pool.submit(self._look_closer, original))
                if self._options.timed and isinstance(original, _Ran) and self._to_time:
                    self._time_all(original.invocation, against)
                for lost, other in self._placement.moves.items():
                    self._remark(f"The worker {lost} was lost, and {other} ran the rest of its work, on a like device.")
            except BaseException:
                self._monitor.stop.set()
                with self._lock:
                    self._show(activity=dict.fromkeys(self.findings.activity or ["timings"], "stopped"))
                raise
        return self.findings

    def _await(self, future: Future[T]) -> T:
        """A stop is shown at once, even if that thread is slow to notice it."""
        while not wait([future], _POLL_SECONDS).done:
            self._monitor.check()
        return future.result()

    def _build(self, dialect: str, sources: Sources) -> Build:
        subject, program = self._subject, self._subject.complete(sources)
        asked = (each for each in self._options.architectures if resources.dialect_for(each) == dialect == "hip")
        program = replace(program, architectures=tuple(asked))
        backend, build = self._placement.build(
            dialect,
            lambda each: each.build(program, subject.link_flags, self._monitor, subject.lone_kernel(sources)),
            self._remark,
        )
        self._backends[dialect], self._builds[dialect] = backend, build
        platform = replace(platform_of(backend), compiler=build.compiler or backend.compiler)
        if platform != self.findings.platforms[dialect]:
            self._publish(lambda found: {"platforms": found.platforms | {dialect: platform}})
        return build

    def _read_saved(self) -> saved.SavedRun | None:
        if not self._options.against:
            return None
        subject = self._subject
        invocation = subject.invocation(describe(subject.complete(subject.parsed.sources), "cuda", self._monitor))
        against = saved.read(self._options.against, subject.parsed.sources, invocation)
        platform = replace(against.platform, saved_in=self._options.against.name)
        self.findings = replace(self.findings, platforms={"cuda": platform, **self.findings.platforms})
        return against

    def _recall_original(self, against: saved.SavedRun) -> _Ran | _NotRun:
        code = describe(self._subject.parsed.sources, "cuda", self._monitor)
        return self._adopt(against.runs.reference(code), self._subject.invocation(code))

    def _run_original(self) -> _Ran | _NotRun:
        subject = self._subject
        try:
            build = self._build("cuda", subject.parsed.sources)
        except BuildError as error:
            self._keep_errors("cuda", error)
            self._finish("cuda")
            return _NotRun(f"the original does not build:\n{error}", built=False)
        if subject.not_runnable:
            self._finish("cuda")
            return _NotRun(subject.not_runnable, built=True)
        invocation = subject.invocation(build.code)
        self._begin("cuda", "running")
        _, reference = runs.run_original(subject.parsed, build, invocation, self._monitor)
        if reference.problem is None:
            self._to_time["cuda"] = build
        if build.code.uses_lanes and "hip" in self._backends and (device := self._backends["hip"].device).kind != "cpu":
            self._remark(f"HIP is tried at {device.lanes} lanes only. --device hip=cpu tries both 32 and 64.")
        return self._adopt(reference, invocation)

    def _adopt(self, reference: Reference, invocation: Invocation) -> _Ran:
        for text in remarks.on_original(self._subject, reference, invocation):
            self._remark(text)
        for text in stand_ins.remarks(self._subject.parsed.sources, self.findings.platforms):
            self._remark(text)
        self._publish(lambda found: {"reference": reference, "activity": _without(found.activity, "cuda")})
        return _Ran(reference, invocation)

    def _compile_for(self, architecture: str) -> Compiled:
        subject = self._subject
        if resources.dialect_for(architecture) == "cuda":
            return nvidia.compile_for(subject.complete(subject.parsed.sources), architecture, self._monitor)
        return amd.compile_for(subject.complete(subject.ports["hip"].sources), architecture, self._monitor)

    def _gather_compiled(self) -> None:
        if not self._compiling:
            return
        self._begin("resources", f"compiling for {', '.join(self._compiling)}")
        launched = self.findings.reference.run.launched if self.findings.reference else {}
        results = tuple(self._await(each).as_launched(launched) for each in self._compiling.values())
        self._publish(
            lambda found: {
                "compiled": results,
                "remarks": (*found.remarks, *compiled.flags(results)),
                "activity": _without(found.activity, "resources"),
            }
        )

    def _verify_port(self, dialect: str, pending: Future[_Ran | _NotRun]) -> None:
        streams = self._streams(dialect)
        try:
            build = self._build(dialect, streams.to_build())
        except BuildError as error:
            original = self._await_original(dialect, pending)
            if isinstance(original, _NotRun) and not original.built:
                return self._conclude(dialect, Judgement("inconclusive", original.why))
            self._keep_errors(dialect, error)
            return self._conclude(dialect, Judgement("inconclusive", f"the port does not build:\n{error}"))
        except ToolchainError as error:
            return self._conclude(dialect, Judgement("inconclusive", str(error)))
        original = self._await_original(dialect, pending)
        if isinstance(original, _NotRun):
            return self._conclude(dialect, Judgement("inconclusive", f"the port builds, but {original.why}"))
        if dialect == "hip" and (objection := self._amds_objection(build)):
            return self._conclude(dialect, Judgement("inconclusive", objection))
        tolerance, made = self.findings.tolerance, []
        if not original.reference.doubt(tolerance):
            self._begin(dialect, "running")
            invocation = streams.replaying(original.invocation, original.reference.run)
            try:
                made = runs.run_port(build, self._backends[dialect].trials(build), invocation, self._monitor)
            except ToolchainError as error:  # its workers were lost
                return self._conclude(dialect, Judgement("inconclusive", str(error)))
        caveats = self._caveats(streams, original.reference.run)
        port = PortRuns(tuple(made), caveats, self._possible_reruns(dialect), own_math=build.code.own_math)
        judgement, rerun = judge_port(original.reference, port, tolerance, self._monitor.check)
        while rerun:
            if rerun == "relayed":
                port = replace(port, relayed=self._run_relayed(dialect, original, made))
            else:
                port = replace(port, unfused=self._run_unfused(dialect, original.invocation))
            port = replace(port, untried=port.untried - {rerun})
            judgement, rerun = judge_port(original.reference, port, tolerance, self._monitor.check)
        if judgement.run and judgement.run.ended:
            self._to_time[dialect] = build
        self._publish(lambda found: {"port_runs": found.port_runs | {dialect: port}})
        return self._conclude(dialect, judgement)

    def _amds_objection(self, build: Build) -> str | None:
        """A build for the engine or for one of AMD's GPUs has met AMD's compiler already. One by nvcc has not."""
        results = [each.result() for name, each in self._compiling.items() if resources.dialect_for(name) == "hip"]
        if failed := next((each for each in results if each.status == "not compiled"), None):
            return f"the port was not compiled for {failed.architecture}: {failed.message}"
        if not results and build.device.kind == "nvidia":
            results = [amd.compile_for(build.sources, each, self._monitor) for each in architectures_for(build.sources)]
        if refusal := next((each for each in results if each.status == "refused"), None):
            self._keep_errors("hip", BuildError(refusal.message))
            return f"AMD's compiler refuses the port for {refusal.architecture}:\n{refusal.message}"
        return None

    def _caveats(self, streams: Streams, original: Run) -> tuple[Caveat, ...]:
        platforms, build = self.findings.platforms, self._builds[streams.dialect]
        return (
            lambda judgement: streams.admitted(judgement, original),
            lambda judgement: stand_ins.admitted(judgement, streams.dialect, streams.original, build, platforms),
        )

    def _streams(self, dialect: str) -> Streams:
        kinds = (stand_ins.kind_of(self.findings.platforms[each]) for each in ("cuda", dialect))
        return Streams(self._subject.parsed.sources, self._subject.ports[dialect].sources, dialect, *kinds)

    def _possible_reruns(self, dialect: str) -> frozenset[Rerun]:
        """Only on the CPU, where HIP has the original's BLAS and FFT, but math of its own."""
        ours, theirs = self._builds.get("cuda"), self._builds[dialect]
        if theirs.why_imitated or not ours or {ours.device.kind, theirs.device.kind} != {"cpu"}:
            return frozenset()
        calls_library = not {libraries.BLAS, libraries.FFT}.isdisjoint(libraries.used(self._subject.parsed.sources))
        possible: dict[Rerun, bool] = {
            "relayed": dialect == "sycl" and calls_library and ours.can_step and theirs.can_step,
            "unfused": ours.code.fuses or theirs.code.own_math,
        }
        return frozenset(rerun for rerun in possible if possible[rerun])

    def _run_relayed(self, dialect: str, original: _Ran, real: list[Run]) -> tuple[Run, ...]:
        ours, theirs = self._builds["cuda"], self._builds[dialect]
        self._begin(dialect, "running with the original's results from each library call")
        return Relay(ours, theirs, original.reference, original.invocation, self._monitor).runs_like(real)

    def _run_unfused(self, dialect: str, invocation: Invocation) -> Unfused | None:
        self._begin(dialect, "running with no fused multiply-adds")
        try:
            original, port = (
                self._backends[each].build(
                    replace(self._builds[each].sources, contracts=False), self._subject.link_flags, self._monitor
                )
                for each in ("cuda", dialect)
            )
            _, reference = runs.run_original(self._subject.parsed, original, invocation, self._monitor)
            made = runs.run_port(port, self._backends[dialect].trials(port), invocation, self._monitor)
        except (BuildError, ToolchainError):
            return None  # the verdict on the real builds stands
        return Unfused(reference, tuple(made), self._builds[dialect].code.own_math)

    def _await_original(self, dialect: str, pending: Future[_Ran | _NotRun]) -> _Ran | _NotRun:
        if not pending.done():
            self._begin(dialect, _WAITING)
        return pending.result()

    def _give_opinion(self, original: _Ran | _NotRun) -> None:
        if self._subject.opinion and isinstance(original, _Ran):
            self._begin("numpy", "running")
            self._conclude("numpy", self._subject.opinion(original.reference, self.findings.tolerance))
        elif self._subject.opinion:
            self._finish("numpy")

    def _look_closer(self, original: _Ran) -> None:
        subject, monitor = self._subject, self._monitor

        def rebuild(dialect: str, sources: Sources) -> Build:
            return self._backends[dialect].build(sources, subject.link_flags, monitor)

        known = subject.parsed, self._builds, rebuild, subject.link_flags, original.reference, original.invocation
        inquiry, diagnoses = Inquiry(*known, self.findings.tolerance, monitor), {}
        for dialect in subject.ports if self._options.diagnose else ():
            if (judgement := self.findings.judgements[dialect]).verdict == "different":
                self._begin(_CLOSER, f"finding where {dialect.upper()} goes wrong")
                given = self._streams(dialect).replaying(original.invocation, original.reference.run)
                diagnoses[dialect] = replace(inquiry, invocation=given).diagnose(dialect, judgement)
                self._publish(lambda _: {"diagnoses": dict(diagnoses)})
        checkups = []
        for dialect in ("cuda", "hip") if self._options.check else ():
            if dialect in self._builds:
                self._begin(_CLOSER, f"checking {dialect.upper()}")
                try:
                    build = running.checked_build(self._builds[dialect].sources, dialect, subject.link_flags, monitor)
                except BuildError as error:
                    self._remark(f"{dialect.upper()} cannot be checked: {error}")
                    continue
                checkups.append(running.check(build, dialect, original.invocation, monitor))
                self._publish(lambda _: {"checkups": tuple(checkups)})
        if _CLOSER in self.findings.activity:
            self._finish(_CLOSER)

    def _time_all(self, invocation: Invocation, against: saved.SavedRun | None) -> None:
        """One at a time, now that nothing else of ours is running."""

        def run(dialect: str) -> Run:
            build = self._to_time[dialect]
            self._begin("timings", f"timing {dialect.upper()}")
            lanes = 32 if dialect == "cuda" else self._backends[dialect].trials(build)[-1].lanes
            return runs.run_timed(build, lanes, invocation, self._monitor)

        recalled = against.timed if against else None
        runners: dict[str, Callable[[], Run]] = {"cuda": lambda: recalled} if recalled else {}
        runners |= {each: functools.partial(run, each) for each in self._backends if each in self._to_time}
        times = timing.Times()
        for times in timing.measured(runners, self.findings.platforms, self._options.work):
            self._keep_times(times)
        for text in times.remarks:
            self._remark(text)
        self._finish("timings")

    def _keep_times(self, times: timing.Times) -> None:
        self._publish(lambda _: {"timings": times.kernels, "overheads": times.overheads})

    def _begin(self, name: str, doing: str) -> None:
        self._publish(lambda found: {"activity": found.activity | {name: doing}})

    def _finish(self, name: str) -> None:
        self._publish(lambda found: {"activity": _without(found.activity, name)})

    def _remark(self, text: str) -> None:
        self._publish(lambda found: {"remarks": (*found.remarks, text)})

    def _keep_errors(self, dialect: str, error: BuildError) -> None:
        self._publish(lambda found: {"build_errors": found.build_errors | {dialect: str(error)}})

    def _conclude(self, name: str, judgement: Judgement) -> None:
        if reference := self.findings.reference:
            judgement = with_evidence(judgement, reference, self._subject.shapes, self._monitor.check)
        self._publish(
            lambda found: {
                "judgements": found.judgements | {name: judgement},
                "activity": _without(found.activity, name),
            }
        )

    def _publish(self, change: Callable[[Findings], dict[str, Any]]) -> None:
        with self._lock:
            self._monitor.check()  # nothing may follow the word that it has stopped
            self._show(**change(self.findings))

    def _show(self, **changes: Any) -> None:
        self.findings = replace(self.findings, **changes)
        self._on_change(self.findings)


def _without(activity: dict[str, str], name: str) -> dict[str, str]:
    return {each: doing for each, doing in activity.items() if each != name}


def platform_of(backend: Backend) -> Platform:
    where = f", on the worker {backend.device.worker}" * bool(backend.device.worker)
    return Platform(backend.compiler, backend.runs_on + where, backend.device.id)
