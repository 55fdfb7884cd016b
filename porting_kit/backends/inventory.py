"""Every back end that this machine has, and why it has no others."""

import functools
import os
import threading
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

from porting_kit.backends import DIALECTS, backend_for
from porting_kit.backends.amd import AmdBackend, find_hipcc
from porting_kit.backends.base import Backend
from porting_kit.backends.nvidia import NvidiaBackend, find_nvcc
from porting_kit.backends.sycl import SyclBackend
from porting_kit.devices import discovery
from porting_kit.devices.device import VISIBLE
from porting_kit.errors import DriverFailure, ToolchainError
from porting_kit.monitor import Monitor
from porting_kit.toolchains.compiler import side_by_side

T = TypeVar("T")

_DECIDING = (
    *(*VISIBLE.values(), "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL", "CUDA_DEVICE_ORDER", "ZE_FLAT_DEVICE_HIERARCHY"),
    *("ONEAPI_DEVICE_SELECTOR", "SYCL_DEVICE_ALLOWLIST", "ACPP_VISIBILITY_MASK", "OCL_ICD_VENDORS"),
    *("PATH", "LD_LIBRARY_PATH", "CUDA_HOME", "CUDA_PATH", "ROCM_PATH", "PORTING_KIT_SYCL"),
)
_NEEDS_PLUGIN = "no SYCL compiler here targets it. Put AdaptiveCpp, or a DPC++ with its {} plugin, on the PATH"


@dataclass(frozen=True)
class Absence:
    """Why a kind of device cannot be used; or, with a `name`, one device for one dialect."""

    device: str
    reason: str
    name: str = ""
    dialect: str = ""
    driver_failed: bool = False


@dataclass(frozen=True)
class Inventory:
    """`moves` fills as a cluster loses workers: it leads from each to the one that took over."""

    backends: tuple[Backend, ...]
    absences: tuple[Absence, ...] = ()
    moves: Mapping[str, str] = field(default_factory=dict)


_known: dict[tuple[str | None, ...], Inventory] = {}
_lock = threading.Lock()


def cpu_only() -> Inventory:
    return Inventory(tuple(map(backend_for, DIALECTS)))


def here(monitor: Monitor, afresh: bool = False) -> Inventory:
    """Drivers take up to seconds to start, so the answer is kept while the environment stays the same."""
    key = tuple(map(os.environ.get, _DECIDING))
    with _lock:
        if afresh or key not in _known:
            _known[key] = _discover(monitor)
        return _known[key]


def _discover(monitor: Monitor) -> Inventory:
    parts = side_by_side(functools.partial(_of_vendor, vendor, monitor) for vendor in _VENDORS)
    backends = [*cpu_only().backends, *(backend for part in parts for backend in part.backends)]
    absences = [absence for part in parts for absence in part.absences]
    hardware = {backend.device.id: backend.device for backend in backends}
    for route in discovery.installed_sycl(monitor):
        # The vendor's driver knows the architecture and the width of a warp.
        known = hardware.get(replace(route.device, via="").id)
        backends.append(SyclBackend(replace(route, device=replace(known or route.device, via=route.device.via))))
    with_sycl = {replace(backend.device, via="") for backend in backends if backend.dialect == "sycl"}
    for device in (device for device in hardware.values() if device not in with_sycl):
        absences.append(Absence(device.id, _NEEDS_PLUGIN.format(device.kind.upper()), device.name, "sycl"))
    present = {backend.device.kind for backend in backends}
    return Inventory(tuple(backends), tuple(absence for absence in absences if absence.device not in present))


def _or_why(find: Callable[[], T]) -> T | str:
    try:
        return find()
    except ToolchainError as error:
        return str(error)


def _nvidia(monitor: Monitor) -> Iterator[Backend]:
    for device in discovery.gpus("nvidia", monitor):
        nvcc = _or_why(functools.partial(find_nvcc, device.architecture, device.driver, monitor))
        yield from (NvidiaBackend("cuda", device, nvcc), NvidiaBackend("hip", device, nvcc))


def _amd(monitor: Monitor) -> Iterator[Backend]:
    devices = discovery.gpus("amd", monitor)
    hipcc = _or_why(lambda: find_hipcc(monitor))
    return (AmdBackend(device, hipcc) for device in devices)


def _intel(monitor: Monitor) -> Iterator[Backend]:
    return map(SyclBackend, discovery.intel_gpus(monitor))


_VENDORS = {"nvidia": _nvidia, "amd": _amd, "intel": _intel}


def _of_vendor(vendor: str, monitor: Monitor) -> Inventory:
    try:
        return Inventory(tuple(_VENDORS[vendor](monitor)))
    except ToolchainError as error:
        return Inventory((), (Absence(vendor, str(error), driver_failed=isinstance(error, DriverFailure)),))
