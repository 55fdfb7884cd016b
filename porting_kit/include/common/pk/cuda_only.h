// The device functions that CUDA has and HIP has not, or has in another form.
#pragma once

#include "pk/simd.h"
#include "pk/threads.h"
// After pk_trap.
#include "pk/address_spaces.h"

// The hardware reads only five bits of a shuffle's lane argument.
#define PK_SHUFFLE(name, T, Argument, source)                                                      \
    __device__ inline T name##_sync(unsigned mask, T value, Argument lane, int width = warpSize) { \
        pk_meet_mask(mask, pk::to_bits(value));                                                    \
        return pk::from_lane<T>(pk::source(lane & (warpSize - 1), width));                         \
    }                                                                                              \
    __device__ inline T name(T value, Argument lane, int width = warpSize) {                       \
        pk_meet_active(0, pk::to_bits(value));                                                     \
        return pk::from_lane<T>(pk::source(lane & (warpSize - 1), width));                         \
    }
PK_SHUFFLES

__device__ inline void __syncwarp(unsigned mask = 0xffffffff) { pk_meet_mask(mask, pk::as_barrier); }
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

template <class T> __device__ unsigned __match_any_sync(unsigned mask, T value) {
    unsigned same = 0;
    for (unsigned rest = pk_meet_mask(mask, pk::to_bits(value)); rest; rest &= rest - 1)
        same |= pk_lane_value(__builtin_ctz(rest)) == pk::to_bits(value) ? rest & -rest : 0;
    return same;
}

#define PK_REDUCE(name, T, step)                                                                   \
    __device__ inline T __reduce_##name##_sync(unsigned mask, T a) {                               \
        for (unsigned rest = pk_meet_mask(mask, a) & ~(1u << pk_lane()); rest; rest &= rest - 1) { \
            const T b = pk::from_lane<T>(__builtin_ctz(rest));                                     \
            a = step;                                                                              \
        }                                                                                          \
        return a;                                                                                  \
    }
#define PK_REDUCTIONS(T) PK_REDUCE(add, T, unsigned(a) + b) PK_REDUCE(min, T, min(a, b)) PK_REDUCE(max, T, max(a, b))
PK_REDUCTIONS(int)
PK_REDUCTIONS(unsigned)

PK_SCOPED_ATOMICS(_block)
PK_SCOPED(atomicInc, _system)
PK_SCOPED(atomicDec, _system)

#define PK_LOAD(name) \
    template <class T> __device__ T name(const T *address) { return *address; }
#define PK_STORE(name) \
    template <class T> __device__ void name(T *address, std::remove_cv_t<T> value) { *address = value; }
// clang-format off
PK_LOAD(__ldca) PK_LOAD(__ldcg) PK_LOAD(__ldcs) PK_LOAD(__ldlu)
PK_STORE(__stcg) PK_STORE(__stcs) PK_STORE(__stwb) PK_STORE(__stwt)
    // clang-format on

    template <class Word, class Byte>
    __device__ Word pk_dot(Word a, Word b, Word sum) {
    for (int shift = 0; shift < 32; shift += 8) sum += Byte(a >> shift) * Byte(b >> shift);
    return sum;
}
__device__ inline int __dp4a(int a, int b, int c) { return pk_dot<int, signed char>(a, b, c); }
__device__ inline unsigned __dp4a(unsigned a, unsigned b, unsigned c) {
    return pk_dot<unsigned, unsigned char>(a, b, c);
}
__device__ inline void __nanosleep(unsigned) { pk_spin(); }
__device__ inline void __trap() { pk_trap("the kernel called __trap"); }
__host__ __device__ inline unsigned umin(unsigned a, unsigned b) { return min(a, b); }
__host__ __device__ inline unsigned umax(unsigned a, unsigned b) { return max(a, b); }
