// What a functor may call on a GPU, for the host: on the engine, Thrust and CUB call it from there, one element at a
// time.
#pragma once

#include "pk/libc.h"

#define PK_DEVICE __host__ inline
#define PK_INTRINSIC template <class = void> PK_DEVICE  // which gives way to a program's own for the host
#include "pk/fast_math.inc"
#undef PK_INTRINSIC
#undef PK_DEVICE

#define PK_IN_TURN(name, next)                                                 \
    template <class T, class Given> __host__ T name(T *address, Given given) { \
        const T old = *address, value = given;                                 \
        return *address = next, old;                                           \
    }
PK_IN_TURN(atomicAdd, old + value)
PK_IN_TURN(atomicSub, old - value)
PK_IN_TURN(atomicAnd, old &value)
PK_IN_TURN(atomicOr, old | value)
PK_IN_TURN(atomicXor, old ^ value)
PK_IN_TURN(atomicExch, value)
PK_IN_TURN(atomicMin, value < old ? value : old)
PK_IN_TURN(atomicMax, value > old ? value : old)
PK_IN_TURN(atomicInc, old >= value ? 0 : old + 1)
PK_IN_TURN(atomicDec, old == 0 || old > value ? value : old - 1)
#undef PK_IN_TURN

template <class T, class Expected, class Given> __host__ T atomicCAS(T *address, Expected expected, Given given) {
    return atomicExch(address, *address == T(expected) ? T(given) : *address);
}
