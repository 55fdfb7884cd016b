// CUDA compares the int as unsigned, and stores 7. HIP's min compares the two as doubles, and stores -2.
#include <hip/hip_runtime.h>
#include <cstdio>
template <class A, class B> __device__ auto at_most(A a, B b) { return min(a, b); }
__global__ void whole(int *out) { out[0] = at_most(-2, 7u); }
__global__ void real(float *out) { out[0] = at_most(1.5f, 2.5f); }
int main() {
    int *d, h;
    float *e, g;
    hipMalloc(&d, sizeof h);
    hipMalloc(&e, sizeof g);
    whole<<<1, 1>>>(d);
    real<<<1, 1>>>(e);
    hipMemcpy(&h, d, sizeof h, hipMemcpyDeviceToHost);
    hipMemcpy(&g, e, sizeof g, hipMemcpyDeviceToHost);
    printf("%d %.1f\n", h, g);
}
