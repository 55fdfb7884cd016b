// Ways to call the libraries: through a wrapper, by a _v2 name, in place, under CUB's check, and after a skip.
#include <cub/cub.cuh>
#include <cub/util_debug.cuh>
#include <cub/util_macro.cuh>
#include <cublas_v2.h>
#include <curand_kernel.h>
#include <thrust/adjacent_difference.h>
#include <thrust/device_vector.h>

struct Blas {
    cublasHandle_t handle;
    Blas() { cublasCreate_v2(&handle); }
    ~Blas() { cublasDestroy_v2(handle); }
    operator cublasHandle_t() const { return handle; }
};

struct Square {
    __host__ __device__ float times(float a, float b) { return a * b; }
    __host__ __device__ float operator()(int i) { return times(i, i); }
};

struct Running {
    int total;
    __device__ int operator()(int more) { return (total += more) - more; }
};

__global__ void two_rounds(int *last) {
    using Scan = cub::BlockScan<int, 32>;
    __shared__ Scan::TempStorage room;
    Running running{0};
    int before = 0;
    for (int round = 0; round < 2; ++round) {
        Scan(room).ExclusiveSum(1, before, running);
        __syncthreads();
    }
    if (threadIdx.x == 31) *last = before;
}

__global__ void skips(int *same, curandState *states) {
    curandState &skipped = states[0], &placed = states[1];
    curand_init(5, 1, 2, &skipped);
    skipahead(7, &skipped);
    skipahead_sequence(3, &skipped);
    curand_init(5, 4, 9, &placed);
    *same = curand(&skipped) == curand(&placed);
}

int main() {
    thrust::device_vector<float> odd(5000);
    thrust::tabulate(odd.begin(), odd.end(), Square());
    thrust::adjacent_difference(odd.begin(), odd.end(), odd.begin());
    const cub::ConstantInputIterator<float, int> halves(0.5f);
    Blas blas;
    float sum, half = halves[3];
    cublasSscal(blas, 100, &half, odd.data().get(), 1);
    const auto sum_of = cublasSasum_v2;
    sum_of(blas, 100, odd.data().get(), 1, &sum);
    int *same;
    CubDebugExit(cudaMallocManaged(&same, 2 * sizeof(int)));
    thrust::device_vector<curandState> states(2);
    skips<<<1, 1>>>(same, states.data().get());
    two_rounds<<<1, 32>>>(same + 1);
    CubDebug(cudaDeviceSynchronize());
    std::cout << sum << " " << odd[4000] << " " << same[0] << " " << same[1] << " " << (THRUST_MAJOR_VERSION > 1);
}
