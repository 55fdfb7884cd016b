"""libcu++, and CUDA's own headers for asynchronous copies. Its ports are made by translate/standard/."""

from pathlib import Path

from porting_kit.features.libcudacxx import headers
from porting_kit.features.library import Library

OVER_CCCL = Path(__file__).parent / "include/over_cccl"
PATCHES = Path(__file__).with_name("patches.toml")
# The engine has no dependent launches, and of the 8-bit floats less than CCCL uses.
SWITCHES = ("-DCCCL_DISABLE_PDL", "-DCCCL_DISABLE_NVFP8_SUPPORT")

LIBRARY = Library(
    name="libcudacxx",
    cuda="libcu++",
    hip="the standard library, and helpers",
    sycl="the standard library, SYCL's atomics, and helpers",
    headers=headers.OF_CCCL,
    cmake_target="",
    rocm_packages=(),
    rocm_folders=(),
    hip_headers={"cooperative_groups/memcpy_async.h": "hip/hip_cooperative_groups.h"},
    not_covered="libcu++'s ranges, clocks, annotated pointers, `cuda::ptx` and its classes for streams and devices",
)
