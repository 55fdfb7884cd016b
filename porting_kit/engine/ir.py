"""Just enough of the text form of LLVM IR, as the pinned clang writes it before optimisation, to edit a module."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

SYMBOL = r'@(?:[-\w$.]+|"[^"]*")'
GLOBAL_SPACE, SHARED_SPACE, CONSTANT_SPACE = 1, 3, 4
_SYMBOL = re.compile(SYMBOL)
_GLOBAL = re.compile(
    rf"(?P<symbol>{SYMBOL}) = (?P<prefix>(?:\w+(?:\(localexec\))? )*?)(?:addrspace\((?P<space>\d+)\) )?"
    r"(?P<external>externally_initialized )?(?P<mutability>global|constant) (?P<rest>.*)"
)
_OPENING, _CLOSING = "([{<", ")]}>"
_PIECE = re.compile(r'"[^"]*"|.')


@dataclass
class Function:
    header: str
    body: list[str]

    @cached_property
    def symbol(self) -> str:
        return _SYMBOL.findall(self.header)[0]  # type: ignore[no-any-return]

    @cached_property
    def references(self) -> set[str]:
        return set(_SYMBOL.findall("\n".join(self.body)))

    @property
    def parameters(self) -> list[str]:
        """Each with its attributes, without its name."""
        text = self.header[self.header.index(self.symbol) + len(self.symbol) + 1 :]
        listed = split_outside_brackets(text, ")")[0]
        return [item.strip().rpartition(" %")[0] for item in split_outside_brackets(listed, ",") if item.strip()]


@dataclass
class Global:
    """`rest` is the type, the initialiser if there is one, and the attributes."""

    symbol: str
    prefix: str
    space: int
    externally_initialized: bool
    constant: bool
    rest: str
    line: str

    @property
    def type(self) -> str:
        return split_outside_brackets(self.rest, " ,")[0]

    @property
    def declared_only(self) -> bool:
        return self.prefix.startswith("external")


@dataclass
class Module:
    """`other` holds the lines that are neither a global variable nor a function's definition."""

    globals: list[Global]
    functions: list[Function]
    other: list[str]

    def reachable(self, start: Function) -> set[str]:
        """Every symbol that `start` may use. Through a pointer, it may call any function whose address is taken."""
        found, pending = {start.symbol}, [start.symbol]
        while pending:
            if function := self._by_symbol.get(pending.pop()):
                indirect = any(is_indirect_call(line) for line in function.body)
                fresh = (function.references | (self._address_taken if indirect else set())) - found
                found |= fresh
                pending += fresh
        return found

    @cached_property
    def _by_symbol(self) -> dict[str, Function]:
        return {function.symbol: function for function in self.functions}

    @cached_property
    def _address_taken(self) -> set[str]:
        text = [variable.rest for variable in self.globals] + [line for each in self.functions for line in each.body]
        return set(re.findall(rf"ptr (?:\w+ )*({SYMBOL})", "\n".join(text))) & self._by_symbol.keys()


def is_indirect_call(line: str) -> bool:
    return " call " in line and re.search(r" %\d+\(", line) is not None


def read_module(text: str) -> Module:
    module = Module([], [], [])
    lines = iter(text.split("\n"))
    for line in lines:
        if line.startswith("define "):
            module.functions.append(Function(line, list(iter(lines.__next__, "}"))))
        elif found := _GLOBAL.fullmatch(line):
            traits = int(found["space"] or 0), bool(found["external"]), found["mutability"] == "constant"
            module.globals.append(Global(found["symbol"], found["prefix"], *traits, found["rest"], line))
        else:
            module.other.append(line)
    return module


def split_outside_brackets(text: str, separators: str) -> list[str]:
    items, depth, start = [], 0, 0
    for piece in _PIECE.finditer(text):
        if depth == 0 and len(piece[0]) == 1 and piece[0] in separators:
            items.append(text[start : piece.start()])
            start = piece.end()
        elif len(piece[0]) == 1:
            depth += (piece[0] in _OPENING) - (piece[0] in _CLOSING)
    return [*items, text[start:]]


def size_of(type_name: str) -> str:
    return f"ptrtoint (ptr getelementptr ({type_name}, ptr null, i32 1) to i64)"


def total(terms: Iterable[str]) -> str:
    result = "0"
    for term in terms:
        result = f"add (i64 {result}, i64 {term})"
    return result


def plain_name(symbol: str) -> str:
    """A symbol as the linker and the host code spell it."""
    return unescape(symbol[1:].strip('"'))


def unescape(text: str) -> str:
    raw = re.sub(rb"\\([0-9A-F]{2})", lambda found: bytes([int(found[1], 16)]), text.encode(errors="surrogateescape"))
    return raw.decode(errors="replace")
