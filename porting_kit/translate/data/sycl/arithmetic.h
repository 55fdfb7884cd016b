// Math, bits and atomics.

//: arithmetic_result
template <class Left, class Right>
using arithmetic_result = std::enable_if_t<std::is_convertible_v<Left, double> && std::is_convertible_v<Right, double>,
                                           decltype(+Left() + Right())>;

//: min
// Unlike sycl::min, this takes mixed types and passes over a NaN.
template <class Left, class Right> arithmetic_result<Left, Right> min(Left left, Right right) {
    const arithmetic_result<Left, Right> a = left, b = right;
    return b < a || a != a ? b : a;
}

//: max
// Unlike sycl::max, this takes mixed types and passes over a NaN.
template <class Left, class Right> arithmetic_result<Left, Right> max(Left left, Right right) {
    const arithmetic_result<Left, Right> a = left, b = right;
    return b > a || a != a ? b : a;
}

//: sine_and_cosine
template <class Real> void sine_and_cosine(std::common_type_t<Real> angle, Real *sine, Real *cosine) {
    *sine = sycl::sin(angle);
    *cosine = sycl::cos(angle);
}

//: first_set_bit
inline int first_set_bit(uint64_t bits) { return bits ? sycl::popcount(bits ^ (bits - 1)) : 0; }

//: reverse_bits
template <class Bits> Bits reverse_bits(Bits bits) {
    Bits reversed = 0;
    for (size_t i = 0; i < 8 * sizeof(Bits); ++i, bits >>= 1) reversed = reversed << 1 | (bits & 1);
    return reversed;
}

//: device_atomic
template <class Type>
using device_atomic = sycl::atomic_ref<Type, sycl::memory_order::relaxed, sycl::memory_scope::device>;  //? !system-atomics
using device_atomic = sycl::atomic_ref<Type, sycl::memory_order::relaxed, sycl::memory_scope::system>;  //? system-atomics

//: atomicAdd
template <class Type> Type atomicAdd(Type *at, std::common_type_t<Type> value) { return device_atomic<Type>(*at).fetch_add(value); }

//: atomicSub
template <class Type> Type atomicSub(Type *at, std::common_type_t<Type> value) { return device_atomic<Type>(*at).fetch_sub(value); }

//: atomicMin
template <class Type> Type atomicMin(Type *at, std::common_type_t<Type> value) { return device_atomic<Type>(*at).fetch_min(value); }

//: atomicMax
template <class Type> Type atomicMax(Type *at, std::common_type_t<Type> value) { return device_atomic<Type>(*at).fetch_max(value); }

//: atomicAnd
template <class Type> Type atomicAnd(Type *at, std::common_type_t<Type> value) { return device_atomic<Type>(*at).fetch_and(value); }

//: atomicOr
template <class Type> Type atomicOr(Type *at, std::common_type_t<Type> value) { return device_atomic<Type>(*at).fetch_or(value); }

//: atomicXor
template <class Type> Type atomicXor(Type *at, std::common_type_t<Type> value) { return device_atomic<Type>(*at).fetch_xor(value); }

//: atomicExch
template <class Type> Type atomicExch(Type *at, std::common_type_t<Type> value) { return device_atomic<Type>(*at).exchange(value); }

//: atomicCAS
template <class Type> Type atomicCAS(Type *at, std::common_type_t<Type> expected, std::common_type_t<Type> value) {
    device_atomic<Type>(*at).compare_exchange_strong(expected, value);
    return expected;
}

//: atomicInc
inline unsigned atomicInc(unsigned *at, unsigned limit) {
    const device_atomic<unsigned> counter(*at);
    unsigned old = counter.load();
    while (!counter.compare_exchange_weak(old, old >= limit ? 0 : old + 1)) {}
    return old;
}

//: atomicDec
inline unsigned atomicDec(unsigned *at, unsigned limit) {
    const device_atomic<unsigned> counter(*at);
    unsigned old = counter.load();
    while (!counter.compare_exchange_weak(old, old == 0 || old > limit ? limit : old - 1)) {}
    return old;
}

//: sine_and_cosine_of_turns
// Both functions of an angle that is given in half turns.
template <class Real> void sine_and_cosine_of_turns(std::common_type_t<Real> angle, Real *sine, Real *cosine) {
    *sine = sycl::sinpi(angle);
    *cosine = sycl::cospi(angle);
}

//: mul24
// The product of the low 24 bits of each. sycl::mul24 is defined only for factors that have no more.
inline int mul24(int a, int b) { return unsigned(int(unsigned(a) << 8) >> 8) * unsigned(int(unsigned(b) << 8) >> 8); }

//: umul24
// The product of the low 24 bits of each. sycl::mul24 is defined only for factors that have no more.
inline unsigned umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }

//: numbered
// A kernel may not call through a pointer. So a pointer holds the function's number among those of its type.
template <auto function> auto numbered(uintptr_t number) { return reinterpret_cast<decltype(function)>(number); }

