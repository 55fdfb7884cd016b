// One thread's asynchronous copies from global to shared memory. Each lands only when it is waited for.
#pragma once
#include "cuda_runtime.h"

#ifdef __CUDA__
#include "pk/async_copies.h"

__device__ inline void __pipeline_memcpy_async(void *to, const void *from, size_t bytes, size_t zeros = 0) {
    if ((bytes != 4 && bytes != 8 && bytes != 16) || zeros > bytes)
        pk_trap("__pipeline_memcpy_async copies 4, 8 or 16 bytes, and clears no more than that");
    if (uintptr_t(from) % bytes && zeros < bytes) pk_trap("__pipeline_memcpy_async has a misaligned address");
    pk::copy_async(to, from, bytes, bytes - zeros);
}
__device__ inline void __pipeline_commit() { pk_commit_copies(); }
__device__ inline void __pipeline_wait_prior(size_t prior) { pk_await_copies(prior); }
#endif
