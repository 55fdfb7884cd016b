#include <hip/hip_runtime.h>

__global__ void sums(int *x) {
    int value = x[threadIdx.x];
    for (int step = 1; step < 32; step *= 2) value += __shfl_down(value, step, 32);
    x[threadIdx.x] = __shfl(value, 0, 32);
}

int main() {
    int *x;
    hipMallocManaged(&x, 128 * sizeof(int));
    for (int i = 0; i < 128; ++i) x[i] = i * i % 19;
    sums<<<1, 128>>>(x);
    hipDeviceSynchronize();
}
