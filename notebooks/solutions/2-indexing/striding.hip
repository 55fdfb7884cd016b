#include <hip/hip_runtime.h>
#include <cstdlib>

__global__ void count(int n, int *x) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    for (; i < n; i += gridDim.x * blockDim.x) x[i] = n - i;
}

int main(int, char **argv) {
    int n = atoi(argv[1]), *x;
    hipMalloc(&x, n * sizeof(int));
    count<<<2, 128>>>(n, x);
    hipDeviceSynchronize();
}
