"""Rewrites AMDGCN's own idioms in the engine's terms, so that the rest of the lowering serves both dialects."""

from collections.abc import Iterator
from dataclasses import replace

from porting_kit.engine import ir
from porting_kit.engine.amd import assembly, atomics
from porting_kit.engine.targets import MANAGED_STORAGE

_OURS = "@pk.llvm."  # see device/engine.h
_WAVE_BARRIER = f"{_OURS}amdgcn.wave.barrier"
_BARRIERS = frozenset({"@llvm.amdgcn.s.barrier", "@llvm.amdgcn.wave.barrier"})
# AMD's back end holds to an error bound under these, where the CPU's takes them as leave to estimate.
_FAST_MATH = frozenset({"fast", "afn", "arcp", "reassoc", "contract", "nnan", "ninf", "nsz"})
_THE_ENGINES = ("@malloc", "@free", "@__assert_fail")
_SPIN_ON = "declare void @pk_spin_on(ptr, i1 zeroext)\n"


def own_code(module: ir.Module) -> ir.Module:
    """One file's, without the functions that the engine has itself. The header defines those in every file."""
    dropped = [function for function in module.functions if function.symbol in _THE_ENGINES]
    return replace(
        module,
        functions=tuple(function for function in module.functions if function.symbol not in _THE_ENGINES),
        declarations=(*module.declarations, *(function.declaration() for function in dropped)),
    )


def adapted(module: ir.Module) -> ir.Module:
    """`module` has one address space, and `device/` and AMD's libraries linked in."""
    ours = {function.symbol for function in module.functions if function.symbol.startswith(_OURS)}
    debug = ir.DebugInfo(module.metadata)
    module = module.with_functions(_function(function, ours, debug) for function in module.functions)
    module = module.redirected({f"@llvm.{symbol.removeprefix(_OURS)}": symbol for symbol in ours})
    module = replace(module, globals=tuple(_variable(variable, module) for variable in module.globals))
    # What LLVM knows of an instruction across lanes is not true of the calls that stand for it.
    module = module.without_attributes(lambda word, group: word.startswith("memory(") and "convergent" in group)
    roots = [kernel.symbol for kernel in module.kernels]
    roots += [
        variable.symbol
        for variable in module.globals
        if variable.externally_initialized or "pk_element" in variable.symbol
    ]
    return module.plus(ir.read_module(_SPIN_ON)).pruned(roots)


def _variable(variable: ir.Global, module: ir.Module) -> ir.Global:
    if "extern_weak" in variable.prefix:
        return replace(variable, prefix=(), value="zeroinitializer")  # threadIdx and its like, which hold nothing
    if variable.type == "ptr" and (storage := _managed_storage(variable, module)):
        # The loader would point it there.
        return ir.Global(variable.symbol, ("internal",), True, "ptr", storage)
    return variable


def _managed_storage(pointer: ir.Global, module: ir.Module) -> str | None:
    managed = (variable.symbol for variable in module.globals if MANAGED_STORAGE in variable.symbol)
    return next((symbol for symbol in managed if symbol.replace(MANAGED_STORAGE, "") == pointer.symbol), None)


def _function(function: ir.Function, ours: set[str], debug: ir.DebugInfo) -> ir.Function:
    is_library = debug.is_library(debug.of(function.node))
    is_barrier = is_library and not _BARRIERS.isdisjoint(function.references)
    checks_mask = is_library and "_sync" in function.symbol
    body: list[ir.Instruction] = []
    for number, instruction in enumerate(one.without_flags(_FAST_MATH) for one in function.body):
        if instruction.operation == "fence":
            body += _fence(instruction, is_barrier)
        elif instruction.callee == "@llvm.trap" and checks_mask:
            body.append(instruction.renamed({instruction.callee: f"{_OURS}trap.of.mask"}))
        elif instruction.callee.startswith("@llvm.frexp.") and f"{_OURS}{instruction.callee[6:]}.0" in ours:
            body += _in_parts(instruction, f"%part.{number}")
        elif access := assembly.as_access(instruction, f"%narrow.{number}"):
            body += access
        elif atomics.is_atomic(instruction):
            body += atomics.adapted(instruction, not is_library, f"%exchange.{number}")
        else:
            body.append(instruction)
    return function.with_body(body)


def _fence(fence: ir.Instruction, in_barrier: bool) -> Iterator[ir.Instruction]:
    """A wavefront moves in step, so its lanes meet at any fence. A tile's sync() is no more than that."""
    is_narrow = fence.scope.startswith(atomics.WITHIN_A_BLOCK)
    if in_barrier and is_narrow:
        return
    (plain,) = ir.code('fence syncscope("singlethread") seq_cst' if is_narrow else "fence seq_cst")
    yield from [plain, *ir.code(f"call void {_WAVE_BARRIER}(){fence.debug_note}"), plain]


def _in_parts(call: ir.Instruction, own: str) -> list[ir.Instruction]:
    """Split loops have no vector of pairs."""
    (given,), pair, name = call.call.arguments, call.call.type, _OURS + call.callee.removeprefix("@llvm.")
    return ir.code(
        f"{own}.0 = call {given.type} {name}.0({given}){call.debug_note}",
        f"{own}.1 = call i32 {name}.1({given}){call.debug_note}",
        f"{own} = insertvalue {pair} poison, {given.type} {own}.0, 0",
        f"{call.result} = insertvalue {pair} {own}, i32 {own}.1, 1",
    )
