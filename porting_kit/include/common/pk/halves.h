// Half precision. Both dialects spell these names alike.
#pragma once

#include <limits>

#define PK_HALF __half
#define PK_PAIR __half2
#define PK_WIDEN(stored) float(__builtin_bit_cast(_Float16, (unsigned short)stored))
#define PK_NARROW(value) __builtin_bit_cast(unsigned short, _Float16(value))
#define PK_NAME(before, after) before##half##after
#include "pk/narrow.inc"

using half = __half;
using half2 = __half2;

PK_BOTH __half __float2half_rn(float x) { return x; }
PK_BOTH __half2 __float2half2_rn(float x) { return {x, x}; }
PK_BOTH __half2 __floats2half2_rn(float x, float y) { return {x, y}; }
PK_BOTH __half2 make_half2(__half x, __half y) { return {x, y}; }
PK_BOTH __half2 __half2half2(__half x) { return {x, x}; }

// AMD's conversions truncate, whatever their names say, and its test for infinity has no sign.
#ifdef __HIPCC__
#define PK_WHOLE(round) __builtin_truncf
PK_BOTH bool __hisinf(__half x) { return __builtin_isinf(float(x)); }
#else
#define PK_WHOLE(round) __builtin_##round##f
PK_BOTH int __hisinf(__half x) { return __builtin_isinf_sign(float(x)); }
#endif
#define PK_FROM_INTEGER(name, Integer) \
    PK_BOTH __half __##name##2half_rn(Integer x) { return x; }
#define PK_HALF_TO(name, Integer, mode, round)                   \
    PK_BOTH Integer __half2##name##_##mode(__half x) {           \
        const float whole = PK_WHOLE(round)(x);                  \
        using Limits = std::numeric_limits<Integer>;             \
        return whole != whole                  ? 0               \
               : whole <= float(Limits::min()) ? Limits::min()   \
               : whole >= float(Limits::max()) ? Limits::max()   \
                                               : (Integer)whole; \
    }
// clang-format off
#define PK_WITH_INTEGER(name, Integer)                                                                          \
    PK_FROM_INTEGER(name, Integer) PK_HALF_TO(name, Integer, rn, rint) PK_HALF_TO(name, Integer, rz, trunc)     \
    PK_HALF_TO(name, Integer, rd, floor) PK_HALF_TO(name, Integer, ru, ceil)
PK_WITH_INTEGER(int, int)
PK_WITH_INTEGER(uint, unsigned)
PK_WITH_INTEGER(short, short)
PK_WITH_INTEGER(ushort, unsigned short)
// clang-format on
PK_BOTH short __half_as_short(__half x) { return __builtin_bit_cast(short, x); }
PK_BOTH __half __short_as_half(short x) { return __builtin_bit_cast(__half, x); }
PK_BOTH __half2 __low2half2(__half2 v) { return {v.x, v.x}; }
PK_BOTH __half2 __high2half2(__half2 v) { return {v.y, v.y}; }
PK_BOTH __half2 __lows2half2(__half2 a, __half2 b) { return {a.x, b.x}; }
PK_BOTH __half2 __highs2half2(__half2 a, __half2 b) { return {a.y, b.y}; }
PK_BOTH __half2 __lowhigh2highlow(__half2 v) { return {v.y, v.x}; }
