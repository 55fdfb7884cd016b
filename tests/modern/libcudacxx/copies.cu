// Each way to copy asynchronously. Every kernel reverses tiles of 64 numbers.
#include <cstdio>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda_pipeline.h>
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>

namespace cg = cooperative_groups;
constexpr int TILE = 64, TILES = 3, N = TILE * TILES;

// The last number of each four is cleared.
__global__ void by_primitives(const int *in, int *out) {
    __shared__ __align__(16) int tiles[TILES][TILE];
    const int t = threadIdx.x;
    for (int k = 0; k < TILES; ++k) {
        if (t % 4 == 0) __pipeline_memcpy_async(&tiles[k][t], in + k * TILE + t, 16, 4);
        __pipeline_commit();
    }
    for (int k = 0; k < TILES; ++k) {
        __pipeline_wait_prior(TILES - 1 - k);
        __syncthreads();
        out[k * TILE + t] = tiles[k][TILE - 1 - t];
    }
}

__global__ void by_groups(const int *in, int *out) {
    __shared__ int tiles[TILES][TILE];
    const auto block = cg::this_thread_block();
    const auto warp = cg::tiled_partition<32>(block);
    const int t = threadIdx.x, half = t / 32 * 32;
    cg::memcpy_async(block, tiles[0], in, sizeof tiles[0]);
    cg::memcpy_async(block, tiles[1], TILE, in + TILE, N - TILE);
    cg::wait_prior<1>(block);
    out[t] = tiles[0][TILE - 1 - t];
    cg::wait(block);
    out[TILE + t] = tiles[1][TILE - 1 - t];
    cg::memcpy_async(warp, tiles[2] + half, in + 2 * TILE + 32 - half, cuda::aligned_size_t<4>(32 * sizeof(int)));
    cg::wait(warp);
    out[2 * TILE + t] = tiles[2][half + 31 - t % 32];
}

template <int STAGES> __global__ void by_own_pipeline(const int *in, int *out) {
    __shared__ int tiles[STAGES][TILE];
    cuda::pipeline<cuda::thread_scope_thread> pipe = cuda::make_pipeline();
    const int t = threadIdx.x;
    for (int k = 0; k < STAGES; ++k) {
        pipe.producer_acquire();
        cuda::memcpy_async(&tiles[k][t], in + k * TILE + TILE - 1 - t, sizeof(int), pipe);
        pipe.producer_commit();
    }
    cuda::pipeline_consumer_wait_prior<STAGES - 1>(pipe);
    out[t] = tiles[0][t];
    for (int k = 1; k < STAGES; ++k) {
        pipe.consumer_release();
        pipe.consumer_wait();
        out[k * TILE + t] = tiles[k][t];
    }
}

using Barrier = cuda::barrier<cuda::thread_scope_block>;

__device__ void meet(Barrier &barrier) { barrier.wait(barrier.arrive()); }

template <class T> __global__ void by_barrier(const T *in, T *out) {
    __shared__ T tile[TILE];
    __shared__ Barrier barriers[2];
    auto pipe = cuda::make_pipeline();
    const int t = threadIdx.x;
    if (t < 2) init(barriers + t, blockDim.x);
    __syncthreads();
    for (int k = 0; k < TILES; ++k) {
        cuda::memcpy_async(tile + t, in + k * TILE + t, sizeof(T), pipe);
        cuda::pipeline_producer_commit(pipe, barriers[0]);
        barriers[0].arrive_and_wait();
        out[k * TILE + t] = tile[TILE - 1 - t];
        meet(barriers[1]);
    }
}

int main() {
    int *in, *out;
    cudaMallocManaged(&in, N * sizeof *in), cudaMallocManaged(&out, 4 * N * sizeof *out);
    for (int i = 0; i < N; ++i) in[i] = i * i % 97 + 1;
    by_primitives<<<1, TILE>>>(in, out);
    by_groups<<<1, TILE>>>(in, out + N);
    by_own_pipeline<TILES><<<1, TILE>>>(in, out + 2 * N);
    by_barrier<<<1, TILE>>>(in, out + 3 * N);
    cudaDeviceSynchronize();
    for (int i = 0; i < 4 * N; ++i) printf("%d ", out[i]);
}
