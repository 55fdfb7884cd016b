// The commonest of CUB and hipCUB, in the namespace PK_CUB. CUB itself is written in PTX.
#pragma once

// Programs count on CUB's headers to bring these.
#include <algorithm>
#include <chrono>
#include <iostream>
#include <iterator>
#include <limits>
#include <numeric>
#include <vector>

#include "pk/library.h"

namespace PK_CUB {

struct Sum {
    template <class A, class B> __host__ __device__ auto operator()(const A &a, const B &b) const { return a + b; }
};
struct Max {
    template <class T> __host__ __device__ T operator()(const T &a, const T &b) const { return a < b ? b : a; }
};
struct Min {
    template <class T> __host__ __device__ T operator()(const T &a, const T &b) const { return b < a ? b : a; }
};
template <class Key, class Value> struct KeyValuePair {
    Key key;
    Value value;
    KeyValuePair() = default;
    __host__ __device__ KeyValuePair(const Key &key, const Value &value) : key(key), value(value) {}
};
struct ArgMax {
    template <class Pair> __host__ __device__ Pair operator()(const Pair &a, const Pair &b) const {
        return b.value > a.value || (b.value == a.value && b.key < a.key) ? b : a;
    }
};
struct ArgMin {
    template <class Pair> __host__ __device__ Pair operator()(const Pair &a, const Pair &b) const {
        return b.value < a.value || (b.value == a.value && b.key < a.key) ? b : a;
    }
};
struct Equality {
    template <class T> __host__ __device__ bool operator()(const T &a, const T &b) const { return a == b; }
};
struct Inequality {
    template <class T> __host__ __device__ bool operator()(const T &a, const T &b) const { return a != b; }
};
struct NullType {};

// Twiddled bits are in the order of their values.
template <class T> struct Traits {
    using UnsignedBits =
        std::conditional_t<sizeof(T) == 1, unsigned char,
                           std::conditional_t<sizeof(T) == 2, unsigned short,
                                              std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>>>;
    static constexpr UnsignedBits HIGH_BIT = UnsignedBits(1) << (8 * sizeof(T) - 1);
    __host__ __device__ static UnsignedBits TwiddleIn(UnsignedBits bits) { return flipped(bits, bits & HIGH_BIT); }
    __host__ __device__ static UnsignedBits TwiddleOut(UnsignedBits bits) { return flipped(bits, !(bits & HIGH_BIT)); }
    __host__ __device__ static T Max() { return std::numeric_limits<T>::max(); }
    __host__ __device__ static T Lowest() { return std::numeric_limits<T>::lowest(); }

private:
    __host__ __device__ static UnsignedBits flipped(UnsignedBits bits, bool negative) {
        return std::is_unsigned_v<T> ? bits : negative && !std::is_integral_v<T> ? ~bits : bits ^ HIGH_BIT;
    }
};

namespace detail {

// The order of a radix sort over some of a key's bits. The two zeros are one.
template <class Key> struct ByBits {
    bool descending;
    int begin, end;
    __host__ __device__ unsigned long long digits(Key key) const {
        using Bits = typename Traits<Key>::UnsignedBits;
        const Bits bits = __builtin_bit_cast(Bits, key);
        const unsigned long long ordered =
            Traits<Key>::TwiddleIn(!std::is_integral_v<Key> && bits == Traits<Key>::HIGH_BIT ? 0 : bits);
        return end > begin ? ordered << (64 - end) >> (64 - end + begin) : 0;
    }
    __host__ __device__ bool operator()(Key a, Key b) const {
        return descending ? digits(b) < digits(a) : digits(a) < digits(b);
    }
};

// Its values are computed from their places.
template <class Value, class Source> struct Computed {
    using value_type = Value;
    using reference = Value;
    using pointer = const Value *;
    using difference_type = ptrdiff_t;
    using iterator_category = std::random_access_iterator_tag;
    Source source;
    ptrdiff_t at = 0;

    template <class... Given, class = decltype(Source(std::declval<Given>()...))>
    __host__ __device__ Computed(Given... given) : source(given...) {}
    __host__ __device__ Value operator[](ptrdiff_t index) const { return source(at + index); }
    __host__ __device__ Value operator*() const { return source(at); }
    __host__ __device__ Computed &operator+=(ptrdiff_t step) { return at += step, *this; }
    __host__ __device__ Computed &operator++() { return *this += 1; }
    __host__ __device__ Computed operator+(ptrdiff_t step) const { return Computed(*this) += step; }
    __host__ __device__ ptrdiff_t operator-(const Computed &other) const { return at - other.at; }
    __host__ __device__ bool operator==(const Computed &other) const { return at == other.at; }
    __host__ __device__ bool operator!=(const Computed &other) const { return at != other.at; }
};
template <class T, int step> struct Count {
    T first;
    __host__ __device__ Count(T first) : first(first) {}
    __host__ __device__ T operator()(ptrdiff_t at) const {
        if constexpr (step)
            return first + at;
        else
            return first;
    }
};
template <class Op, class In> struct Transform {
    In in;
    mutable Op op;
    __host__ __device__ Transform(In in, Op op) : in(in), op(op) {}
    __host__ __device__ auto operator()(ptrdiff_t at) const { return op(in[at]); }
};

}  // namespace detail

template <class T, class = ptrdiff_t> using CountingInputIterator = detail::Computed<T, detail::Count<T, 1>>;
template <class T, class = ptrdiff_t> using ConstantInputIterator = detail::Computed<T, detail::Count<T, 0>>;
template <class T, class Op, class In, class = ptrdiff_t>
using TransformInputIterator = detail::Computed<T, detail::Transform<Op, In>>;

}  // namespace PK_CUB

#include "pk/cub_block.h"
#include "pk/cub_device.h"
