// PTX's types, and how an instruction sees its modifiers.
#pragma once

#include <limits>
#include <type_traits>

extern const __device__ unsigned char scratch_fill asm("pk_scratch_fill");

namespace ptx {

using pred = bool;
using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long long;
using s8 = signed char;
using s16 = short;
using s32 = int;
using s64 = long long;
using b8 = u8;
using b16 = u16;
using b32 = u32;
using b64 = u64;
using f32 = float;
using f64 = double;
enum class f16 : u16 {};
enum class bf16 : u16 {};
enum class f16x2 : u32 {};
enum class bf16x2 : u32 {};
enum class tf32 : u32 {};
struct u4;
struct s4;

template <class T, int count> struct List {
    T at[count];
};

template <class T> constexpr int width = 8 * sizeof(T);
template <class T> using Unsigned = std::make_unsigned_t<T>;
template <int bytes>
using Bits =
    std::conditional_t<bytes == 1, u8, std::conditional_t<bytes == 2, u16, std::conditional_t<bytes == 4, u32, u64>>>;
template <class T>
using Wide = std::conditional_t<std::is_signed_v<T>, std::conditional_t<sizeof(T) == 8, __int128, s64>,
                                std::conditional_t<sizeof(T) == 8, __uint128_t, u64>>;

constexpr bool contains(const char *text, const char *part) {
    for (; *text; ++text)
        for (int i = 0; text[i] == part[i];)
            if (!part[++i]) return true;
    return false;
}
#define HAS(modifier) std::bool_constant<contains(M::modifiers, "." #modifier ".")>::value

// Registers hold bits. A signed value is extended, since a register may be wider than what is loaded into it.
template <class T> __device__ u64 bits(T value) {
    if constexpr (std::is_floating_point_v<T>)
        return __builtin_bit_cast(Bits<sizeof(T)>, value);
    else
        return u64(value);
}
template <class T> __device__ T as(u64 held) {
    if constexpr (std::is_floating_point_v<T>)
        return __builtin_bit_cast(T, Bits<sizeof(T)>(held));
    else
        return T(held);
}

__device__ inline u64 unset() { return scratch_fill * 0x0101010101010101ull; }

template <class T, class Value> __device__ T clamped(Value value) {
    constexpr Value least = std::numeric_limits<T>::min(), most = std::numeric_limits<T>::max();
    return T(value < least ? least : value > most ? most : value);
}

}  // namespace ptx
