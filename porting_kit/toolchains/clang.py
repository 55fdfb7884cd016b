"""How the fetched clang is told to read CUDA and HIP with the kit's own headers."""

import functools
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from porting_kit import features, machine
from porting_kit.features import libcudacxx
from porting_kit.toolchains.cache import PACKAGE

GpuDialect = Literal["cuda", "hip"]

INCLUDE = PACKAGE / "include"
RUNTIME_HEADERS = {"cuda": "cuda_runtime.h", "hip": "hip/hip_runtime.h"}


@functools.cache
def header_folders(kind: Literal["cuda", "hip", "common"]) -> tuple[Path, ...]:
    """The runtime's, and each library's."""
    return INCLUDE / kind, *features.paths(f"include/{kind}")


CUDA_HEADERS = frozenset(
    str(path.relative_to(folder)) for folder in header_folders("cuda") for path in folder.rglob("*.*h")
) | {*libcudacxx.headers.STANDARD, *libcudacxx.headers.DROPPED}


def search_flags(option: str, folders: Iterable[Path]) -> list[str]:
    return [word for folder in folders for word in (option, str(folder))]


def target_flags(prefix: Path) -> list[str]:
    """The C and C++ libraries of a conda prefix, and not the machine's."""
    return [
        f"--target={machine.TRIPLE}",
        f"--sysroot={prefix / machine.TRIPLE / 'sysroot'}",
        f"--gcc-toolchain={prefix}",
    ]


def plain_flags(prefix: Path, dialect: GpuDialect, language: str) -> list[str]:
    """For C or C++ that nvcc would hand to the host's compiler. It may include the runtime's header."""
    return ["-x", language, *_common_flags(prefix, dialect), *(C_LENIENCE if language == "c" else ())]


def _common_flags(prefix: Path, dialect: GpuDialect) -> list[str]:
    headers = search_flags("-isystem", [*header_folders(dialect), *header_folders("common")])
    return [*target_flags(prefix), f"-resource-dir={prefix / 'lib/clang/21'}", *headers, *LENIENCE]


def language_flags(prefix: Path, dialect: GpuDialect, side: Literal["host", "device"]) -> list[str]:
    """Both dialects use clang's CUDA mode; HIP differs in its headers and its predefined macros."""
    flags = [
        *("-x", "cuda", f"--cuda-{side}-only", "--cuda-gpu-arch=sm_80", "-nocudainc", "-nocudalib"),
        # A folder with no toolkit in it, so that clang does not go looking for one.
        f"--cuda-path={INCLUDE}",
        # Selects the launch convention that the engine's runtime implements.
        *("-Xclang", "-target-sdk-version=12.0"),
        *("-Xclang", "-fcuda-allow-variadic-functions"),  # Thrust declares some
        *_common_flags(prefix, dialect),
    ]
    if dialect == "cuda":
        return [*flags, "-include", str(INCLUDE / "cuda/cuda_runtime.h")]
    # As with hipcc, keywords and device math come unasked, and the runtime API does not.
    flags += ["-include", str(INCLUDE / "common/pk/libc.h")]
    flags += ["-U__CUDA_ARCH__", "-D__HIP__", "-D__HIPCC__", "-D__HIP_PLATFORM_AMD__"]
    return [*flags, "-D__HIP_DEVICE_COMPILE__"] if side == "device" else flags


# Old code that nvcc accepts with a warning, and clang by default does not.
LENIENCE = ("-w", "-Wno-c++11-narrowing", "-Wno-register", "-Wno-reserved-user-defined-literal", "-fno-strict-aliasing")
C_LENIENCE = ("-fcommon", "-Wno-implicit-function-declaration", "-Wno-implicit-int", "-Wno-int-conversion")
