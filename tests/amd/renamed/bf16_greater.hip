// CUDA gives 0 0. ROCm 6.3's __hgt2 for bfloat16 always gives 1 in the second half.
#include <hip/hip_runtime.h>
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>
#include <cstdio>
__global__ void greater(const float *in, float *out) {
    const __hip_bfloat162 r = __hgt2(__float22bfloat162_rn(make_float2(in[0], in[0])), __float22bfloat162_rn(make_float2(in[1], in[1])));
    out[0] = __low2float(r), out[1] = __high2float(r);
}
int main() {
    float *p;
    hipMallocManaged(&p, 16), p[0] = 1, p[1] = 2;
    greater<<<1, 1>>>(p, p + 2);
    hipDeviceSynchronize();
    printf("%g %g\n", p[2], p[3]);
}
