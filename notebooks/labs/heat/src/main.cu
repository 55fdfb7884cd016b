#include <cstdio>
#include <utility>

#include "heat.h"

int main() {
    float *rod, *spare, *peaks;
    cudaMallocManaged(&rod, CELLS * sizeof(float));
    cudaMallocManaged(&spare, CELLS * sizeof(float));
    cudaMallocManaged(&peaks, CELLS / 32 * sizeof(float));
    for (int i = 0; i < CELLS; ++i) rod[i] = i % 50;
    for (int time = 0; time < 20; ++time) {
        step(rod, spare);
        std::swap(rod, spare);
    }
    find_peaks(rod, peaks);
    cudaDeviceSynchronize();
    for (int i = 0; i < CELLS / 32; ++i) printf("%.3f\n", peaks[i]);
}
