#include "common.h"

constexpr int BLOCK = 128;

__global__ void scan_blocks(int *values, int *totals, int n) {
    __shared__ int running[BLOCK];
    int t = threadIdx.x, i = blockIdx.x * BLOCK + t;
    running[t] = i < n ? values[i] : 0;
    __syncthreads();
    for (int reach = 1; reach < BLOCK; reach *= 2) {
        int before = t >= reach ? running[t - reach] : 0;
        __syncthreads();
        running[t] += before;
        __syncthreads();
    }
    if (i < n) values[i] = running[t];
    if (totals && t == BLOCK - 1) totals[blockIdx.x] = running[t];
}

__global__ void add_offsets(int *values, const int *totals, int n) {
    int i = blockIdx.x * BLOCK + threadIdx.x;
    if (blockIdx.x > 0 && i < n) values[i] += totals[blockIdx.x - 1];
}

int main(int argc, char **argv) {
    const int n = 5000, blocks = (n + BLOCK - 1) / BLOCK;
    std::vector<int> values(n);
    for (int i = 0; i < n; ++i) values[i] = i * 7 % 13 + 1;
    int *d_values, *d_totals;
    CHECK(cudaMalloc(&d_values, sizeof(int) * n));
    CHECK(cudaMalloc(&d_totals, sizeof(int) * blocks));
    CHECK(cudaMemcpy(d_values, values.data(), sizeof(int) * n, cudaMemcpyHostToDevice));
    scan_blocks<<<blocks, BLOCK>>>(d_values, d_totals, n);
    scan_blocks<<<1, BLOCK>>>(d_totals, nullptr, blocks);
    add_offsets<<<blocks, BLOCK>>>(d_values, d_totals, n);
    CHECK(cudaMemcpy(values.data(), d_values, sizeof(int) * n, cudaMemcpyDeviceToHost));
    return finish(argc, argv, values.data(), n);
}
