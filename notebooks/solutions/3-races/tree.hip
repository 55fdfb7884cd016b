#include <hip/hip_runtime.h>

__global__ void sum(int *x) {
    __shared__ int part[128];
    int t = threadIdx.x;
    part[t] = x[t];
    __syncthreads();
    for (int half = 64; half > 0; half /= 2) {
        if (t < half) part[t] += part[t + half];
        __syncthreads();
    }
    x[t] = 1000 * x[t] / part[0];
}

int main() {
    int *x;
    hipMallocManaged(&x, 128 * sizeof(int));
    for (int i = 0; i < 128; ++i) x[i] = i * i % 23;
    sum<<<1, 128>>>(x);
    hipDeviceSynchronize();
}
