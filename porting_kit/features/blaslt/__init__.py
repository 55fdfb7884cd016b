"""cuBLASLt."""

import re

from porting_kit.features.blas import OPENBLAS
from porting_kit.features.library import Calls, Library

_MATMUL = r"(?:cu|hip)blasLtMatmul"


def _afterwards(symbol: str) -> str:
    return "note_workspace(given[13].pointer(), given[14].word);" if re.fullmatch(_MATMUL, symbol) else ""


LIBRARY = Library(
    name="blaslt",
    cuda="cuBLASLt",
    hip="hipBLASLt",
    sycl="oneMKL",
    headers=r"cublasLt\.h|hipblaslt/.*",
    cmake_target="roc::hipblaslt",
    rocm_packages=("hipblaslt",),
    rocm_folders=("hipblaslt",),
    rocm_may_lack_it=True,
    needs=("blas",),
    hip_headers={"cublasLt.h": "hipblaslt/hipblaslt.h"},
    brings=("cublas_v2.h", "cuComplex.h", "cuda_fp16.h", "cuda_bf16.h"),
    linked="blasLt",
    on_engine=OPENBLAS,
    mkl_parts=("blas",),
    calls=Calls("blas::", ((_MATMUL, lambda _: ""),), _afterwards),
    not_covered="cuBLASLt's fp8, complex and tiled matrices, scaling, backward epilogues, transforms and search of "
    "algorithms",
)
