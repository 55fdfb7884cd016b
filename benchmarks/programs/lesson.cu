// A lesson of ordinary length: a tiled product, a sum by shuffles and a histogram, checked on the host.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call)                                                              \
    do {                                                                         \
        cudaError_t status = (call);                                             \
        if (status != cudaSuccess) {                                             \
            fprintf(stderr, "line %d: %s\n", __LINE__, cudaGetErrorString(status)); \
            exit(1);                                                             \
        }                                                                        \
    } while (0)

constexpr int SIDE = 128, TILE = 16, BINS = 32, EDITED = 0;

__global__ void multiply(const float *a, const float *b, float *c, int side) {
    __shared__ float left[TILE][TILE], right[TILE][TILE];
    const int x = threadIdx.x, y = threadIdx.y;
    const int row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
    float sum = 0;
    for (int start = 0; start < side; start += TILE) {
        left[y][x] = a[row * side + start + x];
        right[y][x] = b[(start + y) * side + column];
        __syncthreads();
        for (int k = 0; k < TILE; ++k) sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    c[row * side + column] = sum;
}

__device__ float warp_sum(float value) {
    for (int step = 16; step > 0; step /= 2) value += __shfl_down_sync(0xffffffff, value, step);
    return value;
}

__global__ void sum_rows(const float *c, float *sums, int side) {
    float sum = 0;
    for (int column = threadIdx.x; column < side; column += 32) sum += c[blockIdx.x * side + column];
    sum = warp_sum(sum);
    if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

__global__ void count(const float *c, int *bins, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) atomicAdd(&bins[(int(c[i]) + EDITED) % BINS], 1);
}

float host_row_sum(const std::vector<float> &a, const std::vector<float> &b, int row) {
    double sum = 0;
    for (int column = 0; column < SIDE; ++column)
        for (int k = 0; k < SIDE; ++k) sum += a[row * SIDE + k] * b[k * SIDE + column];
    return float(sum);
}

int main() {
    const int n = SIDE * SIDE;
    const size_t bytes = n * sizeof(float);
    std::vector<float> a(n), b(n), sums(SIDE);
    for (int i = 0; i < n; ++i) {
        a[i] = rand() % 7;
        b[i] = rand() % 5;
    }

    float *d_a, *d_b, *d_c, *d_sums;
    int *d_bins;
    CHECK(cudaMalloc(&d_a, bytes));
    CHECK(cudaMalloc(&d_b, bytes));
    CHECK(cudaMalloc(&d_c, bytes));
    CHECK(cudaMalloc(&d_sums, SIDE * sizeof(float)));
    CHECK(cudaMalloc(&d_bins, BINS * sizeof(int)));
    CHECK(cudaMemcpy(d_a, a.data(), bytes, cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy(d_b, b.data(), bytes, cudaMemcpyHostToDevice));
    CHECK(cudaMemset(d_bins, 0, BINS * sizeof(int)));

    const dim3 block(TILE, TILE), grid(SIDE / TILE, SIDE / TILE);
    multiply<<<grid, block>>>(d_a, d_b, d_c, SIDE);
    CHECK(cudaGetLastError());
    sum_rows<<<SIDE, 32>>>(d_c, d_sums, SIDE);
    CHECK(cudaGetLastError());
    count<<<(n + 255) / 256, 256>>>(d_c, d_bins, n);
    CHECK(cudaGetLastError());

    int bins[BINS];
    CHECK(cudaMemcpy(sums.data(), d_sums, SIDE * sizeof(float), cudaMemcpyDeviceToHost));
    CHECK(cudaMemcpy(bins, d_bins, sizeof bins, cudaMemcpyDeviceToHost));

    int wrong = 0;
    for (int row = 0; row < SIDE; ++row) wrong += std::fabs(sums[row] - host_row_sum(a, b, row)) > 0.5f;
    printf("%d rows are wrong, and the first bin has %d\n", wrong, bins[0]);

    CHECK(cudaFree(d_a));
    CHECK(cudaFree(d_b));
    CHECK(cudaFree(d_c));
    CHECK(cudaFree(d_sums));
    CHECK(cudaFree(d_bins));
    return wrong != 0;
}
