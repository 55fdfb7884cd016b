#include <hip/hip_runtime.h>

__global__ void tally(int *counts) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    atomicAdd(&counts[i * i % 16], 1);
}

int main() {
    int *counts;
    hipMalloc(&counts, 16 * sizeof(int));
    hipMemset(counts, 0, 16 * sizeof(int));
    tally<<<8, 128>>>(counts);
    hipDeviceSynchronize();
}
