"""Looks each statement up in instructions.toml, which gives its operands their types and roles."""

import functools
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from porting_kit.ptx.syntax import Address, Label, Placeholder, Refused, Register, Statement, Value, Written, parse

_TYPE = re.compile(r"pred|[bus](4|8|16|32|64|128)|b?f16(x2)?|t?f32|f64")
_CARRY_IN = frozenset({"addc", "subc", "madc"})
_OF_ELEMENTS = {"f32": "f32", "f64": "f64", "s32": "s32"}


@dataclass(frozen=True)
class Operand:
    """`type` is PTX's, or `address` or `label`. `listed`: its place takes several values, even if it has one."""

    type: str
    values: tuple[Value, ...]
    listed: bool = False
    negated: bool = False

    @property
    def value(self) -> Value:
        return self.values[0]


@dataclass(frozen=True)
class Instruction:
    """`modifiers` has each word of its `mnemonic` that is no type. A result that was left out goes to the sink."""

    text: str
    operation: str
    mnemonic: str
    modifiers: frozenset[str]
    types: tuple[str, ...]
    guard: Operand | None
    results: tuple[Operand, ...]
    sources: tuple[Operand, ...]

    def has(self, *modifiers: str) -> bool:
        return not self.modifiers.isdisjoint(modifiers)

    def choice(self, *modifiers: str) -> str:
        return next((modifier for modifier in modifiers if modifier in self.modifiers), "")

    @property
    def is_shared(self) -> bool:
        return self.has("shared", "shared::cta")

    @property
    def shape(self) -> tuple[int, ...]:
        """A matrix instruction's m, n and k."""
        return tuple(map(int, re.findall(r"\d+", next(word for word in self.modifiers if re.match(r"m\d", word)))))

    @property
    def read(self) -> list[Value]:
        values = (value for operand in (*self.sources, *filter(None, [self.guard])) for value in operand.values)
        return [term for value in values for term in (value.terms if isinstance(value, Address) else [value])]

    @property
    def written(self) -> list[Value]:
        return [value for operand in self.results for value in operand.values]


@dataclass(frozen=True)
class Block:
    """One asm. `lasting` are those of its `registers` that a later asm can name."""

    statements: tuple[Instruction | Label, ...]
    registers: tuple[Register, ...]
    lasting: tuple[Register, ...]

    @property
    def instructions(self) -> list[Instruction]:
        return [statement for statement in self.statements if isinstance(statement, Instruction)]

    @property
    def values(self) -> list[Value]:
        return [value for instruction in self.instructions for value in (*instruction.read, *instruction.written)]

    @property
    def foreign(self) -> set[str]:
        """The registers that it leaves to another asm to declare."""
        return {value.name for value in self.values if isinstance(value, Register) and not value.type} - {"_"}

    @property
    def takes_carry(self) -> bool:
        """From an earlier asm."""
        settling = (own for own in self.instructions if own.has(*_CARRY_IN) or (own.has("cc") and not own.guard))
        return any(instruction.has(*_CARRY_IN) for instruction in list(settling)[:1])


def uses_carry(instruction: Instruction) -> bool:
    return instruction.has("cc", *_CARRY_IN)


def width(kind: str) -> int:
    """In bits."""
    return 1 if kind == "pred" else int(re.findall(r"\d+", kind)[0]) * (2 if kind.endswith("x2") else 1)


def read(text: str, operand_count: int) -> Block:
    """Raises Refused."""
    template = parse(text)
    statements = tuple(_decoded(own) if isinstance(own, Statement) else own for own in template.statements)
    block = Block(statements, tuple(template.registers), tuple(template.lasting))
    labels = [statement for statement in statements if isinstance(statement, Label)]
    for value in block.values:
        if isinstance(value, Placeholder) and value.index >= operand_count:
            raise Refused(f"`%{value.index}`, which is not among the asm's operands")
        if isinstance(value, Label) and labels.count(value) != 1:
            raise Refused(f"a branch to `{value.name}`, which is not one label of the same asm")
    for register in block.registers:
        if not _TYPE.fullmatch(register.type) or width(register.type) > 64:
            raise Refused(f"a register of type .{register.type}")
    return block


