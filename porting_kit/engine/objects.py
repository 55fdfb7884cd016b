"""Compiles a program's device code for the CPU."""

from collections.abc import Mapping, Sequence

from porting_kit import machine
from porting_kit.engine import ir, lowering
from porting_kit.engine.kernels import KernelFacts
from porting_kit.engine.lowering import Form
from porting_kit.engine.targets import Target
from porting_kit.engine.tools import Tools
from porting_kit.errors import BuildError

# Sunk past a barrier, a sum would leave all its operands to be kept across it.
_OPTIMISING = "-O2", machine.NATIVE_FLAG, "-mllvm", "-instcombine-code-sinking=false"


def device_object(
    tools: Tools,
    module: ir.Module,
    dialect: str,
    targets: Sequence[Target],
    form: Form,
    facts: Mapping[str, KernelFacts] | None = None,
) -> tuple[str, ...]:
    """Makes device.o and code.json. Returns the variables whose storage the host's object files must export."""

    def optimise(text: str, passes: str) -> str:
        return tools.run("opt", "-S", f"-passes={passes}", tools.written("before.ll", text))

    def lower(splits: bool) -> tuple[str, ...]:
        lowered = lowering.lower(module, dialect, targets, optimise, form, splits, facts)
        (tools.folder / "code.json").write_bytes(lowered.code.to_json())
        tools.run("clang++", "-w", *_OPTIMISING, "-c", tools.written("device.ll", lowered.text))
        return lowered.managed

    try:
        return lower(splits=True)
    except BuildError:
        # If the fault is the program's, it comes again. If not, the report says that fibers ran, and why.
        return lower(splits=False)
