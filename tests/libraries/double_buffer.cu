// A program for CUB 2: a sort by a DoubleBuffer, in more than one tile, and iterators that CUB 3 has removed.
#include <cstdio>
#include <cub/cub.cuh>
#include <cub/iterator/constant_input_iterator.cuh>
#include <cub/iterator/counting_input_iterator.cuh>
#include <cub/iterator/transform_input_iterator.cuh>

const int N = 6000;

struct Scatter {
    __host__ __device__ int operator()(int i) const { return i * 7919 % 6007 - 3000; }
};

int main() {
    static int sorted[N];
    int *first, *second, *largest;
    void *room;
    size_t bytes = 1 << 20;
    cudaMalloc(&first, sizeof sorted), cudaMalloc(&second, sizeof sorted), cudaMalloc(&largest, sizeof(int));
    cudaMalloc(&room, bytes);
    const cub::TransformInputIterator<int, Scatter, cub::CountingInputIterator<int>> scattered(
        cub::CountingInputIterator<int>(0), Scatter{});
    cub::DeviceReduce::Reduce(room, bytes, scattered, largest, N, cub::Max(), 0);
    for (int i = 0; i < N; ++i) sorted[i] = Scatter()(i);
    cudaMemcpy(first, sorted, sizeof sorted, cudaMemcpyHostToDevice);
    cub::DoubleBuffer<int> keys(first, second);
    cub::DeviceRadixSort::SortKeys(room, bytes, keys, N);
    cudaMemcpy(sorted, keys.Current(), sizeof sorted, cudaMemcpyDeviceToHost);
    printf("%d %d", sorted[0], sorted[N - 1]);
}
