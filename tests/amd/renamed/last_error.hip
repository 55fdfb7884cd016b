// CUDA and ROCm 7 keep the failed allocation for cudaGetLastError. ROCm 6 forgets it at the next call.
#include <hip/hip_runtime.h>
#include <cstdio>
__global__ void fill(int *x) { *x = 1; }
int main() {
    int *x;
    hipMallocManaged(&x, 4);
    hipSetDevice(99);
    fill<<<1, 1>>>(x);
    hipDeviceSynchronize();
    printf("%s\n", hipGetLastError() == hipSuccess ? "no error" : "an error");
}
