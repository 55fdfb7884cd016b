// The part of CUDA's runtime that kernels may call. See engine/runtime/child_launches.cpp.
#pragma once

#define cudaStreamTailLaunch (cudaStream_t(pk::tail_stream))
#define cudaStreamFireAndForget (cudaStream_t(pk::fire_and_forget_stream))

#include "pk/child_streams.h"

#ifdef __CUDA__
extern "C" {
__device__ void pk_begin_child_launch(const char *file, int line);
__device__ void pk_configure_child(const dim3 *grid, const dim3 *block, size_t shared_bytes, cudaStream_t stream);
__device__ int pk_copy_after(cudaStream_t stream, void *to, const void *from, size_t bytes);
__device__ int pk_fill_after(cudaStream_t stream, void *to, int value, size_t bytes);
__device__ void *pk_new_child_handle();
__device__ void pk_join_child_streams();
__device__ int pk_wait_for_children();
__device__ int pk_fail_in_kernel(int error);
__device__ int pk_last_error_in_kernel(bool clear);
}

namespace pk {
// clang lets a lambda launch a kernel, and objects later if device code calls it. It looks for such calls in functions'
// bodies, and not in a member's initialiser. engine/child_launches.py then makes a launch of the call to the kernel.
struct ChildLaunch {
    template <class Launch>
    __host__ __device__ ChildLaunch(const char *file, int line, const Launch &launch)
        : is_made((begin(file, line), launch(), true)) {}
    static void begin(const char *, int) {}  // a macro may launch on both sides
    __device__ static void begin(const char *file, int line) { pk_begin_child_launch(file, line); }
    bool is_made;
};

// What clang calls with the values between the chevrons.
__device__ inline unsigned configure_child(dim3, dim3, size_t, cudaStream_t) asm("__cudaPushCallConfiguration");
#ifdef __CUDA_ARCH__
__device__ __attribute__((used)) inline unsigned configure_child(dim3 grid, dim3 block, size_t shared_bytes,
                                                                 cudaStream_t stream) {
    return pk_configure_child(&grid, &block, shared_bytes, stream), 0;
}
#endif

__device__ inline cudaError_t fail_in_kernel(cudaError_t error) { return cudaError_t(pk_fail_in_kernel(error)); }

template <class Handle> __device__ cudaError_t new_child_handle(Handle *handle, bool has_its_flag) {
    return has_its_flag ? (*handle = Handle(pk_new_child_handle()), cudaSuccess)
                        : fail_in_kernel(cudaErrorInvalidValue);
}
}  // namespace pk

// See source/child_launches.py.
#define PK_CHILD_LAUNCH(...) (void)pk::ChildLaunch(__FILE__, __LINE__, [&] { __VA_ARGS__; })

template <class T> __device__ cudaError_t cudaMalloc(T **pointer, size_t bytes) {
    *pointer = static_cast<T *>(malloc(bytes));
    return *pointer || !bytes ? cudaSuccess : pk::fail_in_kernel(cudaErrorMemoryAllocation);
}
__device__ inline cudaError_t cudaFree(void *pointer) { return free(pointer), cudaSuccess; }

__device__ inline cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind,
                                              cudaStream_t stream = nullptr) {
    if (kind != cudaMemcpyDeviceToDevice) return pk::fail_in_kernel(cudaErrorInvalidMemcpyDirection);
    return cudaError_t(pk_copy_after(stream, to, from, bytes));
}
__device__ inline cudaError_t cudaMemsetAsync(void *to, int value, size_t bytes, cudaStream_t stream = nullptr) {
    return cudaError_t(pk_fill_after(stream, to, value, bytes));
}

__device__ inline cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
    return pk::new_child_handle(stream, flags == cudaStreamNonBlocking);
}
__device__ inline cudaError_t cudaStreamDestroy(cudaStream_t) { return cudaSuccess; }
__device__ inline cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
    return pk::new_child_handle(event, flags & cudaEventDisableTiming);
}
__device__ inline cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t = nullptr) { return cudaSuccess; }
__device__ inline cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned = 0) {
    return pk_join_child_streams(), cudaSuccess;
}
__device__ inline cudaError_t cudaEventDestroy(cudaEvent_t) { return cudaSuccess; }

// CUDA 12 has this only on request, and not for Hopper.
__device__ inline cudaError_t cudaDeviceSynchronize() { return cudaError_t(pk_wait_for_children()); }

__device__ inline cudaError_t cudaGetDevice(int *device) { return *device = 0, cudaSuccess; }
__device__ inline cudaError_t cudaGetLastError() { return cudaError_t(pk_last_error_in_kernel(true)); }
__device__ inline cudaError_t cudaPeekAtLastError() { return cudaError_t(pk_last_error_in_kernel(false)); }

__device__ inline const char *cudaGetErrorString(cudaError_t error) {
#define PK_ERROR_ROW(code, cuda, hip, text) error == code ? text:
    return
#include "pk/errors.inc"
        "unrecognized error code";
#undef PK_ERROR_ROW
}
__device__ inline const char *cudaGetErrorName(cudaError_t error) {
#define PK_ERROR_ROW(code, cuda, hip, text) error == code ? #cuda:
    return
#include "pk/errors.inc"
        "unrecognized error code";
#undef PK_ERROR_ROW
}
#endif
