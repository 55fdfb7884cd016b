// Work areas and versions, a vector's rarer members, and the placeholders' other operators.
#include <cublas_v2.h>
#include <cufft.h>
#include <curand.h>
#include <thrust/device_vector.h>

#define CHECK(call) \
    if (call) return __LINE__

template <class Type> struct Pinned {
    using value_type = Type;
    Type *allocate(size_t count) {
        Type *memory;
        cudaMallocHost(&memory, count * sizeof(Type));
        return memory;
    }
    void deallocate(Type *memory, size_t) { cudaFreeHost(memory); }
    bool operator==(const Pinned &) const { return true; }
    bool operator!=(const Pinned &) const { return false; }
};

int main() {
    cufftHandle plan;
    size_t bytes, estimate;
    void *area;
    int version;
    CHECK(cufftGetVersion(&version));
    CHECK(cufftEstimate2d(4, 6, CUFFT_C2C, &estimate));
    CHECK(cufftCreate(&plan));
    CHECK(cufftSetAutoAllocation(plan, 0));
    CHECK(cufftGetSize1d(plan, 6, CUFFT_C2C, 1, &bytes));
    CHECK(cufftMakePlan1d(plan, 6, CUFFT_C2C, 1, &bytes));
    CHECK(cudaMalloc(&area, bytes));
    CHECK(cufftSetWorkArea(plan, area));
    cublasHandle_t handle;
    CHECK(cublasCreate(&handle));
    CHECK(cublasSetWorkspace(handle, area, bytes));
    CHECK(cublasGetVersion(handle, &version));
    curandGenerator_t generator;
    CHECK(curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT));
    CHECK(curandGenerateSeeds(generator));

    using namespace thrust::placeholders;
    thrust::device_vector<int> items{1, 2, 3, 4}, others, twos;
    others.assign(4, 2);
    twos = std::move(others);
    thrust::transform(items.begin(), items.end(), twos.begin(), items.begin(), -_1 * _2 + (_1 & 1) + !(_1 > 2 || _1 < 2));
    items.insert(items.begin() + 1, 2, 7);
    items.erase(items.begin());
    const thrust::device_ptr<int> last = &items[4];
    const thrust::host_vector<int, Pinned<int>> copy = items;
    for (int each : copy) std::cout << each << " ";
    std::cout << *last << " " << (items == twos) << (copy == items);
}
