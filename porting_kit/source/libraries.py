"""The libraries that a program uses, going by its headers, and what each takes to build."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from porting_kit import features
from porting_kit.features import blas, cub, libcudacxx, random, thrust
from porting_kit.features.library import Library
from porting_kit.features.random import quasi
from porting_kit.monitor import Monitor
from porting_kit.source import cccl, syntax, unknown
from porting_kit.source.files import SourceFile, Sources, absolute
from porting_kit.source.tokens import Token
from porting_kit.toolchains import catalog, clang, store

THRUST, CUB, BLAS, RANDOM = thrust.LIBRARY, cub.LIBRARY, blas.LIBRARY, random.LIBRARY
LIBCUDACXX = libcudacxx.LIBRARY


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
    Unported("NCCL", "RCCL", "oneCCL", r"nccl\.h", r"nccl[A-Z]\w+"),
    Unported("Sub-byte wmma", "AMD's matrix built-ins", "DPC++'s joint_matrix", r"mma\.h", "experimental|bmma_sync"),
    Unported(
        "The driver API",
        "HIP's module API",
        "SYCL's kernel bundles",
        r"cuda\.h",
        r"cu(Init|Driver|Device|Ctx|Module|Mem|Stream|Event|Launch|Func|Link|GetError|Occupancy|Pointer)\w*"
        r"|CU[a-z]\w+|CUDA_ERROR_\w+|CU_[A-Z]+_\w+",
    ),
)

_OF_SORTED_RANGES = re.compile(
    r"(merge|set_(union|intersection|\w*difference))(_by_key)?|\w+er_bound|binary_search|equal_range|partition_point"
)
ONEDPL_DEFINES = "ONEDPL_USE_TBB_BACKEND=0", "PSTL_USE_PARALLEL_POLICIES=0", "_GLIBCXX_USE_TBB_PAR_BACKEND=0"
_ROOM = "missing/1/2/3"  # for a header that is named with `../`
_COMMON_NAMES = frozenset({"array", "atomic", "map", "optional", "set"})  # which programs give their own variables


def of_header(header: str) -> Library | None:
    return next((library for library in features.LIBRARIES if re.fullmatch(library.headers, header)), None)


def used(sources: Sources) -> list[Library]:
    return features.with_needed(set(map(of_header, sources.all_system_headers)))


def unported(sources: Sources) -> list[Unported]:
    headers = sources.all_system_headers
    return [unported for unported in UNPORTED if any(re.fullmatch(unported.headers, header) for header in headers)]


def explains(error: str, sources: Sources) -> bool:
    """Whether a compiler's error comes of a header that is not here, or of a library that the kit lacks."""
    named = any(re.search(f"'({library.names})'", error) for library in unported(sources))
    return named or any(f"'{header}'" in error for header in sources.all_system_headers if "." in header)


def missing_headers(included: Sequence[str], sources: Sources) -> frozenset[str]:
    """Those for which an empty one was `included`, apart from CUDA's."""
    names = {path.partition(f"/{_ROOM}/")[2] for path in included} & sources.all_system_headers - unknown.HEADERS.keys()
    return frozenset(name for name in names if not any(re.fullmatch(own.headers, name) for own in UNPORTED))


def empty_headers(sources: Sources, folder: Path) -> list[str]:
    """Flags with which the rest of a program can be read. Only a header that is nowhere else is taken from `folder`."""
    for header in sources.all_system_headers:
        if (path := absolute(folder / _ROOM / header)).is_relative_to(folder):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
    return ["-idirafter", str(folder / _ROOM), "-ferror-limit=0"]


def implied_headers(sources: Sources, unit: SourceFile) -> list[str]:
    """Those that a file needs, and that come along with a library's headers in CUDA alone."""
    included, wanted = sources.system_headers(unit), set[str]()
    tokens = [token for file in sources.closure(unit) for token in file.tokens]
    for library in filter(None, set(map(of_header, included))):
        if headers := library.implied_headers:
            wanted |= {headers[name] for name in _names_in(library.name, tokens) & headers.keys()}
        if library.standard_headers:
            wanted |= set(standard_headers(library, tokens))
    return sorted(wanted - included)


def standard_headers(library: Library, tokens: Sequence[Token]) -> list[str]:
    """Those that the library brings along for CUDA, and that these tokens need."""
    opened = any(token.text == "std" and token.previous.text == "namespace" for token in tokens)

    def is_standard(token: Token) -> bool:
        if token.previous.text == "::":
            return token.previous.previous.text == "std"
        return token.text.isupper() or (opened and (token.text not in _COMMON_NAMES or token.next.text == "<"))

    words = {token.text for token in tokens if is_standard(token)}
    return [header for header, names in library.standard_headers.items() if not words.isdisjoint(names.split())]


