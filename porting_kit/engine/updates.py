"""Marks each plain read-modify-write, such as `bins[b]++`, so that the runtime can see two threads make the same one.

Fibers never interleave inside a statement, so no order of threads would lose the update that a GPU loses.
"""

import re

from porting_kit.engine.ir import SYMBOL, Function, Module

_VALUE = rf"(?:%\d+|{SYMBOL}|getelementptr [^(]*\(.*?\))"
_DEFINITION = re.compile(r"  (%[\w.]+) = (\w+) (.*)")
_STORE = re.compile(rf"  store (i8|i16|i32|i64|float|double) (%\d+), ptr ({_VALUE}), align")
_LOAD = re.compile(rf"(\w+), ptr ({_VALUE}), align")
_BASE = re.compile(r", ptr (%\d+)")
_ARITHMETIC = re.compile(
    r"f?(add|sub|mul|div|rem|neg)|[su](div|rem|itofp)|[sz]ext|trunc|fp\w+|and|or|xor|shl|[al]shr|call"
    r"|select|bitcast"
)

DEFINITIONS = """
@pk_checks_updates = external dso_local thread_local(localexec) constant i8
declare void @pk_updated(ptr) cold
define internal void @pk.update(ptr %stored, ptr %loaded, i1 %changed) alwaysinline nounwind {
  %flag = load i8, ptr @pk_checks_updates
  %on = icmp ne i8 %flag, 0
  %same = icmp eq ptr %stored, %loaded
  %update = and i1 %same, %changed
  %report = and i1 %on, %update
  br i1 %report, label %yes, label %no
yes:
  call void @pk_updated(ptr %stored)
  br label %no
no:
  ret void
}"""


def instrument(module: Module) -> None:
    """A module with locks, fences or grid barriers is left alone: this check cannot follow the order they give."""
    if not any(
        {"@pk_spin", "@pk_grid_barrier"} & each.references or any(line.startswith("  fence seq") for line in each.body)
        for each in module.functions
    ):
        for function in module.functions:
            _instrument(function)


def _instrument(function: Function) -> None:
    definitions: dict[str, tuple[str, str]] = {}
    body = []
    for number, line in enumerate(function.body):
        body.append(line)
        if defined := _DEFINITION.match(line):
            definitions[defined[1]] = defined[2], defined[3]
        elif (store := _STORE.match(line)) and not _is_private(store[3], definitions):
            kind, value, address = store.groups()
            compare = "fcmp one" if kind in {"float", "double"} else "icmp ne"
            for index, (old, source) in enumerate(_loads_behind(value, kind, definitions)):
                changed = f"%changed.{number}.{index}"
                body.append(f"  {changed} = {compare} {kind} {old}, {value}")
                body.append(f"  call void @pk.update(ptr {address}, ptr {source}, i1 {changed})")
    function.body = body


def _is_private(address: str, definitions: dict[str, tuple[str, str]]) -> bool:
    """A local variable; or a reference, which nearly always is one, and would be kept out of registers if marked."""
    operation, operands = definitions.get(address, ("", ""))
    if operation == "getelementptr" and (base := _BASE.search(operands)):
        return _is_private(base[1], definitions)
    return operation == "alloca" or (operation == "load" and "!nonnull" in operands)


def _loads_behind(value: str, kind: str, definitions: dict[str, tuple[str, str]]) -> list[tuple[str, str]]:
    """The loads of memory that `value` is computed from, within its statement: (result, address)."""
    found = []
    for name in (pending := [value]):
        operation, operands = definitions.get(name, ("", ""))
        if operation == "load" and (load := _LOAD.match(operands)):
            if load[1] == kind and name != value and not _is_private(load[2], definitions):
                found.append((name, load[2]))
        elif _ARITHMETIC.fullmatch(operation):
            pending += [each for each in re.findall(r"%[\w.]+", operands) if each not in pending]
    return found
