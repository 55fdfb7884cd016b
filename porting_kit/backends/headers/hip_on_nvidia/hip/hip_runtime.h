// HIP on an NVIDIA GPU. hip_names.h, which is made from the translator's tables, has the names that only change.
#pragma once

#include <cuda_runtime.h>

#include "hip_names.h"

#define HIP_VERSION_MAJOR 7
#define HIP_VERSION_MINOR 0
#define HIP_VERSION 70000000
#define hipMemLocation cudaMemLocation
#define hipMemLocationType cudaMemLocationType
#define hipMemLocationTypeDevice cudaMemLocationTypeDevice
#define HIP_SYMBOL(name) name
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_DYNAMIC_SHARED(Type, name) extern __shared__ Type name[];
#define hipLaunchKernelGGL(kernel, grid, block, shared_bytes, stream, ...) \
    kernel<<<(grid), (block), (shared_bytes), (stream)>>>(__VA_ARGS__)

template <class Type> cudaError_t hipHostMalloc(Type **memory, size_t bytes, unsigned flags = 0) {
    return cudaHostAlloc((void **)memory, bytes, flags);
}

#ifdef __CUDACC__
#ifdef __CUDA_ARCH__
#define __HIP_DEVICE_COMPILE__ 1
#endif

__device__ inline unsigned __lane_id() {
    unsigned lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
}

// HIP's are of the lanes that are together, and its masks have 64 bits.
__device__ inline unsigned long long pk_wide_ballot(int predicate) { return __ballot_sync(__activemask(), predicate); }
#undef __ballot
#define __ballot pk_wide_ballot

// HIP's abort also works in a kernel.
__host__ __device__ inline void pk_abort() {
#ifdef __CUDA_ARCH__
    __trap();
#else
    __builtin_abort();
#endif
}
#include <cstdlib>
namespace std {
using ::pk_abort;
}
#define abort() pk_abort()
#endif
