#include <hip/hip_runtime.h>

// Finds the grid cell of each particle.
__global__ void to_cell(const float *position, int *cell) {
    int i = threadIdx.x;
    cell[i] = (int)floorf(position[i] * 4.0f);
}
