#include <ATen/ATen.h>
#include <ATen/AccumulateType.h>
#include <ATen/cuda/CUDAContext.h>
#include <ATen/cuda/Atomic.cuh>

template <class T, int rank> using Elements = at::PackedTensorAccessor32<T, rank, at::RestrictPtrTraits>;

template <class T> __global__ void add(const Elements<T, 2> values, const int64_t *index, Elements<T, 2> sums, int64_t *counts) {
    const int row = blockIdx.x, column = threadIdx.x;
    if (column >= values.size(1)) return;
    CUDA_KERNEL_ASSERT(index[row] < sums.size(0));
    const at::acc_type<T, true> value = values[row][column];
    atomicAdd(&sums[index[row]][column], values[row][column] < T(0) ? T(0) : T(sqrt(value * value)));
    if (column == 0) gpuAtomicAdd(counts + index[row], 1);
}

__global__ void add_step(Elements<float, 1> target, const Elements<float, 1> source) { target[threadIdx.x] += source[threadIdx.x] + STEP; }

void add_rows(const at::Tensor &values, const at::Tensor &index, at::Tensor &sums, at::Tensor &counts) {
    const auto stream = at::cuda::getCurrentCUDAStream();
    const int threads = std::min(C10_WARP_SIZE, at::cuda::getCurrentDeviceProperties()->maxThreadsPerBlock);
    AT_DISPATCH_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16, values.scalar_type(), "add_rows", [&] {
        add<scalar_t><<<values.size(0), threads, 0, stream.stream()>>>(
            values.packed_accessor32<scalar_t, 2, at::RestrictPtrTraits>(), index.data_ptr<int64_t>(),
            sums.packed_accessor32<scalar_t, 2, at::RestrictPtrTraits>(), counts.data_ptr<int64_t>());
    });
    AT_CUDA_CHECK(cudaGetLastError());
    stream.synchronize();
}

void shift(at::Tensor target, const at::Tensor &source) {
    add_step<<<1, target.size(0), 0, c10::cuda::getCurrentCUDAStream()>>>(
        target.packed_accessor32<float, 1, at::RestrictPtrTraits>(), source.packed_accessor32<float, 1, at::RestrictPtrTraits>());
}
