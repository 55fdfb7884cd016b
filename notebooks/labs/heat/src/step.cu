#include "heat.h"

__global__ void diffuse(const float *before, float *after) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= CELLS) return;
    bool inside = i > 0 && i < CELLS - 1;
    after[i] = inside ? before[i] + 0.25f * (before[i - 1] - 2 * before[i] + before[i + 1]) : before[i];
}

void step(const float *before, float *after) { diffuse<<<(CELLS + 63) / 64, 64>>>(before, after); }
