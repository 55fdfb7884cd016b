"""What an experiment is made on."""

import threading
from dataclasses import dataclass, field, replace

from porting_kit.backends import sycl_on_engine
from porting_kit.backends.base import Backend, Build, Invocation
from porting_kit.backends.engine import EngineBackend
from porting_kit.checks.checker import checked_build, needs_host_watched
from porting_kit.checks.sampling import SampledCheck, sampled_check, watching_atomics
from porting_kit.errors import BuildError, ToolchainError
from porting_kit.monitor import Monitor
from porting_kit.recording.conditions import Conditions
from porting_kit.recording.journal import Run
from porting_kit.recording.layout import DeviceCode
from porting_kit.source.files import Sources
from porting_kit.source.parse import Parsed
from porting_kit.verdict.reference import Reference


@dataclass(eq=False)
class Checkable:
    """One program on one input. It is checked on the engine, wherever else it ran, and at most once.

    `build_error` is why the engine could not build it, or could not at one size of sub-group.
    """

    dialect: str
    sources: Sources
    link_flags: tuple[str, ...]
    invocation: Invocation
    is_original: bool = False
    _build: Build | None = None
    build_error: str = field(default="", init=False)
    _checks: list[SampledCheck | None] = field(default_factory=list, init=False)
    _lock: threading.Lock = field(default_factory=threading.Lock, init=False)

    def on(self, sources: Sources, invocation: Invocation) -> "Checkable":
        """With another input, and perhaps other constants."""
        build = self._build if sources is self.sources else None
        return Checkable(self.dialect, sources, self.link_flags, invocation, self.is_original, build)

    def built(self, monitor: Monitor) -> Build | None:
        """None if the engine cannot build it."""
        try:
            if not self._build:
                made = checked_build(self.sources, self.dialect, self.link_flags, monitor, False)
                self._build = made.as_original() if self.is_original else made
        except (BuildError, ToolchainError) as error:
            self._note(error)
        return self._build

    @property
    def check(self) -> SampledCheck | None:
        """If one has been made."""
        return self._checks[0] if self._checks else None

    def checked(self, monitor: Monitor) -> SampledCheck | None:
        with self._lock:  # the ports' threads share the original
            if not self._checks:
                build = self.built(monitor)
                self._checks.append(self._check(build, monitor) if build else None)
        return self._checks[0]

    def checked_for_hand_overs(self, monitor: Monitor) -> SampledCheck | None:
        """Once more, if its sample left out blocks of a kernel with atomics. The last to finish is never in that."""
        check = self.checked(monitor)
        if not check or not check.sample or not check.sample.skips_atomics:
            return check
        with self._lock:
            if not self._checks[1:]:
                trial = check.build, check.runs[0].conditions
                self._checks.append(sampled_check([trial], watching_atomics(self.invocation), monitor))
        return self._checks[1]

    def _check(self, build: Build, monitor: Monitor) -> SampledCheck:
        if self.dialect != "sycl":
            return sampled_check([(build, trial) for trial in self._trials(build)], self.invocation, monitor)
        check = self._check_sycl(build, monitor)
        if not needs_host_watched(self.sources, check.runs):
            return check
        return self._check_sycl(checked_build(self.sources, self.dialect, self.link_flags, monitor), monitor)

    def _check_sycl(self, build: Build, monitor: Monitor) -> SampledCheck:
        try:
            trials = sycl_on_engine.trials(build, self.link_flags, monitor)
        except (BuildError, ToolchainError) as error:
            self._note(error)
            trials = [(build, Conditions())]
        return sampled_check(trials, self.invocation, monitor)

    def _note(self, error: Exception) -> None:
        self.build_error = str(error).partition("\n")[0].removeprefix("error: ")

    def _trials(self, build: Build) -> list[Conditions]:
        """One for each architecture, where they can differ."""
        if self.dialect == "cuda":
            return [Conditions()]
        each = dict.fromkeys(replace(trial, fill=0, order=0) for trial in EngineBackend("hip").trials(build))
        return list(each) if build.code.uses_lanes else list(each)[-1:]


@dataclass(frozen=True, eq=False)
class Original:
    """Once it has run. There is no `build` if its runs are from a file."""

    parsed: Parsed
    program: Checkable
    build: Build | None
    code: DeviceCode
    reference: Reference

    @property
    def invocation(self) -> Invocation:
        return self.program.invocation


@dataclass(frozen=True, eq=False)
class Pair:
    """The original and one port, once both have run. `invocation` is the port's, as are `runs`."""

    original: Original
    program: Checkable
    backend: Backend
    build: Build
    invocation: Invocation
    runs: tuple[Run, ...]

    @property
    def dialect(self) -> str:
        return self.program.dialect

    @property
    def runs_on_engine(self) -> bool:
        """Whether its probes do. SYCL that the engine cannot run is probed on its own device."""
        return self.dialect != "sycl" or bool(self.program.check and self.program.check.sample)

    @property
    def is_on_cpu(self) -> bool:
        return bool(self.original.build and self.original.build.device.kind == self.build.device.kind == "cpu")
