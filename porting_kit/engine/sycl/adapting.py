"""Rewrites the idioms of DPC++'s device code in the engine's terms."""

from collections.abc import Iterator
from dataclasses import replace

from porting_kit.engine import ir
from porting_kit.engine.ir import mangling
from porting_kit.engine.sycl import builtins, device_globals
from porting_kit.errors import BuildError

_LOCAL_MEMORY = "@pk.local"
_DECLARATIONS = f"""
{_LOCAL_MEMORY} = external addrspace({ir.SHARED_SPACE}) global [0 x i8], align 128
declare void @pk_enter_work_group_scope()
declare zeroext i1 @pk_fails_spuriously(i32)
declare void @pk_uniform_bytes(i1 zeroext, i1 zeroext, ptr, i64)
declare void @pk_atomic_order(i32, i1 zeroext)
declare i32 @vprintf(ptr, ptr)
"""
_OF_ATOMIC_REF = "@_ZNK4sycl3_V16detail15atomic_ref_base"
_UNIFORM = {"%first", "%last", "%result", "%init"}  # of a joint algorithm's parameters
_RELEASE, _ACQ_REL = 3, 4  # of sycl::memory_order
_PROMOTED = {"float": "fpext double", "half": "fpext double", "i16": "sext i32", "i8": "sext i32", "i1": "zext i32"}


def adapted(module: ir.Module) -> ir.Module:
    """`module` has one address space, and its built-ins linked in."""
    module = module.with_functions(_with_local_memory(_hierarchical(_function(own))) for own in module.functions)
    types = ir.Types(module)
    module = module.with_functions(
        _with_failure_orders(_with_spurious_failure(_with_uniform_arguments(own, types))) for own in module.functions
    )
    module = module.plus(ir.read_module(_DECLARATIONS))
    # The host may copy to a device_global that no kernel uses.
    module = module.pruned([*(kernel.symbol for kernel in module.kernels), *device_globals.symbols(module)])
    module = device_globals.named(module)
    if any("__sycl_get" in symbol and "SpecConstant" in symbol for symbol in module.references):
        raise BuildError("error: the CPU engine cannot run specialization constants")
    for function in module.declarations:
        if any(word.startswith(("sret(", "byval(")) for own in function.parameters for word in own.attributes):
            raise BuildError(f"error: the CPU engine cannot run {function.symbol[1:]}")
    return module


def local_accessor_of(parameter: ir.Parameter) -> str:
    """Its name in the source, or "" for any other of a kernel's parameters."""
    return parameter.name.removeprefix("%_arg_").removesuffix(".part") * (parameter.space == ir.SHARED_SPACE)


def _function(function: ir.Function) -> ir.Function:
    if not any(map(builtins.name_of, function.references)):
        return function
    body: list[ir.Instruction] = []
    rooms: list[ir.Instruction] = []
    for number, instruction in enumerate(function.body):
        if instruction.access and builtins.name_of(variable := instruction.access.pointer):
            call = f"call {instruction.access.type} {builtins.reader_of(variable)}()"
            body += ir.code(f"{instruction.result} = {call}{instruction.debug_note}")
        elif builtins.name_of(instruction.callee) == builtins.PRINTF:
            room, *printing = _printing(instruction, f"%printed.{number}")
            rooms.append(room)
            body += printing
        else:
            body.append(instruction)
    return function.with_body(body).beginning_with(rooms)


def _hierarchical(function: ir.Function) -> ir.Function:
    """The body of a parallel_for_work_group says so to the checker."""
    is_body = "work_group_scope" in function.notes
    return function.beginning_with(ir.code("call void @pk_enter_work_group_scope()")) if is_body else function


def _with_uniform_arguments(function: ir.Function, types: ir.Types) -> ir.Function:
    """All work-items must give a joint algorithm the same input, output and initial value."""
    if not (group := mangling.joint_algorithms_group(function.symbol)):
        return function
    lines = []
    for number, own in enumerate(own for own in function.parameters if own.name in _UNIFORM):
        place, size = own.name, types[own.stored_type].size
        if not own.in_memory:
            place = f"{own.name}.bytes"
            lines += [f"{place} = alloca {own.type}", f"store {own.type} {own.name}, ptr {place}"]
        elif own.name == "%init" and mangling.has_vector_of_three(function.symbol):
            size -= size // 4  # its padding
        flags = f"i1 {int(group == 'group')}, i1 {int(not number)}"
        lines.append(f"call void @pk_uniform_bytes({flags}, ptr {place}, i64 {size})")
    return function.beginning_with(ir.code(*sorted(lines, key=lambda line: " = alloca " not in line)))


