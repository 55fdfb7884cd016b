#include <hip/hip_runtime.h>
#include <cstdio>
#include <cstdlib>
#define N 8

__global__ void ramp(int *x, int step) {
    int i = threadIdx.x;
    x[i] = step * i + (i == 7);
}

int main(int argc, char **argv) {
    int host[N], *x;
    hipMalloc(&x, sizeof host);
    ramp<<<1, N>>>(x, argc > 1 ? atoi(argv[1]) : 1);
    hipMemcpy(host, x, sizeof host, hipMemcpyDeviceToHost);
    printf("last %d\n", host[N - 1]);
    hipFree(x);
}
