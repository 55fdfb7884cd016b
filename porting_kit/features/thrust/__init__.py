"""Thrust. `include/over_cccl` is searched ahead of NVIDIA's own headers, which run on the CPU."""

from porting_kit.features.library import Library, StandIn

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
    on_engine=StandIn(
        "thrust",
        "Thrust 3.2",
        "Apache-2.0",
        2,
        ("cccl=3.2.0",),
        include="include/cccl",
        environment={"PK_HAS_THRUST": "1"},
    ),
)
