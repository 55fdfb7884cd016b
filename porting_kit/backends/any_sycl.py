"""SYCL on a GPU, or by a compiler of the user's. A forced header records it, so no runtime's insides are relied on."""

import functools
from dataclasses import dataclass
from pathlib import Path

from porting_kit.backends import sycl, vendor
from porting_kit.backends.base import Build, LoneKernel, both_fills
from porting_kit.devices import discovery
from porting_kit.devices.device import Device
from porting_kit.devices.discovery import SyclRoute
from porting_kit.monitor import Monitor
from porting_kit.recording import linking
from porting_kit.recording.conditions import Conditions
from porting_kit.source import libraries
from porting_kit.source.files import Sources
from porting_kit.toolchains import catalog, clang, store
from porting_kit.toolchains.cache import cached
from porting_kit.toolchains.compiler import run_tool, side_by_side

_TITLES = {"": catalog.DPCPP.title, "icpx": "DPC++, as installed", "acpp": "AdaptiveCpp"}
_TARGETS = {
    "nvidia": ("-fsycl-targets=nvptx64-nvidia-cuda", "-Xsycl-target-backend", "--cuda-gpu-arch={}"),
    "amd": ("-fsycl-targets=amdgcn-amd-amdhsa", "-Xsycl-target-backend", "--offload-arch={}"),
}


@dataclass(frozen=True)
class AnySyclBackend:
    route: SyclRoute
    dialect: str = "sycl"

    @property
    def device(self) -> Device:
        return self.route.device

    @property
    def compiler(self) -> str:
        return _TITLES[self.device.via]

    @property
    def toolchain(self) -> catalog.Toolchain | None:
        return None if self.route.compiler else catalog.DPCPP

    @property
    def runs_on(self) -> str:
        return f"{self.compiler} on {self.device.name}" if self.device.kind == "cpu" else self.device.name

    def unavailable(self) -> str | None:
        return store.unsupported_platform()

    def build(
        self, sources: Sources, link_flags: tuple[str, ...], monitor: Monitor, kernel: LoneKernel | None = None
    ) -> Build:
        compiler, offload, folders = self._command(monitor)
        # The user's compiler finds its own parts through the variables that its set-up script has set.
        environment = discovery.with_libraries(*folders)

        def make(folder: Path) -> None:
            recorder = linking.native_objects("recorder", compiler, [], monitor)
            cwd, objects = sources.write(folder), [folder / f"unit-{index}.o" for index in range(sources.unit_count)]
            run = functools.partial(run_tool, cwd=cwd, monitor=monitor, environment=environment)
            common = [*compiler, "-O2", "-fPIC", *["-fopenmp"] * sources.uses_openmp]
            of_libraries, mkl = libraries.sycl_flags(sources, monitor)
            common += of_libraries
            common += [] if sources.contracts else ["-ffp-contract=off"]
            commands: list[list[str | Path]] = []
            for unit, made in zip(sources.units, objects, strict=True):
                is_c, offloads = sources.language(unit) == "c", sycl.is_sycl(sources, unit)
                options = [*offload, *self._recording()] if offloads else [*(clang.C_LENIENCE if is_c else ())]
                options += [*sources.flags(folder, unit, None), *clang.LENIENCE, "-x", "c" if is_c else "c++"]
                for flag in (*linking.LINE_TABLES, "-ffp-contract=off"):
                    options += ["-Xarch_host", flag] if offloads and self.device.via != "acpp" else [flag]
                commands.append([*common, *options, "-c", unit.argument, "-o", made])
            side_by_side(functools.partial(run, command) for command in commands)
            linked: list[str | Path] = [
                *sycl.in_link_order(objects, sources),
                *recorder,
                *linking.FLAGS,
                *link_flags,
                *mkl,
            ]
            run([*common, *offload, *linked, "-o", folder / "program"])

        version = Path(compiler[0]).stat().st_mtime_ns
        inputs = sources, link_flags, compiler, offload, self.device.lanes, version
        executable = cached("any-sycl", inputs, make, monitor) / "program"
        return Build(sources, executable, self.device, environment | self.route.selection)

    def trials(self, build: Build) -> list[Conditions]:
        return both_fills(self.device)

    def _command(self, monitor: Monitor) -> tuple[list[str | Path], list[str], list[Path]]:
        """The compiler, the options that make it build for the device, and its libraries."""
        if self.device.via == "acpp" and self.route.compiler:
            return [self.route.compiler], [], []
        offload = ["-fsycl", *(word.format(self.device.architecture) for word in _TARGETS.get(self.device.kind, ()))]
        if self.route.compiler:
            return [self.route.compiler, *sycl.ARITHMETIC], offload, []
        prefix = store.ensure(catalog.DPCPP, monitor)
        compiler: list[str | Path] = [prefix / "bin/icpx", *clang.target_flags(prefix), *sycl.ARITHMETIC]
        return compiler, [*offload, "-fuse-ld=lld"], [prefix / "lib"]

    def _recording(self) -> list[str]:
        options = ["-include", str(vendor.HEADERS / "recorded_sycl.h"), "-isystem", str(linking.NATIVE)]
        return [
            *options,
            "-isystem",
            str(clang.INCLUDE / "common"),
            *["-DSUB_GROUP_SIZE=64"] * (self.device.lanes == 64),
        ]
