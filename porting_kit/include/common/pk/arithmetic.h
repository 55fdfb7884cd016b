// Math functions and intrinsics beyond the C library. The fast variants are computed at full precision.
#pragma once

#include "pk/intrinsics.h"
#include "pk/libc.h"
// After the device's own overloads.
#include "pk/inverse_errors.h"

#include <type_traits>

#define PK_BOTH __host__ __device__ inline
#define PK_DEVICE __device__ inline

#define PK_INTEGER_MIN_MAX(R, A, B)                         \
    PK_BOTH R min(A a, B b) { return (R)a < (R)b ? a : b; } \
    PK_BOTH R max(A a, B b) { return (R)a > (R)b ? a : b; }
// clang-format off
#define PK_MIN_MAX_OF_WIDTH(T)                                                                      \
    PK_INTEGER_MIN_MAX(T, T, T) PK_INTEGER_MIN_MAX(unsigned T, unsigned T, unsigned T)              \
    PK_INTEGER_MIN_MAX(unsigned T, T, unsigned T) PK_INTEGER_MIN_MAX(unsigned T, unsigned T, T)
// clang-format on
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

// CUDA overloads these for float too, and HIP does not; see translate/rows.py.
#ifndef __HIP__
#define PK_FOR_FLOAT(name)                                                                            \
    template <class T, std::enable_if_t<std::is_same_v<T, float>, int> = 0> PK_BOTH float name(T x) { \
        return name##f(x);                                                                            \
    }
// clang-format off
PK_FOR_FLOAT(exp10) PK_FOR_FLOAT(rcbrt) PK_FOR_FLOAT(sinpi) PK_FOR_FLOAT(cospi)
PK_FOR_FLOAT(erfinv) PK_FOR_FLOAT(erfcinv) PK_FOR_FLOAT(normcdf) PK_FOR_FLOAT(normcdfinv)
// clang-format on
#undef PK_FOR_FLOAT
#endif

#define PK_INTRINSIC PK_DEVICE
#include "pk/fast_math.inc"
#undef PK_INTRINSIC

#undef PK_BOTH
#undef PK_DEVICE
#undef PK_INTEGER_MIN_MAX
#undef PK_MIN_MAX_OF_WIDTH
#undef PK_FLOAT_MIN_MAX
