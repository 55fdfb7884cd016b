"""A kernel that is launched from Python, through CuPy or hip-python where that is installed and needs no program."""

import importlib.util
import json
import os
import sys
from pathlib import Path

from porting_kit.backends.base import Build, LoneKernel
from porting_kit.devices import discovery
from porting_kit.devices.device import Device
from porting_kit.engine.build import describe
from porting_kit.errors import BuildError
from porting_kit.monitor import Monitor
from porting_kit.recording.layout import SIGNATURE_KERNEL
from porting_kit.source.device_only import device_only
from porting_kit.source.files import Sources
from porting_kit.toolchains.cache import cached
from porting_kit.toolchains.clang import GpuDialect
from porting_kit.toolchains.compiler import run_tool

_LIBRARIES: dict[str, tuple[str, str, GpuDialect]] = {
    "nvidia": ("cupy", "CuPy", "cuda"),
    "amd": ("hip", "hip-python", "hip"),
}
_LAUNCHER = Path(__file__).with_name("launcher.py")


def build(device: Device, program: Sources, kernel: LoneKernel, monitor: Monitor) -> Build | None:
    """None if `program`, which has the harness around the kernel, must be built instead."""
    package, title, dialect = _LIBRARIES[device.kind]
    installed = importlib.util.find_spec(package)
    if not installed or len(kernel.sources.files) > 1 or program.own_options or program.outside.include_dirs:
        return None
    try:
        code = describe(program, dialect, monitor)
    except BuildError:
        return None
    if code.recorded or code.prints:
        return None  # the launcher records arrays only
    environment = device.alone() | discovery.with_libraries()
    job = {
        "library": package,
        "source": device_only(kernel.sources, dialect)[0].text,
        "options": [f"-std={max(program.std, 'c++17')}", *(f"-D{define}" for define in program.defines)],
        "kernel": kernel.expression,
        "signature": next(name for name in code.kernels if SIGNATURE_KERNEL in name),
        "parameters": kernel.parameters,
        "arrays": [kernel.arrays.get(index) for index in range(len(kernel.parameters))],
        "architecture": device.architecture,
        "device": device.name,
    }

    def make(folder: Path) -> None:
        (folder / "job.json").write_text(json.dumps(job))
        # CuPy and hip-python find their toolkits by variables that other builds are kept from seeing.
        run_tool([sys.executable, "-P", _LAUNCHER, "job.json", "compile"], folder, monitor, os.environ | environment)

    try:
        folder = cached("kernel", (job, installed.origin), make, monitor)
    except BuildError:
        return None  # these compilers have no standard library, and the full one will say if it is anything else
    command = (sys.executable, "-P", str(_LAUNCHER), str(folder / "job.json"))
    return Build(program, Path(sys.executable), device, environment, code, command=command, compiler=title)
