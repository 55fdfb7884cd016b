"""The copies that an oracle may change in place. NumPy casts what is assigned silently, so these take note."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from porting_kit.compare import answers
from porting_kit.compare.numbers import Array

# NumPy's functions that write to their first argument, with the place and the name of what they write.
_WRITERS: dict[Callable[..., Any], tuple[int, str]] = {
    np.copyto: (1, "src"),
    np.putmask: (2, "values"),
    np.place: (2, "vals"),
}
_REAL_SCALARS = (int, float, np.integer, np.floating)


@dataclass
class Stores:
    """What the casts of assignments to `array` have lost so far."""

    array: Array
    rounded: bool = False
    lost: str | None = None

    def watched(self) -> "WatchedArray":
        stores = self

        class Element(np.void):  # type: ignore[misc]  # as np.record is
            """A struct's, which is a view of the array too."""

            def __setitem__(self, key: Any, value: Any) -> None:
                super().__setitem__(key, value)
                if np.may_share_memory(self.base, stores.array):
                    stores.note(value, self.dtype[key].base)

        view = self.array.view(_with_elements(self.array.dtype, Element), WatchedArray)
        view.stores = self
        return view

    def note(self, value: Any, dtype: np.dtype[Any]) -> None:
        if self.lost or getattr(value, "dtype", None) == dtype or dtype.kind == "S":
            return
        answer = answers.cast(np.array(value, _widened(dtype)) if dtype.names else value, dtype)
        self.rounded |= answer.rounded
        for part in answer.unrepresentable[:1]:
            held = answers.field(answer.array, part.path).dtype
            self.lost = f"{answers.text_of(part.values[0])}, which {held} cannot hold"

    def note_scalar(self, value: Any, written: Any) -> None:
        """A loop over elements would take twenty times as long through `note`."""
        if written.item() == (value.item() if isinstance(value, np.generic) else value):
            return
        if isinstance(written, np.floating) and math.isfinite(written):
            self.rounded = True
        else:
            self.note(value, written.dtype)


class WatchedArray(np.ndarray[Any, np.dtype[Any]]):
    stores: Stores | None

    def __array_finalize__(self, parent: Any) -> None:
        stores = getattr(parent, "stores", None)
        self.stores = stores if stores and np.may_share_memory(_plain(self), stores.array) else None

    def __setitem__(self, key: Any, value: Any) -> None:
        plain = _plain(self)
        plain[key] = value
        if not self.stores:
            return
        written = plain[key]
        if isinstance(written, _REAL_SCALARS) and isinstance(value, _REAL_SCALARS):
            self.stores.note_scalar(value, written)
        elif np.size(written):
            self.stores.note(value, written.dtype if self.dtype.names else self.dtype)

    def fill(self, value: Any) -> None:
        self[...] = value

    def put(self, indices: Any, values: Any, mode: Any = "raise") -> None:
        _plain(self).put(indices, values, mode)
        _note(self, values)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        call, operands, targets = getattr(ufunc, method), list(map(_plain, inputs)), options.pop("out", ())
        options = {name: _plain(value) for name, value in options.items()}
        if method == "at":
            target, indices, *values = operands
            types = (value if np.isscalar(value) else np.asarray(value) for value in values)
            if (dtype := np.result_type(target, *types)) != target.dtype:
                call(uncast := target.astype(dtype), indices, *values)
                for value in (*values, uncast):  # NumPy casts after each step, so halves never add up
                    _note(inputs[0], value)
        if not targets:
            return call(*operands, **options)
        masked = method == "__call__" and "where" in options
        results = call(*operands, **options, **({"out": (None,) * len(targets)} if masked else {}))
        for target, uncast in zip(targets, results if len(targets) > 1 else [results], strict=True):
            _note(target, np.extract(*np.broadcast_arrays(options["where"], uncast)) if masked else uncast)
        results = call(*operands, out=tuple(map(_plain, targets)), **options)
        return targets[0] if len(targets) == 1 else results

    def __array_function__(
        self, function: Callable[..., Any], types: Iterable[type], args: Iterable[Any], options: Mapping[str, Any]
    ) -> Any:
        args = tuple(args)
        if function in _WRITERS and args:
            place, name = _WRITERS[function]
            _note(args[0], args[place] if place < len(args) else options[name])
        elif isinstance(options.get("out"), WatchedArray):
            _note(options["out"], function(*args, **{name: options[name] for name in options.keys() - {"out"}}))
        return super().__array_function__(function, types, args, options)


def _plain(value: Any) -> Any:
    return np.asarray(value) if isinstance(value, WatchedArray) else value


def _note(target: Any, value: Any) -> None:
    if isinstance(target, WatchedArray) and target.stores:
        target.stores.note(value, target.dtype)


def _with_elements(dtype: np.dtype[Any], element: type[np.void]) -> np.dtype[Any]:
    """The same layout, in which a struct at any depth is read as an `element`."""
    if not dtype.names:
        return np.dtype((_with_elements(dtype.base, element), dtype.shape)) if dtype.shape else dtype
    assert dtype.fields
    formats, offsets = (
        [_with_elements(dtype[name], element) for name in dtype.names],
        [dtype.fields[name][1] for name in dtype.names],
    )
    layout = {"names": list(dtype.names), "formats": formats, "offsets": offsets, "itemsize": dtype.itemsize}
    return np.dtype((element, np.dtype(layout)))  # type: ignore[call-overload]


def _widened(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The same fields, each able to hold any real number that NumPy can."""
    if dtype.names:
        return np.dtype([(name, _widened(dtype[name].base), dtype[name].shape) for name in dtype.names])
    return np.dtype(np.longdouble) if dtype.kind in "biuf" else dtype
