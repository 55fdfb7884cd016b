"""Adds the recorder to a program from outside, at link time."""

import functools
from collections.abc import Sequence
from pathlib import Path

from porting_kit.monitor import Monitor
from porting_kit.toolchains.cache import cached
from porting_kit.toolchains.compiler import run_tool, side_by_side

_NATIVE = Path(__file__).with_name("native")
_WRAPPED = (
    *("time", "clock", "gettimeofday", "clock_gettime", "getpid", "rand", "srand", "random", "srandom"),
    "_ZNSt6chrono3_V212system_clock3nowEv",
    "_ZNSt6chrono3_V212steady_clock3nowEv",
    "_ZNSt13random_device9_M_getvalEv",
)

# Position-independent, so that an offset from the program's start is an address in its file.
FLAGS = ("-pie", "-pthread", "-ldl", *(f"-Wl,--wrap={name}" for name in _WRAPPED))
# A buffer's name is found from the line and column of the call that allocated it, so no two calls may be merged.
LINE_TABLES = ("-gline-tables-only", "-fdebug-compilation-dir=.", "-fno-optimize-sibling-calls", "-fPIE")


def native_objects(kind: str, compiler: Sequence[str | Path], files: Sequence[Path], monitor: Monitor) -> list[Path]:
    """`files` and the recorder, compiled once for each toolchain."""
    everything = [*files, *sorted(_NATIVE.glob("*.cpp"))]

    def make(folder: Path) -> None:
        command = [*compiler, "-std=c++17", "-O2", "-fPIE", f"-I{_NATIVE}", "-c"]
        side_by_side(functools.partial(run_tool, [*command, file], folder, monitor) for file in everything)

    folder = cached(kind, compiler, make, monitor)
    return [folder / f"{file.stem}.o" for file in everything]
