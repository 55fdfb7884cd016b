"""Answers a build's questions as nvcc would. The host's compiler builds its test programs, which have no kernels.

It is run as a script, with the toolkit's folder ahead of nvcc's arguments.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

LOG = "PORTING_KIT_NVCC_LOG"  # a file that takes the arguments, in place of any work

_VERSION = "nvcc: NVIDIA (R) Cuda compiler driver\nCuda compilation tools, release 12.4, V12.4.0"
_MACROS = "__NVCC__", "__CUDACC__", "__CUDACC_VER_MAJOR__=12", "__CUDACC_VER_MINOR__=4", "__CUDACC_VER_BUILD__=0"


def _for_host(args: list[str]) -> list[str]:
    kept, rest = [], iter(args)
    for word in rest:
        if word in {"-o", "-I", "-D", "-MF", "-MT"}:
            kept += [word, next(rest, "")]
        elif word.endswith((".cu", ".cpp")):
            kept += ["-x", "c++", word, "-x", "none"]
        elif word in {"-c", "-E", "-M", "-MM", "-MD"} or word.startswith(("-I", "-D", "-std=")) or word.endswith(".o"):
            kept.append(word)
    return kept


def main(root: str, args: list[str]) -> int:
    if log := os.environ.get(LOG):
        Path(log).write_text(json.dumps(args))
        return 1
    if {"--version", "-V"} & set(args):
        print(_VERSION)
        return 0
    host = "c++"
    if {"-v", "--verbose", "--dryrun"} & set(args):
        libraries = f'"-L{root}/lib64"'
        lines = [f"TOP={root}", f"PATH={os.environ['PATH']}", f'INCLUDES="-I{root}/include"', f"LIBRARIES= {libraries}"]
        lines += ["cicc -arch compute_80", f"{host} a.o {libraries} -lcudadevrt -lcudart_static -o a.out"]
        print("".join(f"#$ {line}\n" for line in lines), file=sys.stderr)
    own = [f"-I{root}/include", "-include", "cuda_runtime.h", *(f"-D{name}" for name in _MACROS)]
    status = subprocess.run([host, *own, *_for_host(args)], check=False).returncode
    if status or not {"-run", "--run"} & set(args):
        return status
    return subprocess.run([Path("a.out").absolute()], check=False).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
