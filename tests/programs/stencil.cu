#include <utility>

#include "common.h"

__constant__ double weights[2];

__global__ void diffuse(const double *now, double *next, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    int at = y * width + x;
    double value = now[at];
    if (x > 0 && y > 0 && x < width - 1 && y < height - 1) {
        double around = now[at - 1] + now[at + 1] + now[at - width] + now[at + width];
        value = weights[0] * value + weights[1] * around;
    }
    next[at] = value;
}

int main(int argc, char **argv) {
    const int width = 61, height = 37;
    const size_t bytes = width * height * sizeof(double);
    const double chosen[2] = {0.6, 0.1};
    std::vector<double> grid = samples<double>(width * height, 1);
    double *d_now, *d_next;
    CHECK(cudaMalloc(&d_now, bytes));
    CHECK(cudaMalloc(&d_next, bytes));
    CHECK(cudaMemcpyToSymbol(weights, chosen, sizeof chosen));
    CHECK(cudaMemcpy(d_now, grid.data(), bytes, cudaMemcpyHostToDevice));
    for (int step = 0; step < 10; ++step) {
        diffuse<<<dim3(4, 5), dim3(16, 8)>>>(d_now, d_next, width, height);
        std::swap(d_now, d_next);
    }
    CHECK(cudaMemcpy(grid.data(), d_now, bytes, cudaMemcpyDeviceToHost));
    return finish(argc, argv, grid.data(), grid.size());
}
