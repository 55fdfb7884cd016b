// The integer functions of OpenCL's extended instruction set, as its specification gives them.
#pragma once

#include "types.h"

template <class T, class Wide> INLINE constexpr T saturated(Wide value) {
    constexpr bool is_signed = T(-1) < 0;
    constexpr Wide most = ~0ul >> (64 - bits<T> + is_signed), least = is_signed ? -most - 1 : 0;
    return value < least ? least : value > most ? most : value;
}

// In a type that holds any product.
INLINE __int128 wide(long value) { return value; }
INLINE long wide(int value) { return value; }
INLINE long wide(i16 value) { return value; }
INLINE __int128 wide(i32 value) { return value; }
INLINE __int128 wide(i64 value) { return value; }
template <class T> INLINE auto product(T a, T b) {
    if constexpr (T(-1) < 0)
        return wide(a) * b;
    else
        return static_cast<unsigned __int128>(a) * b;
}

#define OF_ONE_SIGN(sign, I)                                                                \
    ELEMENTWISE(ocl_##sign##_abs, (I a), T(a < 0 ? -T(a) : a))                              \
    ELEMENTWISE(ocl_##sign##_abs_diff, (I a, I b), T(a < b ? T(b) - T(a) : T(a) - T(b)))    \
    ELEMENTWISE(ocl_##sign##_min, (I a, I b), b < a ? b : a)                                \
    ELEMENTWISE(ocl_##sign##_max, (I a, I b), b > a ? b : a)                                \
    ELEMENTWISE(ocl_##sign##_clamp, (I a, I low, I high), a<low ? low : a> high ? high : a) \
    ELEMENTWISE(ocl_##sign##_add_sat, (I a, I b), saturated<I>(wide(a) + b))                \
    ELEMENTWISE(ocl_##sign##_sub_sat, (I a, I b), saturated<I>(wide(a) - b))                \
    ELEMENTWISE(ocl_##sign##_hadd, (I a, I b), (wide(a) + b) >> 1)                          \
    ELEMENTWISE(ocl_##sign##_rhadd, (I a, I b), (wide(a) + b + 1) >> 1)                     \
    ELEMENTWISE(ocl_##sign##_mul_hi, (I a, I b), product(a, b) >> bits<T>)                  \
    ELEMENTWISE(ocl_##sign##_mad_hi, (I a, I b, I c), (product(a, b) >> bits<T>)+c)         \
    ELEMENTWISE(ocl_##sign##_mad_sat, (I a, I b, I c), saturated<I>(product(a, b) + c))     \
    ELEMENTWISE(ocl_##sign##_mul24, (T a, T b), (a * b))                                    \
    ELEMENTWISE(ocl_##sign##_mad24, (T a, T b, T c), (a * b + c))                           \
    ELEMENTWISE(ocl_##sign##_upsample, (T high, T low), high << bits<T> / 2 | low)
OF_ONE_SIGN(s, Signed<T>)
OF_ONE_SIGN(u, T)

ELEMENTWISE(ocl_clz, (T a), __builtin_clzg(a, bits<T>))
ELEMENTWISE(ocl_ctz, (T a), __builtin_ctzg(a, bits<T>))
ELEMENTWISE(ocl_popcount, (T a), __builtin_popcountg(a))
ELEMENTWISE(ocl_rotate, (T a, T by), a << by % bits<T> | a >> (bits<T> - by % bits<T>) % bits<T>)
ELEMENTWISE(ocl_bitselect, (T a, T b, T c), unpacked<T>((packed(a) & ~packed(c)) | (packed(b) & packed(c))))
// An element of a vector chooses by its top bit.
ELEMENTWISE(ocl_select, (T a, T b, auto c), (length<R> ? c >> (bits<T> - 1) : c) ? b : a)
