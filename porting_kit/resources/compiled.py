"""The result of compiling for one architecture, and what stands out when several are laid side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from porting_kit.monitor import Monitor
from porting_kit.recording.kernel_names import kernel_name
from porting_kit.recording.layout import SIGNATURE_KERNEL
from porting_kit.resources import occupancy
from porting_kit.toolchains import catalog, store
from porting_kit.toolchains.compiler import run_tool

_USUAL_BLOCK = 256


@dataclass(frozen=True)
class Usage:
    """Bytes are for one thread, except shared memory, which is a block's. `waves` fit on one of AMD's SIMD units.

    The rest depends on the launch: `threads` in a block, the share of the device's threads that can be resident, and
    the limit that a launch would exceed.
    """

    kernel: str
    registers: int
    spill_bytes: int
    stack_bytes: int
    shared_bytes: int
    scalar_registers: int | None = None
    waves: int | None = None
    threads: int = _USUAL_BLOCK
    occupancy: float | None = None
    exceeds: str = ""


@dataclass(frozen=True)
class AssemblyLine:
    """A line of assembly, and the source line that it came from. `line` is 0 if it has none."""

    text: str
    file: str = ""
    line: int = 0


@dataclass(frozen=True)
class Compiled:
    """`refused`: the compiler found a fault in the code. `not compiled`: it could not be asked."""

    architecture: str
    dialect: str
    compiler: str
    status: Literal["compiled", "refused", "not compiled"]
    message: str = ""
    kernels: tuple[Usage, ...] = ()
    assembly: tuple[AssemblyLine, ...] = ()

    def as_launched(self, launched: Mapping[str, tuple[int, int]]) -> "Compiled":
        def one(usage: Usage) -> Usage:
            threads, dynamic = launched.get(usage.kernel, (_USUAL_BLOCK, 0))
            shared = usage.shared_bytes + dynamic
            share, exceeds = occupancy.of(self.architecture, threads, usage.registers, shared, usage.waves)
            return replace(usage, shared_bytes=shared, threads=threads, occupancy=share, exceeds=exceeds)

        return replace(
            self, kernels=tuple(one(kernel) for kernel in self.kernels if SIGNATURE_KERNEL not in kernel.kernel)
        )


def readable(mangled: Sequence[str], monitor: Monitor) -> list[str]:
    """Signatures."""
    tool = store.ensure(catalog.CLANG, monitor) / "bin/llvm-cxxfilt"
    return run_tool([tool, *mangled], Path("/"), monitor).splitlines() if mangled else []


def named(usages: Sequence[Usage], monitor: Monitor) -> tuple[Usage, ...]:
    """With the names that a report's times have, in place of mangled ones."""
    signatures = readable([usage.kernel for usage in usages], monitor)
    renamed = (replace(usage, kernel=kernel_name(text)) for usage, text in zip(usages, signatures, strict=True))
    return tuple(sorted(renamed, key=lambda usage: usage.kernel))


def flags(results: Sequence[Compiled]) -> list[str]:
    """What a user who tuned for one vendor would not expect."""
    found = [
        f"For {result.architecture}: {result.status} by {result.compiler}. {result.message}"
        for result in results
        if result.message
    ]
    usages = [(result, usage) for result in results for usage in result.kernels]
    for result, usage in usages:
        rivals = [
            (other, theirs)
            for other, theirs in usages
            if theirs.kernel == usage.kernel and other.dialect != result.dialect
        ]
        if usage.exceeds:
            fits = ", ".join(other.architecture for other, theirs in rivals if not theirs.exceeds)
            found.append(
                f"On {result.architecture}, {usage.kernel} {usage.exceeds}." + f" It fits on {fits}." * bool(fits)
            )
        if usage.spill_bytes and rivals and not any(theirs.spill_bytes for _, theirs in rivals):
            others = ", ".join(other.architecture for other, _ in rivals)
            found.append(
                f"{usage.kernel} spills {usage.spill_bytes} bytes a thread on {result.architecture}, not on {others}."
            )
    return found
