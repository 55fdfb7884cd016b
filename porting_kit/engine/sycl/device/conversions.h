// Conversions between types, in each rounding mode. builtins.py reads the mode from the function's name.
#pragma once

#include "integers.h"
#include "real_functions.h"

enum Rounding { rte, rtz, rtp, rtn };

// Out of range SPIR-V gives no result. This is the one that NVIDIA's and Intel's GPUs give.
template <class I, Rounding mode> INLINE I to_integer(double x) {
    const double whole = mode == rte ? c::rint(x) : mode == rtp ? c::ceil(x) : mode == rtn ? c::floor(x) : c::trunc(x);
    constexpr I least = saturated<I>(-(__int128(1) << 64)), most = saturated<I>(__int128(1) << 64);
    return x != x ? 0 : whole <= double(least) ? least : whole >= double(most) ? most : I(whole);
}

// The sign of `nearest - exact`.
template <class T> INLINE int error_of(double nearest, T exact) {
    if (nearest != double(exact)) return (nearest > double(exact)) - (nearest < double(exact));
    const T back = to_integer<T, rtz>(nearest);
    return nearest >= (T(-1) < 0 ? 0x1p63 : 0x1p64) ? 1 : (back > exact) - (back < exact);
}
INLINE int error_of(double nearest, double exact) { return (nearest > exact) - (nearest < exact); }

template <class F, Rounding mode, class T> INLINE F to_real(T exact) {
    const F nearest = exact;
    const int wanted = mode == rtp ? 1 : mode == rtn ? -1 : exact < 0 ? 1 : -1;
    return mode != rte && error_of(nearest, exact) == -wanted ? stepped(nearest, F(wanted * __builtin_inff()))
                                                              : nearest;
}

#define CONVERSION(name, by_default, ...)                                                                \
    template <class R, Rounding mode = by_default, class V> INLINE R name(V value) {                     \
        using T = Element<R>;                                                                            \
        using From = Element<V>;                                                                         \
        return elementwise<R>([](From x) __attribute__((always_inline)) { return __VA_ARGS__; }, value); \
    }
CONVERSION(ConvertFToS, rtz, to_integer<Signed<T>, mode>(x))
CONVERSION(ConvertFToU, rtz, to_integer<T, mode>(x))
CONVERSION(ConvertSToF, rte, to_real<T, mode>(Signed<From>(x)))
CONVERSION(ConvertUToF, rte, to_real<T, mode>(x))
CONVERSION(FConvert, rte, to_real<T, mode>(double(x)))
CONVERSION(SConvert, rte, Signed<From>(x))
CONVERSION(UConvert, rte, x)

// These two are of DPC++'s device library, and take references.
template <class R> INLINE R ConvertBF16ToFINTEL(ptr value) {
    return unpacked<float>(i32(*static_cast<i16 *>(value)) << 16);
}
template <class R> INLINE R ConvertFToBF16INTEL(ptr value) {
    const float x = *static_cast<float *>(value);
    return x != x ? 0x7fff : (packed(x) + 0x7fff + (packed(x) >> 16 & 1)) >> 16;
}
