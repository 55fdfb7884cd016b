// Atomics and fences. The checker orders accesses by fences, so an atomic's own order becomes those.
#pragma once

#include "types.h"

extern "C" {
void pk_spin();
// See ../../instrumentation.py, which also fills in each `site`.
void pk_scope_of_next(i32 scope);
void pk_order_stores(bool for_whole_device);
void pk_sub_group_fence(bool acquires, bool releases);
void pk_atomic_order(i32 site, bool is_valid);
}

enum Scope : i32 { all_devices, one_device, work_group, sub_group };
enum Semantics : i32 {
    acquire = 0x2,
    release = 0x4,
    acq_rel = 0x8,
    seq_cst = 0x10,
    of_local = 0x100,
    of_global = 0x200
};

template <int order> INLINE void fence(i32 scope) {
    if (scope <= one_device) __atomic_thread_fence(order);
    if (scope == work_group) __atomic_signal_fence(order);
    if (scope == sub_group) pk_sub_group_fence(order == __ATOMIC_ACQUIRE, order == __ATOMIC_RELEASE);
}
INLINE void acquire_if_asked(i32 scope, i32 semantics) {
    if (semantics & (acquire | acq_rel | seq_cst)) fence<__ATOMIC_ACQUIRE>(scope);
}
INLINE void release_if_asked(i32 scope, i32 semantics) {
    if (semantics & (release | acq_rel | seq_cst)) fence<__ATOMIC_RELEASE>(scope);
}
INLINE void order_stores_if_asked(i32 scope, i32 semantics) {
    if (semantics & seq_cst && scope <= work_group) pk_order_stores(scope <= one_device);
}
template <class R> INLINE R MemoryBarrier(i32 scope, i32 semantics) {
    order_stores_if_asked(scope, semantics);
    acquire_if_asked(scope, semantics), release_if_asked(scope, semantics);
}

template <class Access> INLINE auto ordered(i32 scope, i32 semantics, Access access) {
    release_if_asked(scope, semantics);
    pk_scope_of_next(scope);
    const auto old = access();
    acquire_if_asked(scope, semantics);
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
    pk_atomic_order(0, !(semantics & (release | acq_rel)));
    order_stores_if_asked(scope, semantics), pk_scope_of_next(scope);
    __atomic_load(static_cast<R *>(at), &value, __ATOMIC_RELAXED);
    pk_spin();
    acquire_if_asked(scope, semantics);
    return value;
}

template <class R, class T> INLINE R AtomicStore(ptr at, i32 scope, i32 semantics, T value) {
    pk_atomic_order(0, !(semantics & (acquire | acq_rel)));
    release_if_asked(scope, semantics);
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

template <class R>
INLINE R AtomicCompareExchange(ptr at, i32 scope, i32 on_success, i32 on_failure, R value, R expected) {
    return ordered(
        scope, on_success | (on_failure & (acquire | seq_cst) ? acquire : 0), [&]() __attribute__((always_inline)) {
            R *const word = static_cast<R *>(at);
            if (!__atomic_compare_exchange_n(word, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
                pk_spin();
            return expected;
        });
}
