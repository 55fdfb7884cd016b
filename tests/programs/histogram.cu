#include "common.h"

#define BINS 64

__global__ void histogram(const float *values, int n, unsigned *bins) {
    __shared__ unsigned local[BINS];
    for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x) local[bin] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) {
        float unit = values[i] - 0.5f;
        atomicAdd(&local[min(int(sqrtf(unit) * BINS), BINS - 1)], 1);
    }
    __syncthreads();
    for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x) atomicAdd(&bins[bin], local[bin]);
}

int main(int argc, char **argv) {
    const int n = 30000;
    std::vector<float> values = samples<float>(n, 1);
    unsigned bins[BINS] = {}, *d_bins;
    float *d_values;
    CHECK(cudaMalloc(&d_values, n * sizeof(float)));
    CHECK(cudaMalloc(&d_bins, sizeof bins));
    CHECK(cudaMemcpy(d_values, values.data(), n * sizeof(float), cudaMemcpyHostToDevice));
    CHECK(cudaMemset(d_bins, 0, sizeof bins));
    histogram<<<6, 96>>>(d_values, n, d_bins);
    CHECK(cudaMemcpy(bins, d_bins, sizeof bins, cudaMemcpyDeviceToHost));
    return finish(argc, argv, bins, BINS);
}
