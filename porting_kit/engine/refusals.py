"""Says at which of the user's lines the device code has something that the engine cannot run."""

from porting_kit.engine import ir
from porting_kit.errors import BuildError


def refuse_the_gpus_own(module: ir.Module) -> None:
    for function in module.functions:
        for suspect in (instruction for instruction in function.body if instruction.operation == "call"):
            if suspect.callee.startswith("@llvm.amdgcn."):
                raise at(suspect, function, module, f"AMD's instruction {suspect.callee.removeprefix('@llvm.amdgcn.')}")
            if suspect.callee.startswith("@llvm.nvvm."):
                raise at(suspect, function, module, f"NVVM's built-in {suspect.callee.removeprefix('@llvm.nvvm.')}")
            if not suspect.callee and suspect.call.assembly:
                raise at(suspect, function, module, "inline assembly")


def at(suspect: ir.Instruction, function: ir.Function, module: ir.Module, what: str) -> BuildError:
    return BuildError(f"{_users_place(suspect, function, module)}error: the CPU engine cannot run {what}")


def _users_place(suspect: ir.Instruction, function: ir.Function, module: ir.Module) -> str:
    """Of the instruction, or else of a call that leads to it."""
    debug, seen = ir.DebugInfo(module.metadata), {function.symbol}
    for instruction, owner in (pending := [(suspect, function)]):
        if (places := debug.places(instruction.note("dbg"))) and not places[0][0].startswith("/"):
            return f"{places[0][0]}:{places[0][1]}: "
        for caller in (one for one in module.functions if owner.symbol in one.references and one.symbol not in seen):
            seen.add(caller.symbol)
            pending += [(call, caller) for call in caller.body if owner.symbol in call.symbols]
    return ""
