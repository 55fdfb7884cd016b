// nvcc defines __CUDACC_VER_MAJOR__, and so takes the first branch.
#include <hip/hip_runtime.h>
#include <cstdio>
__global__ void fill(int *x) {
#if __CUDACC_VER_MAJOR__ >= 9
    *x = 1;
#else
    *x = 2;
#endif
}
int main() {
    int *x;
    hipMallocManaged(&x, 4);
    fill<<<1, 1>>>(x);
    hipDeviceSynchronize();
    printf("%d\n", *x);
}
