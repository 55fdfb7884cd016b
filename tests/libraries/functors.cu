// What a functor may do as device code: read and write device variables, and call intrinsics and atomics.
#include <thrust/device_vector.h>
#include <thrust/iterator/counting_iterator.h>

#include <list>

const int N = 37;

__constant__ float gain;
__constant__ const int weights[3] = {2, 30, 500};
static __device__ const float offsets[] = {0.5f, 0.25f};
__device__ int squares[N], total, extremes[2] = {100, -100};

__device__ float amplified(float x) { return gain * x; }

struct Weigh {
    __device__ float operator()(int i) const { return amplified(i) + weights[i % 3] + offsets[i % 2] + __popc(i); }
};
struct Square {
    __device__ void operator()(int i) const { squares[i] = i * i; }
};
struct Halve {
    __host__ __device__ float operator()(float x) const { return x / 2; }
};
struct Horner {
    __host__ __device__ float operator()(float sum, float term) const { return 2 * sum + term; }
};

__host__ __device__ float median(const float *x) {
    float three[] = {x[0], x[1], x[2]};
    thrust::sort(thrust::seq, three, three + 3);
    return three[1];
}
__global__ void each_three(const float *x, float *out) {
    const float *own = x + 3 * threadIdx.x;
    out[threadIdx.x] = median(own) + thrust::transform_reduce(thrust::seq, own, own + 3, Halve(), 0.0f, thrust::plus<float>());
}

int main() {
    const float three = 3;
    cudaMemcpyToSymbol(gain, &three, sizeof three);
    const thrust::counting_iterator<int> first(0);
    thrust::device_vector<float> weighed(N), replaced(N), middles(N / 3);
    thrust::transform(first, first + N, weighed.begin(), Weigh());
    thrust::for_each(first, first + N, Square());
    thrust::for_each(first, first + N, [] __device__(int i) {
        atomicAdd(&total, int(amplified(squares[i])));
        atomicMin(&extremes[0], i - 4), atomicMax(&extremes[1], i - 4);
    });
    each_three<<<1, N / 3>>>(weighed.data().get(), middles.data().get());
    thrust::replace_copy_if(first, first + N, weighed.begin(), replaced.begin(), thrust::placeholders::_1 > 100, 0.5f);
    thrust::for_each(replaced.begin(), replaced.end(), thrust::placeholders::_1 *= 3);

    // The host folds from the left, so its operation need not be associative.
    float terms[] = {1, 2, 3, 4, 5, 6, 7, 8};
    const std::list<float> listed(terms, terms + 8);
    printf("%g %g", thrust::reduce(thrust::host, terms, terms + 8, 0.0f, Horner()), thrust::reduce(listed.begin(), listed.end()));
}
