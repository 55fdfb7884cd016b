// CUB's classes for a warp and for a block, in one program.
#include <cstdio>
#include <cub/cub.cuh>

__global__ void of_warps(int *out) {
    using Reduce = cub::WarpReduce<int>;
    using Scan = cub::WarpScan<int>;
    __shared__ Reduce::TempStorage for_sums[2];
    __shared__ Scan::TempStorage for_scans[2];
    int before, sum = Reduce(for_sums[threadIdx.x / 32]).Sum(threadIdx.x);
    Scan(for_scans[threadIdx.x / 32]).ExclusiveSum(int(threadIdx.x), before);
    out[threadIdx.x] = threadIdx.x % 32 ? before : sum;
}

__global__ void of_block(int *out) {
    using Reduce = cub::BlockReduce<int, 64>;
    __shared__ Reduce::TempStorage room;
    const int sum = Reduce(room).Sum(threadIdx.x);
    if (threadIdx.x == 0) out[64] = sum;
}

int main() {
    int *out, host[65];
    cudaMalloc(&out, sizeof host);
    of_warps<<<1, 64>>>(out);
    of_block<<<1, 64>>>(out);
    cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
    for (int own : host) printf("%d ", own);
}
