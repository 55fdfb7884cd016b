// The functions of floats. Those that C has are the ones that CUDA gets on the engine, so the two round alike.
#pragma once

#include "types.h"

#define FROM_C(name, parameters)                                                \
    namespace c {                                                               \
    template <class F> using name##_of = F parameters;                          \
    extern "C" __attribute__((const)) name##_of<float> name##f;                 \
    extern "C" __attribute__((const)) name##_of<double> name;                   \
    }                                                                           \
    template <class F, class... Rest> INLINE F real_##name(F x, Rest... rest) { \
        if constexpr (sizeof(F) == 8)                                           \
            return c::name(x, rest...);                                         \
        else                                                                    \
            return c::name##f(x, rest...);                                      \
    }                                                                           \
    ELEMENTWISE(ocl_##name, (auto... values), real_##name(values...))
#define OF_ONE(name) FROM_C(name, (F))
#define OF_TWO(name) FROM_C(name, (F, F))
// clang-format off
OF_ONE(acos) OF_ONE(acosh) OF_ONE(asin) OF_ONE(asinh) OF_ONE(atan) OF_ONE(atanh) OF_ONE(cbrt) OF_ONE(ceil) OF_ONE(cos)
OF_ONE(cosh) OF_ONE(erf) OF_ONE(erfc) OF_ONE(exp) OF_ONE(exp2) OF_ONE(exp10) OF_ONE(expm1) OF_ONE(fabs) OF_ONE(floor)
OF_ONE(lgamma) OF_ONE(log) OF_ONE(log2) OF_ONE(log10) OF_ONE(log1p) OF_ONE(logb) OF_ONE(rint) OF_ONE(round) OF_ONE(sin)
OF_ONE(sinh) OF_ONE(sqrt) OF_ONE(tan) OF_ONE(tanh) OF_ONE(tgamma) OF_ONE(trunc)
OF_TWO(atan2) OF_TWO(copysign) OF_TWO(fdim) OF_TWO(fmax) OF_TWO(fmin) OF_TWO(fmod) OF_TWO(hypot) OF_TWO(pow)
OF_TWO(remainder) FROM_C(fma, (F, F, F)) FROM_C(ldexp, (F, int))

namespace c {
extern "C" {
double frexp(double, int *), modf(double, double *), remquo(double, double, int *), lgamma_r(double, int *);
int ilogb(double);
__attribute__((const)) float pk_rsqrtf(float);
}
}
// clang-format on

constexpr double pi = 3.14159265358979323846;

template <class F> INLINE F stepped(F from, F toward) {
    if (from != from || toward != toward || from == toward) return from == toward ? toward : from + toward;
    if (from == 0) return toward > 0 ? unpacked<F>(1) : -unpacked<F>(1);
    return unpacked<F>(packed(from) + ((from < toward) == (from > 0) ? 1 : -1));
}

// Exact at whole and half turns.
INLINE double sine_of_turns(double x) {
    const double rest = c::remainder(x, 2), folded = c::fabs(rest) > 0.5 ? c::copysign(1, rest) - rest : rest;
    return folded ? c::sin(pi * folded) : c::copysign(0, x);
}
INLINE double cosine_of_turns(double x) {
    const double rest = c::fabs(c::remainder(x, 2));
    return rest < 0.25 ? c::cos(pi * rest) : c::sin(pi * (0.5 - rest));
}

ELEMENTWISE(ocl_rsqrt, (T x), sizeof(T) == 8 ? T(1 / real_sqrt(x)) : T(c::pk_rsqrtf(x)))
ELEMENTWISE(ocl_sinpi, (T x), sine_of_turns(x))
ELEMENTWISE(ocl_cospi, (T x), cosine_of_turns(x))
ELEMENTWISE(ocl_tanpi, (T x), sine_of_turns(x) / cosine_of_turns(x))
ELEMENTWISE(ocl_acospi, (T x), c::acos(x) / pi)
ELEMENTWISE(ocl_asinpi, (T x), c::asin(x) / pi)
ELEMENTWISE(ocl_atanpi, (T x), c::atan(x) / pi)
ELEMENTWISE(ocl_atan2pi, (T y, T x), c::atan2(y, x) / pi)
ELEMENTWISE(ocl_pown, (T x, int n), c::pow(x, n))
ELEMENTWISE(ocl_powr, (T x, T y), x < 0 ? T(__builtin_nanf("")) : real_pow(x, y))
ELEMENTWISE(ocl_rootn, (T x, int n), n % 2 ? c::copysign(c::pow(c::fabs(x), 1.0 / n), x) : c::pow(x, 1.0 / n))
ELEMENTWISE(ocl_mad, (T a, T b, T c), real_fma(a, b, c))
ELEMENTWISE(ocl_nextafter, (T from, T toward), stepped(from, toward))
ELEMENTWISE(ocl_maxmag, (T a, T b), real_fabs(a) > real_fabs(b) ? a : real_fabs(b) > real_fabs(a) ? b : real_fmax(a, b))
ELEMENTWISE(ocl_minmag, (T a, T b), real_fabs(a) < real_fabs(b) ? a : real_fabs(b) < real_fabs(a) ? b : real_fmin(a, b))
ELEMENTWISE(ocl_nan, (auto), __builtin_nanf(""))
ELEMENTWISE(ocl_ilogb, (auto x), c::ilogb(x))

// These also store a result, and SYCL calls them for one element at a time.
template <class R> INLINE R ocl_sincos(R x, ptr cosine) { return *static_cast<R *>(cosine) = real_cos(x), real_sin(x); }
template <class R> INLINE R ocl_modf(R x, ptr whole) {
    double part;
    const R rest = c::modf(x, &part);
    return *static_cast<R *>(whole) = part, rest;
}
template <class R> INLINE R ocl_fract(R x, ptr whole) {
    return real_fmin(R(x - (*static_cast<R *>(whole) = real_floor(x))), stepped<R>(1, 0));
}
#define STORING_AN_INTEGER(name, parameters, ...)         \
    template <class R> INLINE R ocl_##name parameters {   \
        int integer;                                      \
        const R result = c::name(__VA_ARGS__, &integer);  \
        return *static_cast<int *>(to) = integer, result; \
    }
