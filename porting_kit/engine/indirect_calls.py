"""Makes a kernel trap if it calls the host's code: through a pointer that the host took, or an object that it built."""

from collections.abc import Iterator

from porting_kit.engine import ir

_GUARD = "@pk.require.device.function"


def guarded(module: ir.Module) -> ir.Module:
    if not any(function.calls_through_pointers for function in module.functions):
        return module
    guard = ir.read_module(_guard(sorted(module.address_taken)))
    return module.with_functions(function.with_body(_guarded(function)) for function in module.functions).plus(guard)


def _guarded(function: ir.Function) -> Iterator[ir.Instruction]:
    for instruction in function.body:
        if instruction.is_indirect_call:
            yield from ir.code(f"call void {_GUARD}(ptr {instruction.callee})")
        yield instruction


def _guard(functions: list[str]) -> str:
    tests = "".join(
        f"  %is.{index} = icmp eq ptr %callee, {symbol}\n"
        f"  br i1 %is.{index}, label %known, label %not.{index}\nnot.{index}:\n"
        for index, symbol in enumerate(functions)
    )
    return f"""declare void @pk_trap_host_function()
define internal void {_GUARD}(ptr %callee) {{
entry:
{tests}  call void @pk_trap_host_function()
  unreachable
known:
  ret void
}}
"""
