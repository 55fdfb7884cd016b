"""Settings, read from the environment at each use so that a notebook can change them with %env."""

import contextlib
import functools
import math
import os
from pathlib import Path

import platformdirs

from porting_kit.errors import InputError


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
    return _count("PORTING_KIT_MEMORY_MB", 4096) << 20


def output_limit() -> int:
    """Bytes that one run may print on each stream."""
    return _count("PORTING_KIT_OUTPUT_MB", 8) << 20


def record_limit() -> int:
    """Bytes of buffers that one run may write to disk."""
    return _count("PORTING_KIT_RECORD_MB", 4096) << 20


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
