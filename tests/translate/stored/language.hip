// C++ that makes a SYCL port hard. Each kernel fills one row of 64 ints; test_features.py has NumPy's.
#include <hip/hip_runtime.h>
#include <hip/hip_cooperative_groups.h>

#ifdef __HIP_DEVICE_COMPILE__
#define DEVICE_ARCH 800  // the compute capability whose branches this port takes
#endif

namespace cg = cooperative_groups;

#define LANE threadIdx.x
#define BOTH __host__ __device__ __forceinline__
#define MIRROR(array) (array[63 - LANE])

namespace tuning {
__constant__ int offsets[] = {100, 200};
}
__device__ const int primes[3] = {2, 3, 5};
__constant__ int q = 7, item = 11;
extern __shared__ int pool[];

struct __align__(16) Pair {
    int first, second;
    __device__ int sum() const { return first + second + q; }
    __device__ int operator()(int k) const { return first * k + item + LANE; }
};

template <class T>
struct SharedMemory {
    __device__ operator T *() {
        extern __shared__ int raw[];
        return (T *)raw;
    }
};

BOTH int where() {
#ifdef __HIP_DEVICE_COMPILE__
#if DEVICE_ARCH >= 700
    return LANE;
#endif
#endif
    return -1;
}

__device__ int mirrored(int value, int bias = 1);

template <class T>
__device__ T rotated(T value) {
    __shared__ T ring[64];
    ring[LANE] = value;
    __syncthreads();
    return ring[(LANE + 1) % 64];
}

__device__ int mirrored(int value, int bias) {
    __shared__ int ring[64];
    ring[LANE] = value;
    __syncthreads();
    return MIRROR(ring) + bias;
}

__device__ void advance(int *&pointer) { pointer += LANE; }
__device__ int from_pool() { return MIRROR(pool); }

extern "C" __global__ void helpers(int *out) { out[LANE] = mirrored(rotated(int(LANE))) + tuning::offsets[LANE % 2]; }

__global__ void __launch_bounds__(64) changed_parameters(int *out, int n, Pair pair, int *config)
{   // every parameter is changed
    advance(out);
    n *= 2;
    pair.first += LANE;
    *out = n + pair.sum() + pair(2) + primes[LANE % 3] + (config++ == nullptr);
}

__global__ void local_types(int *out) {
    const int half = 32;
    typedef int Cell;
    enum { rows = 2 };
    __shared__ Cell cells[rows][half], count;
    __shared__ __align__(16) char bytes[64];
    if (LANE == 0) count = sizeof cells;
    (&cells[0][0])[LANE] = LANE;
    bytes[LANE] = 1;
    __syncthreads();
    auto row_of = [](int k) { return k / half + blockIdx.x; };
    out[LANE] = count + cells[1 - row_of(LANE)][LANE % half] + (reinterpret_cast<int4 *>(bytes)[1].y == 0x01010101);
}

__global__ void file_scope_pool(int *out) {
    pool[LANE] = 3 * where();
    __syncthreads();
    out[LANE] = from_pool();
}

template <class T>
__global__ void groups(T *out) {
    cg::thread_block block = cg::this_thread_block();
    T *tile = SharedMemory<T>();
    tile[block.thread_rank()] = block.thread_index().x + block.size();
    cg::sync(block);
    const T value = MIRROR(tile);
    block.sync();
    out[LANE] = value;
}
template __global__ void groups<float>(float *);

__global__ void nothing(void) {}

int main() {
    int *out;
    hipMalloc(&out, 5 * 64 * sizeof(int));
    helpers<<<1, 64>>>(out);
    changed_parameters<<<1,  // one block
                         64>>>(out + 64, 5, Pair{1, 2}, NULL);
    local_types<<<1, 64>>>(out + 128);
    file_scope_pool<<<1, 64, 64 * sizeof(int)>>>(out + 192);
    groups<<<1, 64, 64 * sizeof(int)>>>(out + 256);
    if (where() == -1) nothing<<<1, 1>>>();
    else hipSetDevice(0);
    return hipDeviceSynchronize();
}
