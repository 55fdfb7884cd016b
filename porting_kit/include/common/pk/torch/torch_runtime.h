// Gives tensors this dialect's runtime.
#pragma once

#include "torch_device.h"

namespace pk_torch {

#ifdef SYCL_LANGUAGE_VERSION
inline sycl::queue &current_queue() {
    static sycl::queue &only = *new sycl::queue{sycl::property::queue::in_order{}};
    return only;
}

inline __attribute__((used)) const Runtime &runtime() {
    static const Runtime only{
        at::kXPU,
        [](size_t bytes, bool pinned) {
            return pinned ? sycl::malloc_host(bytes, current_queue()) : sycl::malloc_device(bytes, current_queue());
        },
        [](void *memory, bool) { current_queue().wait(), sycl::free(memory, current_queue()); },
        [](void *to, const void *from, size_t bytes) { current_queue().memcpy(to, from, bytes); },
        [](void *to, int byte, size_t bytes) { current_queue().memset(to, byte, bytes); },
        [] { current_queue().wait_and_throw(); },
        nullptr,
    };
    return only;
}
#else
#ifdef __HIPCC__
#define PK_TORCH_API(name) hip##name
#else
#define PK_TORCH_API(name) cuda##name
#endif

inline __attribute__((used)) void *current_stream() {
    static PK_TORCH_API(Stream_t) only = nullptr;
    if (!only && is_on_side_stream()) (void)PK_TORCH_API(StreamCreateWithFlags)(&only, PK_TORCH_API(StreamNonBlocking));
    return only;
}

inline __attribute__((used)) const Runtime &runtime() {
    static constexpr auto stream = [] { return static_cast<PK_TORCH_API(Stream_t)>(current_stream()); };
    static constexpr auto check = [](PK_TORCH_API(Error_t) status) {
        TORCH_CHECK(status == PK_TORCH_API(Success), PK_TORCH_API(GetErrorString)(status));
    };
    static const Runtime only{
        at::kCUDA,
        [](size_t bytes, bool pinned) {
            void *memory = nullptr;
            check(pinned ? PK_TORCH_API(HostAlloc)(&memory, bytes, 0) : PK_TORCH_API(Malloc)(&memory, bytes));
            return memory;
        },
        [](void *memory, bool pinned) { (void)(pinned ? PK_TORCH_API(FreeHost)(memory) : PK_TORCH_API(Free)(memory)); },
        [](void *to, const void *from, size_t bytes) {
            check(PK_TORCH_API(MemcpyAsync)(to, from, bytes, PK_TORCH_API(MemcpyDefault), stream()));
        },
        [](void *to, int byte, size_t bytes) { check(PK_TORCH_API(MemsetAsync)(to, byte, bytes, stream())); },
        [] { check(PK_TORCH_API(StreamSynchronize)(stream())); },
        [] { check(PK_TORCH_API(DeviceSynchronize)()); },
    };
    return only;
}
#endif

}  // namespace pk_torch
