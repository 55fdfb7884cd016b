// CUB's selections, runs, segments and iterators over the device. Each result has a row of N values.
#include <cub/cub.cuh>

const int N = 150;

struct IsOdd {
    __device__ bool operator()(int x) const { return x % 2 != 0; }
};
struct Quarter {
    __host__ __device__ int operator()(int x) const { return x / 40; }
};

int main() {
    int *in, *out, *counts, *offsets;
    float *keys;
    cub::KeyValuePair<int, int> *best;
    cudaMallocManaged(&in, N * sizeof(int));
    cudaMallocManaged(&out, 7 * N * sizeof(int));
    cudaMallocManaged(&counts, 4 * sizeof(int));
    cudaMallocManaged(&offsets, 4 * sizeof(int));
    cudaMallocManaged(&keys, 2 * N * sizeof(float));
    cudaMallocManaged(&best, 2 * sizeof *best);
    for (int i = 0; i < N; ++i) keys[i] = in[i] = i * 37 % 17 - 5;
    for (int i = 0; i < 4; ++i) offsets[i] = i * i * 11;
    cub::CountingInputIterator<int> places(0);
    cub::TransformInputIterator<bool, IsOdd, int *> odd(in, IsOdd());
    cub::TransformInputIterator<int, Quarter, cub::CountingInputIterator<int>> quarters(places, Quarter());
    cudaStream_t stream;
    cudaStreamCreate(&stream);

    cub::CachingDeviceAllocator allocator(true);
    void *room = nullptr;
    size_t bytes = 0, most = 0;
    for (int turn = 0; turn < 2; ++turn) {
#define TWICE(...) bytes = most, __VA_ARGS__, most = bytes > most ? bytes : most
        TWICE(cub::DeviceSelect::Flagged(room, bytes, places, odd, out, counts, N));
        TWICE(cub::DeviceSelect::If(room, bytes, in, out + N, counts + 1, N, IsOdd()));
        TWICE(cub::DeviceSelect::Unique(room, bytes, quarters, out + 2 * N, counts + 2, N));
        TWICE(cub::DeviceRunLengthEncode::Encode(room, bytes, quarters, out + 3 * N, out + 4 * N, counts + 3, N));
        TWICE(cub::DeviceSegmentedReduce::Sum(room, bytes, in, out + 5 * N, 3, offsets, offsets + 1));
        TWICE(cub::DeviceHistogram::HistogramEven(room, bytes, in, out + 6 * N, 5, -4, 8, N));
        TWICE(cub::DeviceReduce::ArgMax(room, bytes, in, best, N));
        TWICE(cub::DeviceReduce::ArgMin(room, bytes, in + 1, best + 1, N - 1));
        TWICE(cub::DeviceRadixSort::SortKeysDescending(room, bytes, keys, keys + N, N, 0, 32, stream));
        if (!room) allocator.DeviceAllocate(&room, most);
    }
    cudaDeviceSynchronize();
}
