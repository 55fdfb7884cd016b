"""What the kit assumes of the machine: Linux on x86-64.

Another processor also needs its own context switch in engine/runtime/fiber.h, its vector routines in
engine/vector_math.py, its sizes in engine/ir/types.py, and a SYCL implementation that runs there.
"""

import functools
import platform
import sys
from pathlib import Path

TRIPLE = "x86_64-conda-linux-gnu"
DATA_LAYOUT = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
CONDA_PLATFORM = "linux-64"
CUDA_TARGET = "targets/x86_64-linux"  # within a CUDA toolkit
NATIVE_FLAG = "-march=native"
FIBER_FLAGS = ("-mno-red-zone",)


def unsupported() -> str | None:
    if sys.platform == "linux" and platform.machine() == "x86_64":
        return None
    return (
        f"porting-kit's compilers need Linux on x86-64 (WSL2 will do); "
        f"this is {platform.system()} on {platform.machine()}"
    )


def processor_name() -> str:
    return _of_processor("model name") or platform.machine()


@functools.cache
def processor_flags() -> tuple[str, ...]:
    """What NATIVE_FLAG depends on: a home folder may be shared by unlike machines."""
    return tuple(_of_processor("flags").split())


def vector_abi() -> tuple[str, int]:
    """The letter of the widest vectors in glibc's names, and how many floats they hold."""
    flags = processor_flags()
    return ("e", 16) if "avx512f" in flags else ("d", 8) if "avx2" in flags else ("b", 4)


def has_fast_masked_stores() -> bool:
    return "avx512f" in processor_flags()


@functools.cache
def _of_processor(field: str) -> str:
    with Path("/proc/cpuinfo").open() as lines:
        return next((line.partition(":")[2].strip() for line in lines if line.startswith(field)), "")
