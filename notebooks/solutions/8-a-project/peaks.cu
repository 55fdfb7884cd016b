#include "heat.h"

__device__ bool is_first_lane() {
    return threadIdx.x % 32 == 0;
}

__global__ void hottest(const float *rod, float *peaks) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float most = rod[i];
    for (int step = 16; step > 0; step /= 2) most = fmaxf(most, __shfl_down_sync(0xffffffff, most, step));
    if (is_first_lane()) peaks[i / 32] = most;
}

void find_peaks(const float *rod, float *peaks) { hottest<<<CELLS / 64, 64>>>(rod, peaks); }
