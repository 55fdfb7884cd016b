#include <hip/hip_runtime.h>

__global__ void count(const int *x, int *total) {
    unsigned long long votes = __ballot(x[threadIdx.x] > 5);
    if (threadIdx.x % warpSize == 0) atomicAdd(total, __popcll(votes));
}

int main() {
    int *x, *total;
    hipMallocManaged(&x, 256 * sizeof(int));
    hipMallocManaged(&total, sizeof(int));
    for (int i = 0; i < 256; ++i) x[i] = i * i % 13;
    *total = 0;
    count<<<1, 256>>>(x, total);
    hipDeviceSynchronize();
}
