// Floating-point arithmetic, comparisons and conversions. An approximate instruction is computed in full.
#pragma once

#include "pk/short_floats.h"
#include "ptx_integers.h"

namespace ptx {

template <class T> constexpr bool is_pair = std::is_same_v<T, f16x2> || std::is_same_v<T, bf16x2>;
template <class Pair> using HalfOf = std::conditional_t<std::is_same_v<Pair, f16x2>, f16, bf16>;

template <class T> __device__ auto widened(T x) {
    if constexpr (std::is_same_v<T, f16>)
        return float(__builtin_bit_cast(_Float16, x));
    else if constexpr (std::is_same_v<T, bf16>)
        return as<f32>(u32(x) << 16);
    else
        return x;
}

template <class T, class Real> __device__ T nearest(Real x) {
    if constexpr (std::is_same_v<T, f16>) {
        return x != x ? f16(0x7fff) : __builtin_bit_cast(f16, _Float16(x));
    } else if constexpr (std::is_same_v<T, bf16> && sizeof x == 4) {
        return bf16(pk::to_bfloat(x));
    } else if constexpr (std::is_same_v<T, bf16>) {
        const float single = x;
        const u32 word = bits(single);
        const bool tie_goes_up = single == x ? word >> 16 & 1 : std::fabs(x) > std::fabs(single);
        return bf16(x != x ? 0x7fff : (word + 0x7fff + tie_goes_up) >> 16);
    } else {
        return T(x);
    }
}

template <class M, class T, class Real> __device__ T rounded(Real x) {
    const T near = nearest<T>(x);
    if constexpr (HAS(rz) || HAS(rm) || HAS(rp)) {
        const Real size = x < 0 ? -x : x, got = std::fabs(widened(near));
        const bool away = (HAS(rp) && x > 0) || (HAS(rm) && x < 0);
        return as<T>(bits(near) + (away ? got < size : -(got > size)));
    }
    return near;
}

// For doubles, .ftz only comes with approximate instructions, where it holds too.
template <class M, class T> __device__ T flushed(T x) {
    if constexpr (HAS(ftz) && !std::is_integral_v<T>) {
        constexpr int fraction = std::is_same_v<T, f16> ? 10 : sizeof(T) == 2 ? 7 : sizeof(T) == 4 ? 23 : 52;
        constexpr u64 sign = 1ull << (width<T> - 1);
        return (bits(x) & ~sign) >> fraction ? x : as<T>(bits(x) & sign);
    }
    return x;
}

template <class M, class Real> __device__ Real limited(Real x) {
    if constexpr (HAS(sat)) return x > 1 ? 1 : x > 0 ? x : 0;
    if constexpr (HAS(relu)) return x <= 0 ? 0 : x;
    return x;
}

template <class M, class T, class Function, class... Same> __device__ T elementwise(Function function, Same... x) {
    if constexpr (is_pair<T>) {
        using Half = HalfOf<T>;
        return T(bits(elementwise<M, Half>(function, Half(x)...)) |
                 bits(elementwise<M, Half>(function, Half(u32(x) >> 16)...)) << 16);
    } else {
        return flushed<M>(nearest<T>(limited<M>(function(widened(flushed<M>(x))...))));
    }
}

#define PK_IN_MODE(name, ...) \
    (HAS(rz) ? name##_rz(__VA_ARGS__) : HAS(rm) ? name##_rd(__VA_ARGS__) : name##_ru(__VA_ARGS__))
#define PK_ROUNDED(single, twice, plain, ...)       \
    if constexpr (!HAS(rz) && !HAS(rm) && !HAS(rp)) \
        return plain;                               \
    else if constexpr (sizeof(x) == 4)              \
        return PK_IN_MODE(single, __VA_ARGS__);     \
    else                                            \
        return PK_IN_MODE(twice, __VA_ARGS__)
#define PK_UNARY(name, ...)                                       \
    template <class M, class T> __device__ void name(T &d, T a) { \
        d = elementwise<M, T>([](auto x) { __VA_ARGS__; }, a);    \
    }
#define PK_BINARY(name, ...)                                              \
    template <class M, class T> __device__ void name(T &d, T a, T b) {    \
        d = elementwise<M, T>([](auto x, auto y) { __VA_ARGS__; }, a, b); \
    }
// clang-format off
PK_BINARY(add_real, PK_ROUNDED(__fadd, __dadd, x + y, x, y))
PK_BINARY(sub_real, PK_ROUNDED(__fsub, __dsub, x - y, x, y))
PK_BINARY(mul_real, PK_ROUNDED(__fmul, __dmul, x * y, x, y))
PK_BINARY(div_real, PK_ROUNDED(__fdiv, __ddiv, x / y, x, y))
PK_UNARY(rcp, PK_ROUNDED(__frcp, __drcp, 1 / x, x))
PK_UNARY(sqrt, PK_ROUNDED(__fsqrt, __dsqrt, std::sqrt(x), x))
PK_UNARY(rsqrt, return ::rsqrt(x))
PK_UNARY(sin, return sinf(x))
PK_UNARY(cos, return cosf(x))
PK_UNARY(lg2, return log2f(x))
PK_UNARY(ex2, return exp2f(x))
PK_UNARY(tanh, return tanhf(x))
PK_UNARY(abs_real, return std::fabs(x))
PK_UNARY(neg_real, return -x)
PK_BINARY(copysign, return std::copysign(y, x))
// A zero with a minus sign counts as the lesser.
PK_BINARY(min_real, return x != x ? (HAS(NaN) ? x : y) : y != y ? (HAS(NaN) ? y : x) : x == y ? as<decltype(x)>(bits(x) | bits(y)) : x < y ? x : y)
PK_BINARY(max_real, return x != x ? (HAS(NaN) ? x : y) : y != y ? (HAS(NaN) ? y : x) : x == y ? as<decltype(x)>(bits(x) & bits(y)) : x > y ? x : y)
// clang-format on

// An inexact sum gets an odd last bit, so that rounding it to 16 bits is as good as rounding once.
__device__ inline double fused_for_halves(double x, double y, double z) {
    const double product = x * y, sum = product + z;
    const bool is_larger = std::fabs(product) > std::fabs(z);
    const double lost = (is_larger ? z : product) - (sum - (is_larger ? product : z));
    return lost > 0 || lost < 0 ? as<f64>((bits(sum) - ((lost < 0) != (sum < 0))) | 1) : sum;
}

template <class M, class T> __device__ void fma(T &d, T a, T b, T c) {
    const auto fused = [](auto x, auto y, auto z) {
        if constexpr (std::is_floating_point_v<T>) {
            PK_ROUNDED(__fmaf, __fma, std::fma(x, y, z), x, y, z);
        } else {
            return fused_for_halves(x, y, z);
        }
    };
    d = elementwise<M, T>(fused, a, b, c);
}
#undef PK_UNARY
#undef PK_BINARY
#undef PK_ROUNDED
#undef PK_IN_MODE

// The manual counts a zero as normal.
template <class M, class T> __device__ void testp(pred &d, T a) {
    const T size = std::fabs(a);
    const bool is_finite = size < INFINITY, is_subnormal = size > 0 && size < std::numeric_limits<T>::min();
    d = HAS(finite)       ? is_finite
        : HAS(infinite)   ? size == INFINITY
        : HAS(number)     ? a == a
        : HAS(notanumber) ? a != a
        : HAS(subnormal)  ? is_subnormal
                          : is_finite && !is_subnormal;
}

template <class M, class T> __device__ bool compared(T a, T b) {
    const auto x = widened(flushed<M>(a)), y = widened(flushed<M>(b));
    if (x < y)
        return HAS(lt) || HAS(le) || HAS(ne) || HAS(lo) || HAS(ls) || HAS(ltu) || HAS(leu) || HAS(neu) || HAS(num);
    if (x > y)
        return HAS(gt) || HAS(ge) || HAS(ne) || HAS(hi) || HAS(hs) || HAS(gtu) || HAS(geu) || HAS(neu) || HAS(num);
    if (x == y)
        return HAS(eq) || HAS(le) || HAS(ge) || HAS(ls) || HAS(hs) || HAS(equ) || HAS(leu) || HAS(geu) || HAS(num);
    return HAS(equ) || HAS(neu) || HAS(ltu) || HAS(leu) || HAS(gtu) || HAS(geu) || HAS(nan);
}

// With no operation named, `combined` is an exclusive or.
template <class M, class T> __device__ void setp(pred &p, pred &q, T a, T b, pred c = false) {
    p = combined<M>(compared<M>(a, b), c), q = combined<M>(!compared<M>(a, b), c);
}
template <class M, class D, class T> __device__ void set(D &d, T a, T b, pred c = false) {
    d = combined<M>(compared<M>(a, b), c) ? D(std::is_integral_v<D> ? -1 : 1) : 0;
}
template <class M, class T, class C> __device__ void slct(T &d, T a, T b, C c) { d = flushed<M>(c) >= 0 ? a : b; }

template <class M, class Real> __device__ Real whole(Real x) {
    return HAS(rni) ? std::rint(x) : HAS(rzi) ? std::trunc(x) : HAS(rmi) ? std::floor(x) : HAS(rpi) ? std::ceil(x) : x;
}
// In a conversion, .ftz holds only for single precision.
template <class M, class T> __device__ T single_flushed(T x) { return std::is_same_v<T, f32> ? flushed<M>(x) : x; }

template <class M, class D, class A> __device__ void cvt_to_integer(D &d, A a) {
    d = pk::saturated<D, A>(whole<M>(widened(single_flushed<M>(a))));
}

template <class M, class D, class A> __device__ void cvt_from_integer(D &d, A a) {
    if constexpr (sizeof(A) < 8 || sizeof(D) == 2) {
        d = rounded<M, D>(limited<M>(double(a)));
    } else {
        const __int128 exact = a, got = __int128(d = a);
        const bool away = (HAS(rp) && a > 0) || (HAS(rm) && a < 0), is_beyond = a < 0 ? got < exact : got > exact;
        if (!HAS(rn) && got != exact && away != is_beyond) d = as<D>(bits(d) + (away ? 1 : -1));
        d = limited<M>(d);
    }
}

template <class M, class D, class A> __device__ void cvt_real(D &d, A a) {
    d = single_flushed<M>(rounded<M, D>(limited<M>(whole<M>(widened(single_flushed<M>(a))))));
}
template <class M, class D> __device__ void cvt_pair(D &d, f32 high, f32 low) {
    d = D(bits(rounded<M, HalfOf<D>>(limited<M>(high))) << 16 | bits(rounded<M, HalfOf<D>>(limited<M>(low))));
}
template <class M> __device__ void cvt_tf32(tf32 &d, f32 a) { d = tf32(bits(pk::to_tf32(a))); }

}  // namespace ptx
