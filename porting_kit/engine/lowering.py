"""Turns the IR that clang made for a GPU into a module for the CPU, with the tables that the runtime reads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from porting_kit.engine import (
    casts,
    child_launches,
    convergence,
    counting,
    coverage,
    description,
    indirect_calls,
    instrumentation,
    ir,
    local_variables,
    passes,
    polling,
    random_rounding,
    refusals,
    split,
    undefined_arithmetic,
    updates,
    vector_math,
)
from porting_kit.engine.kernels import KernelFacts, facts_of
from porting_kit.engine.retargeting import initial_value, retargeted
from porting_kit.engine.runtime_tables import Tables, entry
from porting_kit.engine.targets import MANAGED_STORAGE, Target, split_copy
from porting_kit.errors import BuildError
from porting_kit.recording.layout import DeviceCode

# `checked` has the checker in its fibers, and records coverage. `rounding` rounds at random.
# `counting` counts bytes and operations.
Form = Literal["plain", "checked", "rounding", "counting"]

_TEXTURE_HANDLE = "@llvm.nvvm.texsurf.handle.internal"


@dataclass(frozen=True)
class Lowered:
    """`managed` names the variables whose storage the host's object file must export."""

    text: str
    managed: tuple[str, ...]
    code: DeviceCode


def lower(
    module: ir.Module,
    dialect: str,
    targets: Sequence[Target],
    optimise: passes.Optimiser,
    form: Form,
    splits_loops: bool,
    facts: Mapping[str, KernelFacts] | None,
) -> Lowered:
    """`module` has one address space. There are `targets` if it was made from AMD's headers.

    Every kernel can run on fibers. With `splits_loops`, each that can have a vector form gets that too. `facts` are
    by kernel, and by default what the debug information says.
    """
    debug = ir.DebugInfo(module.metadata)
    module = module.with_functions(map(_with_texture_handles, module.functions))
    refusals.refuse_the_gpus_own(module)
    module = child_launches.with_stubs(module)
    managed, code = _managed_symbols(module), description.describe(module, debug)
    facts = facts or {kernel.symbol: facts_of(kernel, module, debug) for kernel in module.kernels}
    splits, groups, table = dict[str, split.Split](), "", ""
    if (too_large := passes.too_large_to_inline(module)) and form in {"checked", "counting"}:
        raise BuildError(f"the device code is too large to {'check' if form == 'checked' else 'count'}")
    if form == "counting":
        module, splits_loops = instrumentation.without_marks(module), False
    if form == "checked":
        module, regions, table = coverage.instrumented(module, debug, facts)
        code = replace(code, regions=regions)
        splits_loops &= "@malloc" not in module.references  # the checker must see every allocation
    unsaturated, module = module, _saturated(module, targets)
    if form == "rounding":
        module = random_rounding.instrumented(module)
    own = [kernel for kernel in module.kernels if not facts[kernel.symbol].of_library]
    if splits_loops and (own := [kernel for kernel in own if kernel.symbol not in too_large]):
        part = module if own == module.kernels else module.pruned(function.symbol for function in own)
        part = instrumentation.without_marks(part) if dialect == "sycl" else part
        part = retargeted(part, debug, managed, False)
        splits, groups = _split(own, part, dialect, facts, targets, optimise, with_full=form == "plain")
    splits |= dict.fromkeys(too_large, split.Split(why="it is too large"))
    names: list[str] = []
    if form == "checked":
        module = _saturated(undefined_arithmetic.noted(unsaturated, debug), targets) if dialect == "cuda" else module
        module = module.with_functions(local_variables.marked(function, debug, names) for function in module.functions)
    elif form != "counting":
        module = updates.instrumented(module)
    module = convergence.instrumented(polling.instrumented(module, bool(targets)), in_step=bool(targets))

    tables = _tables(module, debug, code, managed, facts, splits).text(
        dialect, "@pk_grid_barrier" in module.references, targets
    )
    differs = any(target.copy for target in targets)
    code = replace(
        code,
        uses_lanes=differs or not module.references.isdisjoint(description.OF_LANES),
        required_lanes=tuple(sorted({own.lanes for own in facts.values()} - {0})),
        is_sycl=dialect == "sycl",
    )
    for_cpu = indirect_calls.guarded(retargeted(module, debug, managed, form == "checked"))
    added = vector_math.definitions() + tables + table
    if form == "checked":
        whole = for_cpu.plus(ir.read_module(added + local_variables.MARKS))
        vector_forms = {symbol for own in splits.values() for symbol in own.functions}
        result = instrumentation.instrument(whole, names, optimise, dialect, groups, vector_forms)
        text, code = result.text, replace(code, sites=result.sites, shared=result.shared)
    elif form == "counting":
        kept = passes.keeping(_shared_variables(module))
        text = counting.instrumented(for_cpu.plus(ir.read_module(added + kept)), optimise)
    else:
        text = for_cpu.without_debug_info().text() + added + groups + passes.keeping(_shared_variables(module))
    code = replace(code, architectures=tuple(target.name for target in targets))
    return Lowered(text, tuple(map(ir.plain_name, sorted(managed))), code)


