// ATen/cuda/Atomic.cuh: atomic addition for each of PyTorch's types.
#pragma once

#include "torch_cuda.h"

namespace pk_torch {
template <class Type> __device__ Type add_atomically(Type *at, Type value) {
    if constexpr (std::is_same_v<Type, int64_t>) {
        return ::atomicAdd(reinterpret_cast<unsigned long long *>(at), static_cast<unsigned long long>(value));
    } else if constexpr (sizeof(Type) >= 4) {
        return ::atomicAdd(at, value);
    } else {
        using Bits = std::conditional_t<sizeof(Type) == 1, uint8_t, uint16_t>;
        const unsigned offset = reinterpret_cast<uintptr_t>(at) % 4, shift = 8 * offset,
                       mask = unsigned(Bits(-1)) << shift;
        unsigned *const word = reinterpret_cast<unsigned *>(reinterpret_cast<char *>(at) - offset);
        for (unsigned seen = 0;;) {
            const Type old = with_bits<Type>(Bits(seen >> shift));
            const unsigned assumed = seen, sum = with_bits<Bits>(Type(old + value));
            if ((seen = ::atomicCAS(word, assumed, (assumed & ~mask) | sum << shift)) == assumed) return old;
        }
    }
}
}  // namespace pk_torch

template <class Type> __device__ Type gpuAtomicAdd(Type *at, std::common_type_t<Type> value) {
    return pk_torch::add_atomically(at, value);
}
template <class Type> __device__ void gpuAtomicAddNoReturn(Type *at, std::common_type_t<Type> value) {
    gpuAtomicAdd(at, value);
}

#define PK_TORCH_ATOMIC_ADD(Type) \
    __device__ inline Type atomicAdd(Type *at, Type value) { return gpuAtomicAdd(at, value); }
PK_TORCH_ATOMIC_ADD(at::Half)
PK_TORCH_ATOMIC_ADD(at::BFloat16)
PK_TORCH_ATOMIC_ADD(uint8_t)
PK_TORCH_ATOMIC_ADD(int8_t)
PK_TORCH_ATOMIC_ADD(int16_t)
PK_TORCH_ATOMIC_ADD(int64_t)
