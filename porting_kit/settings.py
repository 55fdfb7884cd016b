"""Settings, read from the environment at each use so that a notebook can change them with %env."""

import contextlib
import functools
import math
import os
from collections.abc import Iterator, Mapping
from contextvars import ContextVar
from pathlib import Path

import platformdirs

from porting_kit.errors import InputError

_RUN_LIMITS_MB = {"PORTING_KIT_MEMORY_MB": 4096, "PORTING_KIT_OUTPUT_MB": 8, "PORTING_KIT_RECORD_MB": 4096}
# Not in the environment, since a Dask worker's threads serve several clients at once.
_client_limits: ContextVar[Mapping[str, int]] = ContextVar("client_limits")


def cache_folder() -> Path:
    return _folder("PORTING_KIT_CACHE") or platformdirs.user_cache_path("porting-kit")


def toolchain_folder() -> Path:
    return _folder("PORTING_KIT_TOOLCHAINS") or cache_folder() / "toolchains"


def sycl_enabled() -> bool:
    return _switch("PORTING_KIT_SYCL")


def rocm_enabled() -> bool:
    return _switch("PORTING_KIT_ROCM")


def apt_source() -> str:
    """Where ROCm's headers come from, as a line of sources.list. By default, from the machine's own mirror."""
    return os.environ.get("PORTING_KIT_APT_SOURCE", "")


def conda_channel() -> str:
    """A mirror of conda-forge, as a URL or a folder. By default, the one that conda's settings name."""
    return os.environ.get("PORTING_KIT_CONDA_CHANNEL", "")


def diagnoses() -> bool:
    return _switch("PORTING_KIT_DIAGNOSE")


def default_probes() -> str:
    """What `--probes` is, where it is not given."""
    return os.environ.get("PORTING_KIT_PROBES") or "on"


def default_device() -> str:
    """What `--device` is, where it is not given."""
    return os.environ.get("PORTING_KIT_DEVICE", "")


def cores() -> int:
    """That one run may use. By default, all that this process may, within its affinity and its container's quota."""
    return _count("PORTING_KIT_CORES", _cores_allowed())


@functools.cache
def _cores_allowed() -> int:
    quotas = []
    with contextlib.suppress(OSError):
        own = Path("/sys/fs/cgroup", Path("/proc/self/cgroup").read_text().rpartition("::/")[2].strip())
        quotas = [path.read_text().split() for folder in (own, *own.parents) if (path := folder / "cpu.max").exists()]
    with contextlib.suppress(OSError):  # the first version of cgroups
        quotas.append(
            [Path(f"/sys/fs/cgroup/cpu/cpu.cfs_{figure}_us").read_text().strip() for figure in ("quota", "period")]
        )
    limits = (math.ceil(int(quota) / int(period)) for quota, period in quotas if quota.isdecimal())
    return min([len(os.sched_getaffinity(0)), *limits])


def cache_limit() -> int:
    """Bytes of builds to keep."""
    return _count("PORTING_KIT_CACHE_MB", 4096) << 20


def memory_limit() -> int:
    """Bytes that one run may hold."""
    return _run_limit("PORTING_KIT_MEMORY_MB")


def output_limit() -> int:
    """Bytes that one run may print on each stream."""
    return _run_limit("PORTING_KIT_OUTPUT_MB")


def record_limit() -> int:
    """Bytes of buffers that one run may write to disk."""
    return _run_limit("PORTING_KIT_RECORD_MB")


def chosen_limits() -> dict[str, int]:
    """The limits on a run that this process's environment sets, in MB."""
    return {name: _count(name, default) for name, default in _RUN_LIMITS_MB.items() if os.environ.get(name)}


@contextlib.contextmanager
def client_limits(limits: Mapping[str, int]) -> Iterator[None]:
    """On a worker, applies a client's `chosen_limits`. Where both set a limit, the stricter holds."""
    token = _client_limits.set(limits)
    try:
        yield
    finally:
        _client_limits.reset(token)


def _run_limit(name: str) -> int:
    chosen = (limits[name] for limits in (chosen_limits(), _client_limits.get({})) if name in limits)
    return min(chosen, default=_RUN_LIMITS_MB[name]) << 20


def _switch(name: str) -> bool:
    return os.environ.get(name, "on").lower() not in {"off", "0", "no", "false"}


def _folder(name: str) -> Path | None:
    value = os.environ.get(name)
    return Path(value).expanduser().absolute() if value else None


def _count(name: str, default: int) -> int:
    value = os.environ.get(name) or str(default)
    if not value.isdecimal() or int(value) == 0:
        raise InputError(f"{name} must be a whole number above 0, not {value!r}")
    return int(value)
