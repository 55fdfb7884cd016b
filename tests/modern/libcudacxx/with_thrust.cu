// libcu++'s views and atomics over Thrust's vectors, in a kernel and in a functor.
#include <cstdio>
#include <cuda/atomic>
#include <cuda/std/mdspan>
#include <cuda/std/span>
#include <thrust/tabulate.h>
#include <thrust/universal_vector.h>

__global__ void count(cuda::std::span<int> values, cuda::std::span<int> bins) {
    cuda::atomic_ref<int, cuda::thread_scope_device>(bins[values[threadIdx.x] % 4]).fetch_add(1);
}

int main() {
    thrust::universal_vector<int> values(60), turned(60), bins(4);
    for (int i = 0; i < 60; ++i) values[i] = i * i % 23;
    const cuda::std::mdspan grid(thrust::raw_pointer_cast(values.data()), 6, 10);
    thrust::tabulate(thrust::device, turned.begin(), turned.end(), [=] __device__(int i) { return grid(i % 6, i / 6); });
    count<<<1, 30>>>({thrust::raw_pointer_cast(turned.data()), 30}, {thrust::raw_pointer_cast(bins.data()), 4});
    cudaDeviceSynchronize();
    for (int i = 0; i < 4; ++i) printf("%d ", int(bins[i]));
}
