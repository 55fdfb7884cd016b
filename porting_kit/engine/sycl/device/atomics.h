// Atomics and fences. The checker orders accesses by fences, so an atomic's own order becomes those.
#pragma once

#include "types.h"

extern "C" {
void pk_spin();
void pk_scope_of_next(i32 scope);  // see ../../instrumentation.py
}

enum Scope : i32 { all_devices, one_device, work_group, sub_group };
enum Semantics : i32 { acquires = 0x2 | 0x8 | 0x10, releases = 0x4 | 0x8 | 0x10, of_local = 0x100, of_global = 0x200 };

INLINE void fence(i32 scope) {
    scope <= one_device ? __atomic_thread_fence(__ATOMIC_SEQ_CST) : __atomic_signal_fence(__ATOMIC_SEQ_CST);
}
template <class R> INLINE R MemoryBarrier(i32 scope, i32 semantics) {
    if (semantics & (acquires | releases)) fence(scope);
}

template <class Access> INLINE auto ordered(i32 scope, i32 semantics, Access access) {
    if (semantics & releases) fence(scope);
    pk_scope_of_next(scope);
    const auto old = access();
    if (semantics & acquires) fence(scope);
    return old;
}

#define UPDATE(name, operation, Type)                                                            \
    template <class R> INLINE R Atomic##name(ptr at, i32 scope, i32 semantics, R value) {        \
        return ordered(scope, semantics, [&]() __attribute__((always_inline)) {                  \
            return __atomic_fetch_##operation(static_cast<Type *>(at), value, __ATOMIC_RELAXED); \
        });                                                                                      \
    }
UPDATE(IAdd, add, R)
UPDATE(ISub, sub, R)
UPDATE(And, and, R)
UPDATE(Or, or, R)
UPDATE(Xor, xor, R)
UPDATE(UMin, min, R)
UPDATE(UMax, max, R)
UPDATE(SMin, min, Signed<R>)
UPDATE(SMax, max, Signed<R>)
UPDATE(FAddEXT, add, R)
UPDATE(FMinEXT, min, R)
UPDATE(FMaxEXT, max, R)

// It may be waiting for another work-item, so it gives way. A store that follows then loses an update, as on a GPU.
template <class R> INLINE R AtomicLoad(ptr at, i32 scope, i32 semantics) {
    R value;
    pk_scope_of_next(scope);
    __atomic_load(static_cast<R *>(at), &value, __ATOMIC_RELAXED);
    pk_spin();
    if (semantics & acquires) fence(scope);
    return value;
}

template <class R, class T> INLINE R AtomicStore(ptr at, i32 scope, i32 semantics, T value) {
    if (semantics & releases) fence(scope);
    pk_scope_of_next(scope);
    __atomic_store(static_cast<T *>(at), &value, __ATOMIC_RELAXED);
}

template <class R> INLINE R AtomicExchange(ptr at, i32 scope, i32 semantics, R value) {
    return ordered(scope, semantics, [&]() __attribute__((always_inline)) {
        R old;
        __atomic_exchange(static_cast<R *>(at), &value, &old, __ATOMIC_RELAXED);
        if (old == value) pk_spin();
        return old;
    });
}

template <class R> INLINE R AtomicCompareExchange(ptr at, i32 scope, i32 semantics, i32, R value, R expected) {
    return ordered(scope, semantics, [&]() __attribute__((always_inline)) {
        R *const word = static_cast<R *>(at);
        if (!__atomic_compare_exchange_n(word, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) pk_spin();
        return expected;
    });
}
