"""Checks Python values against a kernel's parameters, and turns them into bytes."""

import numbers
from typing import Any

import numpy as np
from numpy.typing import NDArray

from porting_kit.compare.elements import BYTE, Element, Leaf, element_of
from porting_kit.recording.layout import DeviceCode


class Mismatch(Exception):
    """What is wrong with one argument, as a predicate."""


def as_host_value(value: object) -> object:
    """A CuPy array is copied to the host."""
    return value.get() if hasattr(value, "__cuda_array_interface__") and hasattr(value, "get") else value


def is_array(value: object) -> bool:
    return isinstance(value, np.ndarray) and value.ndim > 0


def encode(value: Any, code: DeviceCode, type_key: str) -> bytes:
    layout = code.layouts[type_key]
    if layout.kind == "pointer":
        return bytes(8) if value is None else _encode_array(value, element_of(code, layout.element))
    element = element_of(code, type_key)
    if layout.kind == "number":
        return _encode_number(value, element.leaves[0].dtype)
    if any(leaf.pointee for leaf in element.leaves):
        raise Mismatch("holds pointers, which cannot be passed from Python. Launch this kernel from a main function")
    if not isinstance(value, np.ndarray | np.generic) or value.nbytes != layout.size:
        raise Mismatch(f"must be a NumPy value of {layout.size} bytes, laid out as {layout.name}")
    return _encode_array(np.atleast_1d(value), element)


def _encode_number(value: Any, dtype: np.dtype[Any]) -> bytes:
    value = value[()] if isinstance(value, np.ndarray) and value.ndim == 0 else value
    wanted = numbers.Real if dtype.kind == "f" else numbers.Integral
    if not isinstance(value, wanted | np.bool_):
        raise Mismatch(f"must be {'a number' if dtype.kind == 'f' else 'an integer'}, not {_describe(value)}")
    if dtype.kind in "iu" and not np.iinfo(dtype).min <= int(np.asarray(value).item()) <= np.iinfo(dtype).max:
        raise Mismatch(f"is {value}, which does not fit in {dtype}")
    return np.array(value, dtype).tobytes()


def _encode_array(value: Any, element: Element) -> bytes:
    if not is_array(value):
        raise Mismatch(f"must be a NumPy array, not {_describe(value)}")
    if any(leaf.pointee for leaf in element.leaves):
        raise Mismatch(
            "is an array of pointers, which cannot be passed from Python. Launch this kernel from a main function"
        )
    if value.dtype.hasobject or (element is not BYTE and not _has_layout(value, element)):
        wanted = element.array(np.zeros(element.size, np.uint8)).dtype
        raise Mismatch(
            f"must have dtype {wanted}, not {value.dtype}"
            + ("" if wanted.names else f". Convert it with .astype(np.{wanted})")
        )
    if not value.flags.c_contiguous:
        raise Mismatch("is not C-contiguous, so the kernel would see another order. Pass np.ascontiguousarray(...)")
    if value.size == 0:
        raise Mismatch("is empty. Pass None for a null pointer")
    return bytes(value.tobytes())


def _has_layout(array: NDArray[Any], element: Element) -> bool:
    """A struct also takes a plain array of its members' one type, as float3 takes float32 of shape (n, 3)."""
    wanted = sorted(_members(element.leaves))
    if array.dtype.names:
        return array.itemsize == element.size and sorted(_dtype_members(array.dtype, 0)) == wanted
    plain = [(offset, array.dtype.str) for offset in range(0, element.size, array.itemsize)]
    bytewise = element.size == 1 and array.dtype.kind in "iuS" and array.itemsize == 1 and element.name == "char"
    return bytewise or (plain == wanted and array.nbytes % element.size == 0)


def _members(leaves: tuple[Leaf, ...]) -> list[tuple[int, str]]:
    return [
        (leaf.offset + int(np.dot(index, leaf.strides)), leaf.dtype.str)
        for leaf in leaves
        for index in np.ndindex(leaf.shape)
    ]


def _dtype_members(dtype: np.dtype[Any], offset: int) -> list[tuple[int, str]]:
    if dtype.subdtype:
        base = dtype.subdtype[0]
        return [
            member for at in range(0, dtype.itemsize, base.itemsize) for member in _dtype_members(base, offset + at)
        ]
    if dtype.fields:
        return [member for inner, at, *_ in dtype.fields.values() for member in _dtype_members(inner, offset + at)]
    return [(offset, dtype.str)]


def _describe(value: object) -> str:
    return f"an array of {value.dtype}" if isinstance(value, np.ndarray) else f"a {type(value).__name__}"
