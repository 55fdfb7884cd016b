"""Gathers the evidence: runs the original and each port, and makes the experiments that a verdict asks for."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import replace
from typing import Any

from porting_kit.backends.base import Build, Invocation
from porting_kit.checks.sampling import SAMPLES
from porting_kit.engine.build import describe
from porting_kit.engine.targets import architectures_for
from porting_kit.errors import BuildError, ClusterLost, ToolchainError
from porting_kit.experiments import fragments, other_data, trials
from porting_kit.experiments.as_on_a_gpu import AsOnGpu
from porting_kit.experiments.host_timing import HostTiming
from porting_kit.experiments.other_sizes import OtherSizes
from porting_kit.experiments.pair import Checkable, Original, Pair
from porting_kit.experiments.port_check import PortCheck
from porting_kit.experiments.rivals import Rivals
from porting_kit.experiments.rounding_noise import RoundingNoise
from porting_kit.experiments.unrun_code import UnrunCode
from porting_kit.monitor import Monitor, RunProgress
from porting_kit.recording.layout import DeviceCode
from porting_kit.resources import amd
from porting_kit.resources.compiled import Compiled
from porting_kit.verdict.caveats import Caveats
from porting_kit.verdict.evidence import Evidence, Experiment, OracleEvidence, PortEvidence, Rerun
from porting_kit.verdict.judgement import Judgement
from porting_kit.verdict.oracle import judge_answers
from porting_kit.verdict.original_runs import OriginalRuns, establish
from porting_kit.verdict.reasons import Code, Reason
from porting_kit.verdict.reference import Reference
from porting_kit.verdict.runs import judge_runs
from porting_kit.verify import remarks, slips, stand_ins
from porting_kit.verify.background import in_background
from porting_kit.verify.builder import Builder
from porting_kit.verify.concluding import conclude
from porting_kit.verify.forecasts import Forecast, LongRun, stopped
from porting_kit.verify.options import Options
from porting_kit.verify.progress import LiveResults
from porting_kit.verify.random_numbers import RandomSources
from porting_kit.verify.subject import Subject


class Gatherer:
    """`pairs` has each port that has run."""

    def __init__(
        self, subject: Subject, options: Options, builder: Builder, live: LiveResults, monitor: Monitor
    ) -> None:
        self._subject, self._options, self._builder, self._live, self._monitor = (
            subject,
            options,
            builder,
            live,
            monitor,
        )
        self.pairs: dict[str, Pair] = {}

    def run_original(self) -> Original | Reason:
        subject = self._subject
        try:
            build = self._builder.build(self._subject.dialect, subject.parsed.sources)
        except BuildError as error:
            self._builder.keep_errors(self._subject.dialect, error)
            self._live.update(finished=self._subject.dialect)
            return Code.ORIGINAL_DOES_NOT_BUILD(log=str(error))
        if subject.not_runnable:
            self._live.update(finished=self._subject.dialect)
            return Code.ORIGINAL_NOT_RUNNABLE(why=subject.not_runnable)
        invocation = subject.invocation(build.code)
        self._live.begin(self._subject.dialect, "running")
        runs, reference = trials.run_original(
            subject.parsed, build, invocation, self._following(subject.dialect), subject.results(build.code)
        )
        if subject.on_side_stream and (found := self._as_right_on(subject.on_side_stream, build, reference)):
            (runs, reference), invocation = found, subject.on_side_stream
        if (
            build.code.uses_lanes
            and "hip" in subject.ports
            and (hip := self._builder.backends.get("hip"))
            and hip.device.kind != "cpu"
        ):
            self._live.remark(f"HIP is tried at {hip.device.lanes} lanes only. --device hip=cpu tries both 32 and 64.")
        return self._adopt(build, build.code, runs, reference, invocation)

    def recall_original(self, runs: OriginalRuns) -> Original | Reason:
        code = describe(self._subject.parsed.sources, "cuda", self._monitor)
        return self._adopt(None, code, runs, establish(code, runs), self._subject.invocation(code))

    def ask_oracle(self, original: Original) -> None:
        assert self._subject.oracle
        self._live.begin("numpy", "running")
        in_doubt = original.reference.doubt(self._live.current.tolerance)
        answers = None if in_doubt else self._subject.oracle(original.reference.run)
        noise = RoundingNoise(original, lambda reference, tolerance: judge_answers(reference, answers, tolerance))
        self._conclude("numpy", OracleEvidence(answers, reruns=(Rerun(noise),)))

    def verify_port(
        self, dialect: str, await_original: Callable[[], Original | Reason], compiling: Sequence[Future[Compiled]]
    ) -> None:
        evidence = self._evidence_on(dialect, await_original, compiling)
        try:
            self._conclude(dialect, evidence)
        except ClusterLost as error:  # during a probe
            self._conclude(dialect, Code.TOOLCHAIN_FAILED(message=str(error)))

    def _as_right_on(
        self, invocation: Invocation, build: Build, reference: Reference
    ) -> tuple[OriginalRuns, Reference] | None:
        """The original's runs with that invocation, if they agree with its first and the checker finds no fault."""
        subject, tolerance = self._subject, self._live.current.tolerance
        if reference.doubt(tolerance):
            return None
        runs, other = trials.run_original(subject.parsed, build, invocation, self._monitor, subject.results(build.code))
        if not judge_runs(other, (reference.run,), tolerance).passes:
            return None
        check = self._checkable(invocation).checked(self._monitor)
        return None if check and check.faults else (runs, other)

    def _following(self, name: str, may_end: bool = True) -> Monitor:
        """Shows how far its long runs are. `may_end`: one that passes its time limit leaves no verdict."""

        def on_run(progress: RunProgress | None) -> None:
            if not progress:
                return self._live.update(long_runs={name: None})
            reference = self._live.current.reference
            forecast = Forecast.like(progress, reference.run if reference and may_end else None)
            return self._live.update(long_runs={name: LongRun.of(forecast, self._subject.parsed.sources, may_end)})

        return replace(self._monitor, on_run=on_run)

    def _checkable(self, invocation: Invocation) -> Checkable:
        subject = self._subject
        sources = subject.complete(subject.parsed.sources)
        return Checkable(subject.dialect, sources, subject.link_flags, self._for_checker(invocation), is_original=True)

    def _adopt(
        self, build: Build | None, code: DeviceCode, runs: OriginalRuns, reference: Reference, invocation: Invocation
    ) -> Original:
        invocation = trials.with_outside_files(invocation, runs.base)
        subject, program = self._subject, self._checkable(invocation)
        if reference.may_be_faulty:
            self._live.begin(self._subject.dialect, "checking, since its runs fail or disagree")
            if (check := program.checked(self._monitor)) and (check.faults or check.lockstep or check.sample):
                reference = establish(code, replace(runs, faults=(*check.faults, *check.lockstep)))
        texts = [*remarks.on_original(self._subject, reference, invocation)]
        texts += stand_ins.remarks(self._subject.parsed.sources, self._live.current.platforms)
        self._live.update(
            finished=self._subject.dialect, reference=reference, shapes=subject.shapes(reference.run), remarks=texts
        )
        return Original(subject.parsed, program, build, code, reference)

    def _evidence_on(
        self, dialect: str, await_original: Callable[[], Original | Reason], compiling: Sequence[Future[Compiled]]
    ) -> Evidence:
        try:
            build = self._builder.build(dialect, self._subject.ports[dialect].sources)
        except BuildError as error:
            if isinstance(original := await_original(), Reason) and original.code is Code.ORIGINAL_DOES_NOT_BUILD:
                return original
            log = slips.explained(str(error), self._subject.ports[dialect].sources, dialect, self._subject.called)
            self._builder.keep_errors(dialect, log)
            return Code.PORT_DOES_NOT_BUILD(log=log)
        except ToolchainError as error:
            return Code.TOOLCHAIN_FAILED(message=str(error))
        if isinstance(original := await_original(), Reason):
            return original
        if objection := self._vendors_objection(dialect, build, [job.result() for job in compiling]):
            return objection
        if original.reference.doubt(self._live.current.tolerance):
            return PortEvidence(())
        self._live.begin(dialect, "running")
        invocation = self._random_sources(dialect).replaying(original.invocation, original.reference.run)
        try:
            conditions, monitor = self._builder.trials(dialect), self._following(dialect)
            like = original.reference.run if original.build and original.build.device.kind == "cpu" else None
            runs = trials.run_port(build, conditions, invocation, monitor, like)
        except ToolchainError as error:  # its workers were lost
            return Code.TOOLCHAIN_FAILED(message=str(error))
        for progress in filter(None, (run.progress for run in runs)):
            self._live.remark(
                stopped(dialect.upper(), self._subject.parsed.sources, Forecast.like(progress, original.reference.run))
            )
        program = Checkable(dialect, build.sources, self._subject.link_flags, self._for_checker(original.invocation))
        pair = self.pairs[dialect] = Pair(original, program, self._builder.backends[dialect], build, invocation, runs)
        return PortEvidence(runs, self._caveats(pair), reruns=tuple(map(Rerun, self._experiments(pair))))

    def _experiments(self, pair: Pair) -> Iterator[Experiment[Any]]:
        """In the order in which they are made."""
        subject, probes = self._subject, self._options.probes
        translation = subject.translations[pair.dialect]
        yield RoundingNoise(pair.original, lambda reference, tolerance: judge_runs(reference, pair.runs, tolerance))
        yield HostTiming(pair)
        yield PortCheck(pair)
        # These are on the engine, whose random numbers a SYCL port on another device does not get.
        if pair.dialect != "sycl" or not self._random_sources("sycl").needs_replay:
            yield Rivals(pair)
            if pair.dialect == "sycl":
                yield AsOnGpu(pair)
            if names := tuple(name for name in other_data.LADDERS if name in probes):
                yield other_data.OtherData(pair, translation.sources, names)
            if "sizes" in probes:
                yield OtherSizes(pair)
        written = subject.written.get(pair.dialect, subject.ports[pair.dialect].sources)
        gaps = (*subject.gaps(translation.sources, written), *fragments.layout_gaps(pair.original))
        yield UnrunCode(pair, translation, written, one_kernel=bool(subject.link_flags), known_gaps=gaps)

    def _for_checker(self, invocation: Invocation) -> Invocation:
        return replace(invocation, requests={SAMPLES: "0"}) if self._options.check else invocation

    def _vendors_objection(self, dialect: str, build: Build, compiled: list[Compiled]) -> Reason | None:
        """A build of HIP for the engine or for AMD's GPUs has met AMD's compiler already. One by nvcc has not."""
        if failed := next((result for result in compiled if result.status == "not compiled"), None):
            return Code.NOT_COMPILED_FOR_ARCHITECTURE(architecture=failed.architecture, message=failed.message)
        if dialect == "hip" and not compiled and build.device.kind == "nvidia":
            compiled = [
                amd.compile_for(build.sources, name, self._monitor) for name in architectures_for(build.sources)
            ]
        if refused := next((result for result in compiled if result.status == "refused"), None):
            self._builder.keep_errors(dialect, refused.message)
            return Code.REFUSED_FOR_ARCHITECTURE(architecture=refused.architecture, log=refused.message)
        return None

    def _caveats(self, pair: Pair) -> Caveats:
        original, dialect, build = self._subject.parsed.sources, pair.dialect, pair.build
        return Caveats(
            self._random_sources(dialect).caveat(),
            tuple(stand_ins.of_hip(original, build)) if dialect == "hip" else (),
            tuple(self._not_tried(pair.original.invocation)),
            recurses=build.code.recurses and bool(build.code.architectures),
        )

    def _not_tried(self, invocation: Invocation) -> Iterator[Reason]:
        if (
            self._subject.complete(self._subject.parsed.sources).with_bindings
            and self._subject.parsed.sources.uses_pytorch
        ):
            yield Code.TENSORS_STAND_IN()
            aside = self._subject.on_side_stream
            yield Code.ONE_CALL(stream="another" if aside and aside.files == invocation.files else "the default one")
        if invocation.ranks > 1:
            yield Code.RANKS_TRIED(count=invocation.ranks)
        if self._subject.dialect == "hip":
            yield Code.HIP_ORIGINAL(architecture=self._subject.parsed.sources.architectures[0])
        if self._options.probes.isdisjoint(other_data.LADDERS):
            yield Code.NOT_PROBED(what="Inputs")
        if "sizes" not in self._options.probes:
            yield Code.NOT_PROBED(what="Sizes")

    def _random_sources(self, dialect: str) -> RandomSources:
        kinds = (self._live.current.platforms[side].kind for side in (self._subject.dialect, dialect))
        return RandomSources(
            self._subject.translations.get("cuda", self._subject.parsed).sources,
            self._subject.ports[dialect].sources,
            dialect,
            *kinds,
        )

    def _conclude(self, name: str, evidence: Evidence) -> None:
        def on_unfinished(judgement: Judgement, activity: str) -> None:
            self._live.update(activity={name: activity}, unfinished={name: judgement})
            if judgement.passes:
                start_building()

        results, monitor = self._live.current, self._following(name, may_end=False)
        experiments = [] if isinstance(evidence, Reason) else [rerun.experiment for rerun in evidence.reruns]
        builds = [experiment.build_ahead for experiment in experiments if isinstance(experiment, OtherSizes)]
        with in_background(builds, self._monitor) as start_building:
            judgement, evidence = conclude(
                results.reference, evidence, results.tolerance, results.shapes, monitor, on_unfinished
            )
            self._live.update(finished=name, judgements={name: judgement}, evidence={name: evidence})
