"""The libraries that a program uses, going by its headers, and what each takes to build."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from porting_kit import features
from porting_kit.features import blas, cub, random, thrust
from porting_kit.features.library import Library
from porting_kit.monitor import Monitor
from porting_kit.source import unknown
from porting_kit.source.files import SourceFile, Sources
from porting_kit.source.tokens import Token
from porting_kit.toolchains import catalog, store

THRUST, CUB, BLAS, RANDOM = thrust.LIBRARY, cub.LIBRARY, blas.LIBRARY, random.LIBRARY
OVER_CCCL = THRUST.folder / "include/over_cccl"


@dataclass(frozen=True)
class Unported:
    """One that the kit does not run. `names` matches all of its own."""

    cuda: str
    hip: str
    sycl: str
    headers: str
    names: str


UNPORTED = (
    Unported("cuDNN", "MIOpen", "oneDNN", r"cudnn\w*\.h", r"cudnn[A-Z]\w+|CUDNN_\w+"),
    # Its handle alone, which programs often make and leave unused, ports as cuBLAS's.
    Unported(
        "cuBLASLt",
        "hipBLASLt",
        "oneDNN's matmul",
        r"cublasLt\.h",
        r"cublasLt(?!Create|Destroy|Handle)[A-Z]\w+|CUBLASLT_\w+",
    ),
    Unported("cuSPARSE", "hipSPARSE", "oneMKL's sparse BLAS", r"cusparse\w*\.h", r"cusparse[A-Z]\w+|CUSPARSE_\w+"),
    Unported("cuSOLVER", "hipSOLVER", "oneMKL's LAPACK", r"cusolver\w*\.h", r"cusolver[A-Z]\w+|CUSOLVER_\w+"),
    Unported("NCCL", "RCCL", "oneCCL", r"nccl\.h", r"nccl[A-Z]\w+"),
    Unported("wmma", "rocWMMA", "DPC++'s joint_matrix", r"mma\.h", "nvcuda|wmma"),
    Unported(
        "The driver API",
        "HIP's module API",
        "SYCL's kernel bundles",
        r"cuda\.h",
        r"cu(Init|Driver|Device|Ctx|Module|Mem|Stream|Event|Launch|Func|Link|GetError|Occupancy|Pointer)\w*"
        r"|CU[a-z]\w+|CUDA_ERROR_\w+|CU_[A-Z]+_\w+",
    ),
)

_THRUST_ON_THE_CPU = (
    "-DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP",
    *(f"-DCCCL_DISABLE_{kind}_SUPPORT" for kind in ("FP16", "BF16")),
)
LEGACY_THRUST = "legacy_thrust.h"
_THRUST_HEADERS = {
    name: f"thrust/{header}.h"
    for header, names in {
        "advance": "advance",
        "copy": "copy copy_if copy_n",
        "count": "count count_if",
        "distance": "distance",
        "execution_policy": "device host",
        "extrema": "min max min_element max_element minmax_element",
        "fill": "fill fill_n",
        "find": "find find_if",
        "for_each": "for_each",
        "functional": "plus minus multiplies maximum minimum greater less",
        "gather": "gather",
        "generate": "generate",
        "host_vector": "host_vector",
        "inner_product": "inner_product",
        "iterator/constant_iterator": "constant_iterator make_constant_iterator",
        "iterator/counting_iterator": "counting_iterator make_counting_iterator",
        "iterator/permutation_iterator": "permutation_iterator make_permutation_iterator",
        "iterator/transform_iterator": "transform_iterator make_transform_iterator",
        "iterator/zip_iterator": "zip_iterator make_zip_iterator",
        "pair": "pair make_pair",
        "reduce": "reduce reduce_by_key",
        "remove": "remove remove_if",
        "replace": "replace replace_if",
        "reverse": "reverse",
        "scan": "inclusive_scan exclusive_scan",
        "scatter": "scatter",
        "sequence": "sequence",
        "sort": "sort sort_by_key stable_sort",
        "tabulate": "tabulate",
        "transform": "transform",
        "transform_reduce": "transform_reduce",
        "tuple": "tuple make_tuple get tie",
        "unique": "unique unique_by_key",
    }.items()
    for name in names.split()
}
_STANDARD_HEADERS = {
    "algorithm": "generate generate_n sort stable_sort transform for_each find find_if count_if reverse shuffle "
    "min_element max_element is_sorted all_of any_of",
    "array": "array",
    "atomic": "atomic",
    "cfloat": "FLT_MAX FLT_MIN FLT_EPSILON DBL_MAX DBL_MIN DBL_EPSILON",
    "chrono": "chrono",
    "iostream": "cout cerr",
    "iterator": "ostream_iterator back_inserter",
    "limits": "numeric_limits",
    "map": "map",
    "memory": "unique_ptr shared_ptr make_unique make_shared",
    "optional": "optional",
    "set": "set",
    "stdexcept": "runtime_error invalid_argument",
    "vector": "vector",
}
_COMMON_NAMES = frozenset({"array", "atomic", "map", "optional", "set"})  # which programs give their own variables
LIBCUDACXX = re.compile(
    r"cuda/(functional|std/(functional|limits|utility|type_traits|array|tuple|cstd(int|def)|cfloat))"
)


def of_header(header: str) -> Library | None:
    return next((library for library in features.LIBRARIES if re.fullmatch(library.headers, header)), None)


def used(sources: Sources) -> list[Library]:
    found = set(map(of_header, sources.all_system_headers))
    return [library for library in features.LIBRARIES if library in found]


def unported(sources: Sources) -> list[Unported]:
    headers = sources.all_system_headers
    return [unported for unported in UNPORTED if any(re.fullmatch(unported.headers, header) for header in headers)]


def explains(error: str, sources: Sources) -> bool:
    """Whether a compiler's error comes of a library that the kit lacks."""
    return any(re.search(f"'({library.headers}|{library.names})'", error) for library in unported(sources))


