#include <utility>

#include "rod.h"

__global__ void step(const float *from, float *to, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    to[i] = i == 0 || i == n - 1 ? from[i] : 0.5f * from[i] + 0.25f * (from[i - 1] + from[i + 1]);
}

void diffuse(std::vector<float> &rod, int steps) {
    const int n = rod.size();
    float *now, *next;
    cudaMalloc(&now, n * sizeof(float));
    cudaMalloc(&next, n * sizeof(float));
    cudaMemcpy(now, rod.data(), n * sizeof(float), cudaMemcpyHostToDevice);
    for (int time = 0; time < steps; ++time) {
        step<<<(n + 127) / 128, 128>>>(now, next, n);
        std::swap(now, next);
    }
    cudaMemcpy(rod.data(), now, n * sizeof(float), cudaMemcpyDeviceToHost);
    cudaFree(now);
    cudaFree(next);
}