STORING_AN_INTEGER(frexp, (R x, ptr to), x)
STORING_AN_INTEGER(lgamma_r, (R x, ptr to), x)
STORING_AN_INTEGER(remquo, (R x, R y, ptr to), x, y)

// A device chooses how rough these are.
#define SAME_AS(name, other) \
    template <class R, class... Given> INLINE R name(Given... given) { return other<R>(given...); }
#define ROUGH(name) SAME_AS(ocl_half_##name, ocl_##name)
ELEMENTWISE(ocl_divide, (T a, T b), a / b)
ELEMENTWISE(ocl_recip, (T a), 1 / a)
// clang-format off
ROUGH(cos) ROUGH(divide) ROUGH(exp) ROUGH(exp2) ROUGH(exp10) ROUGH(log) ROUGH(log2) ROUGH(log10) ROUGH(powr)
ROUGH(recip) ROUGH(rsqrt) ROUGH(sin) ROUGH(sqrt) ROUGH(tan)
SAME_AS(ocl_fmax_common, ocl_fmax) SAME_AS(ocl_fmin_common, ocl_fmin)

template <class F> INLINE F clamped(F x, F low, F high) { return real_fmin(real_fmax(x, low), high); }
// clang-format on
template <class F> INLINE F smoothed(F x) { return x * x * (3 - 2 * x); }
ELEMENTWISE(ocl_fclamp, (T x, T low, T high), clamped(x, low, high))
ELEMENTWISE(ocl_degrees, (T x), (x * T(180 / pi)))
ELEMENTWISE(ocl_radians, (T x), (x * T(pi / 180)))
ELEMENTWISE(ocl_mix, (T a, T b, T part), a + (b - a) * part)
ELEMENTWISE(ocl_step, (T edge, T x), T(x < edge ? 0 : 1))
ELEMENTWISE(ocl_smoothstep, (T low, T high, T x), smoothed(clamped<T>((x - low) / (high - low), 0, 1)))
ELEMENTWISE(ocl_sign, (T x), x > 0 ? T(1) : x < 0 ? T(-1) : x == x ? x : T(0))

template <class R, class V> INLINE R Dot(V a, V b) {
    R sum = element(a, 0) * element(b, 0);
#pragma unroll
    for (int i = 1; i < length<V>; ++i) sum += element(a, i) * element(b, i);
    return sum;
}
template <class R, class V> INLINE R ocl_length(V a) { return real_sqrt(Dot<R>(a, a)); }
template <class R, class V> INLINE R ocl_distance(V a, V b) { return ocl_length<R, V>(a - b); }
template <class R> INLINE R ocl_normalize(R a) {
    const auto size = ocl_length<Element<R>>(a);
    return size ? R(a / size) : a;
}
template <class R> INLINE R ocl_cross(R a, R b) {
    R result = 0;
    return result.xyz = a.yzx * b.zxy - a.zxy * b.yzx, result;
}
SAME_AS(ocl_fast_length, ocl_length)
SAME_AS(ocl_fast_distance, ocl_distance)
SAME_AS(ocl_fast_normalize, ocl_normalize)

ELEMENTWISE(IsNan, (auto x), bool(__builtin_isnan(x)))
ELEMENTWISE(IsInf, (auto x), bool(__builtin_isinf(x)))
ELEMENTWISE(IsFinite, (auto x), bool(__builtin_isfinite(x)))
ELEMENTWISE(IsNormal, (auto x), bool(__builtin_isnormal(x)))
ELEMENTWISE(SignBitSet, (auto x), bool(packed(x) >> (bits<decltype(x)> - 1)))
ELEMENTWISE(Ordered, (auto a, auto b), a == a && b == b)
ELEMENTWISE(Unordered, (auto a, auto b), a != a || b != b)
ELEMENTWISE(FOrdEqual, (auto a, auto b), a == b)
ELEMENTWISE(FUnordNotEqual, (auto a, auto b), a != b)
ELEMENTWISE(FOrdNotEqual, (auto a, auto b), (a < b) || (a > b))
ELEMENTWISE(FOrdGreaterThan, (auto a, auto b), a > b)
ELEMENTWISE(FOrdGreaterThanEqual, (auto a, auto b), a >= b)
ELEMENTWISE(FOrdLessThan, (auto a, auto b), a < b)
ELEMENTWISE(FOrdLessThanEqual, (auto a, auto b), a <= b)
