// What PTX's arithmetic becomes. These are CUDA, and are translated with the program that gets them.

//: put
#include <type_traits>
// Stores a value as a register takes it: bit for bit if the sizes agree.
template <class To, class Value> __device__ void put(To &to, Value value) {
    if constexpr (sizeof to == sizeof value) to = __builtin_bit_cast(std::remove_cv_t<To>, value);
    else to = To(value);
}

//: registers registers_of
// The registers in one pair of braces.
template <class Type, int count> struct registers { Type at[count]; };
template <class Type, class... Values> __device__ registers<Type, sizeof...(Values)> registers_of(Values... values) { return {{Type(values)...}}; }

//: split_into
// Deals a word out in equal parts, the lowest first.
template <class Part, class Word, class... To> __device__ void split_into(Word word, To &...to) {
    int shift = 0;
    ((put(to, Part(word >> shift)), shift += 8 * sizeof(Part)), ...);
}

//: add_carrying
// A sum, and whether it overflowed.
template <class Word> __device__ Word add_carrying(Word a, Word b, bool carry_in, bool &carry_out) {
    const Word sum = a + b + carry_in;
    carry_out = carry_in ? sum <= a : sum < a;
    return sum;
}

//: saturate_to
// The nearest value that the type can hold.
template <class To, class From> __device__ To saturate_to(From value) {
    constexpr uint64_t most = ~0ull >> (64 - 8 * sizeof(To) + (To(-1) < 0));
    constexpr int64_t least = To(-1) < 0 ? -int64_t(most) - 1 : 0;
    return value < 0 ? To(int64_t(value) < least ? least : int64_t(value)) : To(uint64_t(value) > most ? most : uint64_t(value));
}

//: product_of_24_bits
template <class Word> __device__ int64_t product_of_24_bits(Word a, Word b) {
    constexpr int64_t sign = Word(-1) < 0 ? 0x800000 : 0;
    return (((a & 0xffffff) ^ sign) - sign) * (((b & 0xffffff) ^ sign) - sign);
}

//: distance_between
template <class Word> __device__ uint64_t distance_between(Word a, Word b) { return a > b ? uint64_t(a) - uint64_t(b) : uint64_t(b) - uint64_t(a); }

//: shift_left
// Unlike C++'s shift, it takes any count.
template <class Word> __device__ Word shift_left(Word word, unsigned count) { return count >= 8 * sizeof word ? 0 : Word(uint64_t(word) << count); }

//: shift_right
// Unlike C++'s shift, it takes any count.
template <class Word> __device__ Word shift_right(Word word, unsigned count) {
    return count >= 8 * sizeof word ? word >> (8 * sizeof word - 1) >> 1 : word >> count;
}

//: bit_field
// `length` bits from `first` on, extended as the type is.
template <class Word> __device__ Word bit_field(Word word, unsigned first, unsigned length) {
    constexpr unsigned all = 8 * sizeof word;
    const unsigned spare = all - min(length & 0xff, all);
    return spare == all ? 0 : shift_left(shift_right(word, first & 0xff), spare) >> spare;
}

//: with_bit_field
// `word`, with `length` bits from `first` on taken from `field`.
template <class Word> __device__ Word with_bit_field(Word field, Word word, unsigned first, unsigned length) {
    const Word mask = shift_left(Word(~shift_left(Word(-1), length & 0xff)), first & 0xff);
    return (word & ~mask) | (shift_left(field, first & 0xff) & mask);
}

//: highest_bit
// The place of the highest bit that differs from the sign, or -1.
template <class Word> __device__ int highest_bit(Word word) { return 63 - __clzll(word < 0 ? ~int64_t(word) : int64_t(word)); }

//: shift_to_top
// How far left that bit must go to be the first, or -1.
template <class Word> __device__ int shift_to_top(Word word) { return highest_bit(word) < 0 ? -1 : int(8 * sizeof word) - 1 - highest_bit(word); }

//: nth_set_bit
// Counts set bits from `base`, upwards or downwards. -1 if there are too few.
__device__ inline int nth_set_bit(unsigned mask, unsigned base, int offset) {
    if (base > 31 || offset > 32 || offset < -32) return -1;
    unsigned rest = offset > 0 ? mask >> base : offset < 0 ? __brev(mask) >> (31 - base) : mask >> base & 1;
    for (int count = offset < 0 ? -offset : offset; count > 1; --count) rest &= rest - 1;
    return !rest ? -1 : offset < 0 ? int(base) + 1 - __ffs(rest) : int(base) - 1 + __ffs(rest);
}

//: by_truth_table
// Any function of three bits, for each bit of three words.
__device__ inline unsigned by_truth_table(unsigned a, unsigned b, unsigned c, unsigned table) {
    unsigned result = 0;
    for (int row = 0; row < 8; ++row)
        if (table >> row & 1) result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return result;
}

//: permute_bytes
// Each nibble picks one of eight bytes, or with its top bit that byte's sign.
__device__ inline unsigned permute_bytes(unsigned a, unsigned b, unsigned selector) {
    const unsigned picked = __byte_perm(a, b, selector & 0x7777), signs = (picked >> 7 & 0x01010101) * 0xff;
    return __byte_perm(picked, signs, 0x3210 | (selector >> 1 & 0x4444));
}

//: dot_of_parts
// Adds up the products of a word's parts with as many bytes of another.
template <class Part, class Byte> __device__ unsigned dot_of_parts(unsigned parts, unsigned bytes, unsigned sum) {
    for (unsigned i = 0; i < 4 / sizeof(Part); ++i) sum += Part(parts >> 8 * sizeof(Part) * i) * Byte(bytes >> 8 * i);
    return sum;
}

