"""Gives a float that does not fit its integer the result of NVIDIA's `cvt.rzi`, where C++ gives it none."""

import re

from porting_kit.engine.ir import Function

_CAST = re.compile(r"  (%\d+) = fpto([su])i (float|double) (\S+) to i(8|16|32|64)\b")


def saturate(function: Function) -> None:
    body = []
    for line in function.body:
        body += _saturated(*found.groups()) if (found := _CAST.match(line)) else [line]
    function.body = body


def _saturated(result: str, sign: str, source: str, value: str, wanted: str) -> list[str]:
    """A char or a short is the low part of an int. LLVM's own `fptosi.sat` would take a vector lane by lane."""
    bits, own = max(32, int(wanted)), f"%cast.{result[1:]}"
    least, beyond = (-(1 << bits - 1), 1 << bits - 1) if sign == "s" else (0, 1 << bits)
    of_nan = 1 << bits - 1 if bits == 64 or source == "double" else 0
    lines = [f"  {own}.0 = fpto{sign}i {source} {value} to i{bits}"]
    for step, (test, given) in enumerate(
        [
            (f"ole {source} {value}, {least}.0", least),
            (f"oge {source} {value}, {beyond}.0", beyond - 1),
            (f"uno {source} {value}, 0.0", of_nan),
        ]
    ):
        lines.append(f"  {own}.if{step} = fcmp {test}")
        lines.append(f"  {own}.{step + 1} = select i1 {own}.if{step}, i{bits} {given}, i{bits} {own}.{step}")
    return [*lines, f"  {result} = {'trunc' if int(wanted) < bits else 'bitcast'} i{bits} {own}.3 to i{wanted}"]
