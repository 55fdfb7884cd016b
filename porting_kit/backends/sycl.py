"""SYCL, built by DPC++ and run on its CPU device."""

import functools
from dataclasses import dataclass, field
from pathlib import Path

from porting_kit import settings
from porting_kit.backends import precompiled
from porting_kit.backends.base import Build, LoneKernel, both_fills
from porting_kit.devices.device import Device, cpu
from porting_kit.errors import ToolchainError
from porting_kit.monitor import Monitor
from porting_kit.recording import library_calls, linking
from porting_kit.recording.conditions import Conditions
from porting_kit.source import libraries
from porting_kit.source.files import SYCL_HEADERS, SourceFile, Sources
from porting_kit.toolchains import catalog, clang, store
from porting_kit.toolchains.cache import cached, private_folder
from porting_kit.toolchains.compiler import run_tool, side_by_side

_HOOKS = "backends/native"
_MANY_LAUNCHES = 20
# DPC++ defaults to fast math, which no port should be judged by. Its host math library is left out, so that host
# code computes exactly what the original's does.
ARITHMETIC = ("-O2", "-fp-model=precise", "-no-intel-lib=libimf")


@dataclass(frozen=True)
class SyclBackend:
    dialect: str = "sycl"
    device: Device = field(default_factory=cpu)
    toolchain: catalog.Toolchain = catalog.DPCPP
    compiler: str = catalog.DPCPP.title

    @property
    def runs_on(self) -> str:
        return f"Intel OpenCL on {self.device.name}"

    def unavailable(self) -> str | None:
        if not settings.sycl_enabled():
            return "SYCL is switched off by PORTING_KIT_SYCL; unset it to build and run SYCL"
        if " " in str(folder := settings.toolchain_folder().resolve()):
            return f"Intel's CPU runtime cannot start from {folder}. Set PORTING_KIT_TOOLCHAINS to a path with no space"
        return store.unsupported_platform()

    def build(
        self, sources: Sources, link_flags: tuple[str, ...], monitor: Monitor, kernel: LoneKernel | None = None
    ) -> Build:
        if reason := self.unavailable():
            raise ToolchainError(reason)
        prefix = store.ensure(self.toolchain, monitor)
        compiler: list[str | Path] = [prefix / "bin/icpx", *clang.target_flags(prefix)]

        def make(folder: Path) -> None:
            recorder = linking.native_objects("hooks", [*compiler, f"-I{prefix / 'include'}"], [_HOOKS], monitor)
            cwd, common = sources.write(folder), [*compiler, *ARITHMETIC, "-fPIC"]
            openmp, openmp_library = _openmp(monitor) if sources.uses_openmp else ([], [])
            of_libraries, mkl = libraries.sycl_flags(sources, monitor)
            commands = [
                _unit_options([*common, *openmp, *of_libraries], sources, unit, folder, monitor)
                for unit in sources.units
            ]
            objects = [folder / f"unit-{index}.o" for index in range(sources.unit_count)]
            side_by_side(
                functools.partial(run_tool, [*command, "-o", made], cwd, monitor)
                for command, made in zip(commands, objects, strict=True)
            )
            objects = in_link_order(objects, sources)
            if mkl and (wraps := library_calls.wrappers(objects, cwd, monitor)):
                run_tool([*common, *linking.LINE_TABLES, "-c", library_calls.SOURCE, "-o", "calls.o"], cwd, monitor)
                mkl = ["calls.o", *wraps, *mkl]
            linked = [
                *mkl,
                *map(str, recorder),
                f"-L{prefix / 'lib'}",
                "-lur_loader",
                *linking.FLAGS,
                *link_flags,
                *openmp_library,
            ]
            if _has_idle_kernels(sources):
                linked.append("-fsycl-device-code-split=per_kernel")
            run_tool([*common, "-fsycl", "-fuse-ld=lld", *objects, *linked, "-o", folder / "program"], cwd, monitor)
            for made in objects:
                made.unlink()

        environment = {
            "LD_LIBRARY_PATH": str(prefix / "lib"),
            "OCL_ICD_VENDORS": str(prefix / "etc/OpenCL/vendors"),
            "OCL_ICD_FILENAMES": "",
            "ONEAPI_DEVICE_SELECTOR": "opencl:cpu",
            "DPCPP_CPU_NUM_CUS": str(settings.cores()),
            "SYCL_CACHE_DIR": str(private_folder("sycl")),
        }
        inputs = sources, link_flags, prefix
        executable = cached("sycl", inputs, make, monitor) / "program"
        # Compiled kernels are kept from one run of a program to the next, but the timed run must compile them.
        # That cache crashes on the device library that bfloat16 brings in.
        keeps = not any("bfloat16" in file.text for file in sources.files)
        warm, cold = ({"SYCL_CACHE_PERSISTENT": str(int(flag))} for flag in (keeps, False))
        return Build(sources, executable, self.device, environment | warm, timed_environment=cold)

    def trials(self, build: Build) -> list[Conditions]:
        return both_fills(self.device)


def in_link_order(objects: list[Path], sources: Sources) -> list[Path]:
    """Device variables of one name pair up by their order, so the files that were CUDA come first."""
    later = {made for made, unit in zip(objects, sources.units, strict=True) if ".sycl." not in unit.name}
    return sorted(objects, key=later.__contains__)


def is_sycl(sources: Sources, unit: SourceFile) -> bool:
    """A file with no SYCL in it compiles several times faster without -fsycl."""
    return sources.unit_count == 1 or bool(sources.system_headers(unit) & SYCL_HEADERS)


def _has_idle_kernels(sources: Sources) -> bool:
    """Apart, only the kernels that run are compiled for the device.

    oneDPL has some for every size and device, and a program with many launches picks among instances of a template.
    """
    launches = sum(token.text == "launch" for file in sources.files for token in file.tokens)
    return libraries.uses_onedpl(sources) or launches > _MANY_LAUNCHES


def _openmp(monitor: Monitor) -> tuple[list[str], list[str]]:
    """To compile and to link. DPC++ is packaged without an OpenMP runtime, so it borrows clang's."""
    prefix = store.ensure(catalog.CLANG, monitor)
    library = [str(prefix / "lib/libomp.so"), "-Wl,--enable-new-dtags", f"-Wl,-rpath,{prefix / 'lib'}"]
    return ["-Xarch_host", "-fopenmp", "-idirafter", str(prefix / "lib/clang/21/include")], library


def _unit_options(
    compiler: list[str | Path], sources: Sources, unit: SourceFile, folder: Path, monitor: Monitor
) -> list[str | Path]:
    offloads = is_sycl(sources, unit)
    standard, *own = sources.flags(folder, unit, "sycl/sycl.hpp" if offloads else None)
    command = [*compiler, standard, *clang.LENIENCE, *(["-fsycl"] if offloads else [])]
    for flag in (*linking.LINE_TABLES, "-ffp-contract=off"):
        command += ["-Xarch_host", flag] if offloads else [flag]
    if not sources.contracts:
        command.append("-ffp-contract=off")
    elif offloads and precompiled.applies_to(unit):
        command += precompiled.flags(command, folder / f"unit-{sources.units.index(unit)}", monitor)
    language = ["c", *clang.C_LENIENCE] if sources.language(unit) == "c" else ["c++"]
    return [*command, *own, "-isystem", clang.INCLUDE / "common", "-c", "-x", *language, unit.argument]
