"""Puts the counter's calls into a module for the CPU. See counter/counter.cpp, and docs/cost.md for what counts."""

import itertools
from collections import Counter
from collections.abc import Iterator

from porting_kit.engine import addresses, instrumentation, ir, passes
from porting_kit.engine.ir import mangling

# As counter.cpp numbers them.
_HALF, _FLOAT, _DOUBLE, _MATRIX = range(4)
_KINDS = {"half": _HALF, "bfloat": _HALF, "float": _FLOAT, "double": _DOUBLE}
# What any compiler for a GPU would leave out is not counted: repeated loads, invariants and dead code.
_PASSES = "sroa,early-cse<memssa>,loop-mssa(loop-rotate,licm),early-cse<memssa>,adce"
_ARITHMETIC = frozenset({"fadd", "fsub", "fmul", "fdiv", "frem"})
_MATRIX_INSTRUCTIONS = ("@pk.llvm.amdgcn.mfma", "@pk.llvm.amdgcn.wmma")
_MATRIX_FILES = ("/pk/tensor_cores.h", "/ptx_matrices.h")
_DECLARATIONS = """
declare void @pk_count_access(ptr, i64, i1 zeroext, i1 zeroext, i8 zeroext) nounwind memory(inaccessiblemem: readwrite)
declare void @pk_count_operations(i32, i64) nounwind memory(inaccessiblemem: readwrite)
"""


def instrumented(module: ir.Module, optimise: passes.Optimiser) -> str:
    apart = {function.symbol for function in module.functions if _is_kept_apart(function)}
    module = passes.inlined(module, _PASSES, optimise, apart)
    counting = _Counting(module)
    shared = [variable for variable in module.globals if variable.is_thread_local and variable.value]
    module = module.with_functions(map(counting.function, module.functions))
    return module.without_debug_info().text() + _DECLARATIONS + instrumentation.listing(shared)


def _is_kept_apart(function: ir.Function) -> bool:
    """A math function is one operation, however its library works it out."""
    is_real = _scalar(function.return_type)[0] in _KINDS
    return function.symbol.startswith(_MATRIX_INSTRUCTIONS) or (
        is_real and bool(mangling.OF_MATH_LIBRARY.match(function.symbol))
    )


def _scalar(kind: str) -> tuple[str, int]:
    """And how many of it."""
    vector = mangling.VECTOR.fullmatch(kind)
    return (vector[2], int(vector[1])) if vector else (kind, 1)


class _Counting:
    def __init__(self, module: ir.Module) -> None:
        self._debug, self._types = ir.DebugInfo(module.metadata), ir.Types(module)
        self._sites = itertools.cycle(range(128))

    def function(self, function: ir.Function) -> ir.Function:
        is_matrix = function.symbol.startswith(_MATRIX_INSTRUCTIONS)
        if _is_kept_apart(function) and not is_matrix:
            return function
        return function.with_body(self._body(function, is_matrix))

    def _body(self, function: ir.Function, is_matrix: bool) -> Iterator[ir.Instruction]:
        defined, counts = {own.result: own for own in function.body}, Counter[int]()
        for instruction in function.body:
            if found := self._operations(instruction):
                counts[_MATRIX if is_matrix else found[0]] += found[1]
            if (
                instruction.operation in {"br", "switch", "ret", "unreachable"}
                or instruction.callee == "@pk_exit_thread"
            ):
                yield from ir.code(
                    *(f"call void @pk_count_operations(i32 {kind}, i64 {counts[kind]})" for kind in counts)
                )
                counts.clear()
            for pointer, size, reads, writes in self._accesses(instruction):
                origin = defined.get(base := addresses.base(pointer, defined))
                is_own = base.startswith("@pk_") and base != "@pk_dynamic_shared"
                if not is_own and not (origin and origin.operation == "alloca"):
                    given = f"ptr {pointer}, i64 {size}, i1 {int(reads)}, i1 {int(writes)}, i8 {next(self._sites)}"
                    yield from ir.code(f"call void @pk_count_access({given})")
            is_texel = instruction.callee in instrumentation.TEXEL_READS | instrumentation.TEXEL_WRITES
            yield instruction.with_pointer("-1", str(next(self._sites))) if is_texel else instruction

    def _accesses(self, instruction: ir.Instruction) -> Iterator[tuple[str, str, bool, bool]]:
        if access := instruction.access:
            size = str(self._types[access.type].size)
            yield access.pointer, size, instruction.operation != "store", instruction.operation != "load"
        elif instruction.callee.startswith(instrumentation.COPIES) and instruction.note(
            "dbg"
        ):  # not the engine's fills
            to, source, count = instruction.call.arguments[:3]
            yield from [(source.value, count.value, True, False)] if source.type == "ptr" else []
            yield to.value, count.value, False, True

    def _operations(self, instruction: ir.Instruction) -> tuple[int, int] | None:
        """Their kind, and how many."""
        if instruction.operation in _ARITHMETIC:
            result, each = instruction.pair[0].type, 1
        elif instruction.access and instruction.access.update in _ARITHMETIC:
            result, each = instruction.access.type, 1
        elif mangling.FUSED.fullmatch(instruction.callee) or mangling.MATH.fullmatch(instruction.callee):
            result, each = instruction.call.type, 1 + bool(mangling.FUSED.fullmatch(instruction.callee))
        else:
            return None
        element, count = _scalar(result)
        if element not in _KINDS:
            return None
        kind = self._kind(instruction, _KINDS[element])
        return None if kind == _MATRIX and each == 1 else (kind, each * count)  # the hardware's sums begin with C

    def _kind(self, instruction: ir.Instruction, by_type: int) -> int:
        place = instruction.note("dbg")
        if any(file.endswith(_MATRIX_FILES) for file, _ in self._debug.places(place)[:1]):
            return _MATRIX
        function = self._debug.function_of(place)
        # Such a function may compute with floats in their place.
        is_narrow = self._debug.is_library(function) and mangling.OF_NARROW_FLOATS.search(
            function.get("linkageName", "")
        )
        return _HALF if is_narrow else by_type
