"""Runs inline PTX: each asm in the device's IR becomes a call of a function that is compiled from `device/`."""

from dataclasses import dataclass, replace
from pathlib import Path

from porting_kit import ptx
from porting_kit.engine import ir, refusals
from porting_kit.engine.ptx import generating
from porting_kit.engine.ptx.generating import Asm
from porting_kit.engine.tools import Tools
from porting_kit.source.assembly import LONE_PERCENT
from porting_kit.toolchains import clang, own_sources
from porting_kit.toolchains.cache import cached
from porting_kit.toolchains.compiler import run_tool

_DEVICE = Path(__file__).with_name("device")
# A class of register that is wider than the value which clang passes.
_WIDENED = {"h": "i16", "r": "i32", "l": "i64", "n": "i64", "i": "i64"}


@dataclass(frozen=True)
class _Site:
    """The first use of an asm, and the `name` of the function that does its work."""

    name: str
    call: ir.Instruction
    function: ir.Function


def lowered(tools: Tools, module: ir.Module, flags: tuple[str, ...], only_libraries: bool) -> str:
    """The module's text, with no PTX. `flags` are those that its own IR was made with.

    The imitation of HIP has CCCL's PTX, and with `only_libraries` a port's own is left to be refused.
    """
    debug = ir.DebugInfo(module.metadata)

    def is_lowered(function: ir.Function) -> bool:
        return any(map(_is_ptx, function.body)) and (not only_libraries or debug.is_library(debug.of(function.node)))

    sites: dict[Asm, _Site] = {}
    functions = [
        _with_calls(function, module, sites) if is_lowered(function) else function for function in module.functions
    ]
    declared_registers = {register.name for asm in sites for register in asm.block.lasting}
    for asm, site in sites.items():
        if unknown := sorted(asm.block.foreign - declared_registers):
            raise refusals.at(
                site.call, site.function, module, f"inline PTX with `{unknown[0]}`, which it does not know"
            )
    names = {asm: site.name for asm, site in sites.items()}
    source = generating.source(names)
    command = [str(tools.prefix / "bin/clang++"), *clang.language_flags(tools.prefix, "cuda", "device"), *flags]
    command += ["-std=c++17", "-include", str(_DEVICE / "ptx.h")]

    def make(folder: Path) -> None:
        # By its whole path, which makes it a library's code to the checker.
        (file := folder / "inline_ptx.cu").write_text(source)
        run_tool([*command, file, "-o", "inline_ptx.ll"], folder, tools.monitor)

    folder = cached("ptx", (command, source), make, tools.monitor, own_sources.digest(command))
    declared = ir.read_module("".join(f"declare void @{name}({_parameters(asm)})\n" for asm, name in names.items()))
    calling = tools.written("calling.ll", module.with_functions(functions).plus(declared).text())
    return tools.run("llvm-link", "-S", calling, folder / "inline_ptx.ll")


def _is_ptx(instruction: ir.Instruction) -> bool:
    return instruction.operation == "call" and not instruction.callee and bool(instruction.call.assembly)


def _with_calls(function: ir.Function, module: ir.Module, sites: dict[Asm, _Site]) -> ir.Function:
    slots: list[str] = []
    body: list[ir.Instruction] = []
    results: dict[str, list[str]] = {}
    for number, instruction in enumerate(function.body):
        if instruction.operation == "extractvalue" and (own := results.get(instruction.operand(0).value)):
            body += ir.code(f"{instruction.result} = {own[int(instruction.items[1])]}")
        elif not _is_ptx(instruction):
            body.append(instruction)
        else:
            try:
                asm, conversions, arguments = _read(instruction.call, f"%ptx.{number}")
            except ptx.Refused as refused:
                raise refusals.at(instruction, function, module, f"inline PTX with {refused}") from None
            outputs = {f"%ptx.{number}.out.{index}": kind for index, kind in enumerate(asm.outputs)}
            slots += (f"{slot} = alloca {kind}" for slot, kind in outputs.items())
            given = ", ".join([*(f"ptr {slot}" for slot in outputs), *arguments])
            name = sites.setdefault(asm, _Site(f"ptx_asm_{len(sites)}", instruction, function)).name
            loads = [f"load {kind}, ptr {slot}" for slot, kind in outputs.items()]
            body += ir.code(*conversions, f"call void @{name}({given}){instruction.debug_note}")
            if len(loads) == 1:
                body += ir.code(f"{instruction.result} = {loads[0]}")
            elif loads:
                results[instruction.result] = loads
    return function.with_body(body).beginning_with(ir.code(*slots))


def _read(call: ir.Call, own: str) -> tuple[Asm, list[str], list[str]]:
    """Also the lines that widen its inputs, and then those inputs."""
    constraints = [word for word in call.constraints.split(",") if word and word[0] != "~"]
    letters = [word.lstrip("=&") for word in constraints]
    outputs = tuple(ir.listed(call.type.strip("{}"))) if call.type != "void" else ()
    if unknown := [word for word in letters if word not in {*_WIDENED, "f", "d"} and not word.isdigit()]:
        raise ptx.Refused(f'the constraint "{unknown[0]}"')
    if not {*outputs, *(given.type for given in call.arguments)} <= generating.TYPES.keys():
        raise ptx.Refused("an operand that is neither a number nor a pointer")
    conversions, arguments, ties = [], [], []
    for index, (letter, given) in enumerate(zip(letters[len(outputs) :], call.arguments, strict=True)):
        ties.append(int(letter) if letter.isdigit() else None)
        wide = _WIDENED.get(letters[int(letter)] if letter.isdigit() else letter, given.type)
        if given.type[0] == "i" and int(given.type[1:]) < int(wide[1:]):
            extend = "sext" if letter in "ni" and given.type != "i1" else "zext"
            conversions.append(f"{own}.in.{index} = {extend} {given} to {wide}")
            given = replace(given, type=wide, value=f"{own}.in.{index}")
        arguments.append(given)
    block = ptx.read(ir.as_in_source(call.assembly).replace(LONE_PERCENT, "%"), len(letters))
    return (
        Asm(block, outputs, tuple(given.type for given in arguments), tuple(ties)),
        conversions,
        list(map(str, arguments)),
    )


def _parameters(asm: Asm) -> str:
    return ", ".join(["ptr"] * len(asm.outputs) + list(asm.inputs))
