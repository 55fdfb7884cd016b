"""Notes arithmetic that C++ leaves undefined. Data that leads an original there says nothing of a port."""

from porting_kit.engine import ir

_FLAG = "@pk.undefined_arithmetic"  # in checker/sampling.cpp
_WITH_OVERFLOW = {"add": "sadd", "sub": "ssub", "mul": "smul"}
_BITS = {f"i{bits}": bits for bits in (8, 16, 32, 64)}


def noted(module: ir.Module, debug: ir.DebugInfo) -> ir.Module:
    functions = (
        function
        if debug.is_library(debug.of(function.node))
        else function.with_body(
            new for number, old in enumerate(function.body) for new in (*_noting(old, f"%undefined.{number}"), old)
        )
        for function in module.functions
    )
    return module.with_functions(functions).plus(ir.read_module(f"{_FLAG} = external global i8\n"))


def _noting(instruction: ir.Instruction, own: str) -> list[ir.Instruction]:
    if not (test := _test(instruction, own)):
        return []
    return ir.code(
        *test,
        f"{own}.before = load i8, ptr {_FLAG}, align 1",
        f"{own}.after = select i1 {own}, i8 1, i8 {own}.before",
        f"store i8 {own}.after, ptr {_FLAG}, align 1",
    )


def _test(instruction: ir.Instruction, own: str) -> list[str]:
    """Lines that make `own` true for a signed overflow, too long a shift, or a float that its integer cannot hold."""
    operation = instruction.operation
    if operation in _WITH_OVERFLOW and "nsw" in instruction.flags and (kind := instruction.pair[0].type) in _BITS:
        (left, right), checked = instruction.pair, f"@llvm.{_WITH_OVERFLOW[operation]}.with.overflow.{kind}"
        return [
            f"{own}.both = call {{ {kind}, i1 }} {checked}({left}, {right})",
            f"{own} = extractvalue {{ {kind}, i1 }} {own}.both, 1",
        ]
    if operation in {"shl", "lshr", "ashr"} and (count := instruction.pair[1]).type in _BITS:
        return [f"{own} = icmp uge {count}, {_BITS[count.type]}"] * count.value.startswith("%")
    if operation in {"fptosi", "fptoui"} and instruction.cast[0].type in {"float", "double"}:
        value, kind = instruction.cast
        limit = 2 ** (_BITS.get(kind, 64) - (operation == "fptosi"))
        return [
            f"{own}.low = fcmp ult {value}, {-limit if operation == 'fptosi' else -1}.0",
            f"{own}.high = fcmp uge {value}, {limit}.0",
            f"{own} = or i1 {own}.low, {own}.high",
        ]
    return []
