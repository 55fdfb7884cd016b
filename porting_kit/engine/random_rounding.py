"""Monte Carlo arithmetic: each inexact result is moved at random by a few units in its last place.

Exact results stay exact, so counts and indices held in floats do not move; except where a sum cancels, which is exact
but leaves what another way to the same result would round. The move is a hash of the result and the
run's seed, so a value that is computed twice is the same both times, on any thread.
"""

import functools
import struct
from typing import Any

import numpy as np

from porting_kit.engine import ir

DEVICE_SEED, HOST_SEED = "@pk.device_rounding", "@pk.host_rounding"  # in recording/native/libraries.cpp

# In units of the type's epsilon. A half is rounded from a wider result, which has been moved already.
_AMPLITUDES = {"half": 1.0, "float": 3.0, "double": 3.0}
_TYPES: dict[str, type[np.floating[Any]]] = {"half": np.float16, "float": np.float32, "double": np.float64}
_ARITHMETIC = frozenset({"fadd", "fsub", "fmul", "fdiv"})
_ALWAYS_INEXACT = """sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh exp expm1 log log1p erf erfc
    lgamma j0 j1 jn y0 y1 yn rsqrt"""
_EXACT_IF_WHOLE = "pow powi exp2 exp10 log2 log10 cbrt hypot tgamma"
_MATH = {
    symbol: helper
    for helper, names in {"math": _ALWAYS_INEXACT, "power": _EXACT_IF_WHOLE, "root": "sqrt"}.items()
    for name in names.split()
    for symbol in (f"@{name}", f"@{name}f", f"@pk_{name}f", f"@llvm.{name}.f32", f"@llvm.{name}.f64")
}
_FUSED = {"@fma", "@fmaf", *(f"@llvm.{name}.f{bits}" for name in ("fma", "fmuladd") for bits in (16, 32, 64))}
# A GPU scales these functions' arguments first, and that rounds.
_FAST = tuple(
    f"@{mangling}__{name}f"
    for name in ("sin", "cos", "tan", "sincos", "exp", "exp10", "log", "log2", "log10")
    for mangling in ("", f"_Z{len(name) + 3}", f"_ZL{len(name) + 3}")
)
# The engine's functions that round a float to fewer bits, by the ends of their symbols, and the bits that they drop.
_SHORTENING = {"9to_bfloatEf": 16, "7to_tf32Ef": 13}
_TF32_PART = "9tf32_partEf"


def rounds(module: ir.Module) -> bool:
    return any(_rewritten(instruction, "") != [instruction] for instruction in module.instructions)


def instrumented(module: ir.Module) -> ir.Module:
    functions = (
        function.with_body(
            new for number, old in enumerate(function.body) for new in _rewritten(old, f"%rounding.{number}")
        )
        for function in module.functions
    )
    return module.with_functions(functions).plus(ir.read_module(_definitions(DEVICE_SEED)))


def instrumented_host(text: str) -> str:
    """For a library that does a kernel's work as host code."""
    operations = _ARITHMETIC | {"fptrunc", "call"}
    rewritten = ir.with_floats_rewritten(text, operations, lambda old, number: _rewritten(old, f"%rounding.{number}"))
    return rewritten + _definitions(HOST_SEED)


def _rewritten(instruction: ir.Instruction, own: str) -> list[ir.Instruction]:
    result, note = instruction.result, instruction.debug_note
    if instruction.operation in _ARITHMETIC and (kind := instruction.pair[0].type) in _TYPES:
        left, right = instruction.pair
        return ir.code(f"{result} = call {kind} @pk.{instruction.operation}.{kind}({left}, {right}){note}")
    if instruction.operation == "fptrunc" and {instruction.cast[0].type, instruction.cast[1]} <= _TYPES.keys():
        source, kind = instruction.cast
        return ir.code(f"{result} = call {kind} @pk.narrow.{source.type}.{kind}({source}){note}")
    if (access := instruction.access) and access.update == "fadd" and (kind := access.type) in _TYPES:
        rest = f"{own or '%own'}.rest"
        nudge = f"{rest} = call {kind} @pk.nudge.{kind}({kind} {result}, {kind} {access.value}){note}"
        return [
            instruction,
            *ir.code(nudge, f"{rest}.old = atomicrmw fadd ptr {access.pointer}, {kind} {rest} monotonic"),
        ]
    return _rewritten_call(instruction, own or "%own") if instruction.callee.startswith("@") else [instruction]


