"""Gathers the evidence: runs the original and each port, and makes the experiments that a verdict asks for."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass

from porting_kit.backends.base import Build, Invocation
from porting_kit.engine.build import describe
from porting_kit.engine.targets import architectures_for
from porting_kit.errors import BuildError, ToolchainError
from porting_kit.experiments import trials
from porting_kit.experiments.library_substitution import LibrarySubstitution
from porting_kit.experiments.pair import Pair
from porting_kit.experiments.without_fma import WithoutFma
from porting_kit.monitor import Monitor
from porting_kit.recording.journal import Run
from porting_kit.resources import amd
from porting_kit.resources.compiled import Compiled
from porting_kit.verdict.caveats import Caveats
from porting_kit.verdict.difference_maps import with_maps
from porting_kit.verdict.evidence import Evidence, OracleEvidence, PortEvidence, Rerun
from porting_kit.verdict.judge import judge
from porting_kit.verdict.reasons import Code, Reason
from porting_kit.verdict.reference import OriginalRuns, Reference, establish
from porting_kit.verify import remarks, stand_ins
from porting_kit.verify.builder import Builder
from porting_kit.verify.progress import LiveResults
from porting_kit.verify.random_numbers import RandomSources
from porting_kit.verify.subject import Subject

# In the order in which they are tried.
_EXPERIMENTS = (LibrarySubstitution, WithoutFma)


@dataclass(frozen=True)
class Original:
    """Once it has run."""

    reference: Reference
    invocation: Invocation


class Gatherer:
    def __init__(self, subject: Subject, builder: Builder, live: LiveResults, monitor: Monitor) -> None:
        self._subject, self._builder, self._live, self._monitor = subject, builder, live, monitor

    def run_original(self) -> Original | Reason:
        subject = self._subject
        try:
            build = self._builder.build("cuda", subject.parsed.sources)
        except BuildError as error:
            self._builder.keep_errors("cuda", error)
            self._live.update(finished="cuda")
            return Code.ORIGINAL_DOES_NOT_BUILD(log=str(error))
        if subject.not_runnable:
            self._live.update(finished="cuda")
            return Code.ORIGINAL_NOT_RUNNABLE(why=subject.not_runnable)
        invocation = subject.invocation(build.code)
        self._live.begin("cuda", "running")
        _, reference = trials.run_original(subject.parsed, build, invocation, self._monitor)
        if build.code.uses_lanes and (hip := self._builder.backends.get("hip")) and hip.device.kind != "cpu":
            self._live.remark(f"HIP is tried at {hip.device.lanes} lanes only. --device hip=cpu tries both 32 and 64.")
        return self._adopt(reference, invocation)

    def recall_original(self, runs: OriginalRuns) -> Original | Reason:
        code = describe(self._subject.parsed.sources, "cuda", self._monitor)
        return self._adopt(establish(code, runs), self._subject.invocation(code))

    def ask_oracle(self, original: Original) -> None:
        assert self._subject.oracle
        self._live.begin("numpy", "running")
        in_doubt = original.reference.doubt(self._live.current.tolerance)
        self._conclude("numpy", OracleEvidence(None if in_doubt else self._subject.oracle()))

    def verify_port(
        self, dialect: str, await_original: Callable[[], Original | Reason], for_amd: Sequence[Future[Compiled]]
    ) -> None:
        self._conclude(dialect, self._evidence_on(dialect, await_original, for_amd))

    def invocation_of(self, dialect: str, original: Original) -> Invocation:
        return self._random_sources(dialect).replaying(original.invocation, original.reference.run)

    def pair(self, dialect: str, original: Original, runs: tuple[Run, ...]) -> Pair | None:
        """None if the original's runs are from a file."""
        if "cuda" not in self._builder.builds:
            return None
        sides = self._builder.side("cuda"), self._builder.side(dialect)
        invocation = self.invocation_of(dialect, original)
        return Pair(dialect, self._subject.parsed, *sides, original.reference, runs, invocation, self._monitor)

    def _adopt(self, reference: Reference, invocation: Invocation) -> Original:
        texts = [*remarks.on_original(self._subject, reference, invocation)]
        texts += stand_ins.remarks(self._subject.parsed.sources, self._live.current.platforms)
        self._live.update(finished="cuda", reference=reference, remarks=texts)
        return Original(reference, invocation)

    def _evidence_on(
        self, dialect: str, await_original: Callable[[], Original | Reason], for_amd: Sequence[Future[Compiled]]
    ) -> Evidence:
        try:
            build = self._builder.build(dialect, self._subject.ports[dialect].sources)
        except BuildError as error:
            if isinstance(original := await_original(), Reason) and original.code is Code.ORIGINAL_DOES_NOT_BUILD:
                return original
            self._builder.keep_errors(dialect, error)
            return Code.PORT_DOES_NOT_BUILD(log=str(error))
        except ToolchainError as error:
            return Code.TOOLCHAIN_FAILED(message=str(error))
        if isinstance(original := await_original(), Reason):
            return original
        if dialect == "hip" and (objection := self._amds_objection(build, [job.result() for job in for_amd])):
            return objection
        if original.reference.doubt(self._live.current.tolerance):
            return PortEvidence(())
        self._live.begin(dialect, "running")
        invocation = self.invocation_of(dialect, original)
        try:
            runs = trials.run_port(build, self._builder.trials(dialect), invocation, self._monitor)
        except ToolchainError as error:  # its workers were lost
            return Code.TOOLCHAIN_FAILED(message=str(error))
        pair = self.pair(dialect, original, runs)
        experiments = [kind(pair) for kind in _EXPERIMENTS] if pair else []
        reruns = tuple(Rerun(experiment) for experiment in experiments if experiment.is_possible)
        return PortEvidence(runs, reruns, self._caveats(dialect, build))

    def _amds_objection(self, build: Build, compiled: list[Compiled]) -> Reason | None:
        """A build for the engine or for one of AMD's GPUs has met AMD's compiler already. One by nvcc has not."""
        if failed := next((result for result in compiled if result.status == "not compiled"), None):
            return Code.NOT_COMPILED_FOR_ARCHITECTURE(architecture=failed.architecture, message=failed.message)
        if not compiled and build.device.kind == "nvidia":
            compiled = [
                amd.compile_for(build.sources, name, self._monitor) for name in architectures_for(build.sources)
            ]
        if refused := next((result for result in compiled if result.status == "refused"), None):
            self._builder.keep_errors("hip", refused.message)
            return Code.REFUSED_FOR_ARCHITECTURE(architecture=refused.architecture, log=refused.message)
        return None

    def _caveats(self, dialect: str, build: Build) -> Caveats:
        original = self._subject.parsed.sources
        return Caveats(
            self._random_sources(dialect).caveat(),
            stand_ins.host_functor(original, self._live.current.platforms["cuda"], build),
            tuple(stand_ins.of_hip(original, build)) if dialect == "hip" else (),
        )

    def _random_sources(self, dialect: str) -> RandomSources:
        kinds = (self._live.current.platforms[side].kind for side in ("cuda", dialect))
        return RandomSources(self._subject.parsed.sources, self._subject.ports[dialect].sources, dialect, *kinds)

    def _conclude(self, name: str, evidence: Evidence) -> None:
        reference, tolerance, poll = self._live.current.reference, self._live.current.tolerance, self._monitor.check
        judgement, experiment = judge(reference, evidence, tolerance, poll)
        while experiment and isinstance(evidence, PortEvidence):
            self._live.begin(name, experiment.activity)
            evidence = evidence.with_result(experiment, experiment.run())
            judgement, experiment = judge(reference, evidence, tolerance, poll)
        if reference:
            judgement = with_maps(judgement, reference, self._subject.shapes, poll)
        self._live.update(finished=name, judgements={name: judgement}, evidence={name: evidence})
