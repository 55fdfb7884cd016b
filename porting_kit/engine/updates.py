"""Marks each plain read-modify-write, such as `bins[b]++`, so that the runtime can see two threads make the same one.

Fibers never interleave inside a statement, so no order of threads would lose the update that a GPU loses.
"""

from porting_kit.engine import ir
from porting_kit.engine.ir.instructions import BINARY, CASTS

_NUMBERS = frozenset({"i8", "i16", "i32", "i64", "float", "double"})
_ARITHMETIC = BINARY | CASTS - {"ptrtoint", "inttoptr"} | {"fneg", "call", "select"}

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
}
"""


def instrumented(module: ir.Module) -> ir.Module:
    """A module with locks, fences or grid barriers is left alone: this check cannot follow the order they give."""
    has_fence = any(instruction.operation == "fence" and not instruction.scope for instruction in module.instructions)
    if has_fence or module.references & {"@pk_spin", "@pk_spin_on", "@pk_poll", "@pk_grid_barrier"}:
        return module
    return module.with_functions(map(_instrumented, module.functions))


def _instrumented(function: ir.Function) -> ir.Function:
    defined: dict[str, ir.Instruction] = {}
    body = []
    for number, instruction in enumerate(function.body):
        body.append(instruction)
        defined[instruction.result] = instruction
        store = instruction.access if instruction.operation == "store" and not instruction.flags else None
        if not store or store.type not in _NUMBERS or not store.value or _is_private(store.pointer, defined):
            continue
        compare = "fcmp one" if store.type in {"float", "double"} else "icmp ne"
        for index, (old, source) in enumerate(_loads_behind(store.value, store.type, defined)):
            changed = f"%changed.{number}.{index}"
            body += ir.code(
                f"{changed} = {compare} {store.type} {old}, {store.value}",
                f"call void @pk.update(ptr {store.pointer}, ptr {source}, i1 {changed})",
            )
    return function.with_body(body)


def _is_private(address: str, defined: dict[str, ir.Instruction]) -> bool:
    """A local variable; or a reference, which nearly always is one, and would be kept out of registers if marked."""
    if not (origin := defined.get(address)):
        return False
    if origin.operation == "getelementptr":
        return _is_private(origin.operand(1).value, defined)
    return origin.operation == "alloca" or (origin.operation == "load" and bool(origin.note("nonnull")))


def _loads_behind(value: str, kind: str, defined: dict[str, ir.Instruction]) -> list[tuple[str, str]]:
    """The loads of memory that `value` is computed from, within its statement: (result, address)."""
    found = []
    for name in (pending := [value]):
        if not (origin := defined.get(name)):
            continue
        if origin.operation in _ARITHMETIC:
            pending += [value for value in origin.values if value not in pending]
        elif origin.operation == "load" and not origin.flags and name != value and (load := origin.access):
            found += [(name, load.pointer)] if load.type == kind and not _is_private(load.pointer, defined) else []
    return found
