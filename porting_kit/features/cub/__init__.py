"""CUB, NVIDIA's own on the engine. Its port to SYCL shares Thrust's rules, in translate/sycl/algorithms.py."""

from pathlib import Path

from porting_kit.features import thrust
from porting_kit.features.library import Library

_HELPERS = Path(__file__).parent / "helpers/sycl"
# CCCL 3 has dropped these, and `include/common/legacy_cub.h` has them.
LEGACY_NAMES = frozenset(
    {
        "Sum",
        "Max",
        "Min",
        "Equality",
        "Inequality",
        *(f"{kind}InputIterator" for kind in ("Counting", "Constant", "Transform")),
    }
)

LIBRARY = Library(
    name="cub",
    cuda="CUB",
    hip="hipCUB",
    sycl="SYCL's group algorithms and oneDPL",
    headers=r"(hip)?cub/.*",
    cmake_target="hip::hipcub",
    rocm_packages=("hipcub", "rocprim"),
    rocm_folders=("hipcub", "rocprim"),
    standard_headers=thrust.LIBRARY.standard_headers,
    sycl_helpers=(*thrust.LIBRARY.sycl_helpers, _HELPERS / "cub_block.h", _HELPERS / "cub_device.h"),
)
