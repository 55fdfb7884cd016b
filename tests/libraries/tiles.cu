// CUB's ways to lay a block's tile out, and to set its items against each other. Each result has a row of N values.
#include <cub/cub.cuh>

const int THREADS = 64, ITEMS = 3, N = THREADS * ITEMS;

struct Less {
    template <class T> __device__ T operator()(T &a, T &b) { return a - b; }
};
struct Running {
    int sum;
    __device__ int operator()(int total) { return (sum += total) - total; }
};

__global__ void tiles(const int *in, int *out) {
    using Exchange = cub::BlockExchange<int, THREADS, ITEMS>;
    using Difference = cub::BlockAdjacentDifference<int, THREADS>;
    using Flags = cub::BlockDiscontinuity<int, THREADS>;
    using Sort = cub::BlockRadixSort<int, THREADS, ITEMS>;
    using Scan = cub::BlockScan<int, THREADS>;
    using Load = cub::BlockLoad<int, THREADS, ITEMS, cub::BLOCK_LOAD_STRIPED>;
    using Store = cub::BlockStore<int, THREADS, ITEMS>;
    __shared__ union {
        Exchange::TempStorage exchange;
        Difference::TempStorage difference;
        Flags::TempStorage flags;
        Sort::TempStorage sort;
        Scan::TempStorage scan;
        Load::TempStorage load;
        Store::TempStorage store;
    } room;
    int items[ITEMS], made[ITEMS];
#define KEEP(row) Store(room.store).Store(out + row * N, made); __syncthreads()
    Load(room.load).Load(in, made);
    Exchange(room.exchange).StripedToBlocked(made, items);
    KEEP(0);
    Difference(room.difference).SubtractLeft(items, made, Less(), 100);
    KEEP(1);
    Difference(room.difference).SubtractRight(items, made, Less());
    KEEP(2);
    for (int &each : made) each /= 4;
    int flags[ITEMS];
    Flags(room.flags).FlagHeads(flags, made, cub::Inequality());
    for (int i = 0; i < ITEMS; ++i) made[i] = flags[i];
    KEEP(3);
    Running running{7};
    Scan(room.scan).ExclusiveSum(items, made, running);
    __syncthreads();
    Scan(room.scan).InclusiveSum(items, made, running);
    KEEP(4);
    Sort(room.sort).SortBlockedToStriped(items, 1, 3);
    cub::StoreDirectStriped<THREADS>(threadIdx.x, out + 5 * N, items);
}

int main() {
    int *in, *out;
    cudaMallocManaged(&in, N * sizeof(int));
    cudaMallocManaged(&out, 6 * N * sizeof(int));
    for (int i = 0; i < N; ++i) in[i] = i * 37 % 17 - 5;
    tiles<<<1, THREADS>>>(in, out);
    cudaDeviceSynchronize();
}
