"""Makes the use of an unset local variable show, while variables are still in memory."""

from collections import Counter

from porting_kit.engine import ir

# A mark's last argument is a place in the list of names.
NAME_MARK, UNSET_MARK = "@pk.names", "@pk.unset"
MARKS = f"declare void {NAME_MARK}(ptr, i32)\ndeclare void {UNSET_MARK}(i1, i32) memory(inaccessiblemem: write)\n"
_SHUFFLES = "shfl", "shuffle", "select_from_group", "shift_group", "permute_group", "group_broadcast"


def filled(function: ir.Function, debug: ir.DebugInfo, only_arrays: bool) -> ir.Function:
    """Each is filled where it is declared, so that a result that rests on an unset one changes with the fill."""
    variables, body = _variables(function, debug), []
    wanted = {slot for slot, (_, kind) in variables.items() if kind.startswith("[") or not only_arrays}
    for number, instruction in enumerate(function.body):
        if not instruction.is_debug_record:
            body.append(instruction)
        elif instruction.declared and (slot := instruction.declared[0]) in wanted:
            size = ir.size_of(variables[slot][1])
            body += ir.code(
                f"%fill.{number} = load i8, ptr @pk_scratch_fill",
                f"call void @llvm.memset.p0.i64(ptr {slot}, i8 %fill.{number}, i64 {size}, i1 false)",
            )
    return function.with_body(body)


def marked(function: ir.Function, debug: ir.DebugInfo, names: list[str]) -> ir.Function:
    """For the checker: names each local array, and notes whether each plain variable has been set."""
    if debug.is_library(debug.of(function.node)):
        return function
    variables = _variables(function, debug)
    plain = Counter(filter(None, map(_plain_use, function.body)))
    every = Counter(value for instruction in function.body for value in instruction.values)
    flags = {slot: f"%set.{slot[1:]}" for slot in variables if plain[slot] == every[slot]}
    # Lanes with nothing to give pass an unset value to a shuffle, as CUDA's own guide does.
    shuffles = (instruction for instruction in function.body if any(word in instruction.callee for word in _SHUFFLES))
    shuffled = {value for instruction in shuffles for value in instruction.values}
    shuffled |= {
        value
        for instruction in function.body
        if instruction.operation == "freeze" and instruction.result in shuffled
        for value in instruction.values
    }
    body: list[ir.Instruction] = []

    def name(slot: str) -> str:
        names.append(variables[slot][0])
        return f"i32 {len(names) - 1}"

    for number, instruction in enumerate(function.body):
        body.append(instruction)
        if instruction.declared and (slot := instruction.declared[0]) in variables:
            if slot in flags:
                body += ir.code(f"store i1 false, ptr {flags[slot]}")
            elif variables[slot][1].startswith("["):
                body += ir.code(f"call void {NAME_MARK}(ptr {slot}, {name(slot)})")
        elif instruction.access and (slot := instruction.access.pointer) in flags:
            if instruction.operation == "store":
                body += ir.code(f"store i1 true, ptr {flags[slot]}")
            elif instruction.note("dbg") and instruction.result not in shuffled:
                body += ir.code(
                    f"%was.{number} = load i1, ptr {flags[slot]}",
                    f"call void {UNSET_MARK}(i1 %was.{number}, {name(slot)}), !dbg {instruction.note('dbg')}",
                )
    return function.with_body(body).beginning_with(
        ir.code(*(f"{flag} = alloca i1, align 1" for flag in flags.values()))
    )


def _variables(function: ir.Function, debug: ir.DebugInfo) -> dict[str, tuple[str, str]]:
    """The name and type of each, by its slot. Parameters are not among them."""
    types = {instruction.result: instruction.allocated[0] for instruction in function.body if instruction.allocated}
    described = {
        instruction.declared[0]: debug.attributes(instruction.declared[1])
        for instruction in function.body
        if instruction.declared
    }
    return {
        slot: (about["name"], types[slot])
        for slot, about in described.items()
        if slot in types and "name" in about and "arg" not in about
    }


def _plain_use(instruction: ir.Instruction) -> str | None:
    """The slot that it uses without giving its address away."""
    if (
        instruction.operation in {"load", "store"}
        and instruction.access
        and not instruction.flags
        and ir.is_scalar(instruction.access.type)
    ):
        return instruction.access.pointer
    if instruction.callee.startswith("@llvm.lifetime"):
        return instruction.call.arguments[-1].value
    return instruction.declared[0] if instruction.declared else None
