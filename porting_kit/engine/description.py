"""What a comparison needs to know of a program's device code."""

import graphlib
from collections import Counter

from porting_kit.engine import ir, random_rounding
from porting_kit.engine.targets import split_copy
from porting_kit.recording.layout import DeviceCode

OF_LANES = frozenset({"@pk_meet_active", "@pk_converge", "@pk_warp_size", "@pk_lane"})
_CAPTURE = "%_arg_"  # how DPC++ names the parameter for what a lambda captures
DEVICE_GLOBAL_SIZE = "sycl-device-global-size"  # an attribute


def describe(module: ir.Module, debug: ir.DebugInfo) -> DeviceCode:
    signatures = {
        split_copy(kernel.symbol)[0]: tuple(debug.parameter_types(debug.of(kernel.node))) for kernel in module.kernels
    }
    for witness in (function for function in module.functions if "pk_element" in function.symbol):
        debug.parameter_types(debug.of(witness.node))
    symbols, recorded = {}, {}
    for name, variable in variables(module, debug):
        declared = debug.of(variable.node)["type"]
        symbols[name] = debug.describe(declared)
        changes = not variable.constant or (variable.externally_initialized and not debug.is_const(declared))
        # Any other device_global only points to the memory that DPC++ allocates for it.
        changes &= not module.attribute(variable, DEVICE_GLOBAL_SIZE) or is_of_image(variable, module)
        recorded[name] = changes and not debug.layouts[symbols[name]].name.startswith("texture<")
    formats = {
        instruction.call.arguments[0].value for instruction in module.instructions if instruction.callee == "@vprintf"
    }
    whole_lines = {variable.symbol for variable in module.globals if (variable.string or "").endswith("\n")}
    return DeviceCode(
        debug.layouts,
        signatures,
        symbols,
        *_kinds_of_atomics(module),
        uses_lanes=not module.references.isdisjoint(OF_LANES),
        recorded=tuple(name for name in recorded if recorded[name]),
        rounds=random_rounding.rounds(module),
        ordering_kernels=_ordering_kernels(module),
        recurses=_recurses(module),
        infers_fragments="@pk_inferred_layout" in module.references,
        prints=bool(formats),
        prints_fragments=bool(formats - whole_lines),
        captures={
            split_copy(kernel.symbol)[0]: tuple(own.name.removeprefix(_CAPTURE) for own in kernel.parameters)
            for kernel in module.kernels
            if any(own.name.startswith(_CAPTURE) for own in kernel.parameters)
        },
    )


def is_of_image(device_global: ir.Global, module: ir.Module) -> bool:
    groups = (module.attributes.get(word, ()) for trait in device_global.traits for word in trait.split())
    return any(attribute.startswith('"sycl-device-image-scope"') for group in groups for attribute in group)


def variables(module: ir.Module, debug: ir.DebugInfo) -> list[tuple[str, ir.Global]]:
    """The program's own device variables, each with a name that no other in its copy of the code has."""
    found, seen = [], Counter[tuple[str, int]]()
    in_memory = (
        variable
        for variable in module.globals
        if variable.space in {ir.GLOBAL_SPACE, ir.CONSTANT_SPACE} and variable.value
    )
    described = [(variable, debug.of(variable.node)) for variable in in_memory]
    # clang emits the instances of a variable template in no fixed order, and they share one name.
    for variable, about in sorted(described, key=lambda pair: (int(pair[1].get("line", 0)), pair[0].symbol)):
        if "name" in about and not variable.symbol.startswith("@_ZZ"):  # not a static local
            seen[key := (about["name"], split_copy(variable.symbol)[1])] += 1
            found.append((f"{about['name']}#{seen[key]}".removesuffix("#1"), variable))
    return found


def _kinds_of_atomics(module: ir.Module) -> tuple[bool, bool]:
    """Whether the order of atomics can change rounding, and whether it can change where results go."""
    rounding = any(instruction.access and instruction.access.update == "fadd" for instruction in module.instructions)
    for name in map(_atomic_name, module.references):
        # The last is for a pointer to one of the narrow floats, whose names begin with underscores.
        rounding |= name.startswith(("CAS", "Exch")) or name.removeprefix("AddP").lstrip("0123456789")[:2] == "__"
    return rounding, any(map(_uses_atomics_result, module.functions))


def _uses_atomics_result(function: ir.Function) -> bool:
    results = {instruction.result for instruction in function.body if _atomic_name(instruction.callee)[:1].isupper()}
    return bool(results) and any(not results.isdisjoint(instruction.values) for instruction in function.body)


def _recurses(module: ir.Module) -> bool:
    try:
        graphlib.TopologicalSorter(
            {own.symbol: {step.callee for step in own.body} for own in module.functions}
        ).prepare()
    except graphlib.CycleError:
        return True
    return False


def _ordering_kernels(module: ir.Module) -> tuple[str, ...]:
    ordering = {function.symbol for function in module.functions if _uses_atomics_result(function)}
    ordering |= {symbol for symbol in module.references if _atomic_name(symbol).startswith(("CAS", "Exch"))}
    kernels = (kernel for kernel in module.kernels if ordering and ordering & module.reachable(kernel))
    return tuple(split_copy(kernel.symbol)[0] for kernel in kernels)


def _atomic_name(symbol: str) -> str:
    """What follows `atomic` in a mangled name."""
    name = symbol.removeprefix("@_Z").lstrip("0123456789")
    return name.removeprefix("atomic") if name.startswith("atomic") else ""
