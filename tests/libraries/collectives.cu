// CUB in a block, in a warp and over the device.
#include <cub/cub.cuh>

const int THREADS = 96, ITEMS = 2, N = THREADS * ITEMS;

struct Joined {  // in no order but its own
    __device__ int operator()(int a, int b) const { return a ? a : b; }
};

__global__ void together(const int *in, int *out) {
    using Reduce = cub::BlockReduce<int, THREADS>;
    using Scan = cub::BlockScan<int, THREADS>;
    using Sort = cub::BlockRadixSort<int, THREADS, ITEMS, int>;
    __shared__ typename Reduce::TempStorage for_sum, for_most, for_first;
    __shared__ typename Scan::TempStorage for_scan;
    __shared__ typename Sort::TempStorage for_sort;
    __shared__ cub::BlockLoad<int, THREADS, ITEMS>::TempStorage for_load;
    __shared__ cub::BlockStore<int, THREADS, ITEMS>::TempStorage for_store;
    __shared__ cub::WarpReduce<int>::TempStorage for_warps[THREADS / 32];
    __shared__ cub::WarpScan<int, 8>::TempStorage for_eights[THREADS / 8];
    const int t = threadIdx.x;
    int items[ITEMS], before[ITEMS], places[ITEMS] = {2 * t, 2 * t + 1}, total, running;
    cub::BlockLoad<int, THREADS, ITEMS>(for_load).Load(in, items);
    const int sum = Reduce(for_sum).Sum(in[t], 70), most = Reduce(for_most).Reduce(items, cub::Max());
    const int first = Reduce(for_first).Reduce(t < 5 ? 0 : in[t], Joined());
    const int of_warp = cub::WarpReduce<int>(for_warps[t / 32]).Sum(in[t]);
    cub::WarpScan<int, 8>(for_eights[t / 8]).InclusiveSum(in[t], running);
    Scan(for_scan).ExclusiveSum(items, before, total);
    Sort(for_sort).Sort(items, places);
    cub::BlockStore<int, THREADS, ITEMS>(for_store).Store(out, before);
    out[N + 2 * t] = places[0], out[N + 2 * t + 1] = places[1], out[2 * N + t] = running;
    if (t % 32 == 0) out[2 * N + THREADS + t / 32] = of_warp;
    if (t == 0) out[3 * N] = sum, out[3 * N + 1] = most, out[3 * N + 2] = first, out[3 * N + 3] = total;
}

int main() {
    int *in, *out, *whole;
    cudaMallocManaged(&in, N * sizeof(int));
    cudaMallocManaged(&out, 4 * N * sizeof(int));
    cudaMallocManaged(&whole, 5 * N * sizeof(int));
    for (int i = 0; i < N; ++i) in[i] = i * 37 % 17 - 5;
    together<<<1, THREADS>>>(in, out);

    void *room = nullptr;
    size_t bytes = 0, most = 0;
    for (int turn = 0; turn < 2; ++turn) {
#define TWICE(...) bytes = most, __VA_ARGS__, most = bytes > most ? bytes : most
        TWICE(cub::DeviceScan::ExclusiveSum(room, bytes, in, whole, N));
        TWICE(cub::DeviceScan::InclusiveScan(room, bytes, in, whole + N, cub::Max(), N));
        TWICE(cub::DeviceRadixSort::SortPairsDescending(room, bytes, in, whole + 2 * N, whole, whole + 3 * N, N));
        TWICE(cub::DeviceReduce::Sum(room, bytes, in, whole + 4 * N, N));
        TWICE(cub::DeviceReduce::Min(room, bytes, in, whole + 4 * N + 1, N));
        if (!room) cudaMalloc(&room, most);
    }
    cudaDeviceSynchronize();
}
