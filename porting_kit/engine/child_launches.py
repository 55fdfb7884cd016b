"""Where device code names a kernel, puts a stub in its place that hands the launch to runtime/child_launches.cpp."""

from dataclasses import replace

from porting_kit.engine import ir

LAUNCH = "@pk_launch_child"
# These take the addresses of a thread's own variables, or run other kernels meanwhile.
NEEDING_FIBERS = frozenset({LAUNCH, "@pk_copy_after", "@pk_fill_after", "@pk_wait_for_children"})


def with_stubs(module: ir.Module) -> ir.Module:
    """The runtime knows a kernel by its place among the module's."""
    if "@pk_configure_child" not in module.references:
        return module
    lists = tuple(variable for variable in module.globals if variable.symbol.startswith("@llvm."))
    code = replace(module, globals=tuple(own for own in module.globals if own not in lists), metadata=())
    named = code.references | code.address_taken
    launched = {number: kernel for number, kernel in enumerate(module.kernels) if kernel.symbol in named}
    names = {kernel.symbol: f"@pk.launch.{number}" for number, kernel in launched.items()}
    stubs = (_stub(names[kernel.symbol], number, kernel) for number, kernel in launched.items())
    code = code.redirected(names)
    module = replace(module, globals=(*code.globals, *lists), functions=(*code.functions, *stubs))
    return module.plus(ir.read_module(f"declare void {LAUNCH}(i64, ptr)\n"))


def _stub(symbol: str, number: int, kernel: ir.Function) -> ir.Function:
    """Lists the addresses of its arguments, as a stub on the host does."""
    parameters = tuple(replace(own, name=f"%value{index}") for index, own in enumerate(kernel.parameters))
    slots, stores = [f"%arguments = alloca [{len(parameters)} x ptr], align 8"], []
    for index, parameter in enumerate(parameters):
        address = parameter.name if parameter.in_memory else f"%address{index}"
        if not parameter.in_memory:
            slots.append(f"{address} = alloca {parameter.type}, align 16")
            stores.append(f"store {parameter.type} {parameter.name}, ptr {address}, align 16")
        stores.append(f"%slot{index} = getelementptr ptr, ptr %arguments, i64 {index}")
        stores.append(f"store ptr {address}, ptr %slot{index}, align 8")
    body = ir.code(*slots, *stores, f"call void {LAUNCH}(i64 {number}, ptr %arguments)", "ret void")
    return ir.Function(symbol, ("internal",), "void", parameters, ("nounwind",), body=tuple(body))
