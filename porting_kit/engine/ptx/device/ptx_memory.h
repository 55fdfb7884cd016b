// Loads, stores, atomics, fences and asynchronous copies.
#pragma once

#include "pk/async_copies.h"
#include "ptx_floats.h"

// See engine/runtime/split_barriers.cpp.
extern "C" {
__device__ ptx::u64 pk_new_mbarrier(unsigned count);
__device__ ptx::u64 pk_mbarrier_arrive(ptx::u64 *barrier, ptx::u64 state, unsigned count, int drops);
__device__ void pk_mbarrier_track_copies(ptx::u64 *barrier, ptx::u64 state, int arrives);
__device__ int pk_mbarrier_test(ptx::u64 *barrier, ptx::u64 state, unsigned parity);
__device__ unsigned pk_mbarrier_pending(ptx::u64 state);
}

// By its name, engine/description.py knows that the order of these can change how a sum is rounded.
template <class Bits, class Next> __device__ Bits atomicCASLoop(Bits *address, Next next) {
    return pk::update(address, next);
}

namespace ptx {

template <class M> constexpr bool is_shared = HAS(shared) || HAS(shared::cta);

// A GPU reads only the low bits of a shared address, so a generic pointer will do for one there, as it does here.
__device__ inline char *in_shared(char *address) {
    return u64(address) >> 32 ? address : static_cast<char *>(__cvta_shared_to_generic(u64(address)));
}
__device__ inline char *aligned(char *address, u32 bytes) {
    if (u64(address) & (bytes - 1)) pk_trap("a PTX instruction has a misaligned address");
    return address;
}
// Much code counts on where nvcc happens to put a shared array, so only a global address must be aligned.
template <class M, class T> __device__ T *located(char *address, u32 bytes = sizeof(T)) {
    return reinterpret_cast<T *>(is_shared<M> ? in_shared(address) : HAS(global) ? aligned(address, bytes) : address);
}

template <class M> __device__ void cvta(u64 &d, u64 a) {
    d = !is_shared<M> ? a : HAS(to) ? __cvta_generic_to_shared((void *)a) : u64(in_shared((char *)a));
}
template <class M> __device__ void isspacep(pred &d, u64 a) {
    const void *pointer = (void *)a;
    d = is_shared<M>  ? __isShared(pointer)
        : HAS(global) ? __isGlobal(pointer)
        : HAS(local)  ? __isLocal(pointer)
                      : HAS(const) && __isConstant(pointer);
}

template <class M> __device__ void fence() {
    constexpr int order = HAS(acq_rel) || HAS(acquire) || HAS(release) ? __ATOMIC_ACQ_REL : __ATOMIC_SEQ_CST;
    HAS(cta) ? __atomic_signal_fence(order) : __atomic_thread_fence(order);
}
template <class M> __device__ void release() {
    if constexpr (HAS(release) || HAS(acq_rel)) fence<M>();
}
template <class M> __device__ void acquire() {
    if constexpr (HAS(acquire) || HAS(acq_rel)) fence<M>();
}

// A GPU moves a vector at once, and CUB's scans count on that.
using Quad = u64 __attribute__((vector_size(16)));

template <class M, class T, int count> __device__ void ld(List<T, count> &d, char *address, u64 = 0) {
    T *from = located<M, T>(address, sizeof d);
    if constexpr (!HAS(relaxed) && !HAS(acquire) && !HAS(volatile)) {
        for (int i = 0; i < count; ++i) d.at[i] = from[i];
    } else if constexpr (sizeof d == 16 && !is_shared<M>) {
        d = __builtin_bit_cast(List<T, count>, Quad(*reinterpret_cast<volatile Quad *>(from)));
    } else if constexpr (HAS(volatile) || sizeof d > 8) {
        for (int i = 0; i < count; ++i) d.at[i] = static_cast<volatile T *>(from)[i];
    } else {
        pk_spin();  // it may be waiting for another thread of its block
        d = __builtin_bit_cast(List<T, count>,
                               __atomic_load_n(reinterpret_cast<Bits<sizeof d> *>(from), __ATOMIC_RELAXED));
    }
    acquire<M>();
}

template <class M, class T, int count> __device__ void st(char *address, List<T, count> a, u64 = 0) {
    T *to = located<M, T>(address, sizeof a);
    release<M>();
    if constexpr (!HAS(relaxed) && !HAS(release) && !HAS(volatile))
        for (int i = 0; i < count; ++i) to[i] = a.at[i];
    else if constexpr (sizeof a == 16 && !is_shared<M>)
        *reinterpret_cast<volatile Quad *>(to) = __builtin_bit_cast(Quad, a);
    else if constexpr (HAS(volatile) || sizeof a > 8)
        for (int i = 0; i < count; ++i) static_cast<volatile T *>(to)[i] = a.at[i];
    else
        __atomic_store_n(reinterpret_cast<Bits<sizeof a> *>(to), __builtin_bit_cast(Bits<sizeof a>, a),
                         __ATOMIC_RELAXED);
}

template <class M> __device__ void hint(char *, u32 = 0) {}
template <class M, class... Ignored> __device__ void policy(u64 &d, Ignored...) { d = 0; }

template <class M, class T> __device__ T updated(T *at, T b, T c) {
    if constexpr (HAS(noftz))
        return T(atomicCASLoop(reinterpret_cast<Bits<sizeof(T)> *>(at), [=](auto old) {
            T sum;
            return add_real<M>(sum, T(old), b), decltype(old)(sum);
        }));
    else if constexpr (HAS(add) && std::is_same_v<T, s64>)
        return atomicAdd(reinterpret_cast<u64 *>(at), b);
    else if constexpr (HAS(add))
        return atomicAdd(at, b);
    else if constexpr (HAS(inc) || HAS(dec))
        return HAS(inc) ? atomicInc(at, b) : atomicDec(at, b);
    else if constexpr (HAS(min) || HAS(max))
        return HAS(min) ? atomicMin(at, b) : atomicMax(at, b);
    else if constexpr (HAS(exch))
        return atomicExch(at, b);
    else if constexpr (HAS(cas))
        return atomicCAS(at, b, c);
    else
        return HAS(and) ? atomicAnd(at, b) : HAS(or) ? atomicOr(at, b) : atomicXor(at, b);
}
template <class M, class T> __device__ void atom(T &d, char *address, T b, T c = T()) {
    release<M>(), d = updated<M>(located<M, T>(address), b, c), acquire<M>();
}
template <class M, class T> __device__ void red(char *address, T b) {
    release<M>();
    if constexpr (HAS(add) && !HAS(noftz) && !std::is_same_v<T, s64>)
        atomicAdd(located<M, T>(address), b);
    else
        updated<M>(located<M, T>(address), b, b);
}

// The fourth operand is the cache's hint if there is one and no fifth.
template <class M> __device__ void copy_async(char *to, char *from, u32 bytes) {
    pk::copy_async(in_shared(to), aligned(from, bytes), bytes, bytes);
}
template <class M> __device__ void copy_async(char *to, char *from, u32 bytes, u32 read, u64) {
    if (read > bytes) pk_trap("a cp.async reads more bytes than it copies");
    pk::copy_async(in_shared(to), read ? aligned(from, bytes) : from, bytes, read);
}
template <class M> __device__ void copy_async(char *to, char *from, u32 bytes, u64 fourth) {
    copy_async<M>(to, from, bytes, HAS(L2::cache_hint) ? bytes : u32(fourth), 0);
}
template <class M> __device__ void commit_copies() { pk_commit_copies(); }
template <class M> __device__ void await_copies(u32 pending) { pk_await_copies(pending); }
template <class M> __device__ void await_copies() { pk_commit_copies(), pk_await_copies(0); }

// It is loaded here, so that the checker sees an mbarrier that is out of bounds or was never set.
__device__ inline u64 state_of(u64 *barrier) { return __atomic_load_n(barrier, __ATOMIC_RELAXED); }

template <class M> __device__ void mbarrier_init(char *address, u32 count) {
    *located<M, u64>(address) = pk_new_mbarrier(count);
}
template <class M> __device__ void mbarrier_arrive(u64 &state, char *address, u32 count = 1) {
    u64 *barrier = located<M, u64>(address);
    state = pk_mbarrier_arrive(barrier, state_of(barrier), count, HAS(arrive_drop));
}
template <class M> __device__ void mbarrier_track_copies(char *address) {
    u64 *barrier = located<M, u64>(address);
    pk_mbarrier_track_copies(barrier, state_of(barrier), HAS(noinc));
}
template <class M> __device__ void mbarrier_test(pred &d, char *address, u64 phase, u32 = 0) {
    u64 *barrier = located<M, u64>(address);
    if (!(d = pk_mbarrier_test(barrier, state_of(barrier), phase & 1))) pk_spin();
}
template <class M> __device__ void mbarrier_pending(u32 &d, u64 state) { d = pk_mbarrier_pending(state); }

}  // namespace ptx
