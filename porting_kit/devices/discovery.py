"""Finds GPUs and installed SYCL compilers. Every question is put by a child process, with a time limit."""

import json
import os
import re
import shutil
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from porting_kit import settings
from porting_kit.devices import sycl_listing
from porting_kit.devices.device import VISIBLE, Device, Kind, cpu
from porting_kit.errors import DriverFailure, ToolchainError
from porting_kit.monitor import Monitor
from porting_kit.toolchains import catalog, store
from porting_kit.toolchains.process import Limits, run_process

PATIENCE_SECONDS = 20.0

_DPCPP_KINDS: dict[str, Kind] = {"cuda": "nvidia", "hip": "amd", "level_zero": "intel", "opencl": "intel"}
_ACPP_KINDS: dict[str, tuple[Kind, str]] = {
    "OpenMP": ("cpu", "omp"),
    "CUDA": ("nvidia", "cuda"),
    "HIP": ("amd", "hip"),
    "Level Zero": ("intel", "ze"),
}
_SYCL_FILTERS = sycl_listing.SELECTOR, "SYCL_DEVICE_ALLOWLIST"
_SYSTEMS_DRIVERS = "/etc/OpenCL/vendors"
_INTEL = "0x8086"


@dataclass(frozen=True)
class SyclRoute:
    """A SYCL compiler, and a device that its runtime offers. `compiler` is None for the DPC++ that the kit fetches."""

    compiler: Path | None
    device: Device
    selection: dict[str, str]


def ask(command: Sequence[str | Path], monitor: Monitor, environment: Mapping[str, str] | None = None) -> str:
    """A tool's answer. Raises ToolchainError with why there is none."""
    try:
        outcome = run_process(command, monitor, Limits(PATIENCE_SECONDS, output=1 << 20), env=environment)
    except OSError as error:
        raise ToolchainError(f"{command[0]} does not start: {error.strerror}") from error
    if outcome.exceeded:
        raise DriverFailure(f"its driver did not answer in {PATIENCE_SECONDS:g} s")
    if outcome.status < 0:
        raise DriverFailure(f"its driver crashed with signal {-outcome.status}")
    if outcome.status:
        said = outcome.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise ToolchainError(said or f"{command[0]} exited with status {outcome.status}")
    return outcome.stdout.decode(errors="replace")


def gpus(kind: Kind, monitor: Monitor) -> list[Device]:
    """NVIDIA's or AMD's. Raises ToolchainError with why there are none."""
    answer = ask([sys.executable, "-IS", Path(__file__).with_name("probe.py"), kind], monitor)
    if found := [Device(kind, **fields) for fields in json.loads(answer.strip().rpartition("\n")[2])]:
        return found
    raise ToolchainError("its driver finds no GPU")


def intel_gpus(monitor: Monitor) -> list[SyclRoute]:
    """Through the fetched DPC++. Raises ToolchainError with why there are none."""
    vendors = (path.read_text().strip() for path in Path("/sys/class/drm").glob("renderD*/device/vendor"))
    if _INTEL not in vendors and not Path("/dev/dxg").exists():  # WSL2 shows its GPUs only as that
        raise ToolchainError("there is no Intel GPU")
    if not settings.sycl_enabled() or not store.is_installed(catalog.DPCPP):
        raise ToolchainError(f"it needs {catalog.DPCPP.title}, which `porting-kit setup` fetches")
    prefix = store.prefix_of(catalog.DPCPP)
    routes = _dpcpp_routes(None, prefix / "bin/sycl-ls", os.environ | for_fetched_dpcpp(prefix), monitor)
    if found := [route for route in routes if route.device.kind == "intel"]:
        return found
    if filters := [name for name in (*_SYCL_FILTERS, VISIBLE["intel"]) if os.environ.get(name)]:
        raise ToolchainError(f"DPC++ finds no Intel GPU under your {' and '.join(filters)}")
    raise ToolchainError("DPC++ finds no Intel GPU. Install Intel's compute runtime")


def installed_sycl(monitor: Monitor) -> list[SyclRoute]:
    """What the user's own DPC++ and AdaptiveCpp offer. One that does not answer offers nothing."""
    found = []
    for name, lister, read in (("icpx", "sycl-ls", _dpcpp_routes), ("acpp", "acpp-info", _acpp_routes)):
        if compiler := shutil.which(name):
            try:
                routes = read(Path(compiler), Path(compiler).with_name(lister), os.environ, monitor)
            except ToolchainError:
                continue
            found += [replace(route, device=replace(route.device, via=name)) for route in routes]
    return found


def for_fetched_dpcpp(prefix: Path) -> dict[str, str]:
    """To reach a GPU. Its libraries go ahead of another oneAPI's, and its OpenCL loader knows only its own drivers."""
    return {
        "LD_LIBRARY_PATH": ":".join(filter(None, [str(prefix / "lib"), os.environ.get("LD_LIBRARY_PATH")])),
        "OCL_ICD_VENDORS": os.environ.get("OCL_ICD_VENDORS") or _SYSTEMS_DRIVERS,
    }


def with_libraries(*folders: Path) -> dict[str, str]:
    """The user's own path comes first: a GPU's driver is often found only through it."""
    return {"LD_LIBRARY_PATH": ":".join(filter(None, [os.environ.get("LD_LIBRARY_PATH"), *map(str, folders)]))}


def _dpcpp_routes(
    compiler: Path | None, lister: Path, environment: Mapping[str, str], monitor: Monitor
) -> list[SyclRoute]:
    listed = sycl_listing.allowed(lambda chosen: ask([lister], monitor, chosen), environment)
    has_level_zero = any(own.backend == "level_zero" for own in listed)
    found, counts = [], Counter[str]()
    for own in listed:
        kind: Kind | None = "cpu" if own.type == "cpu" else _DPCPP_KINDS.get(own.backend) if own.type == "gpu" else None
        repeats = kind == "intel" and own.backend == "opencl" and (has_level_zero or "Intel" not in own.name)
        if kind and not repeats and not (kind == "cpu" and counts[kind]):
            # OpenCL numbers its CPUs too. The others have the numbers of the vendor's driver.
            index = counts[kind] if own.backend == "opencl" else own.index
            device = cpu() if kind == "cpu" else Device(kind, own.name, index)
            found.append(SyclRoute(compiler, device, {sycl_listing.SELECTOR: own.selector}))
            counts[kind] += 1
    return found


def _acpp_routes(
    compiler: Path | None, lister: Path, environment: Mapping[str, str], monitor: Monitor
) -> list[SyclRoute]:
    found, listed = [], ask([lister, "-l"], monitor, environment)
    for section in listed.split("Loaded backend ")[1:]:
        if known := _ACPP_KINDS.get(section.partition("\n")[0].partition(": ")[2].strip()):
            kind, backend = known
            for index, name in enumerate(re.findall(r"Found device: (.*)", section)):
                device = cpu() if kind == "cpu" else Device(kind, name.strip(), index)
                found.append(SyclRoute(compiler, device, {"ACPP_VISIBILITY_MASK": backend, **device.alone()}))
    return found
