"""Writes the matrix instructions that a program uses, as instances of the templates in device/matrices.h.

There are some fifty, and each is large. One that is not written here is refused at its line.
"""

from collections.abc import Iterable

from porting_kit.engine import ir
from porting_kit.engine.ir import mangling

_FORMATS = {"f16": "Half", "bf16": "Bfloat", "f32": "Single", "xf32": "Xf32", "f64": "Double"}
_FORMATS |= {"i8": "Integer<8>", "iu8": "Integer<8>", "iu4": "Integer<4>"}
_SCALARS = {"i1": "bool", "i16": "short", "i32": "int", "i64": "long", "half": "_Float16", "bfloat": "__bf16"}


def source(modules: Iterable[ir.Module]) -> str:
    """Nothing if they use none."""
    declared = {function.symbol: function for module in modules for function in module.declarations}
    lines = [
        _definition(declared[symbol], body) for symbol in sorted(declared) if (body := _template(declared[symbol]))
    ]
    return "\n".join(['#include "matrices.h"', *lines, ""]) if lines else ""


def _template(declaration: ir.Function) -> str | None:
    if found := mangling.mfma(declaration.symbol, _FORMATS):
        return f"mfma<{found['size']}, {found['depth']}, {_FORMATS[found['format']]}>"
    if not (found := mangling.wmma(declaration.symbol, _FORMATS)):
        return None
    # With 64 lanes, which HIP does not use on RDNA, each holds half as many sums.
    is_narrow, sums = found["sum"].endswith("16"), declaration.return_type
    if sums.startswith("<4 x") or (is_narrow and sums != declaration.parameters[0].type):
        return None
    if is_narrow:
        return f"narrow_wmma<{_FORMATS[found['format']]}, {int(bool(found['tied']))}>"
    return f"{'integer_' * (found['sum'] == 'i32')}wmma<{_FORMATS[found['format']]}>"


def _definition(declaration: ir.Function, template: str) -> str:
    names = [f"operand{index}" for index in range(len(declaration.parameters))]
    parameters = (f"{_in_cpp(own.type)} {name}" for own, name in zip(declaration.parameters, names, strict=True))
    head = f'INTRINSIC(auto, "{declaration.symbol.removeprefix("@llvm.")}", ({", ".join(parameters)}))'
    return f"{head} {{ return {template}({', '.join(names)}); }}"


def _in_cpp(kind: str) -> str:
    if vector := mangling.VECTOR.fullmatch(kind):
        return f"Vector<{_in_cpp(vector[2])}, {vector[1]}>"
    return _SCALARS.get(kind, kind)
