"""CUDA and HIP on the CPU engine."""

from dataclasses import dataclass, field, replace

from porting_kit import machine
from porting_kit.backends.base import Build, LoneKernel
from porting_kit.devices.device import Device, cpu
from porting_kit.engine import native
from porting_kit.engine.build import build
from porting_kit.engine.lowering import Form
from porting_kit.engine.targets import Target, architectures_for
from porting_kit.monitor import Monitor
from porting_kit.recording.conditions import Conditions
from porting_kit.source import libraries
from porting_kit.source.files import Sources
from porting_kit.toolchains import catalog, rocm
from porting_kit.toolchains.clang import GpuDialect

_ONE_WAY, _THE_OTHER = Conditions(), Conditions(fill=1, order=1)


@dataclass(frozen=True)
class EngineBackend:
    dialect: GpuDialect
    device: Device = field(default_factory=cpu)
    toolchain: catalog.Toolchain = catalog.CLANG
    compiler: str = catalog.CLANG.title
    form: Form = "plain"

    @property
    def runs_on(self) -> str:
        return f"CPU engine on {self.device.name}"

    def unavailable(self) -> str | None:
        return machine.unsupported()

    def build(
        self, sources: Sources, link_flags: tuple[str, ...], monitor: Monitor, kernel: LoneKernel | None = None
    ) -> Build:
        found = rocm.find_or_why(monitor, libraries.used(sources)) if self.dialect == "hip" else ""
        amds = None if isinstance(found, str) else found
        executable, code = build(sources, self.dialect, link_flags, monitor, self.form, amds)
        made = Build(sources, executable, self.device, native.environment(sources), code)
        if isinstance(found, str):
            return replace(made, why_imitated=found)
        return replace(
            made, compiler=f"{self.compiler} with {found.title} for {' and '.join(architectures_for(sources))}"
        )

    def trials(self, build: Build) -> list[Conditions]:
        """Both fills, both orders and each architecture or width; crossed, where the width can matter."""
        if self.dialect == "cuda":
            return [_ONE_WAY, _THE_OTHER]
        targets = [(architecture, Target(architecture).lanes) for architecture in build.code.architectures] or [
            ("", 32),
            ("", 64),
        ]
        ways = [[_ONE_WAY, _THE_OTHER] for _ in targets]
        if targets[1:] and not build.code.uses_lanes:
            ways = [[_ONE_WAY], *([_THE_OTHER] for _ in targets[1:])]
        return [
            replace(way, architecture=name, lanes=lanes)
            for (name, lanes), own in zip(targets, ways, strict=True)
            for way in own
        ]
