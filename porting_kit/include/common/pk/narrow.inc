// A 16-bit float and a pair of them, as halves.h and bfloats.h describe them in macros. Each operation is done in a
// wider type and rounded once.
#include <math.h>

#include <type_traits>

#define PK_BOTH __host__ __device__ inline

struct PK_HALF {
    unsigned short value;
    PK_HALF() = default;
    template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>
    PK_BOTH PK_HALF(T number) : value(PK_NARROW(number)) {}
    template <class Other, class = decltype(Other::value), class = std::enable_if_t<sizeof(Other) == 2>>
    PK_BOTH explicit PK_HALF(const Other &narrow) : PK_HALF(float(narrow)) {}
    PK_BOTH operator float() const { return PK_WIDEN(value); }
#ifdef PK_RAW_TYPES
    PK_BOTH operator __half_raw() const;
#endif
    PK_BOTH operator float() const volatile { return PK_WIDEN(value); }
    template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>> PK_BOTH PK_HALF &operator=(T number) {
        return *this = PK_HALF(number);
    }
    template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>> PK_BOTH void operator=(T number) volatile {
        value = PK_NARROW(number);
    }
};

struct alignas(4) PK_PAIR {
    PK_HALF x, y;
    PK_PAIR() = default;
    PK_BOTH PK_PAIR(PK_HALF x, PK_HALF y) : x(x), y(y) {}
#ifdef PK_RAW_TYPES
    PK_BOTH operator __half2_raw() const;
#endif
};

#define PK_OPERATOR(sign, name, pair_name)                                                             \
    PK_BOTH PK_HALF operator sign(const PK_HALF &a, const PK_HALF &b) { return float(a) sign float(b); } \
    PK_BOTH PK_PAIR operator sign(const PK_PAIR &a, const PK_PAIR &b) { return {a.x sign b.x, a.y sign b.y}; } \
    PK_BOTH PK_HALF &operator sign##=(PK_HALF &a, const PK_HALF &b) { return a = a sign b; }           \
    PK_BOTH PK_PAIR &operator sign##=(PK_PAIR &a, const PK_PAIR &b) { return a = a sign b; }           \
    PK_BOTH PK_HALF name(PK_HALF a, PK_HALF b) { return a sign b; }                                    \
    PK_BOTH PK_PAIR pair_name(PK_PAIR a, PK_PAIR b) { return a sign b; }
PK_OPERATOR(+, __hadd, __hadd2)
PK_OPERATOR(-, __hsub, __hsub2)
PK_OPERATOR(*, __hmul, __hmul2)
PK_OPERATOR(/, __hdiv, __h2div)

// __hne is false for a NaN, unlike the operator.
#define PK_TEST(name, test) PK_BOTH bool name(PK_HALF left, PK_HALF right) { const float a = left, b = right; return test; }
#define PK_COMPARISON(name, test) \
    PK_TEST(name, test)           \
    PK_BOTH PK_PAIR name##2(PK_PAIR a, PK_PAIR b) { return {name(a.x, b.x), name(a.y, b.y)}; }
PK_COMPARISON(__heq, a == b)
PK_COMPARISON(__hne, a < b || a > b)
PK_COMPARISON(__hlt, a < b)
PK_COMPARISON(__hle, a <= b)
PK_COMPARISON(__hgt, a > b)
PK_COMPARISON(__hge, a >= b)
PK_TEST(__hequ, !(a < b || a > b))
PK_TEST(__hneu, a != b)
PK_TEST(__hltu, !(a >= b))
PK_TEST(__hleu, !(a > b))
PK_TEST(__hgtu, !(a <= b))
PK_TEST(__hgeu, !(a < b))

#define PK_FUNCTION(name, pair_name, result)                                  \
    PK_BOTH PK_HALF name(PK_HALF a) { const float x = a; return result; }     \
    PK_BOTH PK_PAIR pair_name(PK_PAIR a) { return {name(a.x), name(a.y)}; }
