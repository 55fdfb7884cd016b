"""An oracle's answer in a buffer's type, with whatever the cast to that type loses."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from porting_kit.compare.numbers import Array, Mask

Path = tuple[str, ...]  # of a field in a structured dtype

_NUMBER_KINDS = "biufc"


class WrongType(Exception):
    """Why an answer cannot be cast at all, as a predicate."""


@dataclass(frozen=True)
class Unrepresentable:
    """The `values` of one field that its type cannot hold even by rounding, and `where` in the field they are."""

    path: Path
    where: Mask
    values: Array


@dataclass(frozen=True)
class Answer:
    """`array` is flat, and means nothing where it is `unrepresentable`.

    `lost_store` is a value that the oracle assigned in place, and that the array could not hold.
    With `other_shape`, the answer's and then the buffer's, there is no array.
    """

    array: Array
    rounded: bool = False
    unrepresentable: tuple[Unrepresentable, ...] = ()
    lost_store: str | None = None
    other_shape: tuple[tuple[int, ...], tuple[int, ...]] | None = None


def cast(value: object, dtype: np.dtype[Any]) -> Answer:
    """Fields go by name. Only a float may be rounded, and not to infinity."""
    given = _as_array(value).ravel()
    if given.dtype == dtype:
        return Answer(given.copy())
    if set(paths(given.dtype)) != set(paths(dtype)):
        raise WrongType(f"has dtype {given.dtype}, whose fields are not those of {dtype}")
    array, rounded, unrepresentable = np.zeros(len(given), dtype), False, []
    for path in paths(dtype):
        source, target = field(given, path), field(array, path)
        numeric = {source.dtype.kind, target.dtype.kind} <= set(_NUMBER_KINDS)
        if source.shape != target.shape or not (numeric or source.dtype == target.dtype):
            raise WrongType(f"has dtype {given.dtype}, which cannot be compared with {dtype}")
        changed, lost = _copy(source, target)
        rounded |= bool((changed & ~lost).any())
        if lost.any():
            unrepresentable.append(Unrepresentable(path, lost, source[lost]))
    return Answer(array, rounded, tuple(unrepresentable))


def paths(dtype: np.dtype[Any]) -> Iterator[Path]:
    if not (names := dtype.base.names):
        yield ()
    for name in names or ():
        yield from ((name, *rest) for rest in paths(dtype.base[name]))


def field(array: Array, path: Path) -> Array:
    return field(array[path[0]], path[1:]) if path else array


def text_of(number: Any) -> str:
    """Without the digits that a long double adds."""
    if not isinstance(number, np.longdouble):
        return str(number)
    return str(int(number)) if number.is_integer() and abs(number) < 2**65 else f"{number:.17g}"


def _as_array(value: object) -> Array:
    array = np.asarray(value)
    # NumPy makes doubles of a list that mixes large integers with floats. A long double holds any 64-bit integer.
    if array.dtype.kind == "O" or (array.dtype.kind == "f" and isinstance(value, list | tuple)):
        items = np.asarray(value, object)
        for item in items.flat:
            if not isinstance(item, int | float | np.integer | np.floating | np.bool_):
                raise WrongType(f"holds {item!r}, which is neither an integer nor a float")
        return items.astype(np.longdouble)
    return array


def _copy(source: Array, target: Array) -> tuple[Mask, Mask]:
    """Which values the cast changes, and which of those by more than rounding."""
    if source.dtype == target.dtype:
        target[...] = source
        return np.zeros(source.shape, bool), np.zeros(source.shape, bool)
    if target.dtype.kind == "c":
        real, imaginary = _copy(source.real, target.real), _copy(source.imag, target.imag)
        return real[0] | imaginary[0], real[1] | imaginary[1]
    if source.dtype.kind == "c":
        changed, lost = _copy(source.real, target)
        return changed, lost | (source.imag != 0)
    with np.errstate(all="ignore"):
        target[...] = source
        changed = target != (source if source.dtype.kind == target.dtype.kind else source.astype(np.longdouble))
    if target.dtype.kind != "f":
        return changed, changed
    return changed & ~np.isnan(source), changed & np.isinf(target)
