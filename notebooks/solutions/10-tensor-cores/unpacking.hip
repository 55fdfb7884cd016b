#include <hip/hip_runtime.h>

__global__ void unpack(const int *packed, int *weights) {
    int start = threadIdx.x % 8 * 4;
    int field = (packed[threadIdx.x / 8] >> start) & 15;
    weights[threadIdx.x] = field < 8 ? field : field - 16;
}
