"""A module's variables and functions, and writing them out again."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from porting_kit.engine.ir import syntax
from porting_kit.engine.ir.instructions import Instruction, without_attributes

GLOBAL_SPACE, SHARED_SPACE, CONSTANT_SPACE = 1, 3, 4
_KERNEL_CONVENTIONS = frozenset({"ptx_kernel", "amdgpu_kernel", "spir_kernel"})


@dataclass(frozen=True)
class Parameter:
    """`space` is what a kernel's pointer led into, before all spaces were made one."""

    type: str
    attributes: tuple[str, ...] = ()
    name: str = ""
    space: int = 0

    @property
    def stored_type(self) -> str:
        return self.in_memory or self.type

    @property
    def in_memory(self) -> str | None:
        """The type of one that is passed as the address of its bytes."""
        return next(
            (attribute[6:-1] for attribute in self.attributes if attribute.startswith(("byval(", "byref("))), None
        )

    def __str__(self) -> str:
        return " ".join([self.type, *self.attributes, self.name]).rstrip()


@dataclass(frozen=True)
class Function:
    """A declaration has no `body`. `prefix` is its linkage and convention, `traits` follow its parameters, and `node`
    describes it in the debug information. `notes` are its other nodes, by kind, which are not written out again.
    """

    symbol: str
    prefix: tuple[str, ...]
    returns: str
    parameters: tuple[Parameter, ...]
    traits: tuple[str, ...] = ()
    node: str = ""
    body: tuple[Instruction, ...] = ()
    notes: Mapping[str, str] = field(default_factory=dict, compare=False)

    @property
    def is_kernel(self) -> bool:
        return not _KERNEL_CONVENTIONS.isdisjoint(self.prefix)

    @property
    def return_type(self) -> str:
        return without_attributes(self.returns)

    @cached_property
    def references(self) -> frozenset[str]:
        return frozenset(symbol for instruction in self.body for symbol in instruction.symbols)

    @cached_property
    def calls_through_pointers(self) -> bool:
        return any(instruction.is_indirect_call for instruction in self.body)

    def with_body(self, body: Iterable[Instruction]) -> "Function":
        return replace(self, body=tuple(body))

    def beginning_with(self, first: Iterable[Instruction]) -> "Function":
        at = self.body[0].operation == "label"
        return self.with_body([*self.body[:at], *first, *self.body[at:]])

    def declaration(self) -> "Function":
        unnamed = tuple(replace(parameter, name="") for parameter in self.parameters)
        return Function(self.symbol, (), self.returns, unnamed)

    def lines(self) -> list[str]:
        signature = f"{self.symbol}({', '.join(map(str, self.parameters))})"
        header = " ".join([*self.prefix, self.returns, signature, *self.traits])
        if not self.body:
            return [f"declare {header}"]
        return [
            f"define {header}{f' !dbg {self.node}' * bool(self.node)} {{",
            *(instruction.text for instruction in self.body),
            "}",
        ]


@dataclass(frozen=True)
class Global:
    """A declaration has no `value`. `traits` follow that, as `align 4` does."""

    symbol: str
    prefix: tuple[str, ...]
    constant: bool
    type: str
    value: str = ""
    traits: tuple[str, ...] = ()
    space: int = 0
    externally_initialized: bool = False

    @property
    def is_thread_local(self) -> bool:
        return any(word.startswith("thread_local") for word in self.prefix)

    @property
    def node(self) -> str:
        return next((trait.removeprefix("!dbg ") for trait in self.traits if trait.startswith("!dbg ")), "")

    @property
    def string(self) -> str | None:
        """The text of a C string."""
        return syntax.unescape(self.value[2:-1]).removesuffix("\0") if self.value.startswith('c"') else None

    @property
    def rows(self) -> list[list[str]]:
        """The symbols in each element of an array."""
        return [syntax.symbols(row) for row in syntax.listed(self.value[1:-1])]

    def line(self) -> str:
        words = [self.symbol, "=", *self.prefix, *[f"addrspace({self.space})"] * bool(self.space)]
        words += ["externally_initialized"] * self.externally_initialized
        words += ["constant" if self.constant else "global", self.type, *[self.value] * bool(self.value)]
        return ", ".join([" ".join(words), *self.traits])