def _rewritten_call(instruction: ir.Instruction, own: str) -> list[ir.Instruction]:
    callee, result, note = instruction.callee, instruction.result, instruction.debug_note
    if callee in _FUSED:  # which one compiler fuses and another does not
        kind, (left, right, addend) = instruction.call.type, instruction.call.arguments
        product = f"{own} = call {kind} @pk.fmul.{kind}({left}, {right}){note}"
        return ir.code(product, f"{result} = call {kind} @pk.fadd.{kind}({kind} {own}, {addend}){note}")
    if callee in _MATH and result and (kind := instruction.call.type) in _TYPES:
        given = f"{kind} {own}, {kind} {instruction.call.arguments[-1].value if _MATH[callee] == 'root' else own}"
        moved = f"{result} = call {kind} @pk.{_MATH[callee]}.{kind}({given}){note}"
        return [instruction.with_result(own), *ir.code(moved)]
    if callee in {"@sincos", "@sincosf"}:
        angle, *results = instruction.call.arguments
        return [instruction, *ir.code(*(f"call void @pk.stored.{angle.type}({pointer}){note}" for pointer in results))]
    if callee.endswith(_TF32_PART):  # it truncates, so its errors add up where moves about its result would cancel
        (whole,) = instruction.call.arguments
        return [
            instruction.with_result(own),
            *ir.code(f"{result} = call float @pk.untruncated(float {own}, {whole}){note}"),
        ]
    shortening = (f"shortened.{bits}" for ending, bits in _SHORTENING.items() if callee.endswith(ending))
    helper = next(shortening, "math.float" if callee.startswith(_FAST) else "")
    if helper and (argument := instruction.call.arguments[0]).value.startswith("%"):
        moved = f"{own} = call float @pk.{helper}({argument}, {argument}){note}"
        return [*ir.code(moved), instruction.with_pointer(argument.value, own)]
    return [instruction]


@functools.cache
def _definitions(seed: str) -> str:
    narrowing = (_narrow(*kinds) for kinds in (("double", "float"), ("double", "half"), ("float", "half")))
    parts = [f"{seed} = external dso_local global i32", _hash(seed), *map(_helpers, _TYPES), *narrowing]
    return "\n".join([*parts, *map(_shortened, _SHORTENING.values()), _untruncated(), ""])


def _constant(value: float) -> str:
    return f"0x{struct.pack('>d', value).hex().upper()}"


def _function(returns: str, signature: str, body: str) -> str:
    lines = "".join(f"  {line.strip()}\n" for line in body.strip().splitlines())
    return f"define internal {returns} @pk.{signature} alwaysinline nounwind {{\n{lines}}}"


def _hash(seed: str) -> str:
    """Uniform between -1 and 1, and 0 with no seed. Later seeds move less, for a program whose own check is tight."""
    return _function(
        "float",
        "uniform(i32 %key)",
        f"""%seed = load i32, ptr {seed}, align 4
        %salt = mul i32 %seed, -1640531535
        %a = xor i32 %key, %salt
        %b = mul i32 %a, -2048144789
        %c = lshr i32 %b, 15
        %d = xor i32 %b, %c
        %e = mul i32 %d, -1028477387
        %f = lshr i32 %e, 13
        %g = xor i32 %e, %f
        %h = mul i32 %g, 668265263
        %whole = sitofp i32 %h to float
        %gentle = icmp ugt i32 %seed, 8
        %scale = select i1 %gentle, float {_constant(2.0**-33)}, float {_constant(2.0**-31)}
        %scaled = fmul float %whole, %scale
        %off = icmp eq i32 %seed, 0
        %result = select i1 %off, float 0.0, float %scaled
        ret float %result""",
    )


