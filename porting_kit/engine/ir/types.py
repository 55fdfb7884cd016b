"""The sizes and parts of types."""

from dataclasses import dataclass

from porting_kit.engine.ir import syntax
from porting_kit.engine.ir.module import Module

_PRIMITIVE_BITS = {"half": 16, "bfloat": 16, "float": 32, "double": 64, "ptr": 64}


def is_scalar(kind: str) -> bool:
    return kind in {"i1", "i8", "i16", "i32", "i64", "half", "float", "double", "ptr", "void"}


@dataclass(frozen=True)
class Shape:
    size: int
    alignment: int
    offsets: tuple[int, ...] = ()  # of a struct's fields
    parts: tuple[str, ...] = ()  # a struct's fields, or an array's element
    length: int | None = None  # of an array


class Types:
    """Sizes as on x86-64."""

    def __init__(self, module: Module) -> None:
        self._named = module.types
        self._known: dict[str, Shape] = {}

    def __getitem__(self, name: str) -> Shape:
        if name not in self._known:
            self._known[name] = self._shape(self._named.get(name, name))
        return self._known[name]

    def _shape(self, text: str) -> Shape:
        if text[0] in "[<" and text[1].isdigit():
            count, _, element = text[1:-1].partition(" x ")
            size = int(count) * self[element].size
            if text[0] == "[":
                return Shape(size, self[element].alignment, parts=(element,), length=int(count))
            size = 1 << (size - 1).bit_length()
            return Shape(size, size, parts=(element,))
        if text[0] not in "{<":
            size = -(-(_PRIMITIVE_BITS.get(text.split()[0]) or int(text[1:])) // 8)
            size = 1 << (size - 1).bit_length()
            return Shape(size, size)
        packed = text[0] == "<"
        fields = syntax.listed(text[1 + packed : -1 - packed])
        offsets, size = [], 0
        for field in fields:
            offsets.append(size := size + -size % (1 if packed else self[field].alignment))
            size += self[field].size
        alignment = 1 if packed else max((self[field].alignment for field in fields), default=1)
        return Shape(size + -size % alignment, alignment, tuple(offsets), tuple(fields))
