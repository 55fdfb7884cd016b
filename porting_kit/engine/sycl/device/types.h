// Scalars and vectors, with no standard library.
#pragma once

using i1 = bool;
using i8 = unsigned char;
using i16 = unsigned short;
using i32 = unsigned;
using i64 = unsigned long;
using half = _Float16;
using ptr = void *;
template <class T, int count> using Vector = T __attribute__((ext_vector_type(count)));

#define INLINE static inline __attribute__((always_inline))

template <class T> constexpr int length = 0;  // of a vector
template <class T, int count> constexpr int length<Vector<T, count>> = count;
template <class T> constexpr int bits = 8 * sizeof(T);

template <class T> INLINE auto element(T value, int index) {
    if constexpr (length<T>)
        return value[index];
    else
        return value;
}
template <class T> using Element = decltype(element(T(), 0));
template <class T> using Signed = __make_signed(T);

template <class T> INLINE i64 packed(T value) {
    i64 word = 0;
    return __builtin_memcpy(&word, &value, sizeof value), word;
}
template <class T> INLINE T unpacked(i64 word) {
    T value;
    return __builtin_memcpy(&value, &word, sizeof value), value;
}

// What a built-in gives for one element. In a vector, true has all bits set.
template <class T, class Value> INLINE T as_element(Value value) { return T(value); }
template <class T> INLINE T as_element(bool value) { return value ? T(-1) : T(0); }

// Applies `function` to scalars, or to each element of vectors.
template <class R, class Function, class... Given> INLINE R elementwise(Function function, Given... given) {
    if constexpr (length<R>) {
        R result;
#pragma unroll
        for (int i = 0; i < length<R>; ++i) result[i] = as_element<Element<R>>(function(element(given, i)...));
        return result;
    } else {
        return R(function(given...));
    }
}

// `T` is the type of the result's elements.
#define ELEMENTWISE(name, parameters, ...)                                                                     \
    template <class R, class... Given> INLINE R name(Given... given) {                                         \
        using T = Element<R>;                                                                                  \
        return elementwise<R>([] parameters __attribute__((always_inline)) { return __VA_ARGS__; }, given...); \
    }
