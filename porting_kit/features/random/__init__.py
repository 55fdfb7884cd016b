"""cuRAND."""

from porting_kit.features.library import Library

LIBRARY = Library(
    name="random",
    cuda="cuRAND",
    hip="hipRAND",
    sycl="oneMKL",
    headers=r"curand(_kernel)?\.h|hiprand/.*",
    cmake_target="hip::hiprand",
    rocm_packages=("hiprand", "rocrand"),
    rocm_folders=("hiprand", "rocrand"),
    hip_headers={"curand.h": "hiprand/hiprand.h", "curand_kernel.h": "hiprand/hiprand_kernel.h"},
    headers_not_covered={
        **dict.fromkeys(("curand_mtgp32_host.h", "curand_mtgp32dc_p_11213.h"), "hiprand/hiprand_mtgp32_host.h"),
        **{f"curand_{kind}.h": "hiprand/hiprand_kernel.h" for kind in ("normal", "uniform", "poisson", "philox4x32_x")},
    },
    linked="rand",
    nvidia_download_mb=45,
    hooked_in_sycl=r"class Counter>\s*struct basic_random_generator\b",
    not_covered="cuRAND's scrambled Sobol sequences",
)
