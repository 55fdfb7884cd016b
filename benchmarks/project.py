"""HIP's verdict on a project of 30 files, beside nvcc building it on the same cores: python -m benchmarks.project"""

import functools
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import porting_kit as pk
from benchmarks.final_verdict import Timer
from porting_kit.monitor import Monitor
from porting_kit.toolchains import catalog, store
from porting_kit.toolchains.compiler import side_by_side
from porting_kit.verify import watching

STAGES = 29
COMMON = """
#pragma once
#include <cstdio>
#include <vector>
constexpr int BLOCK = 128;
struct Field { float *values, *sums; int count; };
"""
STAGE = """
#include "common.h"

__global__ void relax_@N(float *values, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) values[i] = 0.5f * values[i] + (i + @EDITED) % (@N + 2);
}

__global__ void sum_@N(const float *values, float *sums, int count) {
    __shared__ float part[BLOCK];
    int t = threadIdx.x, i = blockIdx.x * BLOCK + t;
    part[t] = i < count ? values[i] : 0;
    for (int step = BLOCK / 2; step > 0; step /= 2) {
        __syncthreads();
        if (t < step) part[t] += part[t + step];
    }
    if (t == 0) sums[blockIdx.x] = part[0];
}

void stage_@N(Field field) {
    std::vector<float> sums((field.count + BLOCK - 1) / BLOCK);
    relax_@N<<<sums.size(), BLOCK>>>(field.values, field.count);
    sum_@N<<<sums.size(), BLOCK>>>(field.values, field.sums, field.count);
    cudaMemcpy(sums.data(), field.sums, sums.size() * sizeof(float), cudaMemcpyDeviceToHost);
    printf("stage @N: %.3f\\n", sums[0]);
}
"""
MAIN = """
#include "common.h"
constexpr int COUNT = 4096;
@DECLARATIONS
int main() {
    std::vector<float> values(COUNT, 1 + @EDITED % 2);
    Field field{nullptr, nullptr, COUNT};
    cudaMalloc(&field.values, COUNT * sizeof(float));
    cudaMalloc(&field.sums, (COUNT + BLOCK - 1) / BLOCK * sizeof(float));
    cudaMemcpy(field.values, values.data(), COUNT * sizeof(float), cudaMemcpyHostToDevice);
@CALLS
}
"""


def write(path: Path, text: str) -> Path:
    """With a number in it that the cache has not seen."""
    path.write_text(text.replace("@EDITED", str(time.time_ns() % 10**9)))
    return path


def verified(files: list[Path]) -> tuple[float, float]:
    """The seconds to the first comparison, and to the final verdict."""
    start, timer = time.perf_counter(), Timer()
    with watching.watched_by(timer):
        if not (report := pk.load(*files).verify(to="hip", device="cpu", timed=False)).ok:
            sys.exit(repr(report))
    return timer.first - start, time.perf_counter() - start


def built_by_nvcc(files: list[Path]) -> float:
    prefix = store.ensure(catalog.NVCC[13], Monitor())
    environment = os.environ | {"PATH": f"{prefix / 'bin'}:{os.environ['PATH']}"}

    def nvcc(*words: str | Path) -> None:
        command = [prefix / "bin/nvcc", "-O2", "-ccbin", next((prefix / "bin").glob("*-g++")), *words]
        subprocess.run(command, cwd=files[0].parent, env=environment, check=True, capture_output=True)

    start = time.perf_counter()
    side_by_side(functools.partial(nvcc, "-c", file) for file in files)
    nvcc(*(file.with_suffix(".o") for file in files))
    return time.perf_counter() - start


def main() -> None:
    stages = [STAGE.replace("@N", str(number)) for number in range(STAGES)]
    text = MAIN.replace("@DECLARATIONS", "\n".join(f"void stage_{number}(Field);" for number in range(STAGES)))
    text = text.replace("@CALLS", "\n".join(f"    stage_{number}(field);" for number in range(STAGES)))
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder, "common.h"), COMMON)
        files = [write(Path(folder, "main.cu"), text)]
        files += [write(Path(folder, f"stage_{number}.cu"), own) for number, own in enumerate(stages)]
        peer = built_by_nvcc(files)
        print(f"| By nvcc's {peer:.1f} s | First comparison | Final verdict |\n|---|---|---|")
        edits = {
            "From nothing": [],
            "After an edit to a kernel": [(files[9], stages[8])],
            "After an edit to host code": [(files[0], text)],
        }
        for name, edited in edits.items():
            for path, own in edited:
                write(path, own)
            first, final = verified(files)
            print(f"| {name} | {first / peer:.2f} | {final / peer:.2f} |", flush=True)


if __name__ == "__main__":
    main()
