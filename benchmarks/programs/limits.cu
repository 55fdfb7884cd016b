// Prints milliseconds: of two streaming kernels and a plain threaded loop on the same arrays, and of an empty launch.
#include <omp.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

constexpr int N = 1 << 24, BLOCK = 256;  // larger than a processor's caches

__global__ void empty() {}

__global__ void streaming(const float *x, const float *y, float *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < N) out[i] = 2 * x[i] + y[i];
}

__global__ void grid_stride(const float *x, const float *y, float *out) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < N; i += blockDim.x * gridDim.x) out[i] = 2 * x[i] + y[i];
}

void plain_loop(const float *x, const float *y, float *out) {
#pragma omp parallel for simd
    for (int i = 0; i < N; ++i) out[i] = 2 * x[i] + y[i];
}

// In turn, so that a busy moment falls on all alike.
template <class... Work> void show_medians(int turns, Work... work) {
    std::vector<double> times[sizeof...(work)];
    for (int turn = 0; turn < turns; ++turn) {
        std::vector<double> *own = times;
        const auto measure = [&](auto each) {
            const auto start = std::chrono::steady_clock::now();
            each();
            cudaDeviceSynchronize();
            own++->push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
        };
        (measure(work), ...);
    }
    for (std::vector<double> &own : times) std::sort(own.begin(), own.end()), printf("%g\n", own[turns / 2]);
}

int main() {
    float *x, *y, *out;
    cudaMallocManaged(&x, N * sizeof(float));
    cudaMallocManaged(&y, N * sizeof(float));
    cudaMallocManaged(&out, N * sizeof(float));
    std::fill_n(x, N, 1), std::fill_n(y, N, 2);
    kmp_set_blocktime(0);  // or OpenMP's idle threads would spin through the next kernel
    const auto launch = [&] { empty<<<1, 1>>>(); };
    const auto by_thread = [&] { streaming<<<N / BLOCK, BLOCK>>>(x, y, out); };
    const auto by_stride = [&] { grid_stride<<<1024, BLOCK>>>(x, y, out); };
    show_medians(2001, launch);
    show_medians(41, by_thread, [&] { plain_loop(x, y, out); }, by_stride);
    return std::count(out, out + N, 4) != N;
}
