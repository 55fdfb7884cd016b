"""CUDA and HIP on an NVIDIA GPU, built by nvcc."""

import os
import re
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from porting_kit import features, machine
from porting_kit.backends import lone_kernels, vendor
from porting_kit.backends.base import Build, LoneKernel, both_fills
from porting_kit.devices import discovery
from porting_kit.devices.device import Device
from porting_kit.engine.build import describe
from porting_kit.errors import ToolchainError
from porting_kit.monitor import Monitor
from porting_kit.recording.conditions import Conditions
from porting_kit.recording.layout import DeviceCode
from porting_kit.source import libraries
from porting_kit.source.files import Language, Sources
from porting_kit.toolchains import catalog, clang, store
from porting_kit.toolchains.catalog import Toolchain
from porting_kit.translate import tables

_OLDEST = {13: 75, 12: 50}  # the first compute capability that each major version compiles for
_HOST = "-g1,-fPIE,-fno-optimize-sibling-calls,-ffp-contract=off"
_SPELLINGS = {"-ffp-contract=off": "-fmad=false", "-fwrapv": "-Xcompiler=-fwrapv"}
_PASS_ON = "--forward-unknown-to-host-compiler"


@dataclass(frozen=True)
class Nvcc:
    """The user's own at `path`, or one of the kit's to fetch."""

    title: str
    path: Path | None = None
    toolchain: Toolchain | None = None

    def driver(self, dialect: clang.GpuDialect, architecture: str, linked: bool, monitor: Monitor) -> vendor.Driver:
        """With `linked`, kernels may call the device functions of other files."""
        program, host = self.path, []
        if self.toolchain:
            prefix = store.ensure(self.toolchain, monitor)
            program, host = prefix / "bin/nvcc", ["-ccbin", str(prefix / f"bin/{machine.TRIPLE}-g++")]
        assert program

        def options(language: Language, space: vendor.Workspace) -> list[str]:
            chosen = ["-O2", "-w", "-Xcompiler", _HOST]
            if language == "c":
                return chosen
            removed = space.name(vendor.HEADERS / "nvidia")
            chosen += ["-include", f"{removed}/legacy.h", "-Xcompiler", f"-idirafter{removed}"]
            if dialect == "hip":
                (space.folder / "hip_names.h").write_text(_hip_names())
                folders = vendor.HEADERS / "hip_on_nvidia", *features.paths("include/hip_on_nvidia"), space.folder
                chosen += [f"-I{space.name(folder)}" for folder in folders]
                chosen += ["-D__HIPCC__", "-D__HIP_PLATFORM_NVIDIA__"]
            chosen += [
                f"-I{space.name(library / 'include')}" for library in self.fetched_libraries(space.sources, monitor)
            ]
            if language != "gpu":
                return chosen
            used = libraries.used(space.sources)
            chosen += ["-DCCCL_DISABLE_NVTX", "-DCUB_DISABLE_NVTX"]  # they would find the kit's stand-in for NVTX
            legacy = {path for unit in space.sources.units for path in libraries.legacy_headers(space.sources, unit)}
            if libraries.CUB in used:  # the headers that CUB 3 has removed
                for kind in ("cuda", "common"):
                    chosen += ["-Xcompiler", f"-idirafter{space.name(libraries.CUB.folder / 'include' / kind)}"]
            for path in sorted(legacy):
                chosen += ["-include", f"{space.name(path.parent)}/{path.name}"]
            implied = {
                header for unit in space.sources.units for header in libraries.implied_headers(space.sources, unit)
            }
            chosen += [word for header in sorted(implied) for word in ("-include", header)]
            if dialect == "hip" and libraries.THRUST in used:
                chosen += ["-include", "thrust/system/hip/execution_policy.h"]
            return [*chosen, "--extended-lambda", "--expt-relaxed-constexpr"]

        common = (*host, _PASS_ON, f"-arch={architecture}", *["-rdc=true"] * linked)
        # The runtime is a library of its own, or the recorder's clocks would be wrapped around its calls too.
        linking = ("-cudart", "shared", "-Wl,--enable-new-dtags")
        header = clang.RUNTIME_HEADERS[dialect]
        return vendor.Driver(
            program,
            f"{program} {self.title}",
            header,
            common,
            options,
            (*host, _PASS_ON),
            linking,
            spellings=_SPELLINGS,
        )

    def fetched_libraries(self, sources: Sources, monitor: Monitor) -> list[Path]:
        """The user's own toolkit has them already."""
        if not self.toolchain:
            return []
        wanted = (
            catalog.nvidia_library(library, self.toolchain) for library in libraries.used(sources) if library.linked
        )
        return [store.ensure(toolchain, monitor) / machine.CUDA_TARGET for toolchain in wanted]


