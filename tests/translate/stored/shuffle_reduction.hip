#include <hip/hip_runtime.h>

// The code works on groups of 32 lanes, whether a wavefront has 32 or 64.
constexpr int warp_lanes = 32;

#include "common.h"

#define FULL_MASK 0xffffffff

__device__ float warp_sum(float value) {
    for (int offset = warp_lanes / 2; offset > 0; offset /= 2) value += __shfl_down(value, offset, warp_lanes);
    return value;
}

__device__ float block_sum(float value) {
    static __shared__ float of_warp[32];
    int lane = threadIdx.x % warp_lanes, warp = threadIdx.x / warp_lanes;
    value = warp_sum(value);
    if (lane == 0) of_warp[warp] = value;
    __syncthreads();
    value = threadIdx.x < blockDim.x / warp_lanes ? of_warp[lane] : 0.0f;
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
    CHECK(hipMalloc(&d_in, n * sizeof(float)));
    CHECK(hipMalloc(&d_out, sizeof(float)));
    CHECK(hipMemcpy(d_in, in.data(), n * sizeof(float), hipMemcpyHostToDevice));
    CHECK(hipMemset(d_out, 0, sizeof(float)));
    total<<<(n + 127) / 128, 128>>>(d_in, d_out, n);
    CHECK(hipMemcpy(&out, d_out, sizeof(float), hipMemcpyDeviceToHost));
    return finish(argc, argv, &out, 1);
}
