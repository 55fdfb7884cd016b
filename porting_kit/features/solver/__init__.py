"""cuSOLVER's dense routines."""

from porting_kit.features.blas import OPENBLAS
from porting_kit.features.library import Calls, Library
from porting_kit.features.solver import wrapping

LIBRARY = Library(
    name="solver",
    cuda="cuSOLVER",
    hip="hipSOLVER",
    sycl="oneMKL",
    headers=r"cusolver(Dn|_common)\.h|hipsolver/.*",
    cmake_target="roc::hipsolver",
    rocm_packages=("hipsolver",),
    rocm_folders=("hipsolver",),
    rocm_may_lack_it=True,
    needs=("blas",),
    hip_headers=dict.fromkeys(("cusolverDn.h", "cusolver_common.h"), "hipsolver/hipsolver.h"),
    headers_not_covered=dict.fromkeys(
        ("cusolverSp.h", "cusolverSp_LOWLEVEL_PREVIEW.h", "cusolverRf.h", "cusolverMg.h"), "hipsolver/hipsolver.h"
    ),
    brings=("cublas_v2.h", "cuComplex.h", "cuda_fp16.h", "cuda_bf16.h"),
    linked="solver",
    nvidia_download_mb=920,  # with its own cuBLAS and cuSPARSE
    on_engine=OPENBLAS,
    mkl_parts=("lapack",),
    calls=Calls("lapack::", ((wrapping.OF_VENDORS, lambda _: ""),), wrapping.afterwards),
    takes_complex=r"cusolverDn[CZ][a-z]{4,6}(?<!reate)(_bufferSize)?$",
    not_covered="cuSOLVER's sparse, refactoring and multi-GPU parts; its batched, generalized, selective and mixed-"
    "precision routines; and its 64-bit interface beyond LU, Cholesky and QR",
)
