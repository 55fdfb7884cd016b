// CUDA 12.2 and later compute with halves on the host. ROCm 6.3 has most of this on the device only.
#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
#include <cstdio>
__global__ void twice(__half *x) { *x = *x + *x; }
int main() {
    __half *x;
    hipMallocManaged(&x, 2);
    *x = __int2half_rn(3);
    twice<<<1, 1>>>(x);
    hipDeviceSynchronize();
    __half sum = __float2half(1);
    sum += *x;
    sum = sum * *x;
    sum = __hadd(sum, *x);
    printf("%g %d\n", __half2float(sum), __half_as_ushort(sum));
}
