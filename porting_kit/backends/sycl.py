"""SYCL, by any implementation and on any device."""

import functools
from dataclasses import dataclass
from pathlib import Path

from porting_kit import machine, settings
from porting_kit.backends import precompiled, sycl_implementations
from porting_kit.backends.base import Build, LoneKernel, both_fills
from porting_kit.backends.sycl_implementations import Implementation
from porting_kit.devices.device import Device, cpu
from porting_kit.devices.discovery import SyclRoute
from porting_kit.errors import ToolchainError
from porting_kit.monitor import Monitor
from porting_kit.recording import library_calls, linking
from porting_kit.recording.conditions import Conditions
from porting_kit.source import libraries
from porting_kit.source.files import SYCL_HEADERS, SourceFile, Sources
from porting_kit.toolchains import catalog, clang, store
from porting_kit.toolchains.cache import cached
from porting_kit.toolchains.compiler import run_tool, side_by_side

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

        def make(folder: Path) -> None:
            _Builder(sycl, sources, self.device.lanes, folder, monitor).make(link_flags)

        version = 0 if sycl.prefix else Path(sycl.command[0]).stat().st_mtime_ns
        inputs = sources, link_flags, sycl.command, sycl.offload, sycl.is_hooked, self.device.lanes, version
        executable = cached("sycl", inputs, make, monitor) / "program"
        if self.route:
            return Build(sources, executable, self.device, dict(sycl.environment))
        # Compiled kernels are kept from one run of a program to the next, but the timed run must compile them.
        # That cache crashes on the device library that bfloat16 brings in.
        keeps = not any("bfloat16" in file.text for file in sources.files)
        warm, cold = ({"SYCL_CACHE_PERSISTENT": str(int(flag))} for flag in (keeps, False))
        return Build(sources, executable, self.device, {**sycl.environment, **warm}, timed_environment=cold)

    def trials(self, build: Build) -> list[Conditions]:
        return both_fills(self.device)


class _Builder:
    def __init__(self, sycl: Implementation, sources: Sources, lanes: int, folder: Path, monitor: Monitor) -> None:
        self._sycl, self._sources, self._lanes, self._folder, self._monitor = sycl, sources, lanes, folder, monitor
        self._cwd, self._common = sources.write(folder), [*sycl.command, "-O2", "-fPIC"]

    def make(self, link_flags: tuple[str, ...]) -> None:
        sycl, sources = self._sycl, self._sources
        recorder = self._recorder()
        openmp, openmp_library = self._openmp() if sources.uses_openmp else ([], [])
        of_libraries, mkl = libraries.sycl_flags(sources, self._monitor)
        commands = [self._compiling(unit, [*openmp, *of_libraries]) for unit in sources.units]
        objects = [self._folder / f"unit-{index}.o" for index in range(sources.unit_count)]
        side_by_side(
            functools.partial(self._run, *command, "-o", made) for command, made in zip(commands, objects, strict=True)
        )
        objects = _in_link_order(objects, sources)
        if mkl and sycl.is_hooked and (wraps := library_calls.wrappers(objects, self._cwd, self._monitor)):
            self._run(*self._common, *linking.LINE_TABLES, "-c", library_calls.SOURCE, "-o", "calls.o")
            mkl = ["calls.o", *wraps, *mkl]
        linked = [*mkl, *recorder, *linking.FLAGS, *link_flags, *openmp_library]
        if sycl.prefix and _has_idle_kernels(sources):
            linked.append("-fsycl-device-code-split=per_kernel")
        self._run(*self._common, *sycl.offload, *sycl.for_linking, *objects, *linked, "-o", self._folder / "program")
        for made in objects:
            made.unlink()

    def _run(self, *command: str | Path) -> None:
        run_tool(command, self._cwd, self._monitor, self._sycl.build_environment)

    def _recorder(self) -> list[str]:
        """For the linker."""
        command, prefix = self._sycl.command, self._sycl.prefix
        if not (prefix and self._sycl.is_hooked):
            return list(map(str, linking.native_objects("recorder", command, [], self._monitor)))
        hooks = linking.native_objects("hooks", [*command, f"-I{prefix / 'include'}"], [_HOOKS], self._monitor)
        return [*map(str, hooks), f"-L{prefix / 'lib'}", "-lur_loader"]

    def _openmp(self) -> tuple[list[str], list[str]]:
        """To compile and to link. The fetched DPC++ is packaged without an OpenMP runtime, so it borrows clang's."""
        if not self._sycl.prefix:
            return ["-fopenmp"], ["-fopenmp"]
        prefix = store.ensure(catalog.CLANG, self._monitor)
        library = [str(prefix / "lib/libomp.so"), "-Wl,--enable-new-dtags", f"-Wl,-rpath,{prefix / 'lib'}"]
        return ["-Xarch_host", "-fopenmp", "-idirafter", str(prefix / "lib/clang/21/include")], library

    def _compiling(self, unit: SourceFile, options: list[str]) -> list[str | Path]:
        sycl, sources = self._sycl, self._sources
        # A file with no SYCL in it compiles several times faster without offloading.
        offloads = sources.unit_count == 1 or bool(sources.system_headers(unit) & SYCL_HEADERS)
        standard, *own = sources.flags(self._folder, unit, "sycl/sycl.hpp" if offloads else None)
        command: list[str | Path] = [*self._common, *options, standard, *clang.LENIENCE, *sycl.offload * offloads]
        for flag in (*linking.LINE_TABLES, "-ffp-contract=off"):
            command += [*sycl.for_host * offloads, flag]
        if offloads and not sycl.is_hooked:
            command += ["-include", linking.NATIVE / "recorded_sycl.h", "-isystem", linking.NATIVE]
            command += ["-DSUB_GROUP_SIZE=64"] * (self._lanes == 64)
        elif offloads and precompiled.applies_to(unit):
            command += precompiled.flags(command, self._folder / f"unit-{sources.units.index(unit)}", self._monitor)
        for hooks in libraries.sycl_hooks(sources) if offloads else ():
            command += ["-include", hooks]
        language = ["c", *clang.C_LENIENCE] if sources.language(unit) == "c" else ["c++"]
        return [*command, *own, "-isystem", clang.INCLUDE / "common", "-c", "-x", *language, unit.argument]


def _in_link_order(objects: list[Path], sources: Sources) -> list[Path]:
    """Device variables of one name pair up by their order, so the files that were CUDA come first."""
    later = {made for made, unit in zip(objects, sources.units, strict=True) if ".sycl." not in unit.name}
    return sorted(objects, key=later.__contains__)


def _has_idle_kernels(sources: Sources) -> bool:
    """Apart, only the kernels that run are compiled for the device.

    oneDPL has some for every size and device, and a program with many launches picks among instances of a template.
    """
    launches = sum(token.text == "launch" for file in sources.files for token in file.tokens)
    return libraries.uses_onedpl(sources) or launches > _MANY_LAUNCHES
