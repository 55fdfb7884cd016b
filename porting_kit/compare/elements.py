"""The element type of a buffer, as the numbers and pointers that it is made of."""

import functools
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from porting_kit.compare import tuples
from porting_kit.recording.journal import Allocation, Bytes, Run
from porting_kit.recording.layout import BFLOAT, DeviceCode, Layout

NUMBER_TYPES = {
    "bool": "?",
    "char": "i1",
    "signed char": "i1",
    "unsigned char": "u1",
    "short": "i2",
    "unsigned short": "u2",
    "int": "i4",
    "unsigned int": "u4",
    "long": "i8",
    "unsigned long": "u8",
    "long long": "i8",
    "unsigned long long": "u8",
    "__half": "f2",
    BFLOAT: "u2",
    "float": "f4",
    "double": "f8",
}


@dataclass(frozen=True)
class Leaf:
    """One field, repeated along `shape` if it is in arrays. Only `bits` count in a byte that holds a bit-field."""

    path: str
    offset: int
    dtype: np.dtype[Any]
    shape: tuple[int, ...] = ()
    strides: tuple[int, ...] = ()
    pointee: str | None = None
    bits: int | None = None
    bfloat: bool = False

    def field(self, within: Sequence[int]) -> str:
        """Its path, with an index in each of its arrays."""
        return self.path.replace("[]", "[{}]").format(*within)


