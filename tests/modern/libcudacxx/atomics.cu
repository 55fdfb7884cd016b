// libcu++'s atomics: each operation, narrow and real types, use on the host, and data that is handed over.
#include <cstdio>
#include <cuda/atomic>
#include <cuda/std/atomic>

using cuda::atomic_ref;
using Counter = cuda::atomic<unsigned long long, cuda::thread_scope_device>;
constexpr int BLOCKS = 3, THREADS = 96;

struct Totals {
    cuda::std::atomic<int> down;
    cuda::atomic<bool> seen;
    cuda::atomic<unsigned char> wraps;
    cuda::atomic<float, cuda::thread_scope_system> halves;
};
__device__ cuda::atomic<unsigned, cuda::thread_scope_device> finished;

__global__ void operate(int *words, double *real, Counter *sum, Totals *totals) {
    __shared__ cuda::atomic<int, cuda::thread_scope_block> odd;
    const int i = blockIdx.x * blockDim.x + threadIdx.x, value = i * 37 % 101 - 40;
    if (threadIdx.x == 0) odd.store(0, cuda::std::memory_order_relaxed);
    __syncthreads();
    if (value % 2) ++odd;
    atomic_ref<int, cuda::thread_scope::thread_scope_device> least(words[0]);
    least.fetch_min(value, cuda::memory_order_relaxed);
    cuda::atomic_ref<int>(words[1]).fetch_max(value);
    atomic_ref<int>{words[2]} |= 1 << i % 23;
    atomic_ref<int>(words[3]).fetch_and(~(1 << i % 7), cuda::memory_order_acq_rel);
    cuda::std::atomic_ref<int>(words[4]).fetch_xor(value);
    atomic_ref<int> product(words[5]);
    for (int old = product.load(cuda::memory_order_relaxed); !product.compare_exchange_weak(old, old * (i + 2) % 1009);) {
    }
    atomic_ref<double, cuda::thread_scope_device>(*real).fetch_add(value / 4.0);
    *sum += 1ull << i % 40;
    totals->down--;
    totals->wraps.fetch_add(3);
    totals->halves.fetch_sub(0.5f);
    if (i == 100) words[6] = totals->seen.exchange(true) ? -1 : 77;
    __syncthreads();
    if (threadIdx.x == 0) atomic_ref<int, cuda::thread_scope_device>(words[7]) -= odd;
}

// The last block to finish adds up what all of them have written.
__global__ void hand_over(int *parts, int *total) {
    if (threadIdx.x != 0) return;
    parts[blockIdx.x] = 10 + blockIdx.x * blockIdx.x;
    if (finished.fetch_add(1, cuda::memory_order_acq_rel) == gridDim.x - 1) *total = parts[0] + parts[1] + parts[2];
}

__global__ void hand_over_by_fences(int *parts, int *count, int *total) {
    if (threadIdx.x != 0) return;
    parts[blockIdx.x] = 100 * blockIdx.x;
    cuda::atomic_thread_fence(cuda::memory_order_release, cuda::thread_scope_device);
    if (atomic_ref<int, cuda::thread_scope_device>(*count).fetch_add(1, cuda::memory_order_relaxed) == gridDim.x - 1) {
        cuda::std::atomic_thread_fence(cuda::std::memory_order_acquire);
        *total = parts[0] + parts[1] + parts[2];
    }
}

int main() {
    int *words, *parts;
    double *real;
    Counter *sum;
    Totals *totals;
    cudaMallocManaged(&words, 11 * sizeof *words), cudaMalloc(&parts, BLOCKS * sizeof *parts);
    cudaMallocManaged(&real, sizeof *real), cudaMallocManaged(&sum, sizeof *sum), cudaMallocManaged(&totals, sizeof *totals);
    for (int i = 0; i < 11; ++i) words[i] = i == 3 ? 1023 : i == 5;
    *real = 0, sum->store(5);
    totals->down = 1000, totals->seen = false, totals->wraps = 0, totals->halves = 0;
    operate<<<BLOCKS, THREADS>>>(words, real, sum, totals);
    hand_over<<<BLOCKS, 32>>>(parts, words + 8);
    hand_over_by_fences<<<BLOCKS, 32>>>(parts, words + 9, words + 10);
    cudaDeviceSynchronize();
    for (int i = 0; i < 11; ++i) printf("%d ", words[i]);
    unsigned char expected = 3 * BLOCKS * THREADS % 256;
    const bool swapped = totals->wraps.compare_exchange_strong(expected, 9);
    printf("%.2f %llu %d %d %d %d %.1f\n", *real, sum->load(), int(totals->down), totals->seen.load(), swapped,
           totals->wraps.load(), totals->halves.load());
}
