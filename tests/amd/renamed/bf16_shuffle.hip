// ROCm 6.3 has neither __shfl_down nor __ldg for bfloat16.
#include <hip/hip_runtime.h>
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>
#include <cstdio>

// The code works on groups of 32 lanes, whether a wavefront has 32 or 64.
constexpr int warp_lanes = 32;

__global__ void next(__hip_bfloat16 *x) {
    const __hip_bfloat16 own = __ldg(x + threadIdx.x);
    x[threadIdx.x] = __shfl_down(own, 1, warp_lanes);
}
int main() {
    __hip_bfloat16 *x;
    hipMallocManaged(&x, 64);
    for (int i = 0; i < 32; ++i) x[i] = __float2bfloat16(i + 0.5f);
    next<<<1, 32>>>(x);
    hipDeviceSynchronize();
    printf("%g\n", __bfloat162float(x[0]));
}
