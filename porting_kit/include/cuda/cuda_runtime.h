// The engine's CUDA face. As with nvcc, every CUDA source gets it without asking.
#pragma once
#ifdef __cplusplus  // C files often include this and use none of it

#include <initializer_list>

#define __CUDA_RUNTIME_H__
#define __DRIVER_TYPES_H__
#define CUDART_VERSION 12000
#define CUDA_VERSION 12000
#define CUDART_CB
#define cudaStreamDefault 0  // a flag, which programs also pass as the default stream
#define __grid_constant__
#define PK_LANE_MASK unsigned

#ifdef __CUDA__
#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 0
#define __CUDACC_VER_BUILD__ 0
#include "pk/arithmetic.h"
#include "pk/cuda_only.h"
#else
#include <limits.h>
#include <stdlib.h>

#include "pk/language.h"
#endif

enum cudaError {
#define PK_ERROR_ROW(code, cuda, hip, text) cuda = code,
#include "pk/errors.inc"
#undef PK_ERROR_ROW
#define PK_RARE_ERROR(name, code) name = code,
#include "pk/rare_errors.inc"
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
#define PK_MAKE(name) make_cuda##name
#define PK_PROPERTIES cudaDeviceProp
#define PK_ATTRIBUTE cudaDeviceAttr
#define PK_ATTRIBUTE_NAME(cuda, hip) cudaDevAttr##cuda
#define PK_CACHE_CONFIG cudaFuncCache
#define PK_POINTER_ATTRIBUTES cudaPointerAttributes
#define PK_LIMIT cudaLimit
#define PK_KERNEL pk::Function
#define PK_DATA_TYPE cudaDataType_t
#define DATA(name) CUDA_##name
#include "pk/api.h"
#include "pk/data_types.h"
#include "pk/cuda_graphs.h"
#include "pk/textures.h"

using cudaDataType = cudaDataType_t;
constexpr unsigned cudaHostAllocDefault = 0, cudaHostAllocPortable = 1, cudaHostAllocMapped = 2;
constexpr unsigned cudaHostAllocWriteCombined = 4, cudaMemAttachSingle = 4, cudaDeviceBlockingSync = 4;

#define cudaStreamLegacy (cudaStream_t(nullptr))
#define cudaStreamPerThread (pk::thread_stream())
enum cudaEmulationMantissaControl { CUDA_EMULATION_MANTISSA_CONTROL_DYNAMIC, CUDA_EMULATION_MANTISSA_CONTROL_FIXED };

PK_CALL(HostAlloc, (pk::Result pointer, size_t bytes, unsigned), pk::allocate(pointer.slot, bytes, pk::Space::pinned))
PK_CALL(MallocHost, (pk::Result pointer, size_t bytes, unsigned flags = 0), cudaHostAlloc(pointer, bytes, flags))
PK_CALL(FreeHost, (void *pointer), pk::release(pointer, true))
PK_CALL(EventCreate, (cudaEvent_t *event, unsigned flags), pk::create_event(event, flags))
PK_CALL(ThreadSynchronize, (), cudaDeviceSynchronize())
PK_CALL(ThreadExit, (), cudaDeviceReset())
PK_CALL(ThreadSetLimit, (cudaLimit limit, size_t value), cudaDeviceSetLimit(limit, value))
PK_CALL(ThreadSetCacheConfig, (cudaFuncCache), 0)
PK_CALL(StreamAttachMemAsync, (cudaStream_t, void *, size_t = 0, unsigned = cudaMemAttachSingle), 0)
// CUDA 13 takes a location in place of a device's number.
PK_CALL(MemPrefetchAsync, (const void *, size_t, cudaMemLocation, unsigned, PK_STREAM), 0)
PK_CALL(MemAdvise, (const void *, size_t, cudaMemoryAdvise, cudaMemLocation), 0)
template <class... P>
cudaError_t cudaLaunchKernel(void (*kernel)(P...), dim3 grid, dim3 block, void **arguments, size_t shared_bytes = 0,
                             PK_STREAM) {
    return cudaLaunchKernel((const void *)kernel, grid, block, arguments, shared_bytes, stream);
}
PK_CALL(ProfilerStart, (), 0)
PK_CALL(ProfilerStop, (), 0)
#undef GPU

constexpr cudaLimit cudaLimitDevRuntimeSyncDepth = cudaLimit(3), cudaLimitDevRuntimePendingLaunchCount = cudaLimit(4);
#ifdef PK_DEVICE_RUNTIME  // its overloads would be in the way of a program that takes such a function's address
#include "pk/device_runtime.h"
#endif
#endif
