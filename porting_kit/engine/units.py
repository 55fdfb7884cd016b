"""Prepares the device code of several source files to be linked into one module.

Under nvcc each file has its own copy of a template, a static kernel or a variable from a header. So a name that an
earlier file has defined gets a suffix, which the runtime tries first when this file's host code registers that name.
"""

from collections.abc import Iterable, Iterator, Mapping

from porting_kit.engine import ir


def suffix(index: int) -> str:
    return f".unit{index}"


def apart(modules: Mapping[int, ir.Module]) -> Iterator[ir.Module]:
    taken: set[str] = set()
    for index, module in modules.items():
        own = defined(module)
        yield module.renamed({symbol: ir.with_suffix(symbol, suffix(index)) for symbol in own & taken})
        taken |= own


def defined(module: ir.Module) -> set[str]:
    variables = (variable for variable in module.globals if variable.value and "appending" not in variable.prefix)
    return {variable.symbol for variable in variables} | {function.symbol for function in module.functions}


def shared_variables(modules: Iterable[ir.Module]) -> set[str]:
    """The device variables that one file defines and another names, which the host's object files must share too."""
    return {
        ir.plain_name(variable.symbol)
        for module in modules
        for variable in module.globals
        if not variable.value and variable.space
    }
