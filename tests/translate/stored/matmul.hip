#include <hip/hip_runtime.h>
#include "common.h"

#define TILE 16

__global__ void matmul(const float *a, const float *b, float *c, int n) {
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int row = blockIdx.y * TILE + threadIdx.y, column = blockIdx.x * TILE + threadIdx.x;
    float sum = 0.0f;
    for (int start = 0; start < n; start += TILE) {
        int ka = start + threadIdx.x, kb = start + threadIdx.y;
        a_tile[threadIdx.y][threadIdx.x] = row < n && ka < n ? a[row * n + ka] : 0.0f;
        b_tile[threadIdx.y][threadIdx.x] = kb < n && column < n ? b[kb * n + column] : 0.0f;
        __syncthreads();
#pragma unroll
        for (int k = 0; k < TILE; ++k) sum += a_tile[threadIdx.y][k] * b_tile[k][threadIdx.x];
        __syncthreads();
    }
    if (row < n && column < n) c[row * n + column] = sum;
}

int main(int argc, char **argv) {
    const int n = 100;
    const size_t bytes = n * n * sizeof(float);
    std::vector<float> a = samples<float>(n * n, 1), b = samples<float>(n * n, 77777), c(n * n);
    float *d_a, *d_b, *d_c;
    hipMalloc((void **)&d_a, bytes); hipMalloc((void **)&d_b, bytes); hipMalloc((void **)&d_c, bytes);
    hipMemcpy(d_a, a.data(), bytes, hipMemcpyHostToDevice);
    hipMemcpy(d_b, b.data(), bytes, hipMemcpyHostToDevice);
    dim3 block(TILE, TILE), grid((n + TILE - 1) / TILE, (n + TILE - 1) / TILE);
    matmul<<<grid, block>>>(d_a, d_b, d_c, n);
    hipMemcpy(c.data(), d_c, bytes, hipMemcpyDeviceToHost);
    hipFree(d_a); hipFree(d_b); hipFree(d_c);
    return finish(argc, argv, c.data(), c.size());
}
