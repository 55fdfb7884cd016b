// Each of CUB's ways to load, store, reduce and scan 128 numbers, 0 to 127, with two for each of 64 threads.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <cstdio>
#include <cub/cub.cuh>

namespace cg = cooperative_groups;

template <cub::BlockLoadAlgorithm Load, cub::BlockStoreAlgorithm Store> __global__ void move(const int *in, int *out) {
    using Loader = cub::BlockLoad<int, 64, 2, Load>;
    using Storer = cub::BlockStore<int, 64, 2, Store>;
    __shared__ typename Loader::TempStorage loading;
    __shared__ typename Storer::TempStorage storing;
    int items[2];
    Loader(loading).Load(in, items);
    Storer(storing).Store(out, items);
}

template <cub::BlockReduceAlgorithm Reduce, cub::BlockScanAlgorithm Scan> __global__ void sum(const int *in, int *out) {
    using Reducer = cub::BlockReduce<int, 64, Reduce>;
    using Scanner = cub::BlockScan<int, 64, Scan>;
    __shared__ typename Reducer::TempStorage reducing;
    __shared__ typename Scanner::TempStorage scanning;
    int items[2];
    cub::LoadDirectStriped<64>(threadIdx.x, in, items);
    const int total = Reducer(reducing).Sum(items);
    Scanner(scanning).InclusiveSum(items[1], items[0]);
    out[threadIdx.x] = threadIdx.x ? items[0] : total;
}

__global__ void in_tiles(const int *in, int *out) {
    const auto tile = cg::tiled_partition<4>(cg::this_thread_block());
    const int value = in[threadIdx.x] * 3 + 5;  // 5, 8, 11, 14
    const int all = cg::reduce(tile, value | 16, cg::bit_and<int>()), any = cg::reduce(tile, value, cg::bit_or<int>());
    const int odd = cg::reduce(tile, value, cg::bit_xor<int>()), least = cg::reduce(tile, value, cg::less<int>());
    if (threadIdx.x == 0) out[0] = all, out[1] = any, out[2] = odd, out[3] = least;
}

__global__ void sort_keys(int *out) {
    using Sorter = cub::BlockRadixSort<int, 64, 1, cub::NullType>;
    __shared__ typename Sorter::TempStorage sorting;
    int keys[] = {100 - int(threadIdx.x)};
    Sorter(sorting).Sort(keys);
    out[threadIdx.x] = keys[0];
}

struct Falling {
    __host__ __device__ bool operator()(int a, int b) const { return a > b; }
};

static int *in, *out;

static void show(const char *name) {
    cudaDeviceSynchronize();
    printf("%s %d %d %d %d\n", name, out[0], out[1], out[2], out[3]);
}

int main() {
    cudaMallocManaged(&in, 128 * sizeof(int)), cudaMallocManaged(&out, 128 * sizeof(int));
    for (int i = 0; i < 128; ++i) in[i] = i;
    move<cub::BLOCK_LOAD_DIRECT, cub::BLOCK_STORE_STRIPED><<<1, 64>>>(in, out), show("striped");
    move<cub::BLOCK_LOAD_TRANSPOSE, cub::BLOCK_STORE_DIRECT><<<1, 64>>>(in, out), show("moved");
    move<cub::BLOCK_LOAD_VECTORIZE, cub::BLOCK_STORE_TRANSPOSE><<<1, 64>>>(in, out), show("moved");
    move<cub::BLOCK_LOAD_DIRECT, cub::BLOCK_STORE_VECTORIZE><<<1, 64>>>(in, out), show("moved");
    move<cub::BLOCK_LOAD_DIRECT, cub::BLOCK_STORE_WARP_TRANSPOSE><<<1, 64>>>(in, out), show("moved");
    sum<cub::BLOCK_REDUCE_RAKING, cub::BLOCK_SCAN_RAKING><<<1, 64>>>(in, out), show("sums");
    sum<cub::BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, cub::BLOCK_SCAN_RAKING_MEMOIZE><<<1, 64>>>(in, out), show("sums");
    sum<cub::BLOCK_REDUCE_WARP_REDUCTIONS, cub::BLOCK_SCAN_WARP_SCANS><<<1, 64>>>(in, out), show("sums");
    in_tiles<<<1, 32>>>(in, out), show("tiles");

    void *room;
    size_t bytes = 1 << 20;
    cudaMalloc(&room, bytes);
    cub::DeviceMergeSort::SortKeys(room, bytes, out, 4, Falling()), show("falling");
    cub::DoubleBuffer<int> keys(out, in);
    cub::DeviceRadixSort::SortKeys(room, bytes, keys, 4);
    out = keys.Current(), show("rising");
    const cub::KeyValuePair<int, int> low(3, 1), high(4, 9);
    printf("extremes %d %d %d\n", cub::ArgMax()(low, high).key, cub::ArgMin()(low, high).key, cub::Min()(5, 2));
    printf("traits %d %d\n", cub::Equality()(2, 2), cub::Traits<short>::Max());
    sort_keys<<<1, 64>>>(out), show("keys");
}
