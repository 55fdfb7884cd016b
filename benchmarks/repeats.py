"""Verifying a program that repeats a launch, by the time for one that launches it once: python -m benchmarks.repeats"""

import sys
import time

import porting_kit as pk

PROGRAM = """
#include <vector>
constexpr int SIDE = 512, TURNS = @TURNS, EDITED = @EDITED;

__global__ void multiply(const float *a, const float *b, float *c, int side) {
    int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= side || column >= side) return;
    float sum = 0;
    for (int k = 0; k < side; ++k) sum += a[row * side + k] * b[k * side + column];
    c[row * side + column] @UPDATE sum + EDITED % 7;
}

int main() {
    const size_t bytes = SIDE * SIDE * sizeof(float);
    std::vector<float> values(SIDE * SIDE);
    for (float &value : values) value = rand() % 9;
    float *a, *b, *c;
    cudaMalloc(&a, bytes);
    cudaMalloc(&b, bytes);
    cudaMalloc(&c, bytes);
    cudaMemcpy(a, values.data(), bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(b, values.data(), bytes, cudaMemcpyHostToDevice);
    for (int turn = 0; turn < TURNS; ++turn) {
        @CLEAR
        multiply<<<dim3((SIDE + 15) / 16, (SIDE + 15) / 16), dim3(16, 16)>>>(a, b, c, SIDE);
    }
    cudaMemcpy(values.data(), c, bytes, cudaMemcpyDeviceToHost);
}
"""
LOOPS = {"writes its result": ("=", ""), "adds to a buffer that the loop clears": ("+=", "cudaMemset(c, 0, bytes);")}


def seconds(turns: int, update: str, clear: str) -> float:
    """With default settings, and with nothing of it in the cache."""
    text = PROGRAM
    for name, value in {"TURNS": turns, "EDITED": time.time_ns() % 10**9, "UPDATE": update, "CLEAR": clear}.items():
        text = text.replace(f"@{name}", str(value))
    start = time.perf_counter()
    if not (report := pk.loads(text).verify(device="cpu")).ok:
        sys.exit(repr(report))
    return time.perf_counter() - start


def main() -> None:
    print("| The kernel | Once, s | 300 times, s | Ratio |\n|---|---|---|---|")
    seconds(1, "=", "")  # which precompiles the headers
    for name, loop in LOOPS.items():
        once, often = seconds(1, *loop), seconds(300, *loop)
        print(f"| {name} | {once:.1f} | {often:.1f} | {often / once:.2f} |", flush=True)


if __name__ == "__main__":
    main()
