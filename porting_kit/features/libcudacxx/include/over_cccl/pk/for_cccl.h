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

struct Ignored {
    template <class... Given> Ignored(Given &&...) {}
};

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

// Which half of a DoubleBuffer a sort ends in, and what it leaves in the other, differs by library and by size. Here it
// always changes halves and leaves the other unset, so that this is not compared, and a program that reads it is found.
template <class Keys, class Values, class Sort>
auto sort_into_alternate(Keys &keys, Values &values, size_t count, Stream *stream, Sort sort) {
    const auto status = sort(Keys(keys.Current(), keys.Alternate()), Values(values.Current(), values.Alternate()));
    if (status || !count) return status;
    discard(keys.Current(), count * sizeof *keys.Current(), stream), keys.selector ^= 1;
    if (values.Current()) discard(values.Current(), count * sizeof *values.Current(), stream), values.selector ^= 1;
    return status;
}

// With the very signature that Thrust's memory resources take.
template <class Status, Space space> Status allocate(void **memory, size_t bytes) {
    return Status(or_sticky(pk::allocate(memory, bytes, space)));
}

}  // namespace pk::cccl
