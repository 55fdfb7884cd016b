"""Gives a float that does not fit its integer the result of a GPU's conversion, where C++ gives it none."""

from porting_kit.engine import ir

_INTEGERS = frozenset({"i8", "i16", "i32", "i64"})


def saturated(function: ir.Function, on_amd: bool) -> ir.Function:
    body: list[ir.Instruction] = []
    for instruction in function.body:
        is_cast = instruction.operation in {"fptosi", "fptoui"} and instruction.cast[1] in _INTEGERS
        body += _saturated(instruction, on_amd) if is_cast else [instruction]
    return function.with_body(body)


def _saturated(cast: ir.Instruction, on_amd: bool) -> list[ir.Instruction]:
    """A char or a short is the low part of an int. LLVM's own `fptosi.sat` would take a vector lane by lane."""
    (source, wanted), own, lines = cast.cast, f"%cast.{cast.result[1:]}", []
    if source.type not in {"float", "double"}:
        lines.append(f"{own}.wide = fpext {source} to float")
        source = ir.Operand("float", f"{own}.wide")
    bits = max(32, int(wanted[1:]))
    if on_amd and bits == 64:
        return ir.code(*lines, *_in_halves(cast, source, own))
    least, beyond = (-(1 << bits - 1), 1 << bits - 1) if cast.operation == "fptosi" else (0, 1 << bits)
    of_nan = 1 << bits - 1 if (bits == 64 or source.type == "double") and not on_amd else 0
    lines.append(f"{own}.0 = {cast.operation} {source} to i{bits}")
    for step, (test, given) in enumerate(
        [(f"ole {source}, {least}.0", least), (f"oge {source}, {beyond}.0", beyond - 1), (f"uno {source}, 0.0", of_nan)]
    ):
        lines.append(f"{own}.if{step} = fcmp {test}")
        lines.append(f"{own}.{step + 1} = select i1 {own}.if{step}, i{bits} {given}, i{bits} {own}.{step}")
    narrowing = "bitcast" if wanted == f"i{bits}" else "trunc"
    return ir.code(*lines, f"{cast.result} = {narrowing} i{bits} {own}.3 to {wanted}")


def _in_halves(cast: ir.Instruction, source: ir.Operand, own: str) -> list[str]:
    """AMD's GPUs convert only to 32 bits. So their compiler converts each half of the result, and each saturates."""
    real, suffix, is_signed = source.type, f"f{32 if source.type == 'float' else 64}", cast.operation == "fptosi"
    by_magnitude = is_signed and real == "float"
    value, of_upper = (f"{own}.size", "fptoui") if by_magnitude else (f"{own}.whole", cast.operation)
    return [
        f"{own}.whole = call {real} @llvm.trunc.{suffix}({source})",
        f"{own}.size = call {real} @llvm.fabs.{suffix}({real} {own}.whole)",
        f"{own}.scaled = fmul {real} {value}, 0x3DF0000000000000",  # 2^-32
        f"{own}.upper = call {real} @llvm.floor.{suffix}({real} {own}.scaled)",
        f"{own}.lower = call {real} @llvm.fma.{suffix}({real} {own}.upper, {real} -4294967296.0, {real} {value})",
        f"{own}.high = call i32 @llvm.{of_upper}.sat.i32.{suffix}({real} {own}.upper)",
        f"{own}.low = call i32 @llvm.fptoui.sat.i32.{suffix}({real} {own}.lower)",
        f"{own}.wide_high = zext i32 {own}.high to i64",
        f"{own}.wide_low = zext i32 {own}.low to i64",
        f"{own}.shifted = shl i64 {own}.wide_high, 32",
        f"{own}.joined = or i64 {own}.shifted, {own}.wide_low",
        f"{own}.negated = sub i64 0, {own}.joined",
        f"{own}.is_negative = fcmp {'olt' if by_magnitude else 'false'} {real} {own}.whole, 0.0",
        f"{cast.result} = select i1 {own}.is_negative, i64 {own}.negated, i64 {own}.joined",
    ]
