"""The text form of LLVM IR, as the pinned LLVM writes it. Nothing else in the kit reads that text.

A line that is not understood raises `Unreadable`, so that no pass can miss an instruction in silence.
"""

from porting_kit.engine.ir.debug_info import DebugInfo
from porting_kit.engine.ir.instructions import Access, Call, Instruction, Operand, code
from porting_kit.engine.ir.module import CONSTANT_SPACE, GLOBAL_SPACE, SHARED_SPACE, Function, Global, Module, Parameter
from porting_kit.engine.ir.reading import read_externals, read_module, with_floats_rewritten
from porting_kit.engine.ir.syntax import (
    Unreadable,
    as_in_source,
    byte_offset,
    fingerprint,
    has_assembly,
    is_number,
    listed,
    plain_name,
    renamed,
    size_of,
    symbols,
    total,
    values,
    with_suffix,
    without_debug_info,
)
from porting_kit.engine.ir.types import Types, is_scalar

__all__ = [
    "CONSTANT_SPACE",
    "GLOBAL_SPACE",
    "SHARED_SPACE",
    "Access",
    "Call",
    "DebugInfo",
    "Function",
    "Global",
    "Instruction",
    "Module",
    "Operand",
    "Parameter",
    "Types",
    "Unreadable",
    "as_in_source",
    "byte_offset",
    "code",
    "fingerprint",
    "has_assembly",
    "is_number",
    "is_scalar",
    "listed",
    "plain_name",
    "read_externals",
    "read_module",
    "renamed",
    "size_of",
    "symbols",
    "total",
    "values",
    "with_floats_rewritten",
    "with_suffix",
    "without_debug_info",
]
