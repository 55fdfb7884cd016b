#include <hip/hip_runtime.h>
#include <cstdlib>

__global__ void ramp(int n, float *x) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i] = 0.5f * i;
}

int main(int, char **argv) {
    int n = atoi(argv[1]);
    float *x;
    hipMalloc(&x, n * sizeof(float));
    ramp<<<(n + 255) / 256, 256>>>(n, x);
    hipDeviceSynchronize();
}
