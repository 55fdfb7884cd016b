// The warp functions that CCCL uses. It counts 32 lanes, so where the engine runs 64 each half is a warp to it.
#pragma once

#include "pk/threads.h"

namespace pk::cccl {

__device__ inline int first_lane() { return pk_lane() & 32; }
template <class T> __device__ unsigned meet(unsigned mask, T value) {
    return pk_meet_mask((unsigned long long)mask << first_lane(), to_bits(value)) >> first_lane();
}
template <class T> __device__ T value_of(int lane) { return from_lane<T>(first_lane() + lane); }

__device__ inline unsigned activemask() { return pk_meet_active(0, 0) >> first_lane(); }
__device__ inline void nanosleep(unsigned) { pk_spin(); }
__device__ inline void syncwarp(unsigned mask = ~0u) { meet(mask, as_barrier); }

template <class T> __device__ T shfl_sync(unsigned mask, T value, int lane, int width = 32) {
    return meet(mask, value), from_lane<T>(lane_at(lane, width));
}
template <class T> __device__ T shfl_xor_sync(unsigned mask, T value, int bits, int width = 32) {
    return meet(mask, value), from_lane<T>(lane_xor(bits & 31, width));
}

__device__ inline unsigned ballot_sync(unsigned mask, bool vote) {
    const unsigned lanes = meet(mask, vote);
    return lanes & pk_lane_votes() >> first_lane();
}
__device__ inline int any_sync(unsigned mask, bool vote) { return ballot_sync(mask, vote) != 0; }
__device__ inline int all_sync(unsigned mask, bool vote) { return ballot_sync(mask, !vote) == 0; }

template <class T> __device__ unsigned match_any_sync(unsigned mask, T value) {
    unsigned same = 0;
    for (unsigned rest = meet(mask, value); rest; rest &= rest - 1)
        same |= value_of<T>(__builtin_ctz(rest)) == value ? rest & -rest : 0;
    return same;
}
template <class T> __device__ unsigned match_all_sync(unsigned mask, T value, int *all) {
    return (*all = match_any_sync(mask, value) == mask) ? mask : 0;
}

#define PK_REDUCE_LANES(name, T, step)                                                          \
    __device__ inline T reduce_##name##_sync(unsigned mask, T a) {                              \
        for (unsigned rest = meet(mask, a) & ~(1u << pk_lane() % 32); rest; rest &= rest - 1) { \
            const T b = value_of<T>(__builtin_ctz(rest));                                       \
            a = step;                                                                           \
        }                                                                                       \
        return a;                                                                               \
    }
// clang-format off
PK_REDUCE_LANES(add, int, unsigned(a) + b) PK_REDUCE_LANES(add, unsigned, a + b)
PK_REDUCE_LANES(min, int, b < a ? b : a) PK_REDUCE_LANES(min, unsigned, b < a ? b : a)
PK_REDUCE_LANES(max, int, a < b ? b : a) PK_REDUCE_LANES(max, unsigned, a < b ? b : a)
// clang-format on
#undef PK_REDUCE_LANES

}  // namespace pk::cccl