def _names_in(namespace: str, tokens: Sequence[Token]) -> set[str]:
    spaces = [token for token in tokens if token.text == namespace]
    if any(token.previous.text == "namespace" and token.next.text == ";" for token in spaces):
        return {token.text for token in tokens}
    return {token.next.next.text for token in spaces if token.next.text == "::"}


def legacy_headers(sources: Sources, unit: SourceFile) -> list[Path]:
    """Those with what CCCL 3 has removed, and this file uses."""
    tokens = [token for file in sources.closure(unit) for token in file.tokens]
    return [
        library.folder / f"include/common/legacy_{library.name}.h"
        for library, names in ((THRUST, thrust.headers.LEGACY_NAMES), (CUB, cub.LEGACY_NAMES))
        if library in used(sources)
        and not names.isdisjoint(_names_in(library.name, tokens) | _names_in(f"hip{library.name}", tokens))
    ]


def needs_sorted_input(sources: Sources) -> bool:
    """Whether it calls an algorithm of Thrust's whose result on other data is each library's own affair."""
    return THRUST in used(sources) and any(map(_OF_SORTED_RANGES.fullmatch, _names_in(THRUST.name, sources.tokens)))


def libcudacxx_spaces(tokens: Sequence[Token]) -> list[Token]:
    """Each `cuda` that names libcu++'s namespace: not that of `thrust::cuda::par`, nor one of the program's own."""
    named = [token for token in tokens if token.text == "cuda"]
    named = [token for token in named if token.previous.text != "::" or token.previous.previous.kind != "name"]
    is_own = any(token.previous.text == "namespace" and token.previous.previous.text != "using" for token in named)
    if is_own:
        return [token for token in named if token.next.text == "::" and token.next.next.text == "std"]
    return [
        token for token in named if token.next.text == "::" or "namespace" in syntax.statement_around(token).words[:2]
    ]


def uses_libcudacxx(sources: Sources) -> bool:
    return LIBCUDACXX in used(sources) or bool({THRUST, CUB} & set(used(sources)) and libcudacxx_spaces(sources.tokens))


def versioned_names(sources: Sources) -> dict[Token, str]:
    """Names such as `cublasSgemm_v2`, which a library's macros stand for, each with its plain name."""
    patterns = [re.compile(library.versioned_names) for library in used(sources) if library.versioned_names]
    found = {
        token: match[1]
        for pattern in patterns
        for file in sources.files
        for token in file.tokens
        if (match := pattern.fullmatch(token.text))
    }
    after_a_type = (token for token in found if token.previous.kind == "name" or token.previous.text == "*")
    own = {token.text for token in after_a_type if token.previous.text not in {"return", "else"}}
    return {token: plain for token, plain in found.items() if token.text not in own}


def engine_flags(sources: Sources, unit: SourceFile, dialect: clang.GpuDialect, monitor: Monitor) -> list[str]:
    """To read CUDA, or HIP with the imitation. Of the libraries, only CCCL has headers that are not the kit's."""
    names = {token.text: plain for token, plain in versioned_names(sources).items()}
    flags = [f"-D{name}={plain}" for name, plain in sorted(names.items())]
    if not {THRUST, CUB, LIBCUDACXX}.isdisjoint(used(sources)):
        flags += cccl.flags(dialect, monitor)
    forced = [*implied_headers(sources, unit), *map(str, legacy_headers(sources, unit))]
    if dialect == "hip" and THRUST in map(of_header, sources.system_headers(unit)):
        forced += ["thrust/system/hip/execution_policy.h"]
    return [*flags, *(word for header in forced for word in ("-include", header))]


def sycl_flags(sources: Sources, monitor: Monitor) -> tuple[list[str], list[str]]:
    """To compile and to link a SYCL program."""
    headers, compiling, linking = sources.all_system_headers, [], []
    if uses_onedpl(sources):
        compiling += ["-isystem", str(store.ensure(catalog.ONEDPL, monitor) / "include")]
        compiling += [f"-D{define}" for define in ONEDPL_DEFINES]
    if quasi.BOOST_HEADER in headers:
        compiling += ["-isystem", str(store.ensure(catalog.BOOST, monitor) / "include")]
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
    named = [part for part, header in catalog.MKL_HEADERS.items() if headers & {header, "oneapi/mkl.hpp"}]
    return list(dict.fromkeys([*named, *["blas"] * ("lapack" in named)]))  # which defines LAPACK's exceptions