@dataclass(frozen=True)
class Element:
    """For `standard_order`, see tuples.py."""

    name: str
    size: int
    leaves: tuple[Leaf, ...]
    standard_order: tuple[int, ...] = ()

    @property
    def holds_floats(self) -> bool:
        return any(leaf.dtype.kind == "f" or leaf.bfloat for leaf in self.leaves)

    def view(self, data: Bytes, leaf: Leaf) -> NDArray[Any]:
        """`leaf` of every whole element in `data`, one row each."""
        shape, strides = (len(data) // self.size, *leaf.shape), (self.size, *leaf.strides)
        if 0 in shape:
            return np.zeros(shape, leaf.dtype)
        values: NDArray[Any] = np.ndarray(shape, leaf.dtype, data, leaf.offset, strides)
        return values if leaf.bits is None else values & leaf.bits

    def as_original(self, data: Bytes, run: Run) -> Bytes:
        """`data` of that run, laid out as the original has it."""
        if not self.standard_order or not run.standard_tuples or len(data) % self.size:
            return data
        return data.reshape(-1, self.size).take(self.standard_order, axis=1).ravel()

    def array(self, data: Bytes) -> NDArray[Any]:
        """`data` as a user would want it: of a plain or structured type, or as bytes if it fits neither."""
        fields = [
            leaf for leaf in self.leaves if leaf.bits is None and leaf.strides[-1:] in {(), (leaf.dtype.itemsize,)}
        ]
        if len(data) % self.size or len(fields) < len(self.leaves) or any(len(leaf.shape) > 1 for leaf in fields):
            return data
        if len(fields) == 1 and not fields[0].path:
            return data.view(fields[0].dtype)
        names = [leaf.path.replace("[]", "").lstrip(".") for leaf in fields]
        formats = [np.dtype((leaf.dtype, leaf.shape)) for leaf in fields]
        if len(set(names)) < len(names):
            return data
        return data.view(
            np.dtype(
                {"names": names, "formats": formats, "offsets": [leaf.offset for leaf in fields], "itemsize": self.size}
            )
        )


BYTE = Element("bytes", 1, (Leaf("", 0, np.dtype("u1")),))


def element_of(code: DeviceCode, key: str) -> Element:
    layout = code.layouts[key]
    while layout.kind == "array":
        layout = code.layouts[layout.element]
    leaves = tuple(_leaves(code, layout, Leaf("", 0, np.dtype("u1"))))
    if not leaves or layout.name == "void":
        return BYTE
    order = tuples.byte_order(code, layout) if tuples.holds_tuples(code, layout) else ()
    return Element(layout.name, layout.size, leaves, standard_order=order)


def _leaves(code: DeviceCode, layout: Layout, at: Leaf) -> Iterator[Leaf]:
    if layout.kind == "number":
        yield replace(at, dtype=np.dtype("?" if layout.name == "bool" else layout.dtype), bfloat=layout.name == BFLOAT)
    elif layout.kind == "pointer":
        yield replace(at, dtype=np.dtype("u8"), pointee=layout.element)
    elif layout.kind == "array":
        inner = code.layouts[layout.element]
        if inner.size:
            repeated = replace(
                at, path=f"{at.path}[]", shape=(*at.shape, layout.size // inner.size), strides=(*at.strides, inner.size)
            )
            yield from _leaves(code, inner, repeated)
    elif layout.kind == "opaque":
        yield replace(at, path=f"{at.path}[]", shape=(*at.shape, layout.size), strides=(*at.strides, 1))
    for member in layout.fields:
        inside = replace(at, path=f"{at.path}.{member.name}".rstrip("."), offset=at.offset + member.bit_offset // 8)
        if member.bits is None:
            yield from _leaves(code, code.layouts[member.type], inside)
        else:
            mask = ((1 << member.bits) - 1) << member.bit_offset % 8
            for index, bits in enumerate(mask.to_bytes((mask.bit_length() + 7) // 8, "little")):
                yield replace(inside, offset=inside.offset + index, bits=bits)


def find_elements(code: DeviceCode, allocations: list[Allocation]) -> list[Element]:
    """By a buffer's declared type; else by a kernel parameter or stored pointer that leads to it, or by a copy."""
    described = functools.cache(functools.partial(element_of, code))  # many buffers go to one kernel's large closure
    elements = [
        _named(code, own, own.tensor_type or "") or _choose(_declared(code, own), _as_passed(code, own, described))
        for own in allocations
    ]
    by_address = {allocation.address: index for index, allocation in enumerate(allocations)}
    for index in (pending := [index for index, element in enumerate(elements) if element]):
        element, contents = elements[index] or BYTE, allocations[index].contents
        for leaf in element.leaves:
            if leaf.pointee and contents is not None:
                for address in by_address.keys() & set(np.unique(element.view(contents, leaf)).tolist()):
                    if elements[by_address[address]] is None:
                        elements[by_address[address]] = element_of(code, leaf.pointee)
                        pending.append(by_address[address])
    typed = [(allocation, element) for allocation, element in zip(allocations, elements, strict=True) if element]
    return [element or _as_copied(allocation, typed) for allocation, element in zip(allocations, elements, strict=True)]


def _as_copied(allocation: Allocation, typed: list[tuple[Allocation, Element]]) -> Element:
    """Host memory that no kernel sees has the type of the buffer that it is a copy of."""
    if allocation.space == "pinned" and allocation.contents is not None:
        for other, element in typed:
            if any(np.array_equal(data, allocation.contents) for _, data in other.host_copies):
                return element
    return BYTE


def _declared(code: DeviceCode, allocation: Allocation) -> Element | None:
    if allocation.fill is None and allocation.name_in_rank in code.symbols:
        return element_of(code, code.symbols[allocation.name_in_rank])
    part = (allocation.library_type or "").removeprefix("complex ")
    named = (_named(code, allocation, name) for name in (allocation.declared_type, part) if name)
    return next(filter(None, named), None)


def _named(code: DeviceCode, allocation: Allocation, name: str) -> Element | None:
    if name in NUMBER_TYPES and not ("char" in name and allocation.bindings):
        dtype = np.dtype(NUMBER_TYPES[name])
        return Element(name, dtype.itemsize, (Leaf("", 0, dtype, bfloat=name == BFLOAT),))
    if not (bare := _bare(name)):
        return None
    records = [key for key, layout in code.layouts.items() if layout.kind == "record" and _bare(layout.name) == bare]
    return element_of(code, records[0]) if len(records) == 1 else None


def _bare(name: str) -> str:
    """The compiler spells a template's arguments in more than one way."""
    return re.sub(r"\w+::|\s", "", name)


def _choose(declared: Element | None, passed: list[Element]) -> Element | None:
    """A buffer that is used as several types is a pool, and is compared byte for byte."""
    if declared is None:
        return passed[0] if len(passed) == 1 else BYTE if passed else None
    own = {(leaf.dtype, leaf.bfloat) for leaf in declared.leaves}
    others = {
        (leaf.dtype, leaf.bfloat) for element in passed for leaf in element.leaves if leaf.dtype.itemsize > 1
    } - own
    return BYTE if others and any(dtype.kind == "f" or bfloat for dtype, bfloat in own) else declared


def _as_passed(code: DeviceCode, allocation: Allocation, described: Callable[[str], Element]) -> list[Element]:
    found: dict[tuple[Leaf, ...], Element] = {}
    for kernel, parameter, offset in allocation.bindings:
        for key in code.kernels.get(kernel, ())[parameter : parameter + 1]:
            for leaf in described(key).leaves:
                extent = sum((count - 1) * stride for count, stride in zip(leaf.shape, leaf.strides, strict=True))
                if leaf.pointee and leaf.offset <= offset <= leaf.offset + extent:
                    element = described(leaf.pointee)
                    found[element.leaves] = element
    return list(found.values())
