"""CUDA's names and headers that the kit's own headers lack. The engine cannot run them, but HIP may have them."""

import functools
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from porting_kit import features
from porting_kit.monitor import Monitor
from porting_kit.source.files import Sources
from porting_kit.source.tokens import Token
from porting_kit.toolchains import clang, rocm

# With HIP's header for each. None where the runtime's header has it all.
HEADERS = {
    **dict.fromkeys(("cuda_fp8.h", "cuda_fp8.hpp"), "hip/hip_fp8.h"),
    "cuda_fp4.h": "hip/hip_fp4.h",
    "cuda_fp6.h": "hip/hip_fp6.h",
    "cuda_gl_interop.h": "hip/hip_gl_interop.h",
    "nvrtc.h": "hip/hiprtc.h",
    **{old: new for library in features.LIBRARIES for old, new in library.headers_not_covered.items()},
    **dict.fromkeys(
        (
            *("builtin_types.h", "channel_descriptor.h", "device_types.h", "cuda_surface_types.h", "surface_types.h"),
            *("surface_functions.h", "surface_indirect_functions.h", "texture_indirect_functions.h"),
        )
    ),
}
_OF_CUDA = re.compile(
    r"(make_)?cuda[A-Z]\w+|CUDART_\w+|CUDA_[RC]_\w+|__nv_\w+|__NV_\w+|nvrtc[A-Z]\w+|NVRTC_\w+|"
    + "|".join(library.names for library in features.LINKED)
)
_OF_KERNELS = re.compile(r"__[a-z]\w+|(tex|surf)(\dD|Cubemap)\w*")
# The first that gives a name in AMD's headers counts.
_PREFIXES = (
    *(("cudaDevAttr", "hipDeviceAttribute"), ("cudaJit", "hipJitOption"), ("cudaThread", "hipDevice")),
    *(
        ("make_cuda", "make_hip"),
        ("cuda", "hip"),
        ("cu", "hip"),
        ("nv", "hip"),
        ("__nv_", "__hip_"),
        ("__NV_", "__HIP_"),
    ),
    *(("CUDART_", "HIP_"), ("CUDART_", "HIPRT_"), ("CUDA_", "HIP_"), ("CU", "HIP"), ("NV", "HIP")),
)
_ENDING = re.compile(r"(_t|_v\d|_st|_enum|V2)$")


def quoted_in(error: str, sources: Sources) -> set[str]:
    """Of the names that look like CUDA's, and of those headers, the ones that a compiler's error is about."""
    named = {token.text for token in candidates(sources.tokens)} | (sources.all_system_headers & HEADERS.keys())
    return named.intersection(re.findall(r"'([\w.]+)'", error))


def declared_by_the_kit(name: str) -> bool:
    """Its headers paste most prefixes on."""
    ours = _words(*clang.header_folders("cuda"), *clang.header_folders("common"))
    return name in ours or re.sub(r"^(cuda|cu[a-z]+|CU[A-Z]+_)", "", name) in ours


def candidates(tokens: Iterable[Token]) -> Iterator[Token]:
    """Those that look like CUDA's."""
    return (token for token in tokens if _OF_CUDA.fullmatch(token.text) or _OF_KERNELS.fullmatch(token.text))


def is_of_kernels(name: str) -> bool:
    """A compiler's own built-ins look the same."""
    return not _OF_CUDA.fullmatch(name)


def counterparts(names: Iterable[str], monitor: Monitor) -> dict[str, str]:
    """For those that have one in AMD's headers."""
    if not (wanted := set(names)) or isinstance(found := rocm.find_or_why(monitor), str):
        return {}
    linked = ("", *(library.linked.lower() for library in features.LINKED))
    amds = _words(*(found.root / f"include/hip{name}" for name in linked))
    pairs = ((name, next((form for form in _forms(name) if form in amds), None)) for name in wanted)
    return {name: counterpart for name, counterpart in pairs if counterpart}


def _forms(name: str) -> Iterator[str]:
    if is_of_kernels(name):
        yield name
    for old, new in (pair for pair in _PREFIXES if name.startswith(pair[0])):
        renamed = new + name.removeprefix(old)
        yield from (renamed, f"{renamed}_t", bare := _ENDING.sub("", renamed), f"{bare}_t")


@functools.cache
def _words(*folders: Path) -> frozenset[str]:
    """Without their comments, which mention names that they lack."""
    paths = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    text = re.sub(
        r"/\*.*?\*/|//[^\n]*", "", "\n".join(path.read_text(errors="replace") for path in paths), flags=re.DOTALL
    )
    return frozenset(re.findall(r"\w+", text))
