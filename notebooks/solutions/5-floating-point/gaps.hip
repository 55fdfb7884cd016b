#include <hip/hip_runtime.h>

__global__ void gaps(float *gap) {
    float x = 1000.0f * (threadIdx.x + 1);
    gap[threadIdx.x] = 1 / (sqrtf(x + 1) + sqrtf(x));
}

int main() {
    float *gap;
    hipMalloc(&gap, 256 * sizeof(float));
    gaps<<<1, 256>>>(gap);
    hipDeviceSynchronize();
}
