// Math functions and intrinsics beyond the C library. The fast variants are computed at full precision.
#pragma once

#include "pk/intrinsics.h"
#include "pk/libc.h"
// After the device's own overloads.
#include "pk/inverse_errors.h"

#define PK_BOTH __host__ __device__ inline
#define PK_DEVICE __device__ inline

#define PK_INTEGER_MIN_MAX(R, A, B)                           \
    PK_BOTH R min(A a, B b) { return (R)a < (R)b ? a : b; }   \
    PK_BOTH R max(A a, B b) { return (R)a > (R)b ? a : b; }
#define PK_MIN_MAX_OF_WIDTH(T)                                                                      \
    PK_INTEGER_MIN_MAX(T, T, T) PK_INTEGER_MIN_MAX(unsigned T, unsigned T, unsigned T)              \
    PK_INTEGER_MIN_MAX(unsigned T, T, unsigned T) PK_INTEGER_MIN_MAX(unsigned T, unsigned T, T)
#define PK_FLOAT_MIN_MAX(R, A, B)                             \
    PK_BOTH R min(A a, B b) { return std::fmin(R(a), R(b)); } \
    PK_BOTH R max(A a, B b) { return std::fmax(R(a), R(b)); }
PK_MIN_MAX_OF_WIDTH(int)
PK_MIN_MAX_OF_WIDTH(long)
PK_MIN_MAX_OF_WIDTH(long long)
PK_FLOAT_MIN_MAX(float, float, float)
PK_FLOAT_MIN_MAX(double, double, double)
PK_FLOAT_MIN_MAX(double, float, double)
PK_FLOAT_MIN_MAX(double, double, float)

extern "C" __device__ float pk_rsqrtf(float x) noexcept;  // see engine/vector_math.py
PK_DEVICE float rsqrtf(float x) { return pk_rsqrtf(x); }
__host__ inline float rsqrtf(float x) { return float(1.0 / sqrt(double(x))); }
PK_BOTH double rsqrt(double x) { return 1.0 / sqrt(x); }
PK_BOTH float rsqrt(float x) { return rsqrtf(x); }
PK_BOTH float rcbrtf(float x) { return float(1.0 / cbrt(double(x))); }
PK_BOTH double rcbrt(double x) { return 1.0 / cbrt(x); }
PK_DEVICE void sincos(float x, float *sine, float *cosine) { sincosf(x, sine, cosine); }
// Reduced to a quarter turn first, so that multiples of a half are exact.
PK_BOTH double sinpi(double x) {
    const double turn = remainder(x, 2.0);
    return sin(M_PI * (fabs(turn) > 0.5 ? copysign(1.0, turn) - turn : turn));
}
PK_BOTH double cospi(double x) { return sinpi(0.5 - fabs(remainder(x, 2.0))); }
PK_BOTH float sinpif(float x) { return float(sinpi(double(x))); }
PK_BOTH float cospif(float x) { return float(cospi(double(x))); }
PK_DEVICE void sincospi(double x, double *sine, double *cosine) { *sine = sinpi(x), *cosine = cospi(x); }
PK_DEVICE void sincospif(float x, float *sine, float *cosine) { *sine = sinpif(x), *cosine = cospif(x); }
PK_DEVICE double norm3d(double x, double y, double z) { return hypot(hypot(x, y), z); }
PK_DEVICE float norm3df(float x, float y, float z) { return float(norm3d(x, y, z)); }
PK_DEVICE double rnorm3d(double x, double y, double z) { return 1 / norm3d(x, y, z); }
PK_DEVICE float rnorm3df(float x, float y, float z) { return float(rnorm3d(x, y, z)); }
PK_DEVICE double norm4d(double x, double y, double z, double w) { return hypot(hypot(x, y), hypot(z, w)); }
PK_DEVICE float norm4df(float x, float y, float z, float w) { return float(norm4d(x, y, z, w)); }
PK_DEVICE double rhypot(double x, double y) { return 1 / hypot(x, y); }
PK_DEVICE float rhypotf(float x, float y) { return float(rhypot(x, y)); }
PK_BOTH double normcdf(double x) { return 0.5 * erfc(-x * M_SQRT1_2); }
PK_BOTH float normcdff(float x) { return float(normcdf(double(x))); }

