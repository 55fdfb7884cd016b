"""The commonest float functions, for vectors. Fibers use them too, so that both ways round alike."""

from porting_kit import machine

_NAMES = ("expf", "logf", "sinf", "cosf", "rsqrtf")
ROUTINES = frozenset(f"@pk.{name}" for name in _NAMES)
RENAMED = {old: f"@pk.{name}" for name in _NAMES for old in (f"@{name}", f"@llvm.{name[:-1]}.f32")}
RENAMED["@pk_rsqrtf"] = RENAMED.pop("@rsqrtf")
DECLARATIONS = "".join(f"declare float {name}(float) nounwind willreturn memory(none)\n" for name in sorted(ROUTINES))


def definitions() -> str:
    """Each routine for one float, and as `name.N` for N of them. All but one are glibc's."""
    letter, native = machine.vector_abi()
    part, lines = f"<{native} x float>", []
    for name in _NAMES:
        routine = f"@_ZGV{letter}N{native}v_{name}"
        lines += [
            _reciprocal_root(routine, native)
            if name == "rsqrtf"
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
