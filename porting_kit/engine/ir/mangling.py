"""What only the names of libraries' functions and of AMD's instructions tell."""

import re
from collections.abc import Iterable

_JOINT_ALGORITHM = re.compile(r"@_ZN4sycl3_V1\d+joint_[a-z_]+INS0_\d(group|sub_group)")
_ATOMIC_REFS_SWAP = re.compile(
    r"@_ZNK4sycl3_V16detail15atomic_ref_\w+?E2(1compare_exchange_weak|3compare_exchange_strong)E"
)
_POINTER_GETTER = re.compile(r"@_ZNK4sycl3_V18accessorI\w+Li(\d)EL\w+?(102[4-9])EL\w+15getQualifiedPtrEv")
_READ_MODE = "1024"
_VECTOR_OF_THREE = re.compile(r"3vecI\w+?Li3EE")
VECTOR = re.compile(r"<(\d+) x (\w+)>")
_POINTER = re.compile(r"PU3AS(\d)(?:Dv(\d+)_)?(DF16_|Dh|\w)")
FUSED = re.compile(r"@(llvm\.fm(a|uladd)\..*|fmaf?|__ocml_fma_\w+)")
OF_MATH_LIBRARY = re.compile(r"@(__ocml_|pk\.llvm\.|pk\.(exp|log|sin|cos|rsqrt)f$)")
MATH = re.compile(
    r"@(llvm\.|__ocml_(native_)?|pk\.(llvm\.(amdgcn\.)?)?)?"
    r"(r?sqrt|r?cbrt|rcp|rsq|exp(2|10|m1)?|log(2|10|1p)?|pow[inr]?|a?(sin|cos|tan)(h|pi)?|atan2|sincos|r?hypot|erfc?"
    r"|[lt]gamma|[jy][01n]|fmod)(f|[._]v?\d*f\d\d)?"
)
OF_NARROW_FLOATS = re.compile(r"__half|bfloat16|4half")


def joint_algorithms_group(symbol: str) -> str | None:
    """`group` or `sub_group`, if it is one of the `joint_` algorithms."""
    return found[1] if (found := _JOINT_ALGORITHM.match(symbol)) else None


def accessor_of_pointer_getter(symbol: str) -> tuple[int, bool] | None:
    """If it gives a buffer accessor's data: the axes of that accessor's range, and whether it may write."""
    return (max(int(found[1]), 1), found[2] != _READ_MODE) if (found := _POINTER_GETTER.fullmatch(symbol)) else None


def is_atomic_refs_swap(symbol: str) -> bool:
    return bool(_ATOMIC_REFS_SWAP.match(symbol))


def has_vector_of_three(symbol: str) -> bool:
    """Whether it names a `sycl::vec` that takes the room of four."""
    return bool(_VECTOR_OF_THREE.search(symbol))


def first_pointer(symbol: str) -> tuple[int, str | None, str]:
    """Of its parameters: the address space, the length if it points to vectors, and the code of the element's type."""
    found = _POINTER.search(symbol)
    assert found
    return int(found[1]), found[2], found[3]


def mfma(symbol: str, formats: Iterable[str]) -> re.Match[str] | None:
    shape = r"(?P<size>\d+)x\d+x(?P<depth>\d+)"
    return re.fullmatch(rf"@llvm\.amdgcn\.mfma\.\w+\.{shape}\.?(?P<format>{'|'.join(formats)})(\.1k)?", symbol)


def wmma(symbol: str, formats: Iterable[str]) -> re.Match[str] | None:
    ending = rf"(?P<format>{'|'.join(formats)})(?P<tied>\.tied)?\..*"
    return re.fullmatch(rf"@llvm\.amdgcn\.wmma\.(?P<sum>\w+)\.16x16x16\.{ending}", symbol)