def _with_failure_orders(function: ir.Function) -> ir.Function:
    """A compare-and-swap's failure may not release. The caller is checked, as DPC++ itself passes on any order."""
    if mangling.is_atomic_refs_swap(function.symbol) or not any(map(mangling.is_atomic_refs_swap, function.references)):
        return function
    body: list[ir.Instruction] = []
    for number, instruction in enumerate(function.body):
        if mangling.is_atomic_refs_swap(instruction.callee) and (orders := instruction.call.arguments[3:-1])[1:]:
            own = f"%failure.{number}"
            body += ir.code(
                f"{own}.above = sub {orders[1]}, {_RELEASE}",
                f"{own} = icmp ugt i32 {own}.above, {_ACQ_REL - _RELEASE}",
                f"call void @pk_atomic_order(i32 0, i1 {own}){instruction.debug_note}",
            )
        body.append(instruction)
    return function.with_body(body)


def _with_spurious_failure(function: ir.Function) -> ir.Function:
    """DPC++'s compare_exchange_weak calls the strong one. To fail, that swaps the expected value for itself."""
    if not (function.symbol.startswith(_OF_ATOMIC_REF) and "21compare_exchange_weak" in function.symbol):
        return function
    body: list[ir.Instruction] = []
    for instruction in function.body:
        if "23compare_exchange_strong" not in instruction.callee:
            body.append(instruction)
            continue
        atomic, expected, desired, *rest = instruction.call.arguments
        given = ", ".join(map(str, [atomic, expected, f"{desired.type} %weak.desired", *rest]))
        body += ir.code(
            f"%weak.fails = call i1 @pk_fails_spuriously(i32 0){instruction.debug_note}",
            f"%weak.expected = load {desired.type}, {expected}{instruction.debug_note}",
            f"%weak.desired = select i1 %weak.fails, {desired.type} %weak.expected, {desired}",
            f"%weak.swapped = call i1 {instruction.callee}({given}){instruction.debug_note}",
            f"{instruction.result} = select i1 %weak.fails, i1 false, i1 %weak.swapped",
        )
    return function.with_body(body)


def _printing(call: ir.Instruction, own: str) -> Iterator[ir.Instruction]:
    """As clang does for CUDA: the arguments are packed, in a variable that comes first here."""
    text, *given = call.call.arguments
    kinds = [_PROMOTED.get(argument.type, argument.type).split()[-1] for argument in given]
    packed = f"{{ {', '.join(kinds)} }}"
    yield from ir.code(f"{own} = alloca {packed}, align 8")
    for index, (argument, kind) in enumerate(zip(given, kinds, strict=True)):
        yield from ir.code(
            f"{own}.{index} = {_PROMOTED.get(argument.type, 'bitcast').split()[0]} {argument} to {kind}",
            f"{own}.{index}.at = getelementptr {packed}, ptr {own}, i32 0, i32 {index}",
            f"store {kind} {own}.{index}, ptr {own}.{index}.at",
        )
    yield from ir.code(f"{call.result} = call i32 @vprintf({text}, ptr {own}){call.debug_note}")


def _with_local_memory(function: ir.Function) -> ir.Function:
    """A local accessor comes as a pointer. Each block has its own memory, so it becomes a LocalPart of runtime.h."""
    local = [own for own in function.parameters if own.space == ir.SHARED_SPACE]
    if not local:
        return function
    found = ir.code(
        *(f"{own.name}.offset = and i64 {own.name}.part, 4294967295" for own in local),
        *(f"{own.name} = getelementptr i8, ptr {_LOCAL_MEMORY}, i64 {own.name}.offset" for own in local),
    )
    parameters = (
        replace(own, type="i64", attributes=(), name=f"{own.name}.part") if own in local else own
        for own in function.parameters
    )
    return replace(function, parameters=tuple(parameters)).beginning_with(found)