def _decoded(statement: Statement) -> Instruction:
    words, mnemonic = statement.words, ".".join(statement.words)
    beginnings = [".".join(words[:count]) for count in range(len(words), 0, -1)]
    if reason := next((_table()["refused"][name] for name in beginnings if name in _table()["refused"]), None):
        raise Refused(reason)
    name = next((name for name in beginnings if name in _forms()), "")
    rest = words[name.count(".") + 1 :]
    types = tuple(filter(_TYPE.fullmatch, rest))
    for modifiers, places, *operation in _forms().get(name, ()):
        if not _fits(modifiers, rest) or (operands := _operands(places.split(), statement.operands, types)) is None:
            continue
        guard = Operand("pred", statement.guard.values, negated=statement.guard.negated) if statement.guard else None
        others = frozenset(words) - set(types)
        decoded = Instruction(
            statement.text, operation[0] if operation else name, mnemonic, others, types, guard, *operands
        )
        if _counts(decoded) in ([], [len(own.values) for own in (*decoded.results, *decoded.sources) if own.listed]):
            return decoded
    is_known = any(_fits(modifiers, rest) for modifiers, *_ in _forms().get(name, ()))
    raise Refused(f"`{mnemonic}`" + " with these operands" * is_known)


def _fits(form: str, words: tuple[str, ...]) -> bool:
    types, others = list(filter(_TYPE.fullmatch, words)), [word for word in words if not _TYPE.fullmatch(word)]
    for group in form.split():
        choices = set(_expanded(group.strip("[]")))
        if any(map(_TYPE.fullmatch, choices)):
            if not types or types.pop(0) not in choices:
                return False
        elif found := [word for word in others if word in choices]:
            others.remove(found[0])
        elif not group.startswith("["):
            return False
    return not types and not others


def _expanded(group: str) -> Iterator[str]:
    for choice in group.split("|"):
        yield from _expanded(_table()["sets"][choice[1:]]) if choice.startswith("$") else [choice]


def _operands(
    places: list[str], given: tuple[Written, ...], types: tuple[str, ...]
) -> tuple[tuple[Operand, ...], tuple[Operand, ...]] | None:
    if not sum(not place.endswith("?") for place in places) <= len(given) <= len(places):
        return None
    results, sources = list[Operand](), list[Operand]()
    for place, written in zip(places, given, strict=False):
        kind, _, second = place.strip("=*?").partition("|")
        values, listed, is_result = written.values, place.endswith("*"), place.startswith("=")
        if not values or (values[1:] and not (listed if written.joint == "{" else second)):
            return None
        if any(isinstance(value, Address) != (kind == "address") for value in values):
            return None
        if (is_result or kind == "label") and not all(isinstance(value, Placeholder | Register) for value in values):
            return None
        if kind == "part" and (len(values) not in {2, 4} or width(types[0]) < 8 * len(values)):
            return None
        if kind == "label" and isinstance(values[0], Register):
            values = (Label(values[0].name),)
        if second:
            results += [Operand(_type(kind, types, 1), values[:1]), Operand(second, values[1:] or (Register("_"),))]
        else:
            operand = Operand(_type(kind, types, len(values)), values, listed, written.negated)
            (results if is_result else sources).append(operand)
    return tuple(results), tuple(sources)


def _type(kind: str, types: tuple[str, ...], count: int) -> str:
    if kind.isdigit():
        return types[int(kind)]
    if kind == "wide":
        return f"{types[0][0]}{2 * width(types[0])}"
    if kind == "part":
        return f"b{width(types[0]) // count}"
    return _OF_ELEMENTS.get(types[int(kind[1])], "b32") if re.fullmatch(r"r\d", kind) else kind


def _counts(instruction: Instruction) -> list[int]:
    """How many values each pair of braces must hold, if the modifiers say."""
    if instruction.operation == "mma":
        m, n, k = instruction.shape
        sizes = zip((m * n, m * k, k * n, m * n), instruction.types, strict=True)
        return [size * width(kind) // max(32, width(kind)) // 32 for size, kind in sizes]
    if instruction.operation in {"ld", "st", "ldmatrix"}:
        return [int((instruction.choice("v2", "v4", "x2", "x4") or "1")[-1])]
    return []


@functools.cache
def _forms() -> dict[str, list[list[str]]]:
    return {name: forms for names, forms in _table()["instructions"].items() for name in names.split()}


@functools.cache
def _table() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
