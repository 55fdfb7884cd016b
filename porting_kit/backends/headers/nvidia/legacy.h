// Forced into what nvcc builds. It brings back the API that NVIDIA has removed and that textbooks still use.
#pragma once

#include <cuda_runtime.h>
#include <stdio.h>  // earlier releases declared printf by themselves

#ifdef __CUDACC__
// Volta's assembler rejects the warp functions that have no mask. They are renamed, and not macros with arguments,
// because NVIDIA's own headers declare functions of these names.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700
#define PK_MASKLESS(name)                                                                                            \
    template <class Value>                                                                                           \
    __device__ auto pk##name(Value value, int lane, int width = warpSize) -> decltype(name##_sync(0, value, lane)) { \
        return name##_sync(__activemask(), value, lane, width);                                                      \
    }
PK_MASKLESS(__shfl)
PK_MASKLESS(__shfl_up)
PK_MASKLESS(__shfl_down)
PK_MASKLESS(__shfl_xor)
#define __shfl pk__shfl
#define __shfl_up pk__shfl_up
#define __shfl_down pk__shfl_down
#define __shfl_xor pk__shfl_xor
__device__ inline unsigned pk__ballot(int predicate) { return __ballot_sync(__activemask(), predicate); }
__device__ inline int pk__any(int predicate) { return __any_sync(__activemask(), predicate); }
__device__ inline int pk__all(int predicate) { return __all_sync(__activemask(), predicate); }
#define __ballot pk__ballot
#define __any pk__any
#define __all pk__all
#endif
#endif

// Before CUDA 13 these exist, and the recorder does not know them.
#define cudaThreadSynchronize cudaDeviceSynchronize
#define cudaThreadExit cudaDeviceReset
#define cudaThreadSetLimit cudaDeviceSetLimit
#define cudaThreadSetCacheConfig cudaDeviceSetCacheConfig

#if CUDART_VERSION >= 13000 && defined(__cplusplus)
struct pk_device_properties : cudaDeviceProp {
    int clockRate, memoryClockRate, computeMode, kernelExecTimeoutEnabled, deviceOverlap, cooperativeMultiDeviceLaunch;
};
inline cudaError_t pk_get_device_properties(pk_device_properties *properties, int device) {
    const cudaError_t status = cudaGetDeviceProperties(properties, device);
    if (status != cudaSuccess) return status;
    properties->deviceOverlap = properties->asyncEngineCount > 0;
    properties->cooperativeMultiDeviceLaunch = 0;
    cudaDeviceGetAttribute(&properties->clockRate, cudaDevAttrClockRate, device);
    cudaDeviceGetAttribute(&properties->memoryClockRate, cudaDevAttrMemoryClockRate, device);
    cudaDeviceGetAttribute(&properties->computeMode, cudaDevAttrComputeMode, device);
    return cudaDeviceGetAttribute(&properties->kernelExecTimeoutEnabled, cudaDevAttrKernelExecTimeout, device);
}
#define cudaDeviceProp pk_device_properties
#undef cudaGetDeviceProperties
#define cudaGetDeviceProperties pk_get_device_properties

inline cudaMemLocation pk_location(int device) {
    return {device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, device};
}
inline cudaError_t cudaMemPrefetchAsync(const void *memory, size_t bytes, int device, cudaStream_t stream = nullptr) {
    return cudaMemPrefetchAsync(memory, bytes, pk_location(device), 0, stream);
}
inline cudaError_t cudaMemAdvise(const void *memory, size_t bytes, cudaMemoryAdvise advice, int device) {
    return cudaMemAdvise(memory, bytes, advice, pk_location(device));
}

// CUDA 13 has added edge data to these.
inline cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to,
                                            size_t count) {
    return cudaGraphAddDependencies(graph, from, to, nullptr, count);
}
inline cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                               const cudaGraphNode_t *to, size_t count) {
    return cudaGraphRemoveDependencies(graph, from, to, nullptr, count);
}
inline cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to, size_t *count) {
    return cudaGraphGetEdges(graph, from, to, nullptr, count);
}
inline cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t *nodes, size_t *count) {
    return cudaGraphNodeGetDependencies(node, nodes, nullptr, count);
}
inline cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t *nodes, size_t *count) {
    return cudaGraphNodeGetDependentNodes(node, nodes, nullptr, count);
}
inline cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t *nodes, size_t count,
                                                       unsigned flags = 0) {
    return cudaStreamUpdateCaptureDependencies(stream, nodes, nullptr, count, flags);
}
inline cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus *status,
                                            unsigned long long *id, cudaGraph_t *graph, const cudaGraphNode_t **nodes,
                                            size_t *count) {
    return cudaStreamGetCaptureInfo(stream, status, id, graph, nodes, nullptr, count);
}
#define cudaStreamGetCaptureInfo_v2 cudaStreamGetCaptureInfo
#endif
