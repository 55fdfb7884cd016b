// The part of the C library that device code may call. These overloads must come before the standard headers,
// so that `using ::sinf` in <cmath> takes them into namespace std too.
#pragma once

#include "pk/language.h"

#define PK_PURE __device__ __attribute__((const))
#define PK_UNARY(name)                    \
    PK_PURE double name(double) noexcept; \
    PK_PURE float name##f(float) noexcept;
#define PK_BINARY(name)                           \
    PK_PURE double name(double, double) noexcept; \
    PK_PURE float name##f(float, float) noexcept;
#define PK_TO(T, name)               \
    PK_PURE T name(double) noexcept; \
    PK_PURE T name##f(float) noexcept;

extern "C" {
// clang-format off
PK_UNARY(acos) PK_UNARY(acosh) PK_UNARY(asin) PK_UNARY(asinh) PK_UNARY(atan) PK_UNARY(atanh) PK_UNARY(cbrt)
PK_UNARY(ceil) PK_UNARY(cos) PK_UNARY(cosh) PK_UNARY(erf) PK_UNARY(erfc) PK_UNARY(exp) PK_UNARY(exp10)
PK_UNARY(exp2) PK_UNARY(expm1) PK_UNARY(fabs) PK_UNARY(floor) PK_UNARY(lgamma) PK_UNARY(log) PK_UNARY(log10)
PK_UNARY(log1p) PK_UNARY(log2) PK_UNARY(logb) PK_UNARY(nearbyint) PK_UNARY(rint) PK_UNARY(round) PK_UNARY(sin)
PK_UNARY(sinh) PK_UNARY(sqrt) PK_UNARY(tan) PK_UNARY(tanh) PK_UNARY(tgamma) PK_UNARY(trunc)
PK_BINARY(atan2) PK_BINARY(copysign) PK_BINARY(fdim) PK_BINARY(fmax) PK_BINARY(fmin) PK_BINARY(fmod)
PK_BINARY(hypot) PK_BINARY(nextafter) PK_BINARY(pow) PK_BINARY(remainder)
PK_TO(int, ilogb) PK_TO(long, lrint) PK_TO(long, lround) PK_TO(long long, llrint) PK_TO(long long, llround)
    // clang-format on

    PK_PURE double fma(double, double, double) noexcept;
PK_PURE float fmaf(float, float, float) noexcept;
PK_PURE double ldexp(double, int) noexcept;
PK_PURE float ldexpf(float, int) noexcept;
PK_PURE double scalbn(double, int) noexcept;
PK_PURE float scalbnf(float, int) noexcept;
PK_PURE int abs(int) noexcept;
PK_PURE long labs(long) noexcept;
PK_PURE long long llabs(long long) noexcept;
__device__ double frexp(double, int *) noexcept;
__device__ float frexpf(float, int *) noexcept;
__device__ double modf(double, double *) noexcept;
__device__ float modff(float, float *) noexcept;
__device__ double remquo(double, double, int *) noexcept;
__device__ float remquof(float, float, int *) noexcept;
__device__ double nan(const char *) noexcept;
__device__ float nanf(const char *) noexcept;
__device__ void sincos(double, double *, double *) noexcept;
__device__ void sincosf(float, float *, float *) noexcept;

__device__ void *malloc(size_t) noexcept;
__device__ void free(void *) noexcept;
__device__ void *memcpy(void *, const void *, size_t) noexcept;
__device__ void *memset(void *, int, size_t) noexcept;
__device__ int printf(const char *, ...);
__device__ long clock() noexcept;
[[noreturn]] __device__ void __assert_fail(const char *, const char *, unsigned, const char *) noexcept;
}

__device__ inline long abs(long x) { return labs(x); }
__device__ inline long long abs(long long x) { return llabs(x); }
__device__ inline long long clock64() { return clock(); }

#undef PK_PURE
#undef PK_UNARY
#undef PK_BINARY
#undef PK_TO

// The vendors' runtime headers bring these in, and programs rely on it.
#include <stdlib.h>

#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include <new>
#include <type_traits>
