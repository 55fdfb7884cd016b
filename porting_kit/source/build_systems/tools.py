"""What CMake and Make are run with: a toolkit that only looks like CUDA's, so that a machine needs none."""

import os
import shlex
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from porting_kit.errors import InputError
from porting_kit.monitor import Monitor
from porting_kit.source.compile_options import Command
from porting_kit.toolchains.process import Limits, Outcome, run_process

Programs = dict[str, list[Command]]

_SECONDS = 300
_LIBRARIES = "cuda cudart cudadevrt culibos cublas cublasLt cufft curand cusparse cusolver nvToolsExt"
# Enough for the programs by which CMake asks after the compiler and the GPU.
_RUNTIME_HEADER = """#pragma once
#include <stdio.h>
#define CUDA_VERSION 12040
#define CUDART_VERSION 12040
#define __global__
#define __device__
#define __host__
#ifdef __cplusplus
enum cudaError_t { cudaSuccess };
struct cudaDeviceProp { int major = 8, minor = 0; };
inline cudaError_t cudaGetDeviceCount(int *count) { return *count = 1, cudaSuccess; }
inline cudaError_t cudaGetDeviceProperties(cudaDeviceProp *, int) { return cudaSuccess; }
#endif
"""


class Unreadable(InputError):
    """The build's own tool is missing, or failed."""


def toolkit_in(work: Path) -> Path:
    """Its files are written only if they differ, since CMake starts afresh when a compiler changes."""
    root, script = work / "cuda", Path(__file__).with_name("nvcc.py")
    files = {"bin/nvcc": f'#!/bin/sh\nexec {shlex.join([sys.executable, "-P", str(script), str(root)])} "$@"\n'}
    files |= {
        f"include/{name}.h": _RUNTIME_HEADER * (name == "cuda_runtime") or '#include "cuda_runtime.h"\n'
        for name in ("cuda", "cuda_runtime", "cuda_runtime_api", "device_functions")
    }
    files |= {
        f"lib64/lib{name}{ending}": "!<arch>\n" for name in _LIBRARIES.split() for ending in (".so", ".a", "_static.a")
    }
    files |= {"version.txt": "CUDA Version 12.4.0\n", "nvvm/libdevice/none": ""}
    for name, text in files.items():
        if not (path := root / name).is_file() or path.read_text() != text:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
    (root / "bin/nvcc").chmod(0o755)
    return root


def run(
    tool: str, args: Sequence[str | Path], cwd: Path, toolkit: Path, more: Mapping[str, str] | None = None
) -> Outcome:
    searched = os.pathsep.join([os.environ.get("PATH", ""), str(Path(sys.executable).parent), str(toolkit / "bin")])
    if not (program := shutil.which(tool, path=searched)):
        raise Unreadable(f"{cwd}: its build needs {tool}, which is not installed")
    homes = dict.fromkeys(("CUDA_HOME", "CUDA_PATH", "CUDA_ROOT"), str(toolkit))
    environment = {**homes, **os.environ, "PATH": searched, "LC_ALL": "C", "MAKEFLAGS": "", **(more or {})}
    return run_process([program, *args], Monitor(), Limits(_SECONDS), cwd=cwd, env=environment)


def failure(folder: Path, what: str, outcome: Outcome) -> Unreadable:
    said = outcome.stderr.decode(errors="replace").strip()[-1500:]
    return Unreadable(f"{folder}: {what}" + f"\n{said}" * bool(said))
