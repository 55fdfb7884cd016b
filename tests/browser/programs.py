"""Small programs whose results are plain from their text."""

GRID = """#include <cstdio>
#define W 64
const int H = 32;

__global__ void fill(float *grid) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    grid[y * W + x] = 1 + x + y;
}

int main(int argc, char **argv) {
    float *d_grid, last;
    cudaMalloc(&d_grid, W * H * sizeof(float));
    fill<<<dim3(W / 8, H / 8), dim3(8, 8)>>>(d_grid);
    cudaMemcpy(&last, d_grid + W * H - 1, sizeof last, cudaMemcpyDeviceToHost);
    printf("last %g %s\\n", last, argc > 1 ? argv[1] : "");
    cudaFree(d_grid);
}
"""
RIGHT, WRONG = "1 + x + y;", "1 + x + y + (y == 5 && x == 40);"
SPINS = "1; while (*(volatile float *)&grid[y * W + x]) {}"

ATTACK = "</pre></style><script>window.attacked=1</script><img src=x onerror=window.attacked=1>"

HOST = """#include <cstdio>
#include "value.h"
const int N = 1;
int main(int argc, char **argv) {
    printf("%d %s", VALUE + N, argc > 1 ? argv[1] : "");
}
"""


def host_program(folder):
    """`a.cu`, with the same text as a port of the user's own in each dialect."""
    (folder / "value.h").write_text("#define VALUE 41\n")
    for ending in (".cu", ".hip", ".sycl.cpp"):
        (folder / f"a{ending}").write_text(HOST)
