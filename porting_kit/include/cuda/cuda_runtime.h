// The engine's CUDA face. As with nvcc, every CUDA source gets it without asking.
#pragma once

#define __CUDACC__ 1
#define __CUDA_RUNTIME_H__
#define __DRIVER_TYPES_H__
#define CUDART_VERSION 12000
#define CUDA_VERSION 12000
#define CUDART_CB
#define cudaStreamDefault 0  // a flag, which programs also pass as the default stream
#define __grid_constant__

#include "pk/arithmetic.h"
#include "pk/threads.h"

enum cudaError {
#define PK_ERROR_ROW(code, cuda, hip, text) cuda = code,
#include "pk/errors.inc"
#undef PK_ERROR_ROW
};
using cudaError_t = cudaError;

enum cudaDeviceAttr {
#define PK_ATTRIBUTE_ROW(cuda, value, hip, field) cudaDevAttr##cuda = value,
#include "pk/attributes.inc"
#undef PK_ATTRIBUTE_ROW
};

#include "pk/engine.h"
struct cudaDeviceProp : pk::DeviceProperties {};

#define GPU(name) cuda##name
#define PK_PROPERTIES cudaDeviceProp
#define PK_ATTRIBUTE cudaDeviceAttr
#define PK_ATTRIBUTE_NAME(cuda, hip) cudaDevAttr##cuda
#define PK_CACHE_CONFIG cudaFuncCache
#define PK_LIMIT cudaLimit
#define PK_KERNEL pk::Function
#include "pk/api.h"

constexpr unsigned cudaHostAllocDefault = 0, cudaHostAllocPortable = 1, cudaHostAllocMapped = 2;
constexpr unsigned cudaHostAllocWriteCombined = 4;

PK_CALL(HostAlloc, (pk::Result pointer, size_t bytes, unsigned), pk::allocate(pointer.slot, bytes, pk::Space::pinned))
PK_CALL(MallocHost, (pk::Result pointer, size_t bytes, unsigned flags = 0), cudaHostAlloc(pointer, bytes, flags))
PK_CALL(FreeHost, (void *pointer), pk::release(pointer, true))
PK_CALL(EventCreate, (cudaEvent_t *event, unsigned flags), pk::create_event(event, flags))
PK_CALL(ThreadSynchronize, (), cudaDeviceSynchronize())
PK_CALL(ThreadExit, (), cudaDeviceReset())
PK_CALL(ProfilerStart, (), 0)
PK_CALL(ProfilerStop, (), 0)
#undef GPU

// The hardware reads only five bits of a shuffle's lane argument.
#define PK_SHUFFLE(name, T, Argument, source)                                                 \
    __device__ inline T name##_sync(unsigned mask, T value, Argument lane, int width = 32) {  \
        pk_meet_mask(mask, pk::to_bits(value));                                               \
        return pk::from_lane<T>(pk::source(lane & 31, width));                                \
    }                                                                                         \
    __device__ inline T name(T value, Argument lane, int width = 32) {                        \
        pk_meet_active(0, pk::to_bits(value));                                                \
        return pk::from_lane<T>(pk::source(lane & 31, width));                                \
    }
PK_SHUFFLES

__device__ inline void __syncwarp(unsigned mask = 0xffffffff) { pk_meet_mask(mask, 0); }
__device__ inline unsigned __activemask() { return pk_meet_active(0, 0); }
__device__ inline unsigned __ballot_sync(unsigned mask, int predicate) {
    const unsigned lanes = pk_meet_mask(mask, predicate != 0);
    return lanes & pk_lane_votes();
}
__device__ inline unsigned __ballot(int predicate) {
    const unsigned lanes = pk_meet_active(0, predicate != 0);
    return lanes & pk_lane_votes();
}
__device__ inline int __any_sync(unsigned mask, int predicate) { return __ballot_sync(mask, predicate) != 0; }
__device__ inline int __all_sync(unsigned mask, int predicate) { return __ballot_sync(mask, !predicate) == 0; }
__device__ inline int __any(int predicate) { return __ballot(predicate) != 0; }
__device__ inline int __all(int predicate) { return __ballot(!predicate) == 0; }

template <class T> __device__ T __ldcs(const T *address) { return *address; }
template <class T> __device__ void __stcs(T *address, std::remove_cv_t<T> value) { *address = value; }