def find_nvcc(architecture: str, driver: int | None, monitor: Monitor) -> Nvcc:
    """One that compiles for `architecture`, and whose programs a driver of that CUDA version runs."""
    number = int(re.sub(r"\D", "", architecture))
    newest = driver // 1000 if driver else max(_OLDEST)
    homes = (Path(os.environ[name], "bin") for name in ("CUDA_HOME", "CUDA_PATH") if os.environ.get(name))
    folders = os.pathsep.join([*map(str, homes), os.environ.get("PATH", ""), "/usr/local/cuda/bin"])
    if (own := shutil.which("nvcc", path=folders)) and (release := _release_for(own, number, monitor)):
        major = int(release.partition(".")[0])
        if 11 <= major <= (newest if driver else major):
            return Nvcc(f"nvcc {release}", Path(own))
    for major, toolchain in catalog.NVCC.items():
        if major <= newest and number >= _OLDEST[major]:
            return Nvcc(toolchain.title, toolchain=toolchain)
    if number < min(_OLDEST.values()):
        raise ToolchainError(f"no nvcc here compiles for {architecture}. Put one from CUDA 11 on the PATH")
    raise ToolchainError(
        f"its driver supports CUDA {newest} only. Update it, or put an nvcc of that version on the PATH"
    )


def _release_for(nvcc: str, capability: int, monitor: Monitor) -> str | None:
    try:
        release = re.search(r"release (\d+\.\d+)", discovery.ask([nvcc, "--version"], monitor))
        known = discovery.ask([nvcc, "--list-gpu-code"], monitor).split()
    except ToolchainError:
        return None
    return release[1] if release and f"sm_{capability}" in known else None


def _hip_names() -> str:
    renamed = {hip: cuda for cuda, hip in reversed(tables.hip_counterparts().items()) if hip != "hipHostMalloc"}
    return "".join(f"#define {hip} {cuda}\n" for hip, cuda in renamed.items())


@dataclass(frozen=True)
class NvidiaBackend:
    """`nvcc` is why there is none, if it is text. `options` are the user's own for it, and come last."""

    dialect: clang.GpuDialect
    device: Device
    nvcc: Nvcc | str
    options: tuple[str, ...] = ()

    @property
    def compiler(self) -> str:
        return self.nvcc.title if isinstance(self.nvcc, Nvcc) else "nvcc"

    @property
    def toolchain(self) -> Toolchain | None:
        return self.nvcc.toolchain if isinstance(self.nvcc, Nvcc) else None

    @property
    def runs_on(self) -> str:
        return self.device.name

    def unavailable(self) -> str | None:
        return self.nvcc if isinstance(self.nvcc, str) else machine.unsupported()

    def build(
        self, sources: Sources, link_flags: tuple[str, ...], monitor: Monitor, kernel: LoneKernel | None = None
    ) -> Build:
        if isinstance(self.nvcc, str):
            raise ToolchainError(self.nvcc)
        if self.dialect == "cuda" and kernel and (alone := lone_kernels.build(self.device, sources, kernel, monitor)):
            return alone
        linked = sources.unit_count > 1 or sources.child_launches.uses_device_runtime
        driver = self.nvcc.driver(self.dialect, self.device.architecture, linked, monitor)
        fetched = [library / "lib" for library in self.nvcc.fetched_libraries(sources, monitor)]
        driver = replace(driver, library_folders=tuple(fetched), last=self.options)
        if self.dialect == "hip":
            driver = replace(driver, written=_hip_names())
        executable = vendor.build(sources, driver, link_flags, monitor)
        code = describe(sources, "cuda", monitor) if self.dialect == "cuda" else DeviceCode()
        environment = self.device.alone() | discovery.with_libraries(*fetched, *_libraries(driver.program, monitor))
        environment |= vendor.facts_environment(code, monitor) if self.dialect == "cuda" else {}
        return Build(sources, executable, self.device, environment, code, columns=False)

    def trials(self, build: Build) -> list[Conditions]:
        return both_fills(self.device)


def _libraries(nvcc: Path, monitor: Monitor) -> list[Path]:
    """Where nvcc links from, by its own account. What is on the PATH may be a script that calls it."""
    plan = discovery.ask(["sh", "-c", '"$0" --dryrun "$1" 2>&1 || true', nvcc, "x.o"], monitor)
    folders = re.findall(r'"-L([^"]+)"', "".join(re.findall(r"LIBRARIES=.*", plan)))
    return [Path(folder) for folder in folders if not folder.endswith("stubs")]