def empty_headers(sources: Sources, folder: Path) -> list[str]:
    """Flags with which the rest of such a program can be read."""
    folder.mkdir()
    for header in sources.all_system_headers:
        if header in unknown.HEADERS or any(re.fullmatch(unported.headers, header) for unported in UNPORTED):
            (folder / header).touch()
    return ["-idirafter", str(folder), "-ferror-limit=0"]


def implied_headers(sources: Sources, unit: SourceFile) -> list[str]:
    """Thrust's CUDA back end brings most algorithms along with any header, and the others do not."""
    included = sources.system_headers(unit)
    found, wanted = set(map(of_header, included)), set[str]()
    if THRUST in found:
        wanted |= {_THRUST_HEADERS[name] for name in _thrust_names(sources, unit) & _THRUST_HEADERS.keys()}
    if found & {THRUST, CUB}:
        wanted |= set(standard_headers([token for file in sources.closure(unit) for token in file.tokens]))
    return sorted(wanted - included)


def standard_headers(tokens: Sequence[Token]) -> list[str]:
    """Those that Thrust and CUB bring along for CUDA, and that these tokens need."""
    opened = any(token.text == "std" and token.previous.text == "namespace" for token in tokens)

    def is_standard(token: Token) -> bool:
        if token.previous.text == "::":
            return token.previous.previous.text == "std"
        return token.text.isupper() or (opened and (token.text not in _COMMON_NAMES or token.next.text == "<"))

    words = {token.text for token in tokens if is_standard(token)}
    return [header for header, names in _STANDARD_HEADERS.items() if not words.isdisjoint(names.split())]


def _thrust_names(sources: Sources, unit: SourceFile) -> set[str]:
    tokens = [token for file in sources.closure(unit) for token in file.tokens]
    spaces = [token for token in tokens if token.text == "thrust"]
    if any(token.previous.text == "namespace" and token.next.text == ";" for token in spaces):
        return {token.text for token in tokens}
    return {token.next.next.text for token in spaces if token.next.text == "::"}


def uses_legacy_thrust(sources: Sources, unit: SourceFile) -> bool:
    return not _thrust_names(sources, unit).isdisjoint(
        {"unary_function", "binary_function", "identity", "not1", "not2"}
    )


