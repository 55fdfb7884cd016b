"""What `check` costs beside a run on fibers, and beside the device memory: python -m benchmarks.checker"""

import re
import statistics
import tempfile
from pathlib import Path

from porting_kit.backends.base import Build, Invocation
from porting_kit.backends.engine import EngineBackend
from porting_kit.monitor import Monitor
from porting_kit.recording.conditions import Conditions
from porting_kit.source import project

# The program reports on itself, so that neither building nor reading the record is counted.
PROGRAM = r"""
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iostream>
#include <sys/resource.h>
__global__ void stream(const float *x, float *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] += 2 * x[i];
}
__global__ void reduce(const float *x, float *y) {
    __shared__ float part[256];
    int t = threadIdx.x;
    part[t] = x[blockIdx.x * 256 + t];
    for (int half = 128; half; half /= 2) {
        __syncthreads();
        if (t < half) part[t] += part[t + half];
    }
    __syncthreads();
    y[blockIdx.x * 256 + t] = part[0];
}
int main(int, char **argv) {
    int n = atoi(argv[2]);
    float *x, *y;
    cudaMalloc(&x, n * sizeof(float)), cudaMalloc(&y, n * sizeof(float));
    cudaMemset(x, 0, n * sizeof(float)), cudaMemset(y, 0, n * sizeof(float));
    if (strcmp(argv[1], "stream")) reduce<<<n / 256, 256>>>(x, y);
    else stream<<<n / 256, 256>>>(x, y);
    cudaDeviceSynchronize();
    rusage used;
    getrusage(RUSAGE_SELF, &used);
    auto seconds = [](timeval time) { return time.tv_sec + 1e-6 * time.tv_usec; };
    printf("Seconds: %f\n", seconds(used.ru_utime) + seconds(used.ru_stime));
    std::cout << std::ifstream("/proc/self/status").rdbuf();
}
"""


def cost(build: Build, kernel: str, threads: int) -> tuple[float, float]:
    """Processor seconds and peak bytes: the medians of three runs."""
    invocation = Invocation(args=(kernel, str(threads)), timeout=600)
    outputs = [build.run(Conditions(only_fibers=True), invocation, Monitor()).stdout for _ in range(3)]
    seconds, kilobytes = (
        statistics.median(float(re.findall(rf"{key}:\s*([\d.]+)", output)[0]) for output in outputs)
        for key in ("Seconds", "VmHWM")
    )
    return seconds, kilobytes * 1024


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "cost.cu")).write_text(PROGRAM)
        sources = project.load([path])
        plain, checked = (
            EngineBackend("cuda", form=form).build(sources, (), Monitor()) for form in ("plain", "checked")
        )
    print("| Kernel | Threads | Time, by a fiber run's | Peak memory, by the device memory |\n|---|---|---|---|")
    for kernel in ("stream", "reduce"):
        for threads in (2**20, 10 * 2**20):
            (base, _), (seconds, peak) = (cost(build, kernel, threads) for build in (plain, checked))
            print(f"| {kernel} | {threads:,} | {seconds / base:.1f} | {peak / (8 * threads):.1f} |", flush=True)


if __name__ == "__main__":
    main()
