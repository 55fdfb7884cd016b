"""The arguments of a PyTorch extension's function, as backends/pytorch/calls.cpp reads them."""

import numbers
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.lib.array_utils import byte_bounds
from numpy.lib.stride_tricks import as_strided

from porting_kit.compare.numbers import Array
from porting_kit.errors import InputError
from porting_kit.verify.arguments import as_host_value

# By its name in Python: PyTorch's number for it, and its name in C++.
TYPES = {
    **{"uint8": (0, "Byte"), "int8": (1, "Char"), "int16": (2, "Short"), "int32": (3, "Int"), "int64": (4, "Long")},
    **{"float16": (5, "Half"), "float32": (6, "Float"), "float64": (7, "Double"), "bool": (11, "Bool")},
    **{"bfloat16": (15, "BFloat16"), "uint16": (27, "UInt16"), "uint32": (28, "UInt32"), "uint64": (29, "UInt64")},
}


@dataclass(frozen=True)
class Tensor:
    """`array` is a view of the caller's memory. NumPy has no bfloat16, so those are its bits."""

    name: str
    array: Array
    type: str
    is_torch: bool


@dataclass
class Storage:
    """The memory that some tensors share. It has the first one's name."""

    tensors: list[Tensor]
    on_host: bool

    @property
    def name(self) -> str:
        return self.tensors[0].name

    @property
    def elements(self) -> Array:
        lowest = min((tensor.array for tensor in self.tensors), key=lambda array: byte_bounds(array)[0])
        end = max(byte_bounds(tensor.array)[1] for tensor in self.tensors)
        count = (end - byte_bounds(lowest)[0]) // lowest.itemsize if lowest.size else 0
        return as_strided(lowest, (count,), (lowest.itemsize,))

    def offset_of(self, tensor: Tensor) -> int:
        return (byte_bounds(tensor.array)[0] - byte_bounds(self.elements)[0]) // tensor.array.itemsize


def is_torch(value: object, kind: str = "Tensor") -> bool:
    return "torch" in sys.modules and isinstance(value, getattr(sys.modules["torch"], kind))


def _type_name(dtype: object, name: str) -> str:
    if (plain := str(dtype).removeprefix("torch.")) not in TYPES:
        raise InputError(f"{name} has dtype {plain}, and a tensor must have one of: {', '.join(TYPES)}")
    return plain


def _tensor(value: Any, name: str) -> Tensor:
    type_name = _type_name(value.dtype, name)
    if is_torch(value):
        plain = value.detach().cpu()
        array = (plain.view(sys.modules["torch"].uint16) if type_name == "bfloat16" else plain).numpy()
    else:
        array = np.asarray(value).view(np.uint16) if type_name == "bfloat16" else np.asarray(value)
    if any(stride < 0 or stride % array.itemsize for stride in array.strides):
        raise InputError(f"{name} has strides that a tensor cannot have. Pass np.ascontiguousarray(...)")
    return Tensor(name, array, type_name, is_torch(value))


@dataclass
class Arguments:
    """`values` are as they were given, with a Tensor for each array."""

    names: Sequence[str]
    values: list[Any] = field(default_factory=list)
    storages: list[Storage] = field(default_factory=list)

    @staticmethod
    def of(names: Sequence[str], given: Sequence[object], on_host: Sequence[str]) -> "Arguments":
        made = Arguments(names)
        if unknown := [name for name in on_host if name not in names]:
            raise InputError(f"on_host names {unknown[0]}, and the parameters are: {', '.join(names) or 'none'}")
        made.values = [made._taken(value, name, name in on_host) for name, value in zip(names, given, strict=True)]
        return made

    def files(self, head: Sequence[object]) -> dict[str, bytes | None]:
        words = [*head, len(self.storages)]
        words += [word for own in self.storages for word in (own.name, TYPES[own.tensors[0].type][0], int(own.on_host))]
        for name, value in zip(self.names, self.values, strict=True):
            words += [name, *self._words(value, name)]
        data = {f"{storage.name}.tensor": storage.elements.tobytes() for storage in self.storages}
        return {"call": " ".join(map(str, words)).encode(), **data}

    def rebuilt(self, make: Callable[[Storage, Tensor], object]) -> list[object]:
        """The values, with what `make` gives for each tensor."""

        def rebuild(value: Any) -> object:
            if isinstance(value, list):
                return list(map(rebuild, value))
            return make(self._storage_of(value), value) if isinstance(value, Tensor) else value

        return list(map(rebuild, self.values))

    def _taken(self, value: Any, name: str, on_host: bool) -> object:
        if isinstance(value, list | tuple):
            return [self._taken(item, f"{name}_{index}", on_host) for index, item in enumerate(value)]
        if not is_torch(value) and not isinstance(value := as_host_value(value), np.ndarray):
            return value
        tensor = _tensor(value, name)
        sharing = [own for own in self.storages if np.may_share_memory(own.elements, tensor.array)]
        if not sharing:
            self.storages.append(Storage([tensor], on_host))
        elif sharing[1:] or (sharing[0].tensors[0].type, sharing[0].on_host) != (tensor.type, on_host):
            raise InputError(f"{name} overlaps {sharing[0].name} in a way that cannot be passed. Pass a copy")
        else:
            sharing[0].tensors.append(tensor)
        return tensor

    def _storage_of(self, tensor: Tensor) -> Storage:
        return next(storage for storage in self.storages if any(own is tensor for own in storage.tensors))

    def _words(self, value: Any, name: str) -> Iterator[object]:
        if isinstance(value, Tensor):
            storage, array = self._storage_of(value), value.array
            yield from ("tensor", value.name, [own.name for own in self.storages].index(storage.name))
            yield from (array.ndim, *array.shape)
            yield from (array.ndim, *(stride // array.itemsize for stride in array.strides), storage.offset_of(value))
        elif isinstance(value, list):
            yield from ("list", len(value), *(word for item in value for word in self._words(item, name)))
        elif isinstance(value, str):
            yield from ("text", len(value.encode()), *value.encode())
        elif isinstance(value, bool | np.bool_):
            yield from ("bool", int(value))
        elif isinstance(value, numbers.Integral) and -(2**63) <= int(value) < 2**63:
            yield from ("whole", int(value))
        elif isinstance(value, float | np.floating):
            yield from ("real", float(value).hex())
        elif isinstance(value, np.dtype) or is_torch(value, "dtype"):
            yield from ("type", TYPES[_type_name(value, name)][0])
        elif value is None:
            yield "none"
        else:
            raise InputError(f"{name} is {value!r:.60}. Pass tensors, arrays, numbers, strings, dtypes, lists or None")
