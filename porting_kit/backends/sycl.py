"""SYCL, by any implementation and on any device."""

import functools
from dataclasses import dataclass
from pathlib import Path

from porting_kit import machine, settings
from porting_kit.backends import sycl_implementations
from porting_kit.backends.base import Build, LoneKernel, both_fills
from porting_kit.backends.sycl_compiler import SyclCompiler, with_sub_group_size
from porting_kit.devices.device import Device, cpu
from porting_kit.devices.discovery import SyclRoute
from porting_kit.errors import ToolchainError
from porting_kit.monitor import Monitor
from porting_kit.recording import linking
from porting_kit.recording.conditions import Conditions
from porting_kit.source import libraries, pytorch
from porting_kit.source.files import Sources
from porting_kit.toolchains import catalog
from porting_kit.toolchains.cache import PACKAGE, cached
from porting_kit.toolchains.compiler import run_tool

_HOOKS = "recording/sycl_hooks"
_MANY_LAUNCHES = 20


@dataclass(frozen=True)
class SyclBackend:
    """With no `route`, it is the fetched DPC++ on its own CPU device."""

    route: SyclRoute | None = None
    dialect: str = "sycl"

    @functools.cached_property
    def device(self) -> Device:
        return self.route.device if self.route else cpu()

    @property
    def compiler(self) -> str:
        return sycl_implementations.TITLES[self.device.via]

    @property
    def toolchain(self) -> catalog.Toolchain | None:
        return None if self.route and self.route.compiler else catalog.DPCPP

    @property
    def runs_on(self) -> str:
        if self.device.kind != "cpu":
            return self.device.name
        return f"{self.compiler if self.route else 'Intel OpenCL'} on {self.device.name}"

    def unavailable(self) -> str | None:
        if not self.route and not settings.sycl_enabled():
            return "SYCL is switched off by PORTING_KIT_SYCL; unset it to build and run SYCL"
        if not self.route and " " in str(folder := settings.toolchain_folder().resolve()):
            return f"Intel's CPU runtime cannot start from {folder}. Set PORTING_KIT_TOOLCHAINS to a path with no space"
        return machine.unsupported()

    def build(
        self, sources: Sources, link_flags: tuple[str, ...], monitor: Monitor, kernel: LoneKernel | None = None
    ) -> Build:
        if reason := self.unavailable():
            raise ToolchainError(reason)
        sycl = sycl_implementations.of_route(self.route, monitor)

        compiler = SyclCompiler(sycl, with_sub_group_size(sources, 64) if self.device.lanes == 64 else sources, monitor)

        def make(folder: Path) -> None:
            _Linker(compiler, folder).link(link_flags)

        executable = cached("sycl", (compiler.inputs, link_flags), make, monitor) / "program"
        if self.route:
            return Build(sources, executable, self.device, dict(sycl.environment))
        # Compiled kernels are kept from one run of a program to the next, but the timed run must compile them.
        # That cache crashes on the device library that bfloat16 brings in.
        keeps = not any("bfloat16" in file.text for file in sources.files)
        warm, cold = ({"SYCL_CACHE_PERSISTENT": str(int(flag))} for flag in (keeps, False))
        environment = {**sycl.environment, **warm, **_limits_on_replay(sources)}
        return Build(sources, executable, self.device, environment, timed_environment=cold)

    def trials(self, build: Build) -> list[Conditions]:
        return both_fills(self.device)


class _Linker:
    def __init__(self, compiler: SyclCompiler, folder: Path) -> None:
        self._compiler, self._sycl, self._folder, self._monitor = compiler, compiler.sycl, folder, compiler.monitor

    def link(self, link_flags: tuple[str, ...]) -> None:
        sycl, sources = self._sycl, self._compiler.sources
        recorder, objects = self._recorder(), self._compiler.objects()
        mkl = self._compiler.mkl_options(objects, self._folder)
        # Symbols are bound at once, so that an older library which lacks one stops the program before it has a device.
        linked = [*mkl, *recorder, "-Wl,-z,now", *linking.FLAGS, *link_flags, *self._compiler.openmp()[1]]
        if sycl.prefix and _has_idle_kernels(sources):
            linked.append("-fsycl-device-code-split=per_kernel")
        self._run(
            *sycl.offload,
            *sycl.for_linking,
            *objects,
            *linked,
            *sources.outside.link_flags(bool(sycl.prefix)),
            "-o",
            "program",
        )

    def _run(self, *arguments: str | Path) -> None:
        run_tool([*self._compiler.common, *arguments], self._folder, self._monitor, self._sycl.build_environment)

    def _recorder(self) -> list[str]:
        command, prefix = self._sycl.command, self._sycl.prefix
        tensors = [pytorch.NATIVE] * self._compiler.sources.uses_pytorch
        if not (prefix and self._sycl.is_hooked):
            return list(map(str, linking.native_objects("recorder", command, tensors, self._monitor)))
        command = *command, f"-I{prefix / 'include'}", f"-I{PACKAGE / linking.SYCL_COMMON}"
        folders = [_HOOKS, linking.SYCL_COMMON, linking.ON_CPU, *tensors]
        hooks = linking.native_objects("hooks", command, folders, self._monitor)
        return [*map(str, hooks), f"-L{prefix / 'lib'}", "-lur_loader"]


def _limits_on_replay(sources: Sources) -> dict[str, str]:
    """The recorder cannot see a variable that lies in the device's image, nor that a kernel waits for the host."""
    words = {token.text for token in sources.tokens}
    limits = {
        "PK_RUNS_EVERY_LAUNCH": {"device_image_scope"},
        "PK_MAY_POLL": {"volatile", "system", "memory_scope_system"},
    }
    return {name: "1" for name, signs in limits.items() if words & signs}


def _has_idle_kernels(sources: Sources) -> bool:
    """Apart, only the kernels that run are compiled for the device.

    oneDPL has some for every size and device, and a program with many launches picks among instances of a template.
    """
    launches = sum(token.text == "launch" for file in sources.files for token in file.tokens)
    return libraries.uses_onedpl(sources) or launches > _MANY_LAUNCHES
