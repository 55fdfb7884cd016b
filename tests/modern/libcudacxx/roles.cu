// Threads that wait for others with another role. Each role has 64 threads, and so whole wavefronts.
#include <cooperative_groups.h>
#include <cstdio>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/latch>
#include <cuda/pipeline>
#include <cuda/semaphore>

constexpr int HALF = 64, STEPS = 5;
using barrier = cuda::barrier<cuda::thread_scope_block>;

__global__ void by_barriers(const int *in, int *out) {
    __shared__ int buffers[2][HALF];
    __shared__ barrier ready[2], filled[2];
    const int t = threadIdx.x % HALF;
    if (threadIdx.x < 2) init(ready + t, 2 * HALF), init(filled + t, 2 * HALF);
    __syncthreads();
    if (threadIdx.x >= HALF) {
        for (int k = 0; k < STEPS; ++k) {
            ready[k % 2].arrive_and_wait();
            buffers[k % 2][t] = in[k * HALF + t];
            (void)filled[k % 2].arrive();
        }
    } else {
        (void)ready[0].arrive(), (void)ready[1].arrive();
        for (int k = 0; k < STEPS; ++k) {
            filled[k % 2].arrive_and_wait();
            out[k * HALF + t] = buffers[k % 2][HALF - 1 - t];
            (void)ready[k % 2].arrive();
        }
    }
}

__global__ void by_pipeline(const int *in, int *out) {
    __shared__ int buffers[2][HALF];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    const int t = threadIdx.x % HALF;
    const auto role = threadIdx.x < HALF ? cuda::pipeline_role::consumer : cuda::pipeline_role::producer;
    auto pipe = cuda::make_pipeline(cooperative_groups::this_thread_block(), &state, role);
    for (int k = 0; k < STEPS; ++k) {
        if (role == cuda::pipeline_role::producer) {
            pipe.producer_acquire();
            cuda::memcpy_async(&buffers[k % 2][t], in + k * HALF + t, sizeof(int), pipe);
            pipe.producer_commit();
        } else {
            pipe.consumer_wait();
            out[k * HALF + t] = buffers[k % 2][HALF - 1 - t];
            pipe.consumer_release();
        }
    }
}

// The second half leaves after one phase.
__global__ void by_dropping(int *out) {
    __shared__ int values[2 * HALF];
    __shared__ barrier gate;
    if (threadIdx.x == 0) init(&gate, 2 * HALF);
    __syncthreads();
    values[threadIdx.x] = threadIdx.x;
    if (threadIdx.x >= HALF) return gate.arrive_and_drop();
    (void)gate.arrive();
    gate.wait_parity(false);
    values[threadIdx.x] += values[threadIdx.x + HALF];
    gate.arrive_and_wait();
    out[threadIdx.x] = values[HALF - 1 - threadIdx.x];
}

struct Shared {
    cuda::latch<cuda::thread_scope_block> written{HALF};
    cuda::binary_semaphore<cuda::thread_scope_device> lock{1};
    cuda::counting_semaphore<cuda::thread_scope_block> permits{0};
    cuda::atomic<int, cuda::thread_scope_block> flag{0};
    int values[HALF], total = 0;
};

__global__ void by_counters(Shared *shared, int *out) {
    const int t = threadIdx.x % HALF;
    if (threadIdx.x >= HALF) {
        shared->values[t] = 3 * t;
        shared->written.count_down();
    } else {
        shared->written.wait();
        out[t] = shared->values[HALF - 1 - t];
    }
    if (t != 0) return;
    shared->lock.acquire();
    shared->total += 5 + threadIdx.x;
    shared->lock.release();
    if (threadIdx.x) {
        shared->permits.release(2);
        shared->flag.wait(0);
        out[HALF + 1] = out[HALF] + shared->permits.try_acquire() + 10 * shared->permits.try_acquire();
    } else {
        shared->permits.acquire();
        out[HALF] = shared->total;
        shared->flag = 1, shared->flag.notify_all();
    }
}

int main() {
    constexpr int N = STEPS * HALF, ALL = 2 * N + 2 * HALF + 2;
    int *in, *out;
    Shared *shared;
    cudaMallocManaged(&in, N * sizeof *in), cudaMallocManaged(&out, ALL * sizeof *out);
    cudaMallocManaged(&shared, sizeof *shared);
    new (shared) Shared;
    for (int i = 0; i < N; ++i) in[i] = i * i % 97;
    by_barriers<<<1, 2 * HALF>>>(in, out);
    by_pipeline<<<1, 2 * HALF>>>(in, out + N);
    by_dropping<<<1, 2 * HALF>>>(out + 2 * N);
    by_counters<<<1, 2 * HALF>>>(shared, out + 2 * N + HALF);
    cudaDeviceSynchronize();
    for (int i = 0; i < ALL; ++i) printf("%d ", out[i]);
}
