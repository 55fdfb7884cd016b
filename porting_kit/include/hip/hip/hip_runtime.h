// The engine's HIP face: HIP's names only, with the meaning they have on AMD's GPUs under ROCm 7.
#pragma once

#define HIP_VERSION_MAJOR 7
#define HIP_VERSION_MINOR 0
#define HIP_VERSION 70000000
#define __HIP_NO_IMAGE_SUPPORT 1  // so that a port which can sample in software does
#define hipStreamDefault 0
#define PK_LANE_MASK uint64_t

#include <initializer_list>

#include "pk/arithmetic.h"
#include "pk/hip_atomics.h"
#include "pk/threads.h"

enum hipError_t {
#define PK_ERROR_ROW(code, cuda, hip, text) hip = code,
#include "pk/errors.inc"
#undef PK_ERROR_ROW
};

enum hipDeviceAttribute_t {
#define PK_ATTRIBUTE_ROW(cuda, value, hip, field) hipDeviceAttribute##hip,
#include "pk/attributes.inc"
#undef PK_ATTRIBUTE_ROW
};

#include "pk/engine.h"
struct hipDeviceProp_t : pk::DeviceProperties {
    char gcnArchName[256] = "cpu";
};

#define GPU(name) hip##name
#define PK_MAKE(name) make_hip##name
#define PK_PROPERTIES hipDeviceProp_t
#define PK_ATTRIBUTE hipDeviceAttribute_t
#define PK_ATTRIBUTE_NAME(cuda, hip) hipDeviceAttribute##hip
#define PK_CACHE_CONFIG hipFuncCache_t
#define PK_POINTER_ATTRIBUTES hipPointerAttribute_t
#define PK_LIMIT hipLimit_t
#define PK_KERNEL const void *
#define PK_DATA_TYPE hipDataType
#define DATA(name) HIP_##name
#include "pk/api.h"
#include "pk/data_types.h"
#include "pk/graph_types.h"
#include "pk/graphs.h"
#include "pk/textures.h"
#pragma GCC poison cudaLaunchKernel

constexpr unsigned hipHostMallocDefault = 0, hipHostMallocPortable = 1, hipHostMallocMapped = 2;
constexpr unsigned hipHostMallocWriteCombined = 4;

PK_CALL(HostMalloc, (pk::Result pointer, size_t bytes, unsigned = 0), pk::allocate(pointer.slot, bytes, pk::Space::pinned))
PK_CALL(HostFree, (void *pointer), pk::release(pointer, true))
PK_CALL(LaunchKernel, (const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared_bytes = 0, PK_STREAM),
        pk::launch(kernel, {grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, arguments, shared_bytes, stream))
#undef GPU

#define hipStreamPerThread (pk::thread_stream())
#define HIP_SYMBOL(name) name
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_DYNAMIC_SHARED(T, name) extern __shared__ T name[];
#define hipLaunchKernelGGL(kernel, grid, block, shared_bytes, stream, ...) \
    kernel<<<(grid), (block), (shared_bytes), (stream)>>>(__VA_ARGS__)

namespace pk {
template <class Mask> __device__ unsigned long long meet_exactly(Mask mask, unsigned long long value) {
    static_assert(sizeof(Mask) == 8, "the mask of a _sync function must be a 64-bit integer in HIP");
    const unsigned long long named = warpSize == 32 ? mask & 0xffffffffull : mask;
    if (pk_meet_active(named, value) != named) pk_trap("the mask of a _sync function is not the set of active lanes");
    return named;
}
}  // namespace pk

#define PK_SHUFFLE(name, T, Argument, source)                                                                 \
    template <class Mask> __device__ T name##_sync(Mask mask, T value, Argument lane, int width = warpSize) { \
        pk::meet_exactly(mask, pk::to_bits(value));                                                           \
        return pk::from_lane<T>(pk::source(lane, width));                                                     \
    }                                                                                                         \
    __device__ inline T name(T value, Argument lane, int width = warpSize) {                                  \
        pk_meet_active(0, pk::to_bits(value));                                                                \
        return pk::from_lane<T>(pk::source(lane, width));                                                     \
    }
PK_SHUFFLES

__device__ inline void abort() noexcept { pk_trap("the kernel called abort"); }
__device__ inline unsigned __lane_id() { return pk_lane(); }
__device__ inline unsigned long long __activemask() { return pk_meet_active(0, 0); }
__device__ inline void __syncwarp() { pk_meet_active(0, pk::as_barrier); }
__device__ inline unsigned long long __ballot(int predicate) {
    const unsigned long long lanes = pk_meet_active(0, predicate != 0);
    return lanes & pk_lane_votes();
}
__device__ inline int __any(int predicate) { return __ballot(predicate) != 0; }
__device__ inline int __all(int predicate) { return __ballot(!predicate) == 0; }

template <class Mask> __device__ void __syncwarp(Mask mask) { pk::meet_exactly(mask, pk::as_barrier); }
template <class Mask> __device__ unsigned long long __ballot_sync(Mask mask, int predicate) {
    const unsigned long long lanes = pk::meet_exactly(mask, predicate != 0);
    return lanes & pk_lane_votes();
}
template <class Mask> __device__ int __any_sync(Mask mask, int predicate) {
    return __ballot_sync(mask, predicate) != 0;
}
template <class Mask> __device__ int __all_sync(Mask mask, int predicate) {
    return __ballot_sync(mask, !predicate) == 0;
}
