// CCCL 3's functors, with none of the standard headers that nvcc's Thrust and CUB bring along.
#include <cub/cub.cuh>
#include <cuda/std/functional>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>

__global__ void extremes(const float *in, float *out) {
    using Reduce = cub::BlockReduce<float, 64>;
    __shared__ Reduce::TempStorage first, second;
    const float mine = threadIdx.x < 37 ? in[threadIdx.x] : cuda::std::numeric_limits<float>::lowest();
    const float most = Reduce(first).Reduce(mine, cuda::maximum<>{});
    const float sum = Reduce(second).Reduce(threadIdx.x < 37 ? mine : 0, ::cuda::std::plus<>{});
    if (threadIdx.x == 0) out[0] = most, out[1] = sum;
}

int main() {
    thrust::host_vector<float> squares(37);
    std::generate(squares.begin(), squares.end(), [i = -10]() mutable { return ++i, float(i * i); });
    thrust::device_vector<float> values = squares, found(2), larger(37);
    extremes<<<1, 64>>>(values.data().get(), found.data().get());
    const auto pairs = thrust::make_zip_iterator(cuda::std::make_tuple(values.begin(), values.rbegin()));
    thrust::transform(pairs, pairs + 37, larger.begin(), [] __host__ __device__(cuda::std::tuple<float, float> both) {
        return fmaxf(cuda::std::get<0>(both), 2 * cuda::std::get<1>(both));
    });
    thrust::for_each(values.begin(), values.begin() + 1, [] __device__(float x) { printf("%.1f\n", sqrtf(x)); });
    cudaDeviceSynchronize();
    printf("%g ", thrust::reduce(values.begin(), values.end(), 0.0, cuda::std::plus<double>()));
    printf("%g", thrust::reduce(values.begin() + 12, values.end(), FLT_MAX, cuda::minimum<float>()));
}
