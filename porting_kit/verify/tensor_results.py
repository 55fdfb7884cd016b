"""What a PyTorch extension's function returned, and what an oracle says of it."""

import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from porting_kit.compare.answers import Answer, WrongType, cast
from porting_kit.compare.numbers import Array
from porting_kit.errors import InputError
from porting_kit.recording.journal import Run
from porting_kit.verify.harness import RETURNED
from porting_kit.verify.tensor_arguments import TYPES, Arguments, Storage, Tensor, is_torch
from porting_kit.verify.watched_arrays import Stores

_FILE = "returned.txt"  # see backends/pytorch/calls.cpp
_RESIZED = ".resized"
_TYPES = {in_cpp: name for name, (_, in_cpp) in TYPES.items()}


@dataclass(frozen=True)
class _Kind:
    type: str
    shape: tuple[int, ...]


def _returned(run: Run) -> dict[str, _Kind]:
    lines = (line.split() for line in run.files.get(_FILE, b"").decode().splitlines())
    return {name: _Kind(_TYPES[kind], tuple(map(int, rest[1:]))) for name, kind, *rest in lines if kind in _TYPES}


def _kinds(arguments: Arguments, run: Run) -> dict[str, _Kind]:
    """Of each buffer that the caller sees. One that holds more than a contiguous argument is flat."""
    kinds = _returned(run)
    for storage in arguments.storages:
        first, size = storage.tensors[0], storage.elements.size
        is_whole = first.array.flags.c_contiguous and first.array.size == size
        kinds[storage.name] = _Kind(first.type, first.array.shape if is_whole else (size,))
    return kinds


def shapes(arguments: Arguments, run: Run) -> dict[str, tuple[int, ...]]:
    return {name: kind.shape for name, kind in _kinds(arguments, run).items()}


def answers_of(oracle: Callable[..., Any], arguments: Arguments, run: Run) -> dict[str, Answer]:
    """The oracle gets copies. It changes them and returns what the function does, or it returns a dict by name."""
    kinds, copies = _kinds(arguments, run), {storage.name: _Copy(storage) for storage in arguments.storages}
    try:
        returned = oracle(*arguments.rebuilt(lambda storage, tensor: copies[storage.name].view(tensor)))
    except WrongType as error:
        raise InputError(f"the function assigned something that {error}") from None
    given = dict(returned) if isinstance(returned, Mapping) else dict(_flattened(returned, RETURNED, kinds))
    given = {name: view for copy in copies.values() for name, view in copy.resized()} | given
    wanted = [name for name in kinds if name.startswith(RETURNED) or name.endswith(_RESIZED)]
    if given.keys() - kinds.keys() or set(wanted) - given.keys():
        raise InputError(
            f"expected gave {', '.join(given) or 'nothing'}, "
            f"and the function returns {', '.join(wanted) or 'nothing'}. "
            "To say what an argument becomes, change it in place, or return a dict by name"
        )
    answers = {name: copy.answer() for name, copy in copies.items() if not any(copy.resized())}
    return answers | {name: _answer(value, kinds[name], name) for name, value in given.items()}


class _Copy:
    """Of a storage, for the oracle. If any of its tensors is PyTorch's, PyTorch owns it, and so can resize it."""

    def __init__(self, storage: Storage) -> None:
        self._storage, self._stores = storage, Stores(np.array(storage.elements))
        self._views: list[tuple[Tensor, Any]] = []
        self._owned: Any = None
        if any(tensor.is_torch for tensor in storage.tensors):
            torch = sys.modules["torch"]
            data = torch.from_numpy(self._stores.array)
            self._owned = torch.empty(len(data), dtype=getattr(torch, storage.tensors[0].type))
            self._owned.view(data.dtype).copy_(data)

    def view(self, tensor: Tensor) -> object:
        array, offset = tensor.array, self._storage.offset_of(tensor)
        if self._owned is not None:
            view = self._owned.as_strided(array.shape, [stride // array.itemsize for stride in array.strides], offset)
            self._views.append((tensor, view))
            return view
        if tensor.type == "bfloat16":
            raise InputError(f"for expected to get {tensor.name} as bfloat16, pass a PyTorch tensor")
        return as_strided(self._stores.watched()[offset:], array.shape, array.strides, subok=True)

    def resized(self) -> Iterator[tuple[str, Any]]:
        return ((own.name + _RESIZED, view) for own, view in self._views if tuple(view.shape) != own.array.shape)

    def answer(self) -> Answer:
        if self._owned is None:
            return Answer(self._stores.array, self._stores.rounded, lost_store=self._stores.lost)
        return Answer(self._owned.view(sys.modules["torch"].from_numpy(self._stores.array).dtype).numpy())


def _flattened(value: Any, name: str, kinds: Mapping[str, _Kind]) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list | tuple) and name not in kinds:
        for index, item in enumerate(value):
            yield from _flattened(item, f"{name}_{index}", kinds)
    elif value is not None:
        yield name, value


def _answer(value: Any, kind: _Kind, name: str) -> Answer:
    if is_torch(value):
        value = value.detach().cpu()
        value = (value.float() if str(value.dtype).endswith("bfloat16") else value).numpy()
    if np.shape(value) != kind.shape:
        if 0 in kind.shape:  # there is no buffer to judge
            raise InputError(f"expected gave {name} the shape {np.shape(value)}, and the function {kind.shape}")
        return Answer(np.zeros(0), other_shape=(np.shape(value), kind.shape))
    try:
        answer = cast(value, np.dtype(np.float32 if kind.type == "bfloat16" else kind.type))
    except WrongType as error:
        raise InputError(f"the function's answer for {name!r} {error}") from None
    if kind.type != "bfloat16":
        return answer
    return replace(answer, array=_as_bfloat(answer.array), rounded=bool((answer.array.view(np.uint32) & 0xFFFF).any()))


def _as_bfloat(values: Array) -> Array:
    bits = values.view(np.uint32)
    return np.where(np.isnan(values), 0x7FC0, (bits + 0x7FFF + (bits >> 16 & 1)) >> 16).astype(np.uint16)
