// Each of these succeeds on an A100, and fails on AMD.
#include <hip/hip_runtime.h>
#include <cstdio>
#define SHOW(call) printf("%s\n", (call) == hipSuccess ? "ok" : "failed")
__global__ void fill(int *x) { extern __shared__ int s[]; s[0] = 1; *x = s[0]; }
int main() {
    int *x;
    hipMallocManaged(&x, 4);
    SHOW(hipDeviceSetLimit(hipLimitPrintfFifoSize, 8 << 20));
    SHOW(hipFuncSetAttribute((const void *)fill, hipFuncAttributeMaxDynamicSharedMemorySize, 96 << 10));
    fill<<<1, 1, 4>>>(x);
    hipDeviceSynchronize();
}