//: for_parts
// Applies a function to each byte or half of two words. The results are packed again, or added to `sum`.
template <class Left, class Right, bool adds, class Function> __device__ unsigned for_parts(Function function, unsigned a, unsigned b, unsigned sum) {
    unsigned packed = 0;
    for (unsigned bits = 8 * sizeof(Left), shift = 0; shift < 32; shift += bits) {
        const unsigned part = function(Left(a >> shift), Right(b >> shift));
        sum += part, packed |= (part & ((1u << bits) - 1)) << shift;
    }
    return adds ? sum : packed;
}

//: flush_to_zero
template <class Real> __device__ Real flush_to_zero(Real x, Real least = sizeof(Real) == 4 ? Real(0x1p-126) : Real(0x1p-1022)) {
    return x > -least && x < least ? x * 0 : x;
}

//: lesser_of
// A NaN is passed over unless it is to be kept, and -0 is less than 0.
template <class Real> __device__ Real lesser_of(Real a, Real b, bool keeps_nan = false) {
    if (a != a || b != b) return keeps_nan ? a + b : a != a ? b : a;
    return a < b || (a == b && __builtin_signbit(a)) ? a : b;
}

//: greater_of
template <class Real> __device__ Real greater_of(Real a, Real b, bool keeps_nan = false) { return -lesser_of(-a, -b, keeps_nan); }

//: clamp_to_unit
// NaN gives 0.
template <class Real> __device__ Real clamp_to_unit(Real x) { return x >= 1 ? 1 : x > 0 ? x : 0; }

//: rectified
template <class Real> __device__ Real rectified(Real x) { return x > 0 || x != x ? x : 0; }

//: whole_as
// As PTX converts: out of range gives the nearest end, and NaN gives 0, or the top bit if either type has 64 bits.
template <class To, class Real> __device__ To whole_as(Real whole) {
    if (whole != whole) return sizeof(To) == 8 || sizeof(Real) == 8 ? To(1ull << (8 * sizeof(To) - 1)) : 0;
    if (whole < 0) return saturate_to<To>(whole <= Real(-0x1p63) ? INT64_MIN : int64_t(whole));
    return saturate_to<To>(whole >= Real(0x1p64) ? UINT64_MAX : uint64_t(whole));
}

//: odd_float
// An inexact result gets an odd last bit, so that a second rounding to 16 bits is as good as a single one.
template <class Real> __device__ float odd_float(float near, Real error) {
    if (!(error < 0 || error > 0) || __float_as_uint(near) & 1) return near;
    return __uint_as_float(__float_as_uint(near) + ((error < 0) == bool(__float_as_uint(near) >> 31) ? 1 : -1));
}

//: narrowed_to_odd
__device__ inline float narrowed_to_odd(double x) { return odd_float(float(x), x - double(float(x))); }

//: fma_to_odd
// For 16-bit floats, whose product is exact.
__device__ inline float fma_to_odd(float a, float b, float c) {
    const float sum = fmaf(a, b, c), product = a * b, of_c = sum - product;
    return odd_float(sum, (product - (sum - of_c)) + (c - of_c));
}

//: from_half
#include <cuda_fp16.h>
__device__ inline float from_half(unsigned bits) { return __half2float(__ushort_as_half(uint16_t(bits))); }

//: to_half
#include <cuda_fp16.h>
__device__ inline unsigned to_half(float x) { return __half_as_ushort(__float2half(x)); }

//: from_bfloat
__device__ inline float from_bfloat(unsigned bits) { return __uint_as_float(bits << 16); }

//: to_bfloat
__device__ inline unsigned to_bfloat(float x) {
    const unsigned bits = __float_as_uint(x), dropped = bits & 0xffff;
    return x != x ? 0x7fff : (bits >> 16) + (dropped > 0x8000 || (dropped == 0x8000 && bits & 0x10000));
}

//: to_half_toward
// `way` is -1 for down, 1 for up and 0 for zero.
__device__ inline unsigned to_half_toward(float x, int way) {
    const unsigned toward_zero = to_half(x) - (fabsf(from_half(to_half(x))) > fabsf(x));
    return toward_zero + (way * x > 0 && from_half(toward_zero) != x);
}

//: to_bfloat_toward
// `way` is -1 for down, 1 for up and 0 for zero.
__device__ inline unsigned to_bfloat_toward(float x, int way) {
    return x != x ? 0x7fff : (__float_as_uint(x) >> 16) + (way * x > 0 && __float_as_uint(x) & 0xffff);
}

//: to_tensor_float
// Ten bits of fraction, with ties away from zero.
__device__ inline unsigned to_tensor_float(float x) { return x != x ? 0x7fffe000 : ((__float_as_uint(x) >> 12) + 1) >> 1 << 13; }

//: for_both_halves
// Applies a function of 16-bit floats' bits to the low halves of words, and to the high ones.
template <class Function, class... Words> __device__ unsigned for_both_halves(Function function, Words... words) {
    return function((words & 0xffff)...) | function((words >> 16)...) << 16;
}

//: as_half_pair
#include <cuda_fp16.h>
__device__ inline __half2 as_half_pair(unsigned bits) { return __halves2half2(__ushort_as_half(uint16_t(bits)), __ushort_as_half(uint16_t(bits >> 16))); }

//: bits_of_pair
#include <cuda_fp16.h>
__device__ inline unsigned bits_of_pair(__half2 pair) { return __half_as_ushort(__low2half(pair)) | unsigned(__half_as_ushort(__high2half(pair))) << 16; }
