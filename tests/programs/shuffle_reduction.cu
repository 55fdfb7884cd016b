#include "common.h"

#define FULL_MASK 0xffffffff

__device__ float warp_sum(float value) {
    for (int offset = warpSize / 2; offset > 0; offset /= 2) value += __shfl_down_sync(FULL_MASK, value, offset);
    return value;
}

__device__ float block_sum(float value) {
    static __shared__ float of_warp[32];
    int lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;
    value = warp_sum(value);
    if (lane == 0) of_warp[warp] = value;
    __syncthreads();
    value = threadIdx.x < blockDim.x / warpSize ? of_warp[lane] : 0.0f;
    if (warp == 0) value = warp_sum(value);
    return value;
}

// Blocks add to the total in any order, so its last bits change from run to run.
__global__ void total(const float *in, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = block_sum(i < n ? in[i] * 1.5f : 0.0f);
    if (threadIdx.x == 0) atomicAdd(out, sum);
}

int main(int argc, char **argv) {
    const int n = 100000;
    std::vector<float> in = samples<float>(n, 1);
    float *d_in, *d_out, out = 0;
    CHECK(cudaMalloc(&d_in, n * sizeof(float)));
    CHECK(cudaMalloc(&d_out, sizeof(float)));
    CHECK(cudaMemcpy(d_in, in.data(), n * sizeof(float), cudaMemcpyHostToDevice));
    CHECK(cudaMemset(d_out, 0, sizeof(float)));
    total<<<(n + 127) / 128, 128>>>(d_in, d_out, n);
    CHECK(cudaMemcpy(&out, d_out, sizeof(float), cudaMemcpyDeviceToHost));
    return finish(argc, argv, &out, 1);
}
