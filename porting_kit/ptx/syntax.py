"""The statements of an asm's template, before any is looked up in the table of instructions."""

import ast
import operator
import re
import struct
from collections import ChainMap
from collections.abc import Callable
from dataclasses import dataclass, field

SPECIAL_REGISTERS = frozenset(
    {f"{name}.{axis}" for name in ("tid", "ntid", "ctaid", "nctaid") for axis in "xyz"}
    | {f"lanemask_{relation}" for relation in ("eq", "lt", "le", "gt", "ge")}
    | {"laneid", "warpid", "nwarpid", "smid", "nsmid", "clock", "clock64", "globaltimer", "dynamic_smem_size"}
)
_NAME = r"[A-Za-z_$%][\w$]*"
_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_STATEMENT = re.compile(rf"\s*(?:(?P<brace>[{{}}])|(?P<label>{_NAME})\s*:(?!:)|(?P<text>[^;]*)(?:;|$))")
_INSTRUCTION = re.compile(r"(?:@\s*(!?\s*[\w$%]+)\s+)?([a-z][\w:]*(?:\s*\.[\w:]+)*)\s*(.*)", re.DOTALL)
_DECLARATION = re.compile(r"\.reg\s*\.(\w+)\s+(.*)", re.DOTALL)
_INTEGER = re.compile(r"\b(0[xX][\da-fA-F]+|0[bB][01]+|\d+)U?\b")
_REAL = re.compile(r"-?(\d+\.\d*|\.\d+|\d+(?=[eE]))([eE][-+]?\d+)?")
_OPERATORS: dict[type, Callable[..., int]] = {
    **{ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.USub: operator.neg},
    **{ast.BitAnd: operator.and_, ast.BitOr: operator.or_, ast.BitXor: operator.xor, ast.Invert: operator.invert},
    **{ast.LShift: lambda a, b: a << min(b, 64), ast.RShift: operator.rshift, ast.UAdd: operator.pos},
}


class Refused(Exception):
    """PTX that the kit does not take. The message names the part."""


@dataclass(frozen=True)
class Placeholder:
    """One of the asm's own operands."""

    index: int


@dataclass(frozen=True)
class Register:
    """A `name` is unique in its asm. The type is empty if another asm declares it, and `_` is the sink."""

    name: str
    type: str = ""


@dataclass(frozen=True)
class Special:
    name: str


@dataclass(frozen=True)
class Number:
    value: int | float


@dataclass(frozen=True)
class Address:
    """The sum of its terms."""

    terms: tuple["Value", ...]


@dataclass(frozen=True)
class Label:
    name: str


Value = Placeholder | Register | Special | Number | Address | Label


@dataclass(frozen=True)
class Written:
    """An operand as it is written: one value, several in braces, or two around a `|`."""

    values: tuple[Value, ...]
    joint: str = ""
    negated: bool = False


@dataclass(frozen=True)
class Statement:
    text: str
    guard: Written | None
    words: tuple[str, ...]
    operands: tuple[Written, ...]


@dataclass
class Template:
    """`lasting` are the registers that are still in scope at its end."""

    statements: list[Statement | Label] = field(default_factory=list)
    registers: list[Register] = field(default_factory=list)
    lasting: list[Register] = field(default_factory=list)


def parse(text: str) -> Template:
    """Operands are written `%0`, and a register's `%` is single."""
    template, scopes = Template(), ChainMap[str, Register]()
    for found in _STATEMENT.finditer(_COMMENT.sub(" ", text)):
        line = (found["text"] or "").strip()
        if found["brace"]:
            scopes = scopes.new_child() if found["brace"] == "{" else scopes.parents
        elif found["label"]:
            template.statements.append(Label(_plain(found["label"])))
        elif declaration := _DECLARATION.fullmatch(line):
            for name in _declared_names(declaration[2]):
                unique = _plain(name)
                while any(register.name == unique for register in template.registers):
                    unique += "_"
                scopes[name] = Register(unique, declaration[1])
                template.registers.append(scopes[name])
        elif instruction := _INSTRUCTION.fullmatch(line):
            words = tuple(word.strip() for word in instruction[2].split("."))
            operands = tuple(_written(operand, scopes) for operand in _listed(instruction[3]))
            guard = _written(instruction[1], scopes) if instruction[1] else None
            template.statements.append(Statement(" ".join(line.split()), guard, words, operands))
        elif line and not line.startswith(".pragma"):
            raise Refused(f"`{' '.join(line.split())}`")
    template.lasting = list(scopes.values())
    return template


def _plain(name: str) -> str:
    return re.sub(r"\W", "_", name.removeprefix("%"))


def _declared_names(text: str) -> list[str]:
    names: list[str] = []
    for item in _listed(text):
        if not (found := re.fullmatch(rf"({_NAME})(?:\s*<\s*(\d{{1,3}})\s*>)?", item)):
            raise Refused(f"the declaration of `{item}`")
        names += [f"{found[1]}{index}" for index in range(int(found[2]))] if found[2] else [found[1]]
    return names


def _listed(text: str) -> list[str]:
    return [item for piece in re.findall(r"(?:\{[^}]*\}|\[[^]]*\]|[^,])+", text) if (item := piece.strip())]


def _written(text: str, scopes: ChainMap[str, Register]) -> Written:
    if text.startswith("{") and text.endswith("}"):
        return Written(tuple(_value(item, scopes) for item in _listed(text[1:-1])), "{")
    if text.startswith("[") and text.endswith("]"):
        terms = re.sub(r"(?<=\w)\s*-", "+-", text[1:-1]).split("+")
        return Written((Address(tuple(_value(term.strip(), scopes) for term in terms)),))
    if pair := re.fullmatch(rf"({_NAME})\s*\|\s*({_NAME})", text):
        return Written((_value(pair[1], scopes), _value(pair[2], scopes)), "|")
    return Written((_value(text.removeprefix("!").strip(), scopes),), negated=text.startswith("!"))


def _value(text: str, scopes: ChainMap[str, Register]) -> Value:
    if text in scopes:
        return scopes[text]
    if re.fullmatch(r"%\d+", text):
        return Placeholder(int(text[1:]))
    if text[:1] == "%" and text[1:] in SPECIAL_REGISTERS:
        return Special(text[1:])
    if text == "WARP_SZ":
        return Number(32)
    if re.fullmatch(_NAME, text):
        return Register(_plain(text))
    if re.fullmatch(r"0[fF][\da-fA-F]{8}|0[dD][\da-fA-F]{16}", text):
        return Number(struct.unpack(">" + text[1].lower(), bytes.fromhex(text[2:]))[0])
    if _REAL.fullmatch(text):
        return Number(float(text))
    try:
        return Number(_evaluated(ast.parse(_INTEGER.sub(_decimal, text), mode="eval").body))
    except (SyntaxError, ValueError, KeyError):
        raise Refused(f"the operand `{text}`") from None


def _decimal(found: re.Match[str]) -> str:
    return str(int(found[1], 8 if re.fullmatch(r"0\d+", found[1]) else 0))


def _evaluated(node: ast.expr) -> int:
    match node:
        case ast.Constant(int(value)):
            return value
        case ast.UnaryOp(sign, operand):
            return _OPERATORS[type(sign)](_evaluated(operand))
        case ast.BinOp(left, sign, right):
            return _OPERATORS[type(sign)](_evaluated(left), _evaluated(right))
    raise ValueError
