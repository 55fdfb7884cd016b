"""cuSPARSE."""

import re

from porting_kit.features.library import Calls, Library, StandIn

_CALLS = {"SpMV": "gemv", "SpMM": "gemm", "SpSV_solve": "trsv", "SpSM_solve": "trsm"}
# The place of each routine's workspace among its arguments. Its `_bufferSize` has the size there.
WORKSPACE_PLACES = {
    "SpMV": 9,
    "SpMM": 10,
    "SpSV_analysis": 9,
    "SpSM_analysis": 10,
    "SparseToDense": 4,
    "DenseToSparse_analysis": 4,
    "Csr2cscEx2": 14,
    **{f"{letter}csr{kind}02_analysis": 9 for letter in "SDCZ" for kind in ("ilu", "ic")},
}
_ROUTINES = "|".join(name.removesuffix("_analysis") for name in WORKSPACE_PLACES)


def _afterwards(symbol: str) -> str:
    found = re.fullmatch(r"(?:cu|hip)sparse(\w+?)(_bufferSize)?", symbol)
    if not found or not found[2]:
        place = found and WORKSPACE_PLACES.get(found[1])
        return f"note_workspace(given[{place}].pointer());" if place else ""
    place = WORKSPACE_PLACES.get(found[1]) or WORKSPACE_PLACES[f"{found[1]}_analysis"]
    if found[1].endswith("02"):  # these take no policy, and count in an int
        return f"answer_size<int>(given[{place - 1}], 1);"
    return f"answer_size<size_t>(given[{place}], 1);"


LIBRARY = Library(
    name="sparse",
    cuda="cuSPARSE",
    hip="hipSPARSE",
    sycl="oneMKL",
    headers=r"cusparse(_v2)?\.h|hipsparse/.*",
    cmake_target="roc::hipsparse",
    rocm_packages=("hipsparse",),
    rocm_folders=("hipsparse",),
    rocm_may_lack_it=True,
    hip_headers=dict.fromkeys(("cusparse.h", "cusparse_v2.h"), "hipsparse/hipsparse.h"),
    brings=("cuComplex.h",),
    linked="sparse",
    nvidia_download_mb=170,
    on_engine=StandIn("eigen", "Eigen", "MPL-2.0", 2, ("eigen=5.0.1",), include="include/eigen3"),
    mkl_parts=("sparse",),
    calls=Calls(
        "sparse::",
        (
            (r"_ZN6oneapi3mkl6sparse.*", lambda _: ""),
            (rf"_ZN6oneapi3mkl6sparse4({'|'.join(_CALLS.values())})E.*", lambda found: f"sparse::{found[1]}"),
            (rf"(?:cu|hip)sparse(?:{_ROUTINES})(?:_analysis|_bufferSize)?", lambda _: ""),
            (rf"(?:cu|hip)sparse({'|'.join(_CALLS)})", lambda found: f"sparse::{_CALLS[found[1]]}"),
        ),
        _afterwards,
    ),
    takes_complex=r"cusparse[CZ]csri\w+",
    not_covered="cuSPARSE's products of two sparse matrices, SDDMM, sparse vectors, blocked formats, batches, sorting, "
    "tridiagonal solvers and narrow types",
)
