// Ways to share memory that are right, and look like faults.
#include <cooperative_groups.h>
#include <cuda_fp16.h>
namespace cg = cooperative_groups;

__device__ unsigned arrived;
__device__ int lock, guarded, found;

__global__ void last_block_sums(int *partial, int *total) {
    __shared__ bool is_last;
    partial[blockIdx.x * blockDim.x + threadIdx.x] = 1;
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0) is_last = atomicInc(&arrived, gridDim.x) == gridDim.x - 1;
    __syncthreads();
    for (int i = threadIdx.x; is_last && i < gridDim.x * blockDim.x; i += blockDim.x) atomicAdd(total, partial[i]);
}

__global__ void under_a_lock() {
    for (bool done = false; !done;)
        if (atomicCAS(&lock, 0, 1) == 0) {
            ++guarded;
            __threadfence();
            atomicExch(&lock, 0);
            done = true;
        }
}

__global__ void chain(volatile int *flags, int *values) {
    if (threadIdx.x) return;
    while (blockIdx.x && !flags[blockIdx.x - 1]) {}
    values[blockIdx.x] = blockIdx.x ? values[0] + values[blockIdx.x - 1] : 1;
    __threadfence();
    flags[blockIdx.x] = 1;
}

__global__ void within_a_warp(int *out) {
    __shared__ int tile[64];
    tile[threadIdx.x] = threadIdx.x;
    __syncwarp();
    int first;
    if (threadIdx.x % 32 == 0) first = tile[threadIdx.x + 1];
    out[threadIdx.x] = __shfl_sync(0xffffffff, first, 0);
    const auto quarter = cg::tiled_partition<8>(cg::this_thread_block());
    quarter.sync();
    tile[threadIdx.x] = 0;
    quarter.sync();
    out[threadIdx.x] += tile[threadIdx.x ^ 7];
    found = 1;
}

struct Padded { char tag; double value; };
__global__ void odds_and_ends(float *most, char *letters, half *halves, Padded *items, const int *one_based) {
    if (threadIdx.x >= 40) return;
    __syncthreads();
    int *bits = (int *)most, old = *bits, assumed;
    do assumed = old, old = atomicCAS(bits, assumed, __float_as_int(fmaxf(threadIdx.x, __int_as_float(assumed))));
    while (assumed != old);
    letters[threadIdx.x] = "abcd"[threadIdx.x % 4];
    halves[threadIdx.x] = one_based[threadIdx.x + 1];
    items[threadIdx.x].tag = 1, items[threadIdx.x].value = 2;
    items[threadIdx.x + 64] = items[threadIdx.x];
    int *own = new int[2]{1, 2};
    letters[threadIdx.x] += own[threadIdx.x % 2];
    delete[] own;
}

__global__ void across_the_grid(int *x) {
    const auto grid = cg::this_grid();
    x[grid.thread_rank()] = 1;
    grid.sync();
    x[128 + grid.thread_rank()] = x[127 - grid.thread_rank()];
}

__device__ int table[4] = {1, 2, 3, 4}, beside[4] = {5, 6, 7, 8};
__device__ __noinline__ int last_before(const int *end) { return end[-1]; }
__global__ void like_faults(int *out, const int *every_byte) {
    int own[256];
    for (int i = 0; i < 256; ++i) own[i] = every_byte[i];
    const int *ends[] = {table + 4, beside + 4};
    out[threadIdx.x] = own[threadIdx.x] + last_before(ends[threadIdx.x % 2]);
}

int main() {
    int *x[6];
    for (int *&each : x) cudaMalloc(&each, 4096), cudaMemset(each, 0, 4096);
    Padded *items;
    cudaMalloc(&items, 128 * sizeof(Padded));
    last_block_sums<<<8, 64>>>(x[0], x[1]);
    under_a_lock<<<2, 64>>>();
    chain<<<4, 32>>>(x[2], x[3]);
    within_a_warp<<<1, 64>>>(x[4]);
    odds_and_ends<<<1, 64>>>((float *)x[5], (char *)x[4], (half *)x[3], items, x[0] - 1);
    int *every_byte;
    cudaMallocManaged(&every_byte, 1024);
    for (int i = 0; i < 1024; ++i) ((char *)every_byte)[i] = i / 4;
    like_faults<<<1, 256>>>(x[4], every_byte);
    void *arguments[] = {&x[0]};
    cudaLaunchCooperativeKernel((void *)across_the_grid, 2, 64, arguments);
}