// glibc declares most of these names for the host, with C linkage and no definition.
PK_DEVICE float __expf(float x) noexcept { return expf(x); }
PK_DEVICE float __exp10f(float x) noexcept { return exp10f(x); }
PK_DEVICE float __logf(float x) noexcept { return logf(x); }
PK_DEVICE float __log2f(float x) noexcept { return log2f(x); }
PK_DEVICE float __log10f(float x) noexcept { return log10f(x); }
PK_DEVICE float __powf(float x, float y) noexcept { return powf(x, y); }
PK_DEVICE float __sinf(float x) noexcept { return sinf(x); }
PK_DEVICE float __cosf(float x) noexcept { return cosf(x); }
PK_DEVICE float __tanf(float x) noexcept { return tanf(x); }
PK_DEVICE void __sincosf(float x, float *sine, float *cosine) noexcept { sincosf(x, sine, cosine); }
PK_DEVICE float fdividef(float x, float y) { return x / y; }
PK_DEVICE float __fdividef(float x, float y) { return x / y; }
PK_DEVICE float __saturatef(float x) { return fminf(fmaxf(x, 0.0f), 1.0f); }
PK_DEVICE float __frsqrt_rn(float x) { return float(1.0 / sqrt(double(x))); }

#define PK_ROUND_TO_NEAREST(T, letter)                            \
    PK_DEVICE T __##letter##add_rn(T x, T y) { return x + y; }    \
    PK_DEVICE T __##letter##sub_rn(T x, T y) { return x - y; }    \
    PK_DEVICE T __##letter##mul_rn(T x, T y) { return x * y; }    \
    PK_DEVICE T __##letter##div_rn(T x, T y) { return x / y; }    \
    PK_DEVICE T __##letter##rcp_rn(T x) { return T(1) / x; }      \
    PK_DEVICE T __##letter##sqrt_rn(T x) { return std::sqrt(x); }
PK_ROUND_TO_NEAREST(float, f)
PK_ROUND_TO_NEAREST(double, d)
PK_DEVICE float __fmaf_rn(float x, float y, float z) { return fmaf(x, y, z); }
PK_DEVICE double __fma_rn(double x, double y, double z) { return fma(x, y, z); }

PK_DEVICE int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
PK_DEVICE unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
PK_DEVICE float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
PK_DEVICE float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
PK_DEVICE long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
PK_DEVICE double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }

PK_DEVICE int __popc(unsigned x) { return __builtin_popcount(x); }
PK_DEVICE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
PK_DEVICE int __ffs(int x) { return __builtin_ffs(x); }
PK_DEVICE int __ffsll(long long x) { return __builtin_ffsll(x); }
PK_DEVICE int __clz(int x) { return x ? __builtin_clz(x) : 32; }
PK_DEVICE int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
PK_DEVICE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
PK_DEVICE unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }
PK_DEVICE int __mul24(int x, int y) { return int(unsigned(x << 8 >> 8) * unsigned(y << 8 >> 8)); }
PK_DEVICE unsigned __umul24(unsigned x, unsigned y) { return (x & 0xffffff) * (y & 0xffffff); }
PK_DEVICE int __mulhi(int x, int y) { return int((long long)x * y >> 32); }
PK_DEVICE unsigned __umulhi(unsigned x, unsigned y) { return unsigned((unsigned long long)x * y >> 32); }

template <class T> PK_DEVICE T __ldg(const T *address) { return *address; }

#undef PK_BOTH
#undef PK_DEVICE
#undef PK_INTEGER_MIN_MAX
#undef PK_MIN_MAX_OF_WIDTH
#undef PK_FLOAT_MIN_MAX
#undef PK_ROUND_TO_NEAREST
