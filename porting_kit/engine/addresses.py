"""What an address in a function is worked out from, for the checker."""

from collections.abc import Iterator, Mapping

from porting_kit.engine import ir

Defined = Mapping[str, ir.Instruction]


def base(pointer: str, defined: Defined) -> str:
    """The pointer that it is counted from. One that walks through a variable is counted from that."""
    nearest, roots = _without_steps(pointer, defined), set()
    for value in (pending := [nearest]):
        if (step := defined.get(value)) and step.operation == "phi":
            ways = list(step.incoming[1].values())
        elif step and step.operation == "select":
            ways = [step.operand(1).value, step.operand(2).value]
        else:
            roots.add(value)
            continue
        pending += {_without_steps(way, defined) for way in ways} - set(pending)
    root = roots.pop() if len(roots) == 1 else nearest
    return root if root.startswith("@") or (root in defined and defined[root].operation == "alloca") else nearest


def inner_indices(pointer: str, defined: Defined, types: ir.Types) -> Iterator[tuple[str, int]]:
    """Each index into a row or a member array, with its extent. Past that it may still be inside the variable."""
    while (step := defined.get(pointer)) and step.operation == "getelementptr" and step.items[2:3] == ["i64 0"]:
        pointer, extent = step.operand(1).value, types[step.items[0]].length or 0
        is_inner = pointer in defined and defined[pointer].operation == "getelementptr"
        # A last member with one element is an old way to write one of any length.
        if extent > 1 and is_inner and len(step.items) == 4 and step.operand(3).type == "i64":
            yield step.operand(3).value, extent


def _without_steps(pointer: str, defined: Defined) -> str:
    while (step := defined.get(pointer)) and step.operation == "getelementptr":
        pointer = step.operand(1).value
    return next(iter(ir.symbols(pointer)), pointer)
