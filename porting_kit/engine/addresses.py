"""What an address in a function is worked out from, for the checker."""

import re
from collections.abc import Iterator, Mapping

from porting_kit.engine import ir
from porting_kit.engine.instructions import Instruction, operand

Defined = Mapping[str, Instruction]


def base(pointer: str, defined: Defined) -> str:
    """The pointer that it is counted from. One that walks through a variable is counted from that."""
    nearest, roots = _without_steps(pointer, defined), set()
    for value in (pending := [nearest]):
        if (step := defined.get(value)) and step.operation == "phi":
            ways = [ir.split_outside_brackets(each.partition("[")[2], ",")[0].strip() for each in step.items]
        elif step and step.operation == "select":
            ways = [operand(each).value for each in step.items[1:]]
        else:
            roots.add(value)
            continue
        pending += {_without_steps(each, defined) for each in ways} - set(pending)
    root = roots.pop() if len(roots) == 1 else nearest
    return root if root.startswith("@") or (root in defined and defined[root].operation == "alloca") else nearest


def inner_indices(pointer: str, defined: Defined) -> Iterator[tuple[str, int]]:
    """Each index into a row or a member array, with its extent. Past that it may still be inside the variable."""
    while (step := defined.get(pointer)) and step.operation == "getelementptr" and step.items[2:3] == ["i64 0"]:
        pointer, row = operand(step.items[1]).value, re.match(r"\[(\d+) x", step.items[0])
        is_inner = pointer in defined and defined[pointer].operation == "getelementptr"
        # A last member with one element is an old way to write one of any length.
        if row and int(row[1]) > 1 and is_inner and len(step.items) == 4 and step.items[3].startswith("i64 "):
            yield operand(step.items[3]).value, int(row[1])


def _without_steps(pointer: str, defined: Defined) -> str:
    while (step := defined.get(pointer)) and step.operation == "getelementptr":
        pointer = operand(step.items[1]).value
    return next(iter(re.findall(ir.SYMBOL, pointer)), pointer) if pointer.startswith("getelementptr") else pointer
