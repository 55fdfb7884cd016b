// Kernels whose bytes and operations can be counted on paper; see test_costs.py.
#include <cuda_fp16.h>

constexpr int N = 1 << 20, SIDE = 128, TILE = 16, TURNS = 30;

__global__ void saxpy(float a, const float *x, float *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < N) y[i] = a * x[i] + y[i];
}

__global__ void naive(const float *a, const float *b, float *c) {
    int row = blockIdx.y * TILE + threadIdx.y, column = blockIdx.x * TILE + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < SIDE; ++k) sum += a[row * SIDE + k] * b[k * SIDE + column];
    c[row * SIDE + column] = sum;
}

__global__ void tiled(const float *a, const float *b, float *c) {
    __shared__ float left[TILE][TILE], right[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
    float sum = 0;
    for (int start = 0; start < SIDE; start += TILE) {
        left[y][x] = a[row * SIDE + start + x];
        right[y][x] = b[(start + y) * SIDE + column];
        __syncthreads();
        for (int k = 0; k < TILE; ++k) sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    c[row * SIDE + column] = sum;
}

__global__ void stencil(const double *u, double *next) {
    int row = blockIdx.y * TILE + threadIdx.y, column = blockIdx.x * TILE + threadIdx.x, i = row * SIDE + column;
    if (row > 0 && row < SIDE - 1 && column > 0 && column < SIDE - 1)
        next[i] = 0.2 * (u[i] + u[i - 1] + u[i + 1] + u[i - SIDE] + u[i + SIDE]);
}

__global__ void functions(const float4 *x, float *total, __half *h) {
    float4 own = x[threadIdx.x];
    atomicAdd(total, expf(own.x) + sqrtf(own.y) + tanhf(own.z) + own.w);
    h[threadIdx.x] = __hmul(h[threadIdx.x], h[threadIdx.x]);
}

template <class T> T *zeros(int count) {
    T *memory;
    cudaMalloc(&memory, count * sizeof(T));
    cudaMemset(memory, 0, count * sizeof(T));
    return memory;
}

int main() {
    float *x = zeros<float>(N), *y = zeros<float>(N), *c = zeros<float>(SIDE * SIDE);
    double *u = zeros<double>(SIDE * SIDE), *next = zeros<double>(SIDE * SIDE);
    __half *h = zeros<__half>(64);
    const dim3 block(TILE, TILE), grid(SIDE / TILE, SIDE / TILE);
    saxpy<<<N / 256, 256>>>(2, x, y);
    for (int turn = 0; turn < TURNS; ++turn) naive<<<grid, block>>>(x, y, c);
    tiled<<<grid, block>>>(x, y, c);
    stencil<<<grid, block>>>(u, next);
    functions<<<1, 64>>>((float4 *)x, c, h);
    cudaDeviceSynchronize();
}
