// Faults in functors and in the arguments of Thrust and CUB. The argument chooses one, and a comment marks its line.
#include <thrust/device_vector.h>

#include <cub/cub.cuh>
#include <string>

__global__ void sum_twice(int *out) {
    using Reduce = cub::BlockReduce<int, 128>;
    __shared__ Reduce::TempStorage storage;
    const int first = Reduce(storage).Sum(threadIdx.x);
    const int second = Reduce(storage).Sum(1);  // reused_storage: race
    if (threadIdx.x == 0) *out = first + second;
}

int main(int, char **arguments) {
    const std::string fault = arguments[1];
    const int n = 20;
    thrust::device_vector<int> items(n, 1), sums(n);
    const thrust::counting_iterator<int> first(0);
    const thrust::device_ptr<int> pointer = items.data();
    int *raw = pointer.get(), *unset;
    cudaMalloc(&unset, n * sizeof *unset);

    if (fault == "in_functor")
        thrust::for_each(first, first + n, [=] __device__(int i) {
            raw[0] += i;  // in_functor: race
        });
    if (fault == "through_reference")
        thrust::for_each(first, first + n, [=] __device__(int i) {
            pointer[0] = i;  // through_reference: race
        });
    if (fault == "past_the_end")
        thrust::for_each(first, first + n, [=] __device__(int i) {
            raw[i + 1] = i;  // past_the_end: out-of-bounds
        });
    if (fault == "too_many") thrust::fill_n(pointer, n + 1, 2);  // too_many: out-of-bounds
    if (fault == "never_set") {
        const int known = items[0];
        thrust::reduce(thrust::device, unset, unset + n, known);  // never_set: uninitialized
    }
    if (fault == "other_half") {
        thrust::device_vector<char> room(1 << 16);
        size_t bytes = room.size();
        cub::DoubleBuffer<int> keys(raw, sums.data().get());
        cub::DeviceRadixSort::SortKeys(room.data().get(), bytes, keys, n);
        thrust::reduce(items.begin(), items.end());  // other_half: uninitialized
    }
    if (fault == "reused_storage") sum_twice<<<1, 128>>>(raw);
    cudaDeviceSynchronize();
}
