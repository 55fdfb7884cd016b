// Policies that are kept in variables, Thrust's version, a shuffle, and a stream that ends before its handle.
#include <cublas_v2.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/merge.h>
#include <thrust/random.h>
#include <thrust/reduce.h>
#include <thrust/sequence.h>
#include <thrust/shuffle.h>

int main() {
    cudaStream_t stream;
    cublasHandle_t handle;
    cudaStreamCreate(&stream);
    cublasCreate(&handle);
    cublasSetStream(handle, stream);
    thrust::device_vector<int> items(100);
#if THRUST_VERSION >= 101700
    auto policy = thrust::cuda::par_nosync.on(stream);
#else
#error "the branch of an older Thrust"
#endif
    const auto anywhere = thrust::device;
    thrust::sequence(policy, items.begin(), items.end());
    thrust::host_vector<int> mixed = items;
    thrust::shuffle(mixed.begin(), mixed.end(), thrust::default_random_engine(1));
    int moved = 0;
    for (int i = 0; i < 100; ++i) moved += mixed[i] != i;
    std::cout << thrust::reduce(anywhere, items.begin(), items.end()) << " "
              << thrust::reduce(thrust::host, mixed.begin(), mixed.end()) << " " << (moved > 50) << "\n";
    thrust::device_vector<int> keys(5), values(5);
    const auto at = items.begin();
    thrust::merge_by_key(policy, at, at + 3, at + 1, at + 3, at + 10, at + 20, keys.begin(), values.begin());
    for (int i = 0; i < 5; ++i) std::cout << keys[i] << ":" << values[i] << " ";
    cudaStreamDestroy(stream);
    return cublasDestroy(handle);
}
