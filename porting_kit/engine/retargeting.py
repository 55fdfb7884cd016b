"""Rewrites a GPU's module as one for the CPU: shared variables become thread-local, and all is internal."""

from collections.abc import Iterator
from dataclasses import replace

from porting_kit import machine
from porting_kit.engine import convergence, ir, local_variables, updates, vector_math

_TARGET = f'target datalayout = "{machine.DATA_LAYOUT}"', f'target triple = "{machine.TRIPLE}"'
_THREAD_LOCAL = "thread_local(localexec)"
_RUNTIME = f"""
@pk_dynamic_shared = external dso_local {_THREAD_LOCAL} global [0 x i8], align 128
@pk_scratch_fill = external dso_local {_THREAD_LOCAL} constant i8
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
{convergence.DECLARATIONS}{updates.DEFINITIONS}"""
_RENAMED = {"@vprintf": "@pk_vprintf", "@__assert_fail": "@pk_assert_fail", "@clock": "@pk_clock"}
_RENAMED |= {"@malloc": "@pk_device_malloc", "@free": "@pk_device_free"}
_UNDER_64 = frozenset(f"align {size}" for size in (1, 2, 4, 8, 16, 32))
_GPU_ONLY = ('"target-cpu"', '"target-features"', '"frame-pointer"', "norecurse", "noinline", "convergent")


def retargeted(module: ir.Module, debug: ir.DebugInfo, managed: set[str], only_arrays: bool) -> ir.Module:
    """`managed` are the variables whose storage is the host's."""
    dynamic = {
        variable.symbol for variable in module.globals if variable.space == ir.SHARED_SPACE and not variable.value
    }
    variables = (
        variable
        for variable in module.globals
        if variable.symbol not in dynamic and not variable.symbol.startswith("@llvm.")
    )
    declared = (declaration for declaration in module.declarations if declaration.symbol not in vector_math.RENAMED)
    module = replace(
        module,
        target=_TARGET,
        globals=tuple(new for variable in variables for new in _variable(variable, variable.symbol in managed)),
        functions=tuple(
            _function(local_variables.filled(function, debug, only_arrays)) for function in module.functions
        ),
        declarations=tuple(replace(function, prefix=()) for function in declared),
        metadata=tuple(line for line in module.metadata if not line.startswith("!nvvm") and '!"texture"' not in line),
    )
    module = module.renamed(_RENAMED | vector_math.RENAMED | dict.fromkeys(dynamic, "@pk_dynamic_shared"))
    return module.without_attributes(lambda word, _: word.startswith(_GPU_ONLY)).plus(ir.read_module(_RUNTIME))


def initial_value(symbol: str) -> str:
    return ir.with_suffix(symbol, ".initial")


def for_cpu(parameter: ir.Parameter, of_kernel: bool = True) -> ir.Parameter:
    """`noalias` goes because a barrier lets other threads write through the same __restrict__ pointer."""
    kept = [attribute for attribute in parameter.attributes if attribute != "noalias"]
    return replace(
        parameter,
        attributes=tuple(attribute.replace("byref(", "byval(") if of_kernel else attribute for attribute in kept),
    )


def _function(function: ir.Function) -> ir.Function:
    """Internal, because the host's object file has functions of the same names with another calling convention."""
    prefix = ("internal", *["fastcc"] * ("fastcc" in function.prefix))
    parameters = (for_cpu(parameter, function.is_kernel) for parameter in function.parameters)
    return replace(function, prefix=prefix, parameters=tuple(parameters))


def _variable(variable: ir.Global, is_managed: bool) -> Iterator[ir.Global]:
    plain = replace(variable, space=0, externally_initialized=False, prefix=("internal",))
    if variable.symbol.startswith("@pk_"):
        yield replace(plain, prefix=("external", "dso_local", _THREAD_LOCAL), constant=True)
    elif is_managed:
        yield ir.Global(variable.symbol, ("external",), False, variable.type)
        yield replace(plain, symbol=initial_value(variable.symbol), constant=True)
    elif variable.space == ir.SHARED_SPACE:
        # Programs count on an array to begin where a GPU puts it, whatever its type asks for. At the start of a
        # cache line, no vector of its elements straddles two.
        traits = ("align 64" if trait in _UNDER_64 else trait for trait in variable.traits)
        yield replace(plain, prefix=("internal", _THREAD_LOCAL), traits=tuple(traits))
    else:
        constant = variable.constant and not variable.externally_initialized
        yield replace(plain, prefix=("internal" if variable.value else "external",), constant=constant)
