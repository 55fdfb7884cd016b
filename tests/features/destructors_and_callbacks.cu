#include <cstdio>
#include <semaphore.h>
#include <cuda_bf16.h>
struct Counter {
    int *count;
    Counter() { cudaMalloc(&count, 4); cudaMemset(count, 0, 4); }
    Counter(const Counter &other) : count(other.count) {}
    ~Counter() {}
};
struct Holder { Counter counter; int step; };
__device__ constexpr int log_of(int n) { return n > 1 ? 1 + log_of(n / 2) : 0; }
__global__ void tally(Holder holder, float4 *out) {
#define ROWS 4
#define CELLS (ROWS * 8)
    __shared__ int cells[CELLS];
    constexpr int five = log_of(CELLS);
    cells[threadIdx.x] = holder.step++ + five;
    __syncthreads();
    atomicAdd(holder.counter.count, cells[CELLS - 1 - threadIdx.x] + __bfloat162int_rn(__int2bfloat16_rn(257)));
    const auto zero = [](int) -> const float4 { return {}; };
    out[threadIdx.x] = zero(0);
}
sem_t called;
int main() {
    Holder holder;
    holder.step = 2;
    float4 *out;
    cudaMemPool_t pool;
    unsigned long long keep = 1 << 20;
    cudaDeviceGetDefaultMemPool(&pool, 0);
    cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep);
    cudaMallocAsync(&out, 32 * sizeof(float4), 0);
    sem_init(&called, 0, 0);
    tally<<<1, 32>>>(holder, out);
    cudaLaunchHostFunc(0, [](void *) { sem_post(&called); }, nullptr);
    sem_wait(&called);
    int count;
    cudaMemcpy(&count, holder.counter.count, 4, cudaMemcpyDeviceToHost);
    cudaMemPoolTrimTo(pool, 0);
    printf("%d\n", count);
}
