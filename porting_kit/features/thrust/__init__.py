"""Thrust. On the engine it is NVIDIA's own, with its CUDA back end; see source/cccl.py."""

from pathlib import Path

from porting_kit.features.library import Library, StandIn
from porting_kit.features.thrust import headers

_HELPERS = Path(__file__).parent / "helpers/sycl"

LIBRARY = Library(
    name="thrust",
    cuda="Thrust",
    hip="rocThrust",
    sycl="oneDPL",
    headers=r"thrust/.*",
    cmake_target="roc::rocthrust",
    rocm_packages=("rocthrust",),
    rocm_folders=("thrust",),
    hip_headers={
        f"thrust/system/cuda/{name}.h": f"thrust/system/hip/{name}.h" for name in ("execution_policy", "error")
    },
    implied_headers=headers.OWN,
    standard_headers=headers.STANDARD,
    sycl_helpers=tuple(_HELPERS / f"dpl_{part}.h" for part in ("vectors", "functors", "algorithms")),
    on_engine=StandIn(
        "thrust",
        "CCCL 3.2",
        "Apache-2.0",
        2,
        ("cccl=3.2.0",),
        include="include/cccl",
        environment={"PK_HAS_THRUST": "1"},
    ),
)
