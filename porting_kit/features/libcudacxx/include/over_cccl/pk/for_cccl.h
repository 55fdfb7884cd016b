// What CCCL's headers call on the engine, once patches.toml has been applied to them.
#pragma once

#ifdef __HIPCC__
#include "hip/hip_runtime.h"
#else
#include "cuda_runtime.h"
#endif
#include "pk/library.h"

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define PK_CCCL_ARCH 800
#endif
#ifdef __CUDA__
#include "pk/address_spaces.h"
#include "pk/warps_of_32.h"
#endif

namespace pk::cccl {

inline void note_workspace(void *workspace) { note_type(workspace, "workspace"); }
inline void note_workspace(bool) {}

// No kernel's parameter may name the type of a vector's elements.
template <class T, class Pointer> Pointer with_type(Pointer memory) {
    constexpr size_t length = sizeof __PRETTY_FUNCTION__;  // which ends in "[T = type, Pointer = other]"
    char signature[length];
    __builtin_memcpy(signature, __PRETTY_FUNCTION__, length);
    *__builtin_strstr(signature, ", Pointer = ") = 0;
    if constexpr (!std::is_pointer_v<Pointer>) note_type(memory.get(), __builtin_strstr(signature, "T = ") + 4);
    return memory;
}

// What Thrust copies to the host is not recorded as a result, since another library may read it in place.
inline int fetch(void *to, const void *from, size_t bytes, Stream *stream) {
    const LibraryCall call(nullptr, stream);
    if (memory_type(from)) require_on_device("a copy of Thrust's", from, bytes);
    return __builtin_memcpy(to, from, bytes), sticky_error();
}

// With the very signature that Thrust's memory resources take.
template <class Status, Space space> Status allocate(void **memory, size_t bytes) {
    return Status(or_sticky(pk::allocate(memory, bytes, space)));
}

}  // namespace pk::cccl
