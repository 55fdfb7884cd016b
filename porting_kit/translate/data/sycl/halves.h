// Half precision and bfloat16.

//: bfloat16
// SYCL 2020 has no bfloat16, so this is DPC++'s.
using bfloat16 = sycl::ext::oneapi::bfloat16;

//: narrow_pair
// Two 16-bit floats. Unlike a sycl::vec, it has the members x and y.
template <class Half> struct alignas(4) narrow_pair {
    Half x, y;
    narrow_pair() = default;
    narrow_pair(Half x, Half y) : x(x), y(y) {}
    narrow_pair operator+() const { return *this; }
    narrow_pair operator-() const { return {-x, -y}; }
    narrow_pair &operator+=(narrow_pair other) { return *this = {x + other.x, y + other.y}; }
    narrow_pair &operator-=(narrow_pair other) { return *this = {x - other.x, y - other.y}; }
    narrow_pair &operator*=(narrow_pair other) { return *this = {x * other.x, y * other.y}; }
    narrow_pair &operator/=(narrow_pair other) { return *this = {x / other.x, y / other.y}; }
    friend narrow_pair operator+(narrow_pair a, narrow_pair b) { return a += b; }
    friend narrow_pair operator-(narrow_pair a, narrow_pair b) { return a -= b; }
    friend narrow_pair operator*(narrow_pair a, narrow_pair b) { return a *= b; }
    friend narrow_pair operator/(narrow_pair a, narrow_pair b) { return a /= b; }
};

//: half2
// A pair of halves.
using half2 = narrow_pair<sycl::half>;

//: half_bits
// The bits of a half.
struct half_bits {
    unsigned short x;
    half_bits() = default;
    template <class Bits, class = std::enable_if_t<std::is_integral_v<Bits>>> constexpr half_bits(Bits x) : x(x) {}
    half_bits(sycl::half value) : x(sycl::bit_cast<unsigned short>(value)) {}
    operator sycl::half() const { return sycl::bit_cast<sycl::half>(x); }
};

//: half2_bits
// The bits of a pair of halves.
struct alignas(4) half2_bits {
    unsigned short x, y;
    half2_bits() = default;
    constexpr half2_bits(unsigned short x, unsigned short y) : x(x), y(y) {}
    half2_bits(half2 pair) : x(sycl::bit_cast<unsigned short>(pair.x)), y(sycl::bit_cast<unsigned short>(pair.y)) {}
    operator half2() const { return {sycl::bit_cast<sycl::half>(x), sycl::bit_cast<sycl::half>(y)}; }
};

//: bfloat162
// A pair of bfloat16.
using bfloat162 = narrow_pair<bfloat16>;

//: twice
// A pair with one value in both places.
template <class Half> narrow_pair<Half> twice(Half value) { return {value, value}; }

//: swapped
// A pair the other way round.
template <class Half> narrow_pair<Half> swapped(narrow_pair<Half> pair) { return {pair.y, pair.x}; }

//: in_float
// Computes in float and rounds once, for a 16-bit float or for each half of a pair.
template <class Function, class Half, class... Others> Half in_float(Function function, Half first, Others... others) {
    return Half(float(function(float(first), float(others)...)));
}
template <class Function, class Half, class... Others>
narrow_pair<Half> in_float(Function function, narrow_pair<Half> first, Others... others) {
    return {in_float(function, first.x, others.x...), in_float(function, first.y, others.y...)};
}

//: atomic_add_narrow
// SYCL has no 16-bit atomics, so this exchanges the aligned word that holds the value.
template <class Type> Type atomic_add_narrow(Type *at, std::common_type_t<Type> value) {
    struct Word { Type parts[4 / sizeof(Type)]; };
    const size_t index = reinterpret_cast<uintptr_t>(at) % 4 / sizeof(Type);
    const device_atomic<unsigned> word(*reinterpret_cast<unsigned *>(at - index));
    for (unsigned old = word.load();;) {
        Word next = sycl::bit_cast<Word>(old);
        const Type before = next.parts[index];
        next.parts[index] = before + value;
        if (word.compare_exchange_weak(old, sycl::bit_cast<unsigned>(next))) return before;
    }
}
