#include <hip/hip_runtime.h>

__global__ void sum(const int *x, int *total) {
    __shared__ int part[128];
    int t = threadIdx.x;
    part[t] = x[t];
    __syncthreads();
    for (int half = 64; half > 0; half /= 2) {
        if (t < half) part[t] += part[t + half];
        __syncthreads();
    }
    if (t == 0) *total = part[0];
}

int main() {
    int *x, *total;
    hipMallocManaged(&x, 128 * sizeof(int));
    hipMallocManaged(&total, sizeof(int));
    for (int i = 0; i < 128; ++i) x[i] = i * i % 23;
    sum<<<1, 128>>>(x, total);
    hipDeviceSynchronize();
}