def _saturated(module: ir.Module, targets: Sequence[Target]) -> ir.Module:
    return module.with_functions(casts.saturated(function, bool(targets)) for function in module.functions)


def _tables(
    module: ir.Module,
    debug: ir.DebugInfo,
    code: DeviceCode,
    managed: set[str],
    facts: Mapping[str, KernelFacts],
    splits: dict[str, split.Split],
) -> Tables:
    tables = Tables()
    for kernel in module.kernels:
        why = "it is library code" if facts[kernel.symbol].of_library else "the vectorized code did not compile"
        tables.add_kernel(kernel, facts[kernel.symbol], module, splits.get(kernel.symbol, split.Split(why=why)))
    for name, variable in description.variables(module, debug):
        initial = variable.symbol if MANAGED_STORAGE in variable.symbol else "null"
        initial = initial_value(variable.symbol) if variable.symbol in managed else initial
        tables.add_variable(variable, name, name in code.recorded, initial)
    for variable in module.globals:
        changes = variable.value and (not variable.constant or variable.externally_initialized)
        if changes and variable.space != ir.SHARED_SPACE and not variable.symbol.startswith(("@llvm.", "@pk")):
            tables.add_storage(variable)
    return tables


def _split(
    kernels: list[ir.Function],
    for_cpu: ir.Module,
    dialect: str,
    facts: Mapping[str, KernelFacts],
    targets: Sequence[Target],
    optimise: passes.Optimiser,
    with_full: bool,
) -> tuple[dict[str, split.Split], str]:
    entries, text = {}, vector_math.DECLARATIONS
    for number, kernel in enumerate(kernels):
        lanes = {target.lanes for target in targets if target.copy == split_copy(kernel.symbol)[1]}
        lanes = lanes or {facts[kernel.symbol].lanes} - {0} or ({32} if dialect == "cuda" else {32, 64})
        entries[kernel.symbol] = split.Entry(f"@pk.thread.{number}", tuple(sorted(lanes)))
        text += entry(entries[kernel.symbol].symbol, kernel)
    return split.split(for_cpu.without_debug_info().plus(ir.read_module(text)), entries, optimise, with_full)


def _shared_variables(module: ir.Module) -> list[str]:
    """LLVM must not conclude that nothing changes these while a group is suspended."""
    return [variable.symbol for variable in module.globals if variable.space == ir.SHARED_SPACE and variable.value]


def _with_texture_handles(function: ir.Function) -> ir.Function:
    """A texture reference's variable holds its handle."""
    if not any(symbol.startswith(_TEXTURE_HANDLE) for symbol in function.references):
        return function
    return function.with_body(
        ir.code(f"{instruction.result} = load i64, {instruction.call.arguments[0]}{instruction.notes}")[0]
        if instruction.callee.startswith(_TEXTURE_HANDLE)
        else instruction
        for instruction in function.body
    )


def _managed_symbols(module: ir.Module) -> set[str]:
    marks = {variable.symbol for variable in module.globals if variable.string == "pk.managed"}
    annotations = (
        row for variable in module.globals if variable.symbol == "@llvm.global.annotations" for row in variable.rows
    )
    return {row[0] for row in annotations if row[1] in marks}
