// Conversions and arithmetic with a rounding mode, and the rarer integer intrinsics.
#pragma once

#include <limits>

#include "pk/libc.h"

namespace pk {

// As PTX does it: out of range gives the nearest end. NaN gives 0, or the top bit if either type has 64 bits.
template <class Integer, class Real> __device__ Integer saturated(double whole) {
    constexpr Integer least = std::numeric_limits<Integer>::min(), most = std::numeric_limits<Integer>::max();
    constexpr Integer of_nan = sizeof(Integer) == 8 || sizeof(Real) == 8 ? 1ull << (8 * sizeof(Integer) - 1) : 0;
    return whole != whole ? of_nan : whole <= double(least) ? least : whole >= double(most) ? most : Integer(whole);
}

// `toward` is -1 for down, 1 for up, 0 for zero, and 2 for the nearest.
template <class Real, class From> __device__ Real directed(From exact, int toward) {
    using Wide = std::conditional_t<std::is_integral_v<From>, __int128, double>;
    const Real nearest = Real(exact);
    if (toward == 0) toward = exact < 0 ? 1 : -1;
    const bool passed = toward == 1 ? Wide(nearest) < Wide(exact) : toward == -1 && Wide(nearest) > Wide(exact);
    return passed ? std::nextafter(nearest, Real(toward * INFINITY)) : nearest;
}

}  // namespace pk

#define PK_TO_INTEGER(Real, name, Integer)                                                                      \
    __device__ inline Integer __##Real##2##name##_rn(Real x) { return pk::saturated<Integer, Real>(rint(x)); }  \
    __device__ inline Integer __##Real##2##name##_rz(Real x) { return pk::saturated<Integer, Real>(trunc(x)); } \
    __device__ inline Integer __##Real##2##name##_rd(Real x) { return pk::saturated<Integer, Real>(floor(x)); } \
    __device__ inline Integer __##Real##2##name##_ru(Real x) { return pk::saturated<Integer, Real>(ceil(x)); }
#define PK_TO_REAL(Real, name, From)                                                            \
    __device__ inline Real __##name##2##Real##_rn(From x) { return Real(x); }                   \
    __device__ inline Real __##name##2##Real##_rz(From x) { return pk::directed<Real>(x, 0); }  \
    __device__ inline Real __##name##2##Real##_rd(From x) { return pk::directed<Real>(x, -1); } \
    __device__ inline Real __##name##2##Real##_ru(From x) { return pk::directed<Real>(x, 1); }
// clang-format off
#define PK_WITH_INTEGERS(RULE, Real) \
    RULE(Real, int, int) RULE(Real, uint, unsigned) RULE(Real, ll, long long) RULE(Real, ull, unsigned long long)
PK_WITH_INTEGERS(PK_TO_INTEGER, float)
PK_WITH_INTEGERS(PK_TO_INTEGER, double)
PK_WITH_INTEGERS(PK_TO_REAL, float)
PK_TO_REAL(double, ll, long long)
PK_TO_REAL(double, ull, unsigned long long)
PK_TO_REAL(float, double, double)
// clang-format on
#undef PK_TO_INTEGER
#undef PK_TO_REAL
#undef PK_WITH_INTEGERS

// AMD's headers have these only under a macro, for which its library lacks the functions.
#ifndef __HIP__
// See engine/runtime/rounding.cpp. The operation is '+', '*', '/', 'r' for a root, or 'f' for an FMA.
extern "C" __device__ __attribute__((const)) float pk_directed_float(int operation, int toward, float, float, float);
extern "C" __device__ __attribute__((const)) double pk_directed_double(int operation, int toward, double, double,
                                                                       double);

#define PK_DIRECTED(Real, name, parameters, operation, ...)                                                \
    __device__ inline Real name##_rz parameters { return pk_directed_##Real(operation, 0, __VA_ARGS__); }  \
    __device__ inline Real name##_rd parameters { return pk_directed_##Real(operation, -1, __VA_ARGS__); } \
    __device__ inline Real name##_ru parameters { return pk_directed_##Real(operation, 1, __VA_ARGS__); }
// clang-format off
#define PK_OPERATIONS(Real, letter)                                           \
    PK_DIRECTED(Real, __##letter##add, (Real x, Real y), '+', x, y, 0)        \
    PK_DIRECTED(Real, __##letter##sub, (Real x, Real y), '+', x, -y, 0)       \
    PK_DIRECTED(Real, __##letter##mul, (Real x, Real y), '*', x, y, 0)        \
    PK_DIRECTED(Real, __##letter##div, (Real x, Real y), '/', x, y, 0)        \
    PK_DIRECTED(Real, __##letter##rcp, (Real x), '/', 1, x, 0)                \
    PK_DIRECTED(Real, __##letter##sqrt, (Real x), 'r', x, 0, 0)
PK_OPERATIONS(float, f)
PK_OPERATIONS(double, d)
PK_DIRECTED(float, __fmaf, (float x, float y, float z), 'f', x, y, z)
PK_DIRECTED(float, __fmaf_ieee, (float x, float y, float z), 'f', x, y, z)
PK_DIRECTED(double, __fma, (double x, double y, double z), 'f', x, y, z)
__device__ inline float __fmaf_ieee_rn(float x, float y, float z) { return fmaf(x, y, z); }
// clang-format on
#undef PK_OPERATIONS
#undef PK_DIRECTED
#endif

__device__ inline double __int2double_rn(int x) { return x; }
__device__ inline double __uint2double_rn(unsigned x) { return x; }
__device__ inline int __double2hiint(double x) { return int(__builtin_bit_cast(long long, x) >> 32); }
__device__ inline int __double2loint(double x) { return int(__builtin_bit_cast(long long, x)); }
__device__ inline double __hiloint2double(int high, int low) {
    return __builtin_bit_cast(double, (unsigned long long)high << 32 | unsigned(low));
}

__device__ inline long long __mul64hi(long long x, long long y) { return (long long)(__int128(x) * y >> 64); }
__device__ inline unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
    return (unsigned long long)(__uint128_t(x) * y >> 64);
}
__device__ inline unsigned __sad(int x, int y, unsigned z) { return (x > y ? unsigned(x) - y : unsigned(y) - x) + z; }
__device__ inline unsigned __usad(unsigned x, unsigned y, unsigned z) { return (x > y ? x - y : y - x) + z; }
__device__ inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
    return unsigned(((unsigned long long)high << 32 | low) << (shift & 31) >> 32);
}
__device__ inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
    return unsigned(((unsigned long long)high << 32 | low) >> (shift & 31));
}
__device__ inline unsigned __byte_perm(unsigned x, unsigned y, unsigned selector) {
    const unsigned long long bytes = (unsigned long long)y << 32 | x;
    unsigned result = 0;
    for (int i = 0; i < 4; ++i) result |= unsigned(bytes >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
    return result;
}
