"""The builds of one verification."""

from dataclasses import replace

from porting_kit import resources
from porting_kit.backends.base import Build
from porting_kit.backends.choice import Placement
from porting_kit.errors import BuildError
from porting_kit.monitor import Monitor
from porting_kit.recording.conditions import Conditions
from porting_kit.resources import amd, nvidia
from porting_kit.resources.compiled import Compiled
from porting_kit.source.files import Sources
from porting_kit.verify.platform import platform_of
from porting_kit.verify.progress import LiveResults
from porting_kit.verify.subject import Subject


class Builder:
    """`builds` lacks a dialect until it has built. Its back end may then be a spare, in place of the one placed."""

    def __init__(
        self,
        subject: Subject,
        architectures: tuple[str, ...],
        placement: Placement,
        live: LiveResults,
        monitor: Monitor,
    ) -> None:
        self._subject, self._placement, self._live, self._monitor = subject, placement, live, monitor
        self._amd_architectures = tuple(name for name in architectures if resources.dialect_for(name) == "hip")
        self.backends = dict(placement.backends)
        self.builds: dict[str, Build] = {}

    def build(self, dialect: str, sources: Sources) -> Build:
        subject = self._subject
        program = subject.complete(sources)
        if dialect != subject.dialect:
            program = replace(program, architectures=self._amd_architectures if dialect == "hip" else ())
        backend, build = self._placement.build(
            dialect,
            lambda backend: backend.build(program, subject.link_flags, self._monitor, subject.lone_kernel(sources)),
            self._live.remark,
        )
        build = build.as_original() if dialect == subject.dialect else build
        self.backends[dialect], self.builds[dialect] = backend, build
        platform = replace(platform_of(backend), compiler=build.compiler or backend.compiler)
        if platform != self._live.current.platforms[dialect]:
            self._live.update(platforms={dialect: platform})
        return build

    def trials(self, dialect: str) -> list[Conditions]:
        return self.backends[dialect].trials(self.builds[dialect])

    def compile_for(self, architecture: str) -> Compiled:
        subject = self._subject
        if architecture in self._amd_architectures:
            return amd.compile_for(subject.complete(subject.sources_in("hip")), architecture, self._monitor)
        return nvidia.compile_for(subject.complete(subject.sources_in("cuda")), architecture, self._monitor)

    def keep_errors(self, dialect: str, error: BuildError | str) -> None:
        self._live.update(build_errors={dialect: str(error)})