//: call_nth one_of
#include <utility>
// Calls the function that a pointer has the number of, directly. Only those of the pointer's type count.
template <class Pointer, auto first, auto... others, class... Given> decltype(auto) call_nth(uintptr_t number, Given &&...given) {
    if constexpr (!std::is_convertible_v<decltype(first), Pointer>) return call_nth<Pointer, others...>(number, std::forward<Given>(given)...);
    else {
        if constexpr ((std::is_convertible_v<decltype(others), Pointer> || ...))
            if (number > 1) return call_nth<Pointer, others...>(number - 1, std::forward<Given>(given)...);
        return first(std::forward<Given>(given)...);
    }
}
template <auto... functions, class Result, class... Parameters> auto one_of(Result (*pointer)(Parameters...)) {
    return [=](Parameters... given) -> Result {
#ifndef __SYCL_DEVICE_ONLY__
        if (uintptr_t(pointer) > sizeof...(functions)) return pointer(std::forward<Parameters>(given)...);  // the host's own
#endif
        return call_nth<decltype(pointer), functions...>(uintptr_t(pointer), std::forward<Parameters>(given)...);
    };
}
template <auto... functions, class Object, class = std::enable_if_t<std::is_class_v<Object>>> Object &one_of(Object &callable) { return callable; }

//: rounded
#include <limits>
// A conversion, rounded in one direction.
template <class Real, rounding_direction toward, class From> Real rounded(From exact) {
    const Real nearest = Real(exact);
    const bool too_large = std::is_integral_v<From> && nearest >= Real(std::numeric_limits<From>::max());
    const int passed = too_large || From(nearest) > exact ? -1 : From(nearest) < exact;
    return passed == (toward ? toward : exact < 0 ? 1 : -1) ? sycl::nextafter(nearest, passed * std::numeric_limits<Real>::infinity()) : nearest;
}

//: joined
// Two words as one.
inline uint64_t joined(unsigned low, unsigned high) { return uint64_t(high) << 32 | low; }

//: pick_bytes
// Each hexadecimal digit of `selector` picks one of the eight bytes.
inline unsigned pick_bytes(unsigned low, unsigned high, unsigned selector) {
    unsigned result = 0;
    for (int i = 0; i < 4; ++i) result |= unsigned(joined(low, high) >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
    return result;
}

//: dot_of_bytes
// Adds the products of four pairs of bytes, which are signed if the words are.
template <class Word> Word dot_of_bytes(Word a, Word b, std::common_type_t<Word> sum) {
    using Byte = std::conditional_t<std::is_signed_v<Word>, signed char, unsigned char>;
    for (int shift = 0; shift < 32; shift += 8) sum += Byte(a >> shift) * Byte(b >> shift);
    return sum;
}

//: complex_sum
// Complex numbers are pairs, with the real part in x.
template <class Pair> Pair complex_sum(Pair a, Pair b) { return {a.x + b.x, a.y + b.y}; }

//: complex_difference
// Complex numbers are pairs, with the real part in x.
template <class Pair> Pair complex_difference(Pair a, Pair b) { return {a.x - b.x, a.y - b.y}; }

//: complex_product
// Complex numbers are pairs, with the real part in x.
template <class Pair> Pair complex_product(Pair a, Pair b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }

//: complex_quotient
// The divisor is scaled first, so that its square cannot overflow.
template <class Pair> Pair complex_quotient(Pair a, Pair b) {
    const auto size = sycl::fabs(b.x) + sycl::fabs(b.y), x = b.x / size, y = b.y / size, norm = (x * x + y * y) * size;
    return {(a.x * x + a.y * y) / norm, (a.y * x - a.x * y) / norm};
}

//: conjugate
// Complex numbers are pairs, with the real part in x.
template <class Pair> Pair conjugate(Pair z) { return {z.x, -z.y}; }

//: magnitude
// Complex numbers are pairs, with the real part in x.
template <class Pair> auto magnitude(Pair z) { return sycl::hypot(z.x, z.y); }

//: pair_as
// Converts both members of a pair.
template <class To, class Pair = float2> To pair_as(Pair pair) { return {decltype(To::x)(pair.x), decltype(To::y)(pair.y)}; }

//: inverse_error inverse_erf inverse_erfc inverse_normal
#include <cmath>
// Halley's method, from formula 26.2.22 of Abramowitz and Stegun. `tail` is 1 - |x|, which is exact where x is not.
template <class Real> Real inverse_error(Real x, Real tail) {
    if (!(tail > 0)) return tail == 0 ? x * Real(INFINITY) : Real(NAN);
    const Real size = sycl::fabs(x), t = sycl::sqrt(-2 * sycl::log(tail / 2));
    Real root = size < 0.5f ? Real(0.886) * size : Real(0.70711) * (t - (Real(2.30753) + Real(0.27061) * t) / (1 + t * (Real(0.99229) + Real(0.04481) * t)));
    for (int turn = 0; turn < 3; ++turn) {
        const Real miss = size < 0.5f ? sycl::erf(root) - size : tail - sycl::erfc(root);
        root -= miss / (Real(1.1283791670955126) * sycl::exp(-root * root) + root * miss);
    }
    return sycl::copysign(root, x);
}
template <class Real> Real inverse_erf(Real x) { return inverse_error(x, 1 - sycl::fabs(x)); }
template <class Real> Real inverse_erfc(Real y) { return inverse_error(1 - y, y > 1 ? 2 - y : y); }
template <class Real> Real inverse_normal(Real p) { return Real(-1.4142135623730951) * inverse_erfc(2 * p); }
