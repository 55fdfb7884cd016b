// The atomics that clang has built in for HIP. In the imitation an order becomes fences, which the checker goes by.
#pragma once

#include "pk/threads.h"

#define __HIP_MEMORY_SCOPE_SINGLETHREAD 1
#define __HIP_MEMORY_SCOPE_WAVEFRONT 2
#define __HIP_MEMORY_SCOPE_WORKGROUP 3
#define __HIP_MEMORY_SCOPE_AGENT 4
#define __HIP_MEMORY_SCOPE_SYSTEM 5

#ifdef __HIP_DEVICE_COMPILE__
namespace pk {

// Lives for the time of one atomic. One that `may_wait` for another thread gives way first.
struct Ordered {
    int order, scope;
    __device__ Ordered(int order, int scope, bool may_wait) : order(order), scope(scope) {
        if (may_wait) pk_spin();
        if (order >= __ATOMIC_RELEASE) fence();
    }
    __device__ ~Ordered() {
        if (order != __ATOMIC_RELAXED && order != __ATOMIC_RELEASE) fence();
    }
    __device__ void fence() { scope < __HIP_MEMORY_SCOPE_AGENT ? __threadfence_block() : __threadfence(); }
};

}  // namespace pk

#define PK_ORDERED(name, may_wait, order, scope, ...) \
    (pk::Ordered(order, scope, may_wait), __hip_atomic_##name(__VA_ARGS__, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SYSTEM))
#define __hip_atomic_load(at, order, scope) PK_ORDERED(load, true, order, scope, at)
#define __hip_atomic_store(at, value, order, scope) PK_ORDERED(store, false, order, scope, at, value)
#define __hip_atomic_exchange(at, value, order, scope) PK_ORDERED(exchange, true, order, scope, at, value)
#define __hip_atomic_fetch_add(at, value, order, scope) PK_ORDERED(fetch_add, false, order, scope, at, value)
#define __hip_atomic_fetch_sub(at, value, order, scope) PK_ORDERED(fetch_sub, false, order, scope, at, value)
#define __hip_atomic_fetch_min(at, value, order, scope) PK_ORDERED(fetch_min, false, order, scope, at, value)
#define __hip_atomic_fetch_max(at, value, order, scope) PK_ORDERED(fetch_max, false, order, scope, at, value)
#define __hip_atomic_fetch_and(at, value, order, scope) PK_ORDERED(fetch_and, false, order, scope, at, value)
#define __hip_atomic_fetch_or(at, value, order, scope) PK_ORDERED(fetch_or, false, order, scope, at, value)
#define __hip_atomic_fetch_xor(at, value, order, scope) PK_ORDERED(fetch_xor, false, order, scope, at, value)
#define __hip_atomic_compare_exchange_strong(at, expected, value, order, on_failure, scope) \
    PK_ORDERED(compare_exchange_strong, true, order, scope, at, expected, value, __ATOMIC_RELAXED)
#endif
