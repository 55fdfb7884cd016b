"""Adds the recorder to a program from outside, at link time."""

import functools
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from porting_kit.monitor import Monitor
from porting_kit.toolchains import own_sources
from porting_kit.toolchains.cache import PACKAGE, cached
from porting_kit.toolchains.compiler import run_tool, side_by_side

_NATIVE = "recording/native"
NATIVE = PACKAGE / _NATIVE
SYCL_COMMON = "recording/sycl_common"  # for DPC++'s CPU device and for the engine alike
ON_CPU = "recording/on_cpu"  # likewise, whatever the dialect
_WRAPPED = (
    *("time", "clock", "gettimeofday", "clock_gettime", "getrusage", "getpid", "rand", "srand", "random", "srandom"),
    *("malloc", "aligned_alloc", "memalign", "posix_memalign", "_Znam"),
    *("MPI_Wtime", "MPI_Init", "MPI_Init_thread", "MPI_Finalize"),
    "_ZNSt6chrono3_V212system_clock3nowEv",
    "_ZNSt6chrono3_V212steady_clock3nowEv",
    "_ZNSt13random_device9_M_getvalEv",
)

# Position-independent, so that an offset from the program's start is an address in its file.
FLAGS = ("-pie", "-pthread", "-ldl", *(f"-Wl,--wrap={name}" for name in _WRAPPED))
# A buffer's name is found from the line and column of the call that allocated it, so no two calls may be merged.
LINE_TABLES = ("-gline-tables-only", "-fdebug-compilation-dir=.", "-fno-optimize-sibling-calls")


def native_files(folders: Sequence[str]) -> list[Path]:
    """The recorder's C++, and that in these folders of the kit."""
    return [file for folder in (*folders, _NATIVE) for file in sorted((PACKAGE / folder).glob("*.cpp"))]


def native_objects(
    kind: str, compiler: Sequence[str | Path], folders: Sequence[str], monitor: Monitor, with_recorder: bool = True
) -> list[Path]:
    """Compiled once for each toolchain."""
    everything = [file for file in native_files(folders) if with_recorder or file.parent != NATIVE]
    start = [*compiler, "-std=c++17", "-O2", "-fPIE", f"-I{NATIVE}", "-c"]

    def kept(kind: str, command: list[str | Path], make: Callable[[Path], None]) -> Path:
        # It does not matter where the kit is installed.
        words = [str(word).replace(str(PACKAGE), "") for word in command]
        return cached(kind, words, make, monitor, own_sources.digest(command))

    def compiled(file: Path) -> Path:
        def make(folder: Path) -> None:
            run_tool([*start, file], folder, monitor)

        return kept(f"{kind}-part", [*start, file], make) / f"{file.stem}.o"

    def gather(folder: Path) -> None:
        for number, made in enumerate(side_by_side(functools.partial(compiled, file) for file in everything)):
            shutil.copy(made, folder / f"{number}.o")

    folder = kept(kind, [*start, *everything], gather)
    return [folder / f"{number}.o" for number in range(len(everything))]