#define PK_MATH(name) PK_FUNCTION(h##name, h2##name, ::name##f(x))
PK_MATH(exp) PK_MATH(exp2) PK_MATH(log) PK_MATH(log2) PK_MATH(sqrt) PK_MATH(sin) PK_MATH(cos)
PK_MATH(floor) PK_MATH(ceil) PK_MATH(rint) PK_MATH(trunc)
PK_FUNCTION(hrcp, h2rcp, 1 / x)
PK_FUNCTION(hrsqrt, h2rsqrt, 1 / sqrtf(x))
PK_FUNCTION(__hneg, __hneg2, -x)
PK_FUNCTION(__habs, __habs2, fabsf(x))

PK_BOTH PK_HALF operator+(const PK_HALF &a) { return a; }
PK_BOTH PK_PAIR operator+(const PK_PAIR &a) { return a; }
PK_BOTH PK_HALF operator-(const PK_HALF &a) { return __hneg(a); }
PK_BOTH PK_PAIR operator-(const PK_PAIR &a) { return __hneg2(a); }
PK_BOTH PK_HALF __hfma(PK_HALF a, PK_HALF b, PK_HALF c) { return fmaf(a, b, c); }
PK_BOTH PK_PAIR __hfma2(PK_PAIR a, PK_PAIR b, PK_PAIR c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; }
PK_BOTH PK_HALF __hmax(PK_HALF a, PK_HALF b) { return fmaxf(a, b); }
PK_BOTH PK_HALF __hmin(PK_HALF a, PK_HALF b) { return fminf(a, b); }
PK_BOTH bool __hisnan(PK_HALF a) { return !__heq(a, a); }

PK_BOTH PK_HALF PK_NAME(__float2, )(float x) { return x; }
PK_BOTH float PK_NAME(__, 2float)(PK_HALF x) { return x; }
PK_BOTH PK_PAIR PK_NAME(__float22, 2_rn)(float2 v) { return {v.x, v.y}; }
PK_BOTH float2 PK_NAME(__, 22float2)(PK_PAIR v) { return {v.x, v.y}; }
PK_BOTH PK_PAIR PK_NAME(__halves2, 2)(PK_HALF x, PK_HALF y) { return {x, y}; }
PK_BOTH PK_HALF PK_NAME(__low2, )(PK_PAIR v) { return v.x; }
PK_BOTH PK_HALF PK_NAME(__high2, )(PK_PAIR v) { return v.y; }
PK_BOTH float __low2float(PK_PAIR v) { return v.x; }
PK_BOTH float __high2float(PK_PAIR v) { return v.y; }
PK_BOTH unsigned short PK_NAME(__, _as_ushort)(PK_HALF x) { return __builtin_bit_cast(unsigned short, x); }
PK_BOTH PK_HALF PK_NAME(__ushort_as_, )(unsigned short x) { return __builtin_bit_cast(PK_HALF, x); }

#ifdef __CUDA__
PK_SHUFFLES_OF(PK_HALF)
PK_SHUFFLES_OF(PK_PAIR)
#endif

#if defined(__CUDA__) && !defined(__HIPCC__)
#define PK_ATOMIC(T, Bits)                                                                    \
    __device__ inline T atomicAdd(T *address, T value) {                                      \
        const auto add = [=](Bits old) { return __builtin_bit_cast(Bits, __builtin_bit_cast(T, old) + value); }; \
        return __builtin_bit_cast(T, pk::update(reinterpret_cast<Bits *>(address), add));     \
    }
PK_ATOMIC(PK_HALF, unsigned short)
PK_ATOMIC(PK_PAIR, unsigned)
#undef PK_ATOMIC
#endif

#undef PK_OPERATOR
#undef PK_TEST
#undef PK_COMPARISON
#undef PK_FUNCTION
#undef PK_MATH
#undef PK_HALF
#undef PK_PAIR
#undef PK_WIDEN
#undef PK_NARROW
#undef PK_NAME
