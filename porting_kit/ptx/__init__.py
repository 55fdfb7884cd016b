"""Reads inline PTX, for the engine and the translators. Each of them has its own code for what an instruction does."""

from porting_kit.ptx.instructions import Block, Instruction, Operand, read, uses_carry, width
from porting_kit.ptx.syntax import Address, Label, Number, Placeholder, Refused, Register, Special, Value

__all__ = [
    "Address",
    "Block",
    "Instruction",
    "Label",
    "Number",
    "Operand",
    "Placeholder",
    "Refused",
    "Register",
    "Special",
    "Value",
    "read",
    "uses_carry",
    "width",
]
