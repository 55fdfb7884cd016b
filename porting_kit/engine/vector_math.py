"""The commonest float functions, for vectors. Fibers use them too, so that both ways round alike."""

import math
import struct

from porting_kit import machine

_NAMES = ("expf", "logf", "sinf", "cosf", "rsqrtf")
ROUTINES = frozenset(f"@pk.{name}" for name in _NAMES)
RENAMED = {old: f"@pk.{name}" for name in _NAMES for old in (f"@{name}", f"@llvm.{name[:-1]}.f32")}
RENAMED["@pk_rsqrtf"] = RENAMED.pop("@rsqrtf")
DECLARATIONS = "".join(f"declare float {name}(float) nounwind willreturn memory(none)\n" for name in sorted(ROUTINES))


def definitions() -> str:
    """Each routine for one float, and as `name.N` for N of them. All but two are glibc's."""
    letter, native = machine.vector_abi()
    part, lines = f"<{native} x float>", []
    for name in _NAMES:
        routine = f"@_ZGV{letter}N{native}v_{name}"
        lines += [
            _OWN[name](routine, native)
            if name in _OWN
            else f"declare {part} {routine}({part}) nounwind willreturn memory(none)",
            f"define internal float @pk.{name}(float %x) nounwind {{",
            f"  %all = insertelement {part} splat (float 1.0), float %x, i64 0",
            f"  %results = call {part} {routine}({part} %all)",
            f"  %result = extractelement {part} %results, i64 0",
            "  ret float %result\n}",
        ]
        for width in (16, 32, 64):
            whole, joined = f"<{width} x float>", "poison"
            lines.append(f"define internal {whole} @pk.{name}.{width}({whole} %x) nounwind alwaysinline {{")
            for at in range(0, width, native):
                suffixes = f"v{native}f32", f"v{width}f32"
                lines += [
                    f"  %in{at} = call {part} @llvm.vector.extract.{suffixes[0]}.{suffixes[1]}({whole} %x, i64 {at})",
                    f"  %out{at} = call {part} {routine}({part} %in{at})",
                    f"  %joined{at} = call {whole} @llvm.vector.insert.{suffixes[1]}.{suffixes[0]}"
                    f"({whole} {joined}, {part} %out{at}, i64 {at})",
                ]
                joined = f"%joined{at}"
            lines.append(f"  ret {whole} {joined}\n}}")
    return "\n".join([*lines, ""])


def _reciprocal_root(routine: str, width: int) -> str:
    """Within 2 units in the last place, as CUDA's is. One step of Newton's brings AVX-512's estimate there."""
    v = f"<{width} x float>"
    header = f"define internal {v} {routine}({v} %x) nounwind alwaysinline"
    if width != 16:
        return f"""{header} {{
  %root = call {v} @llvm.sqrt.v{width}f32({v} %x)
  %result = fdiv {v} splat (float 1.0), %root
  ret {v} %result
}}"""
    # The step gives NaN for 0 and for infinity, of which the estimate is exact.
    return f"""{header} {{
  %guess = call {v} @llvm.x86.avx512.rsqrt14.ps.512({v} %x, {v} zeroinitializer, i16 -1)
  %root = fmul {v} %x, %guess
  %half = fmul {v} %guess, splat (float -0.5)
  %error = call {v} @llvm.fma.v16f32({v} %root, {v} %guess, {v} splat (float -1.0))
  %better = call {v} @llvm.fma.v16f32({v} %error, {v} %half, {v} %guess)
  %failed = fcmp uno {v} %better, zeroinitializer
  %result = select <16 x i1> %failed, {v} %guess, {v} %better
  ret {v} %result
}}"""


def _exponential(routine: str, width: int) -> str:
    """Within CUDA's 2 units in the last place. glibc's goes lane by lane below -87, where a softmax often is."""
    v, whole = f"<{width} x float>", f"<{width} x i32>"

    def constant(value: float) -> str:
        return f"splat (float 0x{struct.pack('>d', struct.unpack('f', struct.pack('f', value))[0]).hex()})"

    def multiply_add(*operands: str) -> str:
        return f"call {v} @llvm.fmuladd.v{width}f32({', '.join(f'{v} {own}' for own in operands)})"

    # e^x = 2^n e^r. The first part of ln 2 is short enough for its product with n to be exact.
    rounder, high = 1.5 * 2**23, 355 / 512
    series = "\n".join(
        f"  %sum{power} = {multiply_add(f'%sum{power + 1}', '%r', constant(1 / math.factorial(power)))}"
        for power in reversed(range(7))
    )
    return f"""define internal {v} {routine}({v} %x) nounwind alwaysinline {{
  %is_low = fcmp olt {v} %x, {constant(-105)}
  %raised = select <{width} x i1> %is_low, {v} {constant(-105)}, {v} %x
  %is_high = fcmp ogt {v} %raised, {constant(89)}
  %within = select <{width} x i1> %is_high, {v} {constant(89)}, {v} %raised
  %shifted = {multiply_add("%within", constant(math.log2(math.e)), constant(rounder))}
  %n = fsub {v} %shifted, {constant(rounder)}
  %coarse = {multiply_add("%n", constant(-high), "%within")}
  %r = {multiply_add("%n", constant(high - math.log(2)), "%coarse")}
  %sum7 = bitcast {v} {constant(1 / math.factorial(7))} to {v}
{series}
  %bits = bitcast {v} %shifted to {whole}
  %biased = add {whole} %bits, splat (i32 {2 * 127 - struct.unpack("i", struct.pack("f", rounder))[0]})
  %half = lshr {whole} %biased, splat (i32 1)
  %rest = sub {whole} %biased, %half
  %half_bits = shl {whole} %half, splat (i32 23)
  %rest_bits = shl {whole} %rest, splat (i32 23)
  %first = bitcast {whole} %half_bits to {v}
  %second = bitcast {whole} %rest_bits to {v}
  %scaled = fmul {v} %sum0, %first
  %result = fmul {v} %scaled, %second
  ret {v} %result
}}"""


_OWN = {"rsqrtf": _reciprocal_root, "expf": _exponential}
