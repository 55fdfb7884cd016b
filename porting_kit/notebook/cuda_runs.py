"""Builds and runs a program as nvcc4jupyter does: all output is printed, and so is any failure."""

import argparse
import codecs
import math
import re
import shutil
import sys
import timeit
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from IPython.core.magics.execution import TimeitResult

from porting_kit.backends.base import Backend, Build, Invocation, run_plainly
from porting_kit.backends.nvidia import NvidiaBackend
from porting_kit.errors import PortingError
from porting_kit.monitor import Monitor
from porting_kit.recording.journal import Run
from porting_kit.source import compile_options, project
from porting_kit.source.device_count import device_count
from porting_kit.source.files import SYCL_HEADERS, Sources
from porting_kit.verify import hardware, watching

_REPEATS = 7  # as IPython's %timeit
# These change nothing that the program prints, or ask for what the kit does by itself.
_NEEDLESS = re.compile(
    r"(?<!\S)(-Xcompiler[ =])?(-O ?\d|--optimize[ =]\d|-[gGw]|-W\S+|-lineinfo|-rdc[ =]\w+|-fopenmp"
    r"|--?(expt-)?(extended-lambda|relaxed-constexpr))(?!\S)"
)


def run(units: Sequence[Path], folders: Sequence[Path], given: argparse.Namespace) -> None:
    try:
        with watching.current().monitoring() as monitor:
            backend, build = _build(units, folders, given.compiler_args.split(), monitor)
            if given.timeit:
                return _time(backend, build, monitor)
            if given.profile:
                build = _under_profiler(backend, build, given)
            _report(run_plainly(build, 32, _unlimited(build), monitor, _printer(), _printer()))
    except (PortingError, OSError) as error:
        print(error)


def _build(units: Sequence[Path], folders: Sequence[Path], words: list[str], monitor: Monitor) -> tuple[Backend, Build]:
    sources = project.load(units, folders, flags=words)
    dialect, rest = _dialect(sources), " ".join(compile_options.for_nvcc_alone(words))
    of_nvidia = [f"-l{name}" for name in sources.outside.libraries if name.startswith(("cu", "nv", "npp", "nccl"))]
    linked = tuple(name for name in sources.outside.libraries if f"-l{name}" not in of_nvidia)
    sources = replace(sources, outside=replace(sources.outside, libraries=linked))

    def make(backend: Backend) -> Build:
        if isinstance(backend, NvidiaBackend):
            return replace(backend, options=tuple(rest.split())).build(sources, tuple(of_nvidia), monitor)
        return backend.build(sources, (), monitor)

    with hardware.placed((), [dialect], None, monitor) as placement:
        for remark in placement.remarks:
            _say(remark)
        backend, build = placement.build(dialect, make, _say)
    if not isinstance(backend, NvidiaBackend) and (unused := " ".join(_NEEDLESS.sub("", rest).split() + of_nvidia)):
        _say(f"{unused}: left out, since that is for nvcc and an NVIDIA GPU. This runs on {backend.runs_on}.")
    return backend, build


def _dialect(sources: Sources) -> str:
    """Every cell is saved as a .cu file, so only its headers tell."""
    headers = sources.all_system_headers
    if headers & {"cuda.h", "cuda_runtime.h"}:
        return "cuda"
    return "sycl" if headers & SYCL_HEADERS else "hip" if "hip/hip_runtime.h" in headers else "cuda"


def _under_profiler(backend: Backend, build: Build, given: argparse.Namespace) -> Build:
    if build.device.kind != "nvidia":
        _say(
            f"-p needs an NVIDIA GPU for {given.profiler}. This runs on {backend.runs_on}, with no profile. "
            "`%%port --check` counts each line's memory traffic with no GPU."
        )
    elif not (profiler := shutil.which(given.profiler) or shutil.which(given.profiler, path="/usr/local/cuda/bin")):
        _say(f"-p needs {given.profiler}, which is not on the PATH. This runs with no profile.")
    else:
        return replace(build, command=(profiler, *given.profiler_args.split(), str(build.executable)))
    return build


def _unlimited(build: Build) -> Invocation:
    return Invocation(timeout=math.inf, devices=device_count(build.sources.tokens))


def _time(backend: Backend, build: Build, monitor: Monitor) -> None:
    def once() -> Run:
        return run_plainly(build, 32, _unlimited(build), monitor)

    if (first := once()).outcome.status != 0:
        print((first.outcome.stdout + first.outcome.stderr).decode(errors="replace"), end="")
        return _report(first)
    times = timeit.repeat(once, number=1, repeat=_REPEATS)
    print(f"{TimeitResult(1, _REPEATS, min(times), max(times), times, 0, 3)} on {backend.runs_on}")


def _report(result: Run) -> None:
    status = result.outcome.status
    ending = result.abnormal_end() or (f"exited with status {status}" if status else "")
    for problem in filter(None, [*result.faults[:5], ending]):
        _say(f"The program {problem}")


def _printer() -> Callable[[bytes], object]:
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    return lambda chunk: print(decoder.decode(chunk), end="")


def _say(text: str) -> None:
    print(text, file=sys.stderr)
