"""Reads a module."""

import itertools
import re
from collections.abc import Callable, Iterator, Set
from dataclasses import replace

from porting_kit.engine.ir import syntax
from porting_kit.engine.ir.instructions import Instruction
from porting_kit.engine.ir.module import Function, Global, Module, Parameter
from porting_kit.engine.ir.syntax import SYMBOL, VALUE, Unreadable

_GLOBAL = re.compile(
    rf"(?P<symbol>{SYMBOL}) = (?P<prefix>(?:\w+(?:\(localexec\))? )*?)(?:addrspace\((?P<space>\d+)\) )?"
    r"(?P<external>externally_initialized )?(?P<mutability>global|constant) (?P<rest>.*)"
)
_HEADER = re.compile(
    r"(?:define|declare)(?: ![\w.]+ !\d+)* (?P<prefix>(?:(?:private|internal|linkonce|linkonce_odr|weak|weak_odr"
    r"|extern_weak|available_externally|dso_local|hidden|protected|fastcc|ptx_kernel|amdgpu_kernel|spir_kernel) )*)"
    rf"(?P<returns>.*?) (?P<symbol>{SYMBOL})\((?P<rest>.*?)(?P<notes>(?: ![\w.]+ !\d+)*)(?: \{{)?"
)
_ALIAS = re.compile(rf"({SYMBOL}) = (?:linkonce_odr|internal|private) (?:\w+ )*alias .*, ptr ({SYMBOL})")
_TYPE = re.compile(rf"({VALUE}) = type (.*)")
_GROUP = re.compile(r"attributes (#\d+) = \{ (.*?) ?\}")
_NOTE = re.compile(r"!([\w.]+) (!\d+)")
_IN_SPACE = re.compile(rf"ptr addrspace\((\d+)\)[^,%]*({VALUE})")
_OVERLOADED_BY_SPACE = re.compile(r"\.p\d+\b")


def read_module(text: str, one_space: bool = False) -> Module:
    """With `one_space`, all pointers are of one kind, as on a CPU. Only a variable's `space` still tells.

    Nothing is left in a comdat: the kit links modules only after it has given their symbols distinct names.
    """
    target: list[str] = []
    metadata: list[str] = []
    variables: list[Global] = []
    functions: list[Function] = []
    declarations: list[Function] = []
    types: dict[str, str] = {}
    attributes: dict[str, tuple[str, ...]] = {}
    aliases: dict[str, str] = {}
    flat = syntax.in_one_space if one_space else str
    lines = iter(text.split("\n"))
    for line in lines:
        if line.startswith("!"):
            metadata.append(flat(line))
        elif line.startswith("define "):
            body = map(Instruction.read, map(flat, _joined(lines)))
            functions.append(_with_spaces(_function(flat(line)), line).with_body(body))
        elif line.startswith("declare "):
            declarations.append(_function(flat(line)))
        elif found := _GLOBAL.fullmatch(line):
            variables.append(_global(found, flat(found["rest"])))
        elif found := _ALIAS.fullmatch(line):
            aliases[found[1]] = found[2]
        elif found := _TYPE.fullmatch(line):
            types[found[1]] = flat(found[2])
        elif found := _GROUP.fullmatch(line):
            attributes[found[1]] = tuple(syntax.split(found[2], " "))
        elif line.startswith("target "):
            target.append(line)
        elif line and not line.startswith((";", "$", "source_filename")):
            raise Unreadable(line)
    module = Module(
        tuple(target), types, tuple(variables), tuple(functions), tuple(declarations), attributes, tuple(metadata)
    )
    module = module.renamed(aliases) if aliases else module
    return _without_casts(module) if one_space else module


def read_externals(text: str) -> Module:
    """Only what it uses and does not define, in one space."""
    lines = (
        line for line in text.split("\n") if line.startswith("declare ") or (line[:1] == "@" and " = external " in line)
    )
    return read_module("\n".join(lines), one_space=True)


def with_floats_rewritten(
    text: str, operations: Set[str], rewrite: Callable[[Instruction, int], list[Instruction]]
) -> str:
    """For host code, of which only these instructions are read. `rewrite` gets each with a number of its own."""
    numbers = itertools.count()
    line = rf"^  (?:{VALUE} = )?(?:tail )?(?:{'|'.join(sorted(operations))}) (?=.*\b(?:half|float|double)\b).*$"

    def rewritten(found: re.Match[str]) -> str:
        return "\n".join(instruction.text for instruction in rewrite(Instruction.read(found[0]), next(numbers)))

    return re.sub(line, rewritten, text, flags=re.MULTILINE)


def _joined(lines: Iterator[str]) -> Iterator[str]:
    """Up to the end of a function, with each switch on one line."""
    for line in iter(lines.__next__, "}"):
        if line.startswith("  switch "):
            parts = [line]
            while "]" not in parts[-1]:  # our own text has it on one line already
                parts.append(next(lines).strip())
            yield " ".join(parts)
        elif line and not line.startswith(";"):
            yield line


def _function(line: str) -> Function:
    if not (found := _HEADER.fullmatch(line)):
        raise Unreadable(line)
    inside = syntax.split(found["rest"], ")")[0]
    traits = (part for part in syntax.split(found["rest"][len(inside) + 1 :], " ") if part)
    notes = dict(_NOTE.findall(found["notes"]))
    return Function(
        found["symbol"],
        tuple(found["prefix"].split()),
        found["returns"],
        tuple(map(_parameter, syntax.listed(inside))),
        tuple(trait for trait in traits if not trait.startswith("comdat")),
        notes.pop("dbg", ""),
        notes=notes,
    )


def _with_spaces(function: Function, header: str) -> Function:
    spaces = {name: int(space) for space, name in _IN_SPACE.findall(header)} if function.is_kernel else {}
    return replace(
        function, parameters=tuple(replace(own, space=spaces.get(own.name, 0)) for own in function.parameters)
    )


def _parameter(text: str) -> Parameter:
    kind, *words = syntax.split(text, " ")
    name = words.pop() if words and words[-1].startswith("%") else ""
    return Parameter(kind, tuple(words), name)


def _global(found: re.Match[str], rest: str) -> Global:
    first, *traits = syntax.listed(rest)
    words = syntax.split(first, " ")
    kind = " ".join(words[: 1 + (words[1:] != [] and words[1].startswith("addrspace("))])
    return Global(
        found["symbol"],
        tuple(found["prefix"].split()),
        found["mutability"] == "constant",
        kind,
        first[len(kind) + 1 :],
        tuple(trait for trait in traits if not trait.startswith("comdat")),
        int(found["space"] or 0),
        bool(found["external"]),
    )


def _without_casts(module: Module) -> Module:
    """An intrinsic's name holds the spaces of its pointers, so several may now be one."""
    intrinsics = [declaration.symbol for declaration in module.declarations if declaration.symbol.startswith("@llvm.")]
    names = {old: new for old in intrinsics if (new := _OVERLOADED_BY_SPACE.sub(".p0", old)) != old}
    module = module.with_functions(map(_without_own_casts, module.functions)).renamed(names)
    return replace(
        module, declarations=tuple({declaration.symbol: declaration for declaration in module.declarations}.values())
    )


def _without_own_casts(function: Function) -> Function:
    same = {
        instruction.result: instruction.cast[0].value
        for instruction in function.body
        if instruction.operation == "addrspacecast"
    }
    for result in same:
        while same[result] in same:
            same[result] = same[same[result]]
    return (
        function.with_body(instruction.renamed(same) for instruction in function.body if instruction.result not in same)
        if same
        else function
    )
