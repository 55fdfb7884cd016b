// Barriers, fences, atomics, and the lane arithmetic under both dialects' warp functions.
#pragma once

#include "pk/engine.h"
#include "pk/libc.h"

// The engine's entry points for device code; see engine/runtime/block.cpp.
extern "C" {
__device__ unsigned pk_barrier(int vote);  // low half: the votes; high half: the threads that came
__device__ unsigned long long pk_meet_mask(unsigned long long mask, unsigned long long value);
__device__ unsigned long long pk_meet_active(unsigned long long key, unsigned long long value);
__device__ unsigned long long pk_lane_value(int lane);
__device__ unsigned long long pk_lane_votes();
__device__ int pk_lane() __attribute__((const));
__device__ void pk_spin();
__device__ void pk_poll();
[[noreturn]] __device__ void pk_trap(const char *reason);
}

// clang reserves __syncthreads for NVIDIA's own intrinsic.
#define __syncthreads pk_syncthreads
__device__ inline void __syncthreads() { pk_barrier(0); }
__device__ inline int __syncthreads_count(int predicate) { return pk_barrier(predicate != 0) & 0xffff; }
__device__ inline int __syncthreads_or(int predicate) { return __syncthreads_count(predicate) != 0; }
__device__ inline int __syncthreads_and(int predicate) { return __syncthreads_count(!predicate) == 0; }

__device__ inline void __threadfence_block() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }
__device__ inline void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
__device__ inline void __threadfence_system() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

#define PK_FETCH(name, operation, T)                                         \
    __device__ inline T name(T *address, T value) {                          \
        return __atomic_fetch_##operation(address, value, __ATOMIC_RELAXED); \
    }
// An exchange or a compare-and-swap that changes nothing may be a wait for a lock: let its holder go on.
#define PK_EXCHANGE(T)                                              \
    __device__ inline T atomicExch(T *address, T value) {           \
        T old;                                                      \
        __atomic_exchange(address, &value, &old, __ATOMIC_RELAXED); \
        if (old == value) pk_poll();                                \
        return old;                                                 \
    }
#define PK_COMPARE(T)                                                                                         \
    __device__ inline T atomicCAS(T *address, T compare, T value) {                                           \
        const bool swapped =                                                                                  \
            __atomic_compare_exchange_n(address, &compare, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED); \
        if (!swapped || compare == value) pk_poll();                                                          \
        return compare;                                                                                       \
    }
#define PK_MIN_MAX(T) PK_FETCH(atomicMin, min, T) PK_FETCH(atomicMax, max, T)
// clang-format off
#define PK_INTEGER_ATOMICS(T)                                                                                      \
    PK_FETCH(atomicAdd, add, T)                                                                                    \
    PK_FETCH(atomicAnd, and, T) PK_FETCH(atomicOr, or, T) PK_FETCH(atomicXor, xor, T) PK_MIN_MAX(T) PK_EXCHANGE(T) \
        PK_COMPARE(T)
PK_INTEGER_ATOMICS(int)
PK_INTEGER_ATOMICS(unsigned)
PK_INTEGER_ATOMICS(unsigned long long)
PK_MIN_MAX(long long)
PK_FETCH(atomicSub, sub, int)
PK_FETCH(atomicSub, sub, unsigned)
PK_FETCH(atomicAdd, add, float)
PK_FETCH(atomicAdd, add, double)
PK_EXCHANGE(float)
// clang-format on
#undef PK_FETCH
#undef PK_EXCHANGE
#undef PK_COMPARE
#undef PK_MIN_MAX
#undef PK_INTEGER_ATOMICS

namespace pk {

template <class Bits, class Next> __device__ Bits update(Bits *address, Next next) {
    Bits old = __atomic_load_n(address, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(address, &old, next(old), false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
    return old;
}

template <class T> __device__ unsigned long long to_bits(T value) {
    unsigned long long bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    return bits;
}

// What `lane` brought to the meeting that has just ended.
template <class T> __device__ T from_lane(int lane) {
    const unsigned long long bits = pk_lane_value(lane);
    T value;
    __builtin_memcpy((void *)&value, &bits, sizeof value);
    return value;
}

// The lane that each kind of shuffle reads, within groups of `width` lanes.
__device__ inline int lane_at(int source, int width) { return (pk_lane() & -width) + (source & (width - 1)); }
__device__ inline int lane_up(unsigned delta, int width) {
    const int lane = pk_lane();
    return delta <= unsigned(lane & (width - 1)) ? lane - delta : lane;
}
__device__ inline int lane_down(unsigned delta, int width) {
    const int lane = pk_lane();
    return delta < unsigned(width - (lane & (width - 1))) ? lane + delta : lane;
}
__device__ inline int lane_xor(int bits, int width) {
    const int lane = pk_lane();
    return (lane ^ bits) < (lane & -width) + width ? lane ^ bits : lane;
}

}  // namespace pk

__device__ inline unsigned atomicInc(unsigned *address, unsigned limit) {
    return pk::update(address, [=](unsigned old) { return old >= limit ? 0 : old + 1; });
}
__device__ inline unsigned atomicDec(unsigned *address, unsigned limit) {
    return pk::update(address, [=](unsigned old) { return old == 0 || old > limit ? limit : old - 1; });
}

// The engine has one memory, so a wider or narrower scope changes nothing.
#define PK_SCOPED(name, scope)                                                                   \
    template <class T, class... Values> __device__ T name##scope(T *address, Values... values) { \
        return name(address, T(values)...);                                                      \
    }
// clang-format off
#define PK_SCOPED_ATOMICS(scope)                                                                             \
    PK_SCOPED(atomicAdd, scope) PK_SCOPED(atomicSub, scope) PK_SCOPED(atomicMin, scope) PK_SCOPED(atomicMax, scope) \
    PK_SCOPED(atomicAnd, scope) PK_SCOPED(atomicOr, scope) PK_SCOPED(atomicXor, scope) PK_SCOPED(atomicExch, scope) \
    PK_SCOPED(atomicCAS, scope)
PK_SCOPED_ATOMICS(_system)
// clang-format on

// Each dialect defines PK_SHUFFLE(name, T, Argument, source) and then expands this.
// clang-format off
#define PK_SHUFFLES_OF(T)                                                                       \
    PK_SHUFFLE(__shfl, T, int, lane_at)                                                         \
    PK_SHUFFLE(__shfl_up, T, unsigned, lane_up) PK_SHUFFLE(__shfl_down, T, unsigned, lane_down) \
        PK_SHUFFLE(__shfl_xor, T, int, lane_xor)
#define PK_SHUFFLES                                                                                       \
    PK_SHUFFLES_OF(int)                                                                                   \
    PK_SHUFFLES_OF(unsigned) PK_SHUFFLES_OF(long) PK_SHUFFLES_OF(unsigned long) PK_SHUFFLES_OF(long long) \
        PK_SHUFFLES_OF(unsigned long long) PK_SHUFFLES_OF(float) PK_SHUFFLES_OF(double)
// clang-format on
