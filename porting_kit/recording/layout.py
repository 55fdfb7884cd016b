"""The layout of the types in device memory, and what else is known of a program's device code."""

from dataclasses import dataclass, field
from typing import Literal

import msgspec

# Never launched. Its parameters are those of the kernel that a harness launches; see include/common/pk/harness.h.
SIGNATURE_KERNEL = "pk_signature"
BFLOAT = "__nv_bfloat16"  # which NumPy lacks, so its values are kept as their bits

SourcePlace = tuple[str, int, int]  # file, line and column


@dataclass(frozen=True)
class Field:
    """`type` is a key of DeviceCode.layouts. `bits` is the width of a bit-field."""

    name: str
    bit_offset: int
    type: str
    bits: int | None = None


@dataclass(frozen=True)
class Layout:
    """`dtype` is NumPy's code for a number; `element` is what a pointer or an array leads to.

    `is_tuple`: it is one of Thrust's, with its members as its fields.
    """

    name: str
    kind: Literal["number", "pointer", "array", "record", "opaque"]
    size: int
    dtype: str = ""
    element: str = ""
    fields: tuple[Field, ...] = ()
    is_tuple: bool = False


@dataclass(frozen=True)
class Array:
    """A shared or local variable."""

    name: str
    extents: tuple[int, ...]
    element_size: int


@dataclass(frozen=True)
class Site:
    """A place that the checker watches: a read, write, atomic, branch or barrier. `array` is a local that it uses."""

    file: str
    line: int
    kind: str
    size: int
    volatile: bool
    array: Array | None


@dataclass(frozen=True)
class Region:
    """A basic block of the user's device code. `deciding` are the branches that lead to it, and `kernels` reach it."""

    places: tuple[SourcePlace, ...]
    deciding: tuple[SourcePlace, ...]
    kernels: tuple[str, ...]
    function: str


@dataclass(frozen=True)
class DeviceCode:
    """`kernels` gives parameter types by mangled name, and `symbols` the types of device variables.

    `recorded` are the variables that can change. `prints_fragments`: a kernel prints text that does not end its line.
    `rounds`: it has arithmetic on floats. `ordering_kernels` have results that the order of their atomics may decide.
    Only a build for the checker has `sites`, `shared` and `regions`. `architectures` are AMD's, in a build from AMD's
    headers. `required_lanes` are the sizes of sub-group that SYCL's kernels ask for, and `captures` the names of their
    parameters. `infers_fragments`: it has wmma tiles whose layout on a GPU is not known for sure.
    """

    layouts: dict[str, Layout] = field(default_factory=dict)
    kernels: dict[str, tuple[str, ...]] = field(default_factory=dict)
    symbols: dict[str, str] = field(default_factory=dict)
    atomics_round: bool = False
    atomics_place: bool = False
    uses_lanes: bool = False
    recorded: tuple[str, ...] = ()
    rounds: bool = False
    ordering_kernels: tuple[str, ...] = ()
    prints: bool = False
    prints_fragments: bool = False
    sites: tuple[Site, ...] = ()
    shared: tuple[Array, ...] = ()
    architectures: tuple[str, ...] = ()
    regions: tuple[Region, ...] = ()
    required_lanes: tuple[int, ...] = ()
    is_sycl: bool = False
    recurses: bool = False
    infers_fragments: bool = False
    captures: dict[str, tuple[str, ...]] = field(default_factory=dict)

    def to_json(self) -> bytes:
        return msgspec.json.encode(self)

    @staticmethod
    def from_json(text: bytes) -> "DeviceCode":
        return msgspec.json.decode(text, type=DeviceCode)
