"""HIP on an AMD GPU, built by hipcc."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from porting_kit import machine
from porting_kit.backends import lone_kernels, vendor
from porting_kit.backends.base import Build, LoneKernel, both_fills
from porting_kit.devices import discovery
from porting_kit.devices.device import Device
from porting_kit.errors import ToolchainError
from porting_kit.monitor import Monitor
from porting_kit.recording import linking
from porting_kit.recording.conditions import Conditions
from porting_kit.source.files import Language, Sources
from porting_kit.toolchains import clang

_PLATFORM = {"HIP_PLATFORM": "amd"}  # without it, hipcc turns to any nvcc that it finds


@dataclass(frozen=True)
class Hipcc:
    title: str
    path: Path

    def driver(self, architecture: str, linked: bool) -> vendor.Driver:
        """With `linked`, kernels may call the device functions of other files."""

        def options(language: Language, space: vendor.Workspace) -> list[str]:
            chosen = ["-O2", "-fPIE", *clang.LENIENCE, *linking.LINE_TABLES]
            if language == "gpu":
                return [*chosen, "-Xarch_host", "-ffp-contract=off", "-x", "hip"]
            plain = clang.C_LENIENCE if language == "c" else ("-D__HIP_PLATFORM_AMD__",)
            return [*chosen, *plain, "-ffp-contract=off", "-x", language]

        common = (f"--offload-arch={architecture}", *["-fgpu-rdc"] * linked)
        for_hooks = (common[0], "-w", "-DPK_AMD", "-D__HIP_PLATFORM_AMD__", "-x", "c++")
        environment = _PLATFORM | {name: os.environ[name] for name in ("ROCM_PATH", "HIP_PATH") if name in os.environ}
        identity, header = f"{self.path} {self.title}", clang.RUNTIME_HEADERS["hip"]
        return vendor.Driver(self.path, identity, header, common, options, for_hooks, (), environment, "hip")


def find_hipcc(monitor: Monitor) -> Hipcc:
    folders = os.pathsep.join([f"{os.environ.get('ROCM_PATH', '/opt/rocm')}/bin", os.environ.get("PATH", "")])
    if not (path := shutil.which("hipcc", path=folders)):
        raise ToolchainError("hipcc is not on the PATH. Install ROCm's HIP development packages, or set ROCM_PATH")
    # Some releases of hipcc look for a GPU unless they are told what to compile for.
    answer = discovery.ask([path, "--offload-arch=gfx90a", "--version"], monitor, os.environ | _PLATFORM)
    return Hipcc(" ".join(["hipcc", *re.findall(r"HIP version: (\d+\.\d+)", answer)]), Path(path))


@dataclass(frozen=True)
class AmdBackend:
    """`hipcc` is why there is none, if it is text."""

    device: Device
    hipcc: Hipcc | str
    dialect: str = "hip"
    toolchain: None = None

    @property
    def compiler(self) -> str:
        return self.hipcc.title if isinstance(self.hipcc, Hipcc) else "hipcc"

    @property
    def runs_on(self) -> str:
        return self.device.name

    def unavailable(self) -> str | None:
        return self.hipcc if isinstance(self.hipcc, str) else machine.unsupported()

    def build(
        self, sources: Sources, link_flags: tuple[str, ...], monitor: Monitor, kernel: LoneKernel | None = None
    ) -> Build:
        if isinstance(self.hipcc, str):
            raise ToolchainError(self.hipcc)
        if kernel and (alone := lone_kernels.build(self.device, sources, kernel, monitor)):
            return alone
        driver = self.hipcc.driver(self.device.architecture, sources.unit_count > 1)
        executable = vendor.build(sources, driver, link_flags, monitor)
        return Build(sources, executable, self.device, self.device.alone() | discovery.with_libraries())

    def trials(self, build: Build) -> list[Conditions]:
        return both_fills(self.device)
