#include <hip/hip_runtime.h>

__global__ void add_up(float *total) {
    float sum = 0, lost = 0;
    for (int i = 0; i < 200000; ++i) {
        float term = 0.1f + 0.01f * threadIdx.x - lost, next = sum + term;
        lost = (next - sum) - term;
        sum = next;
    }
    total[threadIdx.x] = sum;
}

int main() {
    float *total;
    hipMalloc(&total, 32 * sizeof(float));
    add_up<<<1, 32>>>(total);
    hipDeviceSynchronize();
}