def _helpers(t: str) -> str:
    info, fma = np.finfo(_TYPES[t]), f"@llvm.fma.f{np.finfo(_TYPES[t]).bits}"
    fabs, pair = f"@llvm.fabs.f{info.bits}", f"({t} %a, {t} %b)"
    key = {
        "half": "%key = zext i16 %bits to i32",
        "float": "%key = add i32 %bits, 0",
        "double": "%top = lshr i64 %bits, 29\n%mixed = xor i64 %bits, %top\n%key = trunc i64 %mixed to i32",
    }[t]
    converted = {"half": "fptrunc", "float": "bitcast", "double": "fpext"}[t]
    step, least = (_constant(_AMPLITUDES[t] * float(unit)) for unit in (info.eps, info.smallest_subnormal))

    def moved(inexact: str = f"fcmp one {t} %e, 0.0", error: str = "%e") -> str:
        return f"%inexact = {inexact}\n%r = call {t} @pk.move.{t}({t} %s, {t} {error}, i1 %inexact)\nret {t} %r"

    # The error of a product is lost where it is below the smallest number.
    underflows = f"""%size = call {t} {fabs}({t} %s)
        %low = fcmp olt {t} %size, {_constant(float(info.tiny) / float(info.eps) if t != "half" else float(info.tiny))}
        %some = fcmp one {t} %s, 0.0
        %lost = and i1 %low, %some
        %left = fcmp one {t} %e, 0.0"""
    bodies = {
        f"move.{t}({t} %s, {t} %e, i1 %inexact)": f"""%bits = bitcast {t} %s to i{info.bits}
            {key}
            %drawn = call float @pk.uniform(i32 %key)
            %u = {converted} float %drawn to {t}
            %size = call {t} {fabs}({t} %s)
            %unit = call {t} {fma}({t} %size, {t} {step}, {t} {least})
            %move = call {t} {fma}({t} %unit, {t} %u, {t} %e)
            %moved = fadd {t} %s, %move
            %finite = fcmp olt {t} %size, {_constant(float(info.max) / 2)}
            %on = fcmp one float %drawn, 0.0
            %may = and i1 %finite, %on
            %does = and i1 %may, %inexact
            %r = select i1 %does, {t} %moved, {t} %s
            ret {t} %r""",
        f"fadd.{t}{pair}": f"""%s = fadd {t} %a, %b
            %b2 = fsub {t} %s, %a
            %a2 = fsub {t} %s, %b2
            %ea = fsub {t} %a, %a2
            %eb = fsub {t} %b, %b2
            %e = fadd {t} %ea, %eb
            %inexact = fcmp one {t} %e, 0.0
            %rounded = call {t} @pk.move.{t}({t} %s, {t} %e, i1 %inexact)
            %size = call {t} {fabs}({t} %s)
            %twice = fadd {t} %size, %size
            %whole = call {t} {fabs}({t} %a)
            %cancels = fcmp olt {t} %twice, %whole
            %other = call {t} @pk.move.{t}({t} %a, {t} 0.0, i1 true)
            %left = fadd {t} %other, %b
            %r = select i1 %cancels, {t} %left, {t} %rounded
            ret {t} %r""",
        f"fsub.{t}{pair}": f"%n = fneg {t} %b\n%r = call {t} @pk.fadd.{t}({t} %a, {t} %n)\nret {t} %r",
        f"fmul.{t}{pair}": f"""%s = fmul {t} %a, %b
            %n = fneg {t} %s
            %e = call {t} {fma}({t} %a, {t} %b, {t} %n)
            {underflows}
            {moved("or i1 %left, %lost")}""",
        f"fdiv.{t}{pair}": f"""%s = fdiv {t} %a, %b
            %n = fneg {t} %s
            %rest = call {t} {fma}({t} %n, {t} %b, {t} %a)
            %e = fdiv {t} %rest, %b
            {underflows}
            {moved("or i1 %left, %lost")}""",
        f"nudge.{t}{pair}": f"""%s = fadd {t} %a, %b
            %moved = call {t} @pk.fadd.{t}({t} %a, {t} %b)
            %is_moved = fcmp one {t} %moved, %s
            %by = fsub {t} %moved, %s
            %r = select i1 %is_moved, {t} %by, {t} -0.0
            ret {t} %r""",
        f"math.{t}({t} %s, {t} %a)": moved(f"fcmp one {t} %s, 0.0", "0.0"),
        f"power.{t}({t} %s, {t} %a)": f"""%whole = call {t} @llvm.trunc.f{info.bits}({t} %s)
            {moved(f"fcmp one {t} %s, %whole", "0.0")}""",
        f"root.{t}({t} %s, {t} %a)": f"""%n = fneg {t} %s
            %e = call {t} {fma}({t} %n, {t} %s, {t} %a)
            {moved(error="0.0")}""",
    }
    stored = f"""%s = load {t}, ptr %p, align {info.bits // 8}
        %r = call {t} @pk.math.{t}({t} %s, {t} %s)
        store {t} %r, ptr %p, align {info.bits // 8}
        ret void"""
    functions = [_function(t, signature, body) for signature, body in bodies.items()]
    return "\n".join([*functions, _function("void", f"stored.{t}(ptr %p)", stored)])


def _narrow(wide: str, t: str) -> str:
    body = f"""%s = fptrunc {wide} %a to {t}
        %back = fpext {t} %s to {wide}
        %rest = fsub {wide} %a, %back
        %e = fptrunc {wide} %rest to {t}
        %inexact = fcmp one {wide} %rest, 0.0
        %r = call {t} @pk.move.{t}({t} %s, {t} %e, i1 %inexact)
        ret {t} %r"""
    return _function(t, f"narrow.{wide}.{t}({wide} %a)", body)


def _shortened(dropped: int) -> str:
    """Moves a float that is about to lose its last bits, by the epsilon of what is left."""
    body = f"""%bits = bitcast float %a to i32
        %drawn = call float @pk.uniform(i32 %bits)
        %share = fmul float %drawn, {_constant(2.0 ** (dropped - 23))}
        %moved = call float @llvm.fma.f32(float %a, float %share, float %a)
        %low = and i32 %bits, {2**dropped - 1}
        %inexact = icmp ne i32 %low, 0
        %r = select i1 %inexact, float %moved, float %a
        ret float %r"""
    return _function("float", f"shortened.{dropped}(float %a, float %unused)", body)


def _untruncated() -> str:
    body = """%moved = call float @pk.shortened.13(float %whole, float %whole)
        %is_moved = fcmp one float %moved, %whole
        %r = select i1 %is_moved, float %moved, float %part
        ret float %r"""
    return _function("float", "untruncated(float %part, float %whole)", body)