@dataclass(frozen=True)
class Module:
    """`target` is the lines that say what it is for. `types` and `attributes` are by name. `metadata` is as read."""

    target: tuple[str, ...] = ()
    types: Mapping[str, str] = field(default_factory=dict)
    globals: tuple[Global, ...] = ()
    functions: tuple[Function, ...] = ()
    declarations: tuple[Function, ...] = ()
    attributes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    metadata: tuple[str, ...] = ()

    @property
    def kernels(self) -> list[Function]:
        return [function for function in self.functions if function.is_kernel]

    @cached_property
    def references(self) -> frozenset[str]:
        """What its functions name."""
        return frozenset().union(*(function.references for function in self.functions))

    @property
    def instructions(self) -> Iterator[Instruction]:
        return (instruction for function in self.functions for instruction in function.body)

    def attribute(self, owner: Function | Global, name: str) -> str | None:
        groups = (word for trait in owner.traits for word in trait.split())
        found = (attribute for group in groups for attribute in self.attributes.get(group, ()))
        return next((attribute.split('"')[3] for attribute in found if attribute.startswith(f'"{name}"=')), None)

    def reachable(self, start: Function) -> set[str]:
        """Every symbol that `start` may use. Through a pointer, it may call any function whose address is taken."""
        found, pending = {start.symbol}, [start.symbol]
        while pending:
            if function := self._by_symbol.get(pending.pop()):
                fresh = function.references | (self.address_taken if function.calls_through_pointers else set())
                pending += fresh - found
                found |= fresh
        return found

    def pruned(self, roots: Iterable[str]) -> "Module":
        """With only what the roots name, and what that names in turn."""
        named = {variable.symbol: frozenset(syntax.symbols(variable.value)) for variable in self.globals}
        named |= {function.symbol: function.references for function in self.functions}
        kept = {*roots, *(symbol for line in self.metadata for symbol in syntax.symbols(line))}
        for symbol in (pending := list(kept)):
            pending += (fresh := named.get(symbol, frozenset()) - kept)
            kept |= fresh
        return replace(
            self,
            globals=tuple(variable for variable in self.globals if variable.symbol in kept),
            functions=tuple(function for function in self.functions if function.symbol in kept),
            declarations=tuple(declaration for declaration in self.declarations if declaration.symbol in kept),
        )

    def plus(self, other: "Module") -> "Module":
        """With the other's variables and functions. It may declare what this one has, and has no metadata."""
        variables = {variable.symbol: variable for variable in (*other.globals, *self.globals)}
        functions = (*self.functions, *other.functions)
        declared = {function.symbol: function for function in (*other.declarations, *self.declarations)}
        for function in functions:
            declared.pop(function.symbol, None)
        return replace(
            self, globals=tuple(variables.values()), functions=functions, declarations=tuple(declared.values())
        )

    def without_attributes(self, is_unwanted: Callable[[str, tuple[str, ...]], bool]) -> "Module":
        """It is asked of each attribute, with the rest of its group."""
        groups = self.attributes.items()
        kept = {name: tuple(word for word in words if not is_unwanted(word, words)) for name, words in groups}
        return replace(self, attributes=kept)

    def with_functions(self, functions: Iterable[Function]) -> "Module":
        return replace(self, functions=tuple(functions))

    def redirected(self, names: Mapping[str, str]) -> "Module":
        """Each use of a key becomes one of its value. What defines or declares them stays."""
        return replace(
            self,
            globals=tuple(replace(variable, value=syntax.renamed(variable.value, names)) for variable in self.globals),
            functions=tuple(
                function
                if function.references.isdisjoint(names)
                else function.with_body(one.renamed(names) for one in function.body)
                for function in self.functions
            ),
            metadata=tuple(syntax.renamed(line, names) if "@" in line else line for line in self.metadata),
        )

    def renamed(self, names: Mapping[str, str]) -> "Module":
        used = self.redirected(names)
        return replace(
            used,
            globals=tuple(
                replace(variable, symbol=names.get(variable.symbol, variable.symbol)) for variable in used.globals
            ),
            functions=tuple(
                replace(function, symbol=names.get(function.symbol, function.symbol)) for function in used.functions
            ),
            declarations=tuple(
                replace(declaration, symbol=names.get(declaration.symbol, declaration.symbol))
                for declaration in used.declarations
            ),
        )

    def without_debug_info(self) -> "Module":
        return replace(self, metadata=tuple(map(syntax.without_debug_info, self.metadata)))

    def code_text(self) -> str:
        """All but its attributes and metadata."""
        lines = [*self.target, *(f"{name} = type {body}" for name, body in self.types.items())]
        lines += [variable.line() for variable in self.globals]
        lines += [line for function in (*self.functions, *self.declarations) for line in function.lines()]
        return "\n".join([*lines, ""])

    def text(self) -> str:
        groups = (
            f"attributes {name} = {{ {' '.join(words) or 'nounwind'} }}" for name, words in self.attributes.items()
        )
        return self.code_text() + "\n".join([*groups, *self.metadata, ""])

    @cached_property
    def _by_symbol(self) -> dict[str, Function]:
        return {function.symbol: function for function in self.functions}

    @cached_property
    def address_taken(self) -> set[str]:
        """The functions that a call through a pointer could reach."""
        named = {symbol for variable in self.globals for symbol in syntax.symbols(variable.value)}
        named |= {
            symbol
            for instruction in self.instructions
            for symbol in instruction.symbols[instruction.callee.startswith("@") :]
        }
        return named - {variable.symbol for variable in self.globals}
