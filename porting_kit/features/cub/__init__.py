"""CUB. Its port to SYCL shares its rules with Thrust's, in translate/sycl/algorithms.py."""

from pathlib import Path

from porting_kit.features import thrust
from porting_kit.features.library import Library

_HEADERS = Path(__file__).parent / "include/cuda"
_HELPERS = Path(__file__).parent / "helpers/sycl"

LIBRARY = Library(
    name="cub",
    cuda="CUB",
    hip="hipCUB",
    sycl="SYCL's group algorithms and oneDPL",
    headers=r"(hip)?cub/.*",
    cmake_target="hip::hipcub",
    rocm_packages=("hipcub", "rocprim"),
    rocm_folders=("hipcub", "rocprim"),
    hip_headers={str(path.relative_to(_HEADERS)): "hipcub/hipcub.hpp" for path in _HEADERS.rglob("*.cuh")},
    standard_headers=thrust.LIBRARY.standard_headers,
    sycl_helpers=(*thrust.LIBRARY.sycl_helpers, _HELPERS / "cub_block.h", _HELPERS / "cub_device.h"),
)
