"""One line of a function's body: an instruction, a label, or the debug record that declares a variable."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from porting_kit.engine.ir import syntax
from porting_kit.engine.ir.syntax import NAME, SYMBOL, VALUE, Unreadable

BINARY = frozenset("add sub mul udiv sdiv urem srem shl lshr ashr and or xor fadd fsub fmul fdiv frem".split())  # noqa: SIM905
CASTS = frozenset("trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint inttoptr bitcast".split())  # noqa: SIM905
_ACCESSES = frozenset({"load", "store", "atomicrmw", "cmpxchg"})
_OTHERS = """addrspacecast alloca br call extractelement extractvalue fcmp fence fneg freeze getelementptr icmp
    insertelement insertvalue phi ret select shufflevector switch unreachable"""
_KNOWN = BINARY | CASTS | _ACCESSES | frozenset(_OTHERS.split())

_FLAGS = (
    r"(?:(?:nuw|nsw|nusw|exact|inbounds|disjoint|nneg|samesign|volatile|atomic|weak"
    r"|nnan|ninf|nsz|arcp|contract|afn|reassoc|fast) )*"
)
_LINE = re.compile(rf"  (?:({VALUE}) = )?(?:(?:tail|notail|musttail) )?(\w+) ?({_FLAGS})(.*)")
_NOTES = re.compile(r"(?:, ![-\w.]+ !\d+)+$")
_LABEL = re.compile(rf"({NAME}):.*")
_RECORD = re.compile(r" +(#dbg_\w+)\((.*)\)")
_ATTRIBUTES = re.compile(
    r"(?:(?:noundef|nonnull|signext|zeroext|noalias|readonly|writeonly|readnone|returned|immarg|nofree|fastcc|inreg"
    r"|dead_on_unwind|dead_on_return|writable|align \d+|\w+\((?:[^()]|\([^()]*\))*\)) )*"
)
_CALLEE = re.compile(rf'({SYMBOL}|{VALUE})\(|asm (?:\w+ )*"([^"]*)", "([^"]*)"\(')
_ORDER = re.compile(r'(?: ?syncscope\("([^"]*)"\))?((?: ?\b(?:unordered|monotonic|acquire|release|acq_rel|seq_cst))+)$')
_INCOMING = re.compile(rf"\[ (.*), ({VALUE}) \]")
# A program's forms, architectures and sizes have most of their lines in common, so each is taken apart once.
_REMEMBERED = 1 << 15


@dataclass(frozen=True)
class Operand:
    type: str
    value: str

    @staticmethod
    @lru_cache(_REMEMBERED)
    def read(text: str) -> "Operand":
        """From a type, any attributes, and a value."""
        kind = syntax.split(text, " ")[0]
        return Operand(kind, without_attributes(text[len(kind) + 1 :]))

    def __str__(self) -> str:
        return f"{self.type} {self.value}"


@dataclass(frozen=True)
class Call:
    """A piece of assembly has no `callee`."""

    type: str
    callee: str
    arguments: list[Operand]
    assembly: str = ""
    constraints: str = ""


@dataclass(frozen=True)
class Access:
    """`value` is what it writes, or combines with the memory by `update`."""

    pointer: str
    type: str
    value: str | None
    alignment: int
    update: str = ""


@dataclass(frozen=True)
class Instruction:
    """`rest` follows the operation and its `flags`. `notes` is the metadata. A label's `result` is its name."""

    text: str
    result: str
    operation: str
    flags: tuple[str, ...] = ()
    rest: str = ""
    notes: str = ""

    @staticmethod
    @lru_cache(_REMEMBERED)
    def read(line: str) -> "Instruction":
        if (found := _LINE.fullmatch(line)) and found[2] in _KNOWN:
            end = notes.start() if (notes := _NOTES.search(found[4])) else len(found[4])
            return Instruction(line, found[1] or "", found[2], tuple(found[3].split()), found[4][:end], found[4][end:])
        if found := _LABEL.fullmatch(line):
            return Instruction(f"{found[1]}:", f"%{found[1]}", "label")
        if found := _RECORD.fullmatch(line):
            return Instruction(line, "", found[1], rest=found[2])
        raise Unreadable(line)

    @cached_property
    def items(self) -> list[str]:
        """What commas part, without any atomic's scope and order."""
        items = syntax.listed(self.rest)
        return [_ORDER.sub("", item) for item in items] if self.operation in _ACCESSES else items

    def operand(self, index: int) -> Operand:
        return Operand.read(self.items[index])

    @cached_property
    def values(self) -> list[str]:
        return syntax.values(self.rest)

    @cached_property
    def symbols(self) -> list[str]:
        return syntax.symbols(self.rest)

    @cached_property
    def call(self) -> Call:
        text = without_attributes(self.rest)
        kind = syntax.split(text, " ")[0]
        if not (callee := _CALLEE.search(text, len(kind))):
            raise Unreadable(self.text)
        arguments = list(map(Operand.read, syntax.listed(syntax.split(text[callee.end() :], ")")[0])))
        return Call(kind, callee[1] or "", arguments, (callee[2] or "").strip(), callee[3] or "")

    @cached_property
    def callee(self) -> str:
        """Empty for anything but a call of a function."""
        return (found[1] or "") if self.operation == "call" and (found := _CALLEE.search(self.rest)) else ""

    @property
    def is_indirect_call(self) -> bool:
        return self.callee.startswith("%")

    @cached_property
    def access(self) -> Access | None:
        if self.operation not in _ACCESSES:
            return None
        alignment = int(self.items[-1].removeprefix("align ")) if self.items[-1].startswith("align ") else 1
        if self.operation == "load":
            return Access(self.operand(1).value, self.items[0], None, alignment)
        if self.operation == "atomicrmw":
            update, _, pointer = self.items[0].partition(" ")
            return Access(Operand.read(pointer).value, self.operand(1).type, self.operand(1).value, alignment, update)
        pointer_at, value_at = (1, 0) if self.operation == "store" else (0, 2)
        written = self.operand(value_at)
        return Access(self.operand(pointer_at).value, written.type, written.value, alignment)

    @property
    def exchanges(self) -> bool:
        return self.operation == "cmpxchg" or (self.access is not None and self.access.update == "xchg")

    @cached_property
    def scope(self) -> str:
        """Of an atomic or a fence. The widest has no name."""
        return next((found[1] or "" for item in syntax.listed(self.rest) if (found := _ORDER.search(item))), "")

    @cached_property
    def cast(self) -> tuple[Operand, str]:
        """What it converts, and to which type."""
        source, _, kind = self.rest.rpartition(" to ")
        return Operand.read(source), kind

    @property
    def predicate(self) -> str:
        return self.rest.partition(" ")[0] if self.operation in {"icmp", "fcmp"} else ""

    @cached_property
    def pair(self) -> list[Operand]:
        """The operands of a binary operation or a comparison."""
        left = Operand.read(self.items[0].removeprefix(self.predicate).lstrip())
        return [left, Operand(left.type, self.items[1])]

    @property
    def incoming(self) -> tuple[str, dict[str, str]]:
        """A phi's type, and its values by the blocks that they come from."""
        kind = syntax.split(self.rest, " ")[0]
        pairs = [_INCOMING.fullmatch(item.removeprefix(f"{kind} ")) for item in self.items]
        if None in pairs:
            raise Unreadable(self.text)
        return kind, {pair[2]: pair[1] for pair in pairs if pair}

    @property
    def targets(self) -> list[str]:
        """A branch's."""
        return [item.removeprefix("label ") for item in self.items if item.startswith("label ")]

    @property
    def allocated(self) -> tuple[str, int] | None:
        """The type and alignment of a local variable of fixed size."""
        if self.operation != "alloca" or not self.items[1:] or not self.items[1].startswith("align "):
            return None
        return self.items[0], int(self.items[1].removeprefix("align "))

    @property
    def declared(self) -> tuple[str, str] | None:
        """A variable's slot, and the node that describes it."""
        return (self.operand(0).value, self.items[1]) if self.operation == "#dbg_declare" else None

    @property
    def is_debug_record(self) -> bool:
        return self.operation.startswith("#")

    def note(self, name: str) -> str:
        """The node of that kind of metadata, or nothing."""
        words = self.notes.replace(",", " ").split()
        return words[words.index(f"!{name}") + 1] if f"!{name}" in words else ""

    @property
    def debug_note(self) -> str:
        """What gives another instruction this one's place in the source."""
        return f", !dbg {node}" if (node := self.note("dbg")) else ""

    def renamed(self, names: Mapping[str, str]) -> "Instruction":
        is_named = not names.keys().isdisjoint(self.symbols) or not names.keys().isdisjoint(self.values)
        return Instruction.read(syntax.renamed(self.text, names)) if is_named else self

    def with_pointer(self, old: str, new: str, last: bool = False) -> "Instruction":
        """One use of `old` is replaced: an access's address, or the first or `last` argument that it is."""
        places = [found.span() for found in re.finditer(rf"(?<= ){re.escape(old)}(?=[, )])", self.text)]
        start, end = places[-1 if last or self.operation == "store" else 0]
        return Instruction.read(self.text[:start] + new + self.text[end:])

    def with_result(self, name: str) -> "Instruction":
        return Instruction.read(self.text.replace(self.result, name, 1))

    def without_flags(self, unwanted: frozenset[str]) -> "Instruction":
        if unwanted.isdisjoint(self.flags):
            return self
        kept = "".join(f" {flag}" for flag in self.flags if flag not in unwanted)
        return Instruction.read(self.text.replace(f" {' '.join(self.flags)}", kept, 1))

    def without_scope(self) -> "Instruction":
        return Instruction.read(self.text.replace(f' syncscope("{self.scope}")', ""))


def code(*lines: str) -> list[Instruction]:
    return [Instruction.read(f"  {line}") for line in lines]


def without_attributes(text: str) -> str:
    found = _ATTRIBUTES.match(text)
    return text[found.end() :] if found else text
