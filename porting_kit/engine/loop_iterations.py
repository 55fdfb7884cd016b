"""Counts the iterations of the loops around each barrier, since SYCL needs a group to reach it in the same one."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Set

from porting_kit.engine import ir

_MULTIPLIER = 1_000_000_007  # which combines the counts of nested loops


def counted(function: ir.Function, barriers: Set[str], mark: str) -> ir.Function:
    """Each call of one of `barriers` that is in a loop follows a call of `mark`, with a number for its iteration."""
    if barriers.isdisjoint(function.references):
        return function
    blocks = _blocks(function)
    successors = {name: [to for own in body for to in _targets(own)] for name, body in blocks.items()}
    meeting = {name for name, body in blocks.items() if any(own.callee in barriers for own in body)}
    loops = {header: inside for header, inside in _natural_loops(successors).items() if inside & meeting}
    counters = {header: f"%iterations.{number}" for number, header in enumerate(loops)}
    body: list[ir.Instruction] = []
    for name, block in blocks.items():
        *steps, end = block
        first = sum(own.operation in {"label", "phi"} for own in steps)
        body += steps[:first]
        if counter := counters.get(name):
            body += ir.code(
                f"{counter}.old = load i64, ptr {counter}",
                f"{counter}.new = add i64 {counter}.old, 1",
                f"store i64 {counter}.new, ptr {counter}",
            )
        for step in steps[first:]:
            if step.callee in barriers and (around := [counters[own] for own in loops if name in loops[own]]):
                body += _marked(around, mark, f"%iteration.{len(body)}")
            body.append(step)
        entered = (to for to in successors[name] if to in loops and name not in loops[to])
        body += [*ir.code(*(f"store i64 0, ptr {counters[header]}" for header in entered)), end]
    return function.with_body(body).beginning_with(ir.code(*(f"{own} = alloca i64" for own in counters.values())))


def _marked(counters: list[str], mark: str, name: str) -> Iterator[ir.Instruction]:
    total = "0"
    for depth, counter in enumerate(counters):
        own = f"{name}.{depth}"
        yield from ir.code(
            f"{own}.count = load i64, ptr {counter}",
            f"{own}.outer = mul i64 {total}, {_MULTIPLIER}",
            f"{own} = add i64 {own}.outer, {own}.count",
        )
        total = own
    yield from ir.code(f"call void {mark}(i64 {total})")


def _blocks(function: ir.Function) -> dict[str, list[ir.Instruction]]:
    blocks, name = defaultdict[str, list[ir.Instruction]](list), ""
    for instruction in function.body:
        name = instruction.result if instruction.operation == "label" else name
        blocks[name].append(instruction)
    return blocks


def _targets(instruction: ir.Instruction) -> list[str]:
    if instruction.operation == "switch":
        return [value for value in instruction.values if value != instruction.operand(0).value]
    return instruction.targets if instruction.operation == "br" else []


def _natural_loops(successors: Mapping[str, list[str]]) -> dict[str, set[str]]:
    """The blocks of each, by its header. One that a goto enters from the side has no iterations to count."""
    entry, predecessors = next(iter(successors)), defaultdict[str, list[str]](list)
    latches = defaultdict[str, list[str]](list)
    path, seen = {entry: iter(successors[entry])}, {entry}
    while path:
        name = next(reversed(path))
        if (to := next(path[name], None)) is None:
            del path[name]
            continue
        predecessors[to].append(name)
        if to in path:
            latches[to].append(name)
        elif to not in seen:
            seen.add(to)
            path[to] = iter(successors[to])
    loops = {}
    for header, pending in latches.items():
        inside = {header}
        for name in pending:
            if name not in inside:
                inside.add(name)
                pending += predecessors[name]
        if entry not in inside:
            loops[header] = inside
    return loops