def libcudacxx_spaces(tokens: Sequence[Token]) -> list[Token]:
    """Each `cuda` of a `cuda::name`, but for `thrust::cuda::par` and the like, and a namespace of the program's own."""
    named = [token for token in tokens if token.text == "cuda"]
    named = [token for token in named if token.previous.text != "::" or token.previous.previous.kind != "name"]
    is_own = any(token.previous.text == "namespace" and token.previous.previous.text != "using" for token in named)
    return [token for token in named if token.next.text == "::" and (not is_own or token.next.next.text == "std")]


def uses_libcudacxx(sources: Sources) -> bool:
    if any(map(LIBCUDACXX.fullmatch, sources.all_system_headers)):
        return True
    return bool({THRUST, CUB} & set(used(sources)) and libcudacxx_spaces(sources.tokens))


def versioned_names(sources: Sources) -> dict[Token, str]:
    """cuBLAS's names are macros for ones that end in `_v2`, and some programs write those. Each with its plain name."""
    tokens = (token for file in sources.files for token in file.tokens) if BLAS in used(sources) else ()
    found = [token for token in tokens if token.text.endswith("_v2") and re.match("cublas[A-Z]", token.text)]
    after_a_type = (token for token in found if token.previous.kind == "name" or token.previous.text == "*")
    own = {token.text for token in after_a_type if token.previous.text not in {"return", "else"}}
    return {token: token.text[:-3] for token in found if token.text not in own}


def engine_flags(sources: Sources, unit: SourceFile, monitor: Monitor) -> list[str]:
    """To read CUDA or HIP. Of the libraries that stand in, only Thrust has headers that the program sees."""
    names = {token.text: plain for token, plain in versioned_names(sources).items()}
    flags = [f"-D{name}={plain}" for name, plain in sorted(names.items())]
    if sources.language(unit) == "gpu" and sources.functor_marks:
        flags += ["-include", "pk/for_functors.h"]
    forced = implied_headers(sources, unit) + [LEGACY_THRUST] * uses_legacy_thrust(sources, unit)
    if has_libcudacxx := uses_libcudacxx(sources):
        forced += ["cuda/functional", "cuda/std/functional", "cuda/std/limits"]
    if THRUST in used(sources) or has_libcudacxx:
        theirs = store.ensure(catalog.stand_in(THRUST), monitor) / "include/cccl"
        flags += [*_THRUST_ON_THE_CPU, "-isystem", str(OVER_CCCL), "-isystem", str(theirs)]
    return [*flags, *(word for header in forced for word in ("-include", header))]


def sycl_flags(sources: Sources, monitor: Monitor) -> tuple[list[str], list[str]]:
    """To compile and to link a SYCL program."""
    headers, compiling, linking = sources.all_system_headers, [], []
    if uses_onedpl(sources):
        compiling += ["-isystem", str(store.ensure(catalog.ONEDPL, monitor) / "include")]
        compiling += [
            "-DONEDPL_USE_TBB_BACKEND=0",
            "-DPSTL_USE_PARALLEL_POLICIES=0",
            "-D_GLIBCXX_USE_TBB_PAR_BACKEND=0",
        ]
    if any(header.startswith("oneapi/mkl") for header in headers):
        prefix = store.ensure(catalog.ONEMKL, monitor)
        compiling += ["-isystem", str(prefix / "include")]
        if parts := mkl_parts(sources):
            names = [*(f"sycl_{part}.so.5" for part in parts), "intel_ilp64.so.2", "tbb_thread.so.2", "core.so.2"]
            linking += [*(str(prefix / f"lib/libmkl_{name}") for name in names), f"-Wl,-rpath,{prefix / 'lib'}"]
    return compiling, linking


def sycl_hooks(sources: Sources) -> list[Path]:
    """Headers to include ahead of a SYCL port, where a library is the port's own text and no symbol can be wrapped."""
    return [
        library.folder / "hooks/sycl.h"
        for library in features.LIBRARIES
        if library.hooked_in_sycl and any(re.search(library.hooked_in_sycl, file.text) for file in sources.files)
    ]


def uses_onedpl(sources: Sources) -> bool:
    return any(header.startswith("oneapi/dpl") for header in sources.all_system_headers)


def mkl_parts(sources: Sources) -> list[str]:
    """Those that are more than headers."""
    headers = sources.all_system_headers
    return [part for part in catalog.MKL_PARTS if headers & {f"oneapi/mkl/{part}.hpp", "oneapi/mkl.hpp"}]
