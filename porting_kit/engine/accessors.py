"""Says through which SYCL accessor a pointer came, so that the checker can hold it to that one's range and mode."""

from porting_kit.engine import ir
from porting_kit.engine.ir import mangling

# It gives back its first argument, the start of the accessor's range. The three extents and whether it writes follow.
MARK = "@pk.accessor"
_DECLARATION = f"declare ptr {MARK}(ptr, i64, i64, i64, i1) nounwind willreturn memory(none)"


def marked(module: ir.Module) -> ir.Module:
    return module.with_functions(map(_marked, module.functions)).plus(ir.read_module(_DECLARATION))


def _marked(function: ir.Function) -> ir.Function:
    """DPC++'s accessor starts with its offset and then its range, and reaches its data by one function."""
    if not (accessor := mangling.accessor_of_pointer_getter(function.symbol)):
        return function
    (axes, writes), this, (*body, end) = accessor, function.parameters[0].name, function.body
    for axis in range(axes):
        body += ir.code(
            f"%extent.{axis}.at = getelementptr i64, ptr {this}, i64 {axes + axis}",
            f"%extent.{axis} = load i64, ptr %extent.{axis}.at",
        )
    extents = ", ".join(f"i64 %extent.{axis}" if axis < axes else "i64 1" for axis in range(3))
    mark = f"%marked = call ptr {MARK}({end.operand(0)}, {extents}, i1 {int(writes)})"
    return function.with_body([*body, *ir.code(mark, "ret ptr %marked")])
