// Integer arithmetic, bits and moves.
#pragma once

#include "ptx_types.h"

namespace ptx {

template <class M, class T> __device__ void add(T &d, T a, T b) {
    d = HAS(sat) ? clamped<s32>(s64(a) + s64(b)) : u64(a) + u64(b);
}
template <class M, class T> __device__ void sub(T &d, T a, T b) {
    d = HAS(sat) ? clamped<s32>(s64(a) - s64(b)) : u64(a) - u64(b);
}

template <class M, class D, class T> __device__ void mul(D &d, T a, T b) {
    if constexpr (HAS(lo))
        d = u64(a) * u64(b);
    else
        d = Wide<T>(a) * b >> (HAS(hi) ? width<T> : 0);
}
template <class M, class D, class T> __device__ void mad(D &d, T a, T b, D c) { mul<M>(d, a, b), d = u64(d) + u64(c); }

template <class M, class T> __device__ void mul24(T &d, T a, T b, T c = 0) {
    const auto low = [](T x) { return s64(T(u32(x) << 8) >> 8); };
    d = u32(low(a) * low(b) >> (HAS(hi) ? 16 : 0)) + u32(c);
}

// The hardware subtracts by adding the complement, so after a subtraction the flag is set if nothing was borrowed.
template <class M, class T> __device__ void sum_with_carry(bool &flag, T &d, Unsigned<T> a, Unsigned<T> b, bool carry) {
    const Unsigned<T> partial = a + b, sum = partial + carry;
    if (d = sum; HAS(cc)) flag = (partial < a) | (sum < partial);
}
template <class M, class T> __device__ void add_with_carry(bool &flag, T &d, T a, T b) {
    sum_with_carry<M>(flag, d, a, b, HAS(addc) && flag);
}
template <class M, class T> __device__ void sub_with_carry(bool &flag, T &d, T a, T b) {
    sum_with_carry<M>(flag, d, a, ~b, !HAS(subc) || flag);
}
template <class M, class T> __device__ void mad_with_carry(bool &flag, T &d, T a, T b, T c) {
    mul<M>(d, a, b), sum_with_carry<M>(flag, d, d, c, HAS(madc) && flag);
}

template <class M, class T> __device__ void sad(T &d, T a, T b, T c) {
    d = u64(c) + (a < b ? u64(b) - u64(a) : u64(a) - u64(b));
}

// What a division by zero gives is unspecified, and on a GPU it is no fault.
template <class M, class T> __device__ void div(T &d, T a, T b) {
    d = !b ? unset() : std::is_signed_v<T> && b == T(-1) ? -u64(a) : u64(a / b);
}
template <class M, class T> __device__ void rem(T &d, T a, T b) {
    d = !b ? unset() : std::is_signed_v<T> && b == T(-1) ? 0 : u64(a % b);
}
template <class M, class T> __device__ void neg(T &d, T a) { d = -u64(a); }
template <class M, class T> __device__ void abs(T &d, T a) { d = a < 0 ? -u64(a) : u64(a); }
template <class M, class T> __device__ void min(T &d, T a, T b) { d = a < b ? a : b; }
template <class M, class T> __device__ void max(T &d, T a, T b) { d = a > b ? a : b; }

// The part of that many bits with this index, extended as T is.
template <class T> __device__ s32 part_of(u32 word, int bits, int index) {
    return T(word << (32 - bits * (index + 1))) >> (32 - bits);
}
template <class M, class A, class B> __device__ void dp4a(u32 &d, A a, B b, u32 c) {
    for (int i = 0; i < 4; ++i) c += part_of<A>(a, 8, i) * part_of<B>(b, 8, i);
    d = c;
}
template <class M, class A, class B> __device__ void dp2a(u32 &d, A a, B b, u32 c) {
    for (int i = 0; i < 2; ++i) c += part_of<A>(a, 16, i) * part_of<B>(b, 8, i + 2 * HAS(hi));
    d = c;
}

template <class M> __device__ void video(u32 &d, u32 a, u32 b, u32 c) {
    constexpr int size = contains(M::modifiers, "2.") ? 16 : 8, all = (1 << size) - 1;
    constexpr int least = std::is_signed_v<typename M::T0> ? -(all + 1) / 2 : 0;
    d = HAS(add) ? c : 0;
    for (int i = 0; i < 32 / size; ++i) {
        const s32 x = part_of<typename M::T1>(a, size, i), y = part_of<typename M::T2>(b, size, i);
        s32 part = HAS(vadd2) || HAS(vadd4)     ? x + y
                   : HAS(vsub2) || HAS(vsub4)   ? x - y
                   : HAS(vavrg2) || HAS(vavrg4) ? (x + y + (x + y >= 0)) >> 1
                   : HAS(vmin2) || HAS(vmin4)   ? ::min(x, y)
                   : HAS(vmax2) || HAS(vmax4)   ? ::max(x, y)
                                                : ::max(x - y, y - x);
        if (HAS(sat)) part = ::min(::max(part, least), least + all);
        d += HAS(add) ? part : u32(part & all) << size * i;
    }
}

template <class M, class T> __device__ void popc(u32 &d, T a) { d = __builtin_popcountg(a); }
template <class M, class T> __device__ void clz(u32 &d, T a) { d = __builtin_clzg(a, width<T>); }
template <class M, class T> __device__ void brev(T &d, T a) { d = __builtin_bitreverse64(a) >> (64 - width<T>); }

template <class M, class T> __device__ void bfind(u32 &d, T a) {
    const u32 zeros = __builtin_clzg(Unsigned<T>(a < 0 ? ~a : a), width<T>);
    d = zeros == width<T> ? ~0u : HAS(shiftamt) ? zeros : width<T> - 1 - zeros;
}

template <class M> __device__ void fns(u32 &d, u32 mask, u32 base, s32 offset) {
    d = ~0u;
    if (!offset) return void(d = base < 32 && mask >> base & 1 ? base : d);
    for (u32 place = base, left = offset < 0 ? -u32(offset) : offset; place < 32; place += offset < 0 ? -1 : 1)
        if (mask >> place & 1 && !--left) return void(d = place);
}

template <class M, class T> __device__ void shl(T &d, T a, u32 b) { d = b < width<T> ? u64(a) << b : 0; }
template <class M, class T> __device__ void shr(T &d, T a, u32 b) { d = b < width<T> ? a >> b : a < 0 ? -1 : 0; }

__device__ inline u64 ones(u32 count) { return count < 64 ? (1ull << count) - 1 : ~0ull; }

template <class M, class T> __device__ void bfe(T &d, T a, u32 b, u32 c) {
    const u32 place = b & 0xff, length = c & 0xff;
    T from_place, from_last;
    shr<M>(from_place, a, place), shr<M>(from_last, from_place, length - 1);
    const bool is_negative = std::is_signed_v<T> && length && from_last & 1;
    d = is_negative ? from_place | ~ones(length) : from_place & ones(length);
}

template <class M, class T> __device__ void bfi(T &d, T a, T b, u32 place, u32 length) {
    T field, moved;
    shl<M>(field, T(ones(length & 0xff)), place & 0xff), shl<M>(moved, a, place & 0xff);
    d = b ^ ((b ^ moved) & field);
}

template <class M> __device__ void bmsk(u32 &d, u32 place, u32 length) {
    shl<M>(d, u32(ones(HAS(wrap) ? length % 32 : length)), HAS(wrap) ? place % 32 : place);
}
template <class M, class T> __device__ void szext(T &d, T a, u32 b) {
    bfe<M>(d, a, 0, HAS(wrap) ? b % 32 : ::min(b, 32u));
}

template <class M, class T> __device__ T combined(T a, T b) { return HAS(and) ? a & b : HAS(or) ? a | b : a ^ b; }
template <class M, class T> __device__ void logic(T &d, T a, T b) { d = combined<M>(a, b); }
template <class M, class T> __device__ void invert(T &d, T a) { d = std::is_same_v<T, pred> ? !a : ~u64(a); }
template <class M, class T> __device__ void cnot(T &d, T a) { d = !a; }

template <class M> __device__ void lop3(u32 &d, u32 a, u32 b, u32 c, u32 table) {
    const auto choose = [](u32 by, u32 if_set, u32 if_clear) { return (by & if_set) | (~by & if_clear); };
    const auto by_c = [&](int row) { return choose(c, -(table >> (row + 1) & 1), -(table >> row & 1)); };
    d = choose(a, choose(b, by_c(6), by_c(4)), choose(b, by_c(2), by_c(0)));
}

template <class M> __device__ void shf(u32 &d, u32 a, u32 b, u32 c) {
    const u32 count = HAS(clamp) ? ::min(c, 32u) : c % 32;
    d = (u64(b) << 32 | a) >> (HAS(l) ? 32 - count : count);
}

template <class M> __device__ void prmt(u32 &d, u32 a, u32 b, u32 c) {
    d = 0;
    for (u32 i = 0, mode = c & 3; i < 4; ++i) {
        const u32 selector = HAS(f4e)    ? mode + i
                             : HAS(b4e)  ? (mode - i) & 7
                             : HAS(rc8)  ? mode
                             : HAS(ecl)  ? ::max(mode, i)
                             : HAS(ecr)  ? ::min(mode, i)
                             : HAS(rc16) ? 2 * (mode & 1) + (i & 1)
                                         : c >> 4 * i;
        const s8 byte = (u64(b) << 32 | a) >> 8 * (selector & 7);
        d |= u32(u8(selector & 8 ? byte >> 7 : byte)) << 8 * i;
    }
}

template <class M, class T> __device__ void mov(T &d, T a) { d = a; }
template <class M, class T> __device__ void selp(T &d, T a, T b, pred c) { d = c ? a : b; }

template <class M, class T, class Part, int count> __device__ void pack(T &d, List<Part, count> parts) {
    d = 0;
    for (int i = 0; i < count; ++i) d |= T(parts.at[i]) << width<Part> * i;
}
template <class M, class T, class Part, int count> __device__ void unpack(List<Part, count> &parts, T a) {
    for (int i = 0; i < count; ++i) parts.at[i] = a >> width<Part> * i;
}

template <class M, class D, class A> __device__ void cvt_integer(D &d, A a) {
    if constexpr (HAS(sat))
        d = clamped<D>(std::conditional_t < sizeof(A) < 8 && sizeof(D) < 8, s64, __int128 > (a));
    else
        d = a;
}

}  // namespace ptx
