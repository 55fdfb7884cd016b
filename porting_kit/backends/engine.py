"""CUDA and HIP on the CPU engine."""

from dataclasses import dataclass, field

from porting_kit.backends.base import Build, LoneKernel
from porting_kit.devices.device import Device, cpu
from porting_kit.engine.build import build
from porting_kit.monitor import Monitor
from porting_kit.recording.conditions import Conditions
from porting_kit.source.files import Sources
from porting_kit.toolchains import catalog, store
from porting_kit.toolchains.clang import GpuDialect


@dataclass(frozen=True)
class EngineBackend:
    dialect: GpuDialect
    device: Device = field(default_factory=cpu)
    toolchain: catalog.Toolchain = catalog.CLANG
    compiler: str = catalog.CLANG.title
    checked: bool = False  # with the checker in it

    @property
    def runs_on(self) -> str:
        return f"CPU engine on {self.device.name}"

    def unavailable(self) -> str | None:
        return store.unsupported_platform()

    def build(
        self, sources: Sources, link_flags: tuple[str, ...], monitor: Monitor, kernel: LoneKernel | None = None
    ) -> Build:
        executable, code = build(sources, self.dialect, link_flags, monitor, self.checked)
        return Build(sources, executable, self.device, {"OPENBLAS_NUM_THREADS": "1"}, code)  # see engine/libraries/blas

    def trials(self, build: Build) -> list[Conditions]:
        """Both fills, both orders and both widths; crossed, where the width can matter."""
        crossed = [Conditions(fill=1, order=1), Conditions(lanes=64)] if build.code.uses_lanes else []
        return [Conditions(), *crossed, Conditions(fill=1, order=1, lanes=64)]
