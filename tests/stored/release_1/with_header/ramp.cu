#include <cstdio>
#include <cstdlib>
#include "allocate.cuh"
#define N 8

__global__ void ramp(int *x, int step) {
    int i = threadIdx.x;
    x[i] = step * i;
}

int main(int argc, char **argv) {
    int host[N], *x = allocate(N);
    ramp<<<1, N>>>(x, argc > 1 ? atoi(argv[1]) : 1);
    cudaMemcpy(host, x, sizeof host, cudaMemcpyDeviceToHost);
    printf("last %d\n", host[N - 1]);
    cudaFree(x);
}
