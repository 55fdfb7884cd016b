"""cuBLAS."""

import re

from porting_kit.features.library import Calls, Library, StandIn

_OF_VENDORS = (
    r"(?:cu|hip)blas(?!Create|Destroy|Set)(?:Sc(?=asum|nrm2)|Dz|Cs(?=scal)|Zd(?=scal)|(I)[sdcz]|(?=\w+Ex)|[HSDCZ])"
    r"(\w[a-z2]+?)(?:(?:Strided)?(Batched))?(?:Ex)?(?:_v2)?"
)


def _name_of_vendors(found: re.Match[str]) -> str:
    index, routine, batched = found.groups()
    if routine in {"getrf", "getrs", "getri", "gels"}:
        return ""
    return f"blas::{'i' * bool(index)}{routine.lower().replace('geam', 'omatadd')}{'_batch' * bool(batched)}"


OPENBLAS = StandIn(
    "openblas",
    "OpenBLAS",
    "BSD-3-Clause",
    12,
    ("libopenblas ==0.3.34 pthreads*",),
    shared_objects=("lib/libopenblas.so.0",),
    environment={"OPENBLAS_NUM_THREADS": "1"},  # see engine/threads.cpp
)
LIBRARY = Library(
    name="blas",
    cuda="cuBLAS",
    hip="hipBLAS",
    sycl="oneMKL",
    headers=r"cublas(_v2|_api)\.h|hipblas/.*",
    cmake_target="roc::hipblas",
    rocm_packages=("hipblas", "hipblas-common", "rocblas"),
    rocm_folders=("hipblas", "hipblas-common", "rocblas"),
    hip_headers=dict.fromkeys(("cublas_v2.h", "cublas_api.h"), "hipblas/hipblas.h"),
    versioned_names=r"(cublas[A-Z]\w*)_v2",
    brings=("cuComplex.h", "cuda_fp16.h", "cuda_bf16.h"),
    linked="blas",
    nvidia_download_mb=480,
    on_engine=OPENBLAS,
    mkl_parts=("blas", "lapack"),
    calls=Calls(
        "blas::",
        (
            (
                r"_ZN6oneapi3mkl4blas(?:12column|9row)_major(\d+)(.*)",
                lambda found: f"blas::{found[2][: int(found[1])]}",
            ),
            (r"_ZN6oneapi3mkl6lapack.*", lambda _: ""),
            (_OF_VENDORS, _name_of_vendors),
        ),
    ),
    takes_complex=r"cublas([CZ](?!reate)|Sc|Dz|I[cz])\w+",
    not_covered="cuBLASXt",
)
