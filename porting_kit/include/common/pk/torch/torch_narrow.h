// at::Half and at::BFloat16, which compute in float.
#pragma once

#include "torch_basics.h"

#if defined(__HIPCC__)
#include <hip/hip_fp16.h>
#elif defined(PK_TORCH_HAS_KEYWORDS)
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

namespace pk_torch {
uint16_t half_bits(float value);
float half_value(uint16_t bits);

template <class To, class From> C10_HOST_DEVICE To with_bits(From value) {
    To result;
    __builtin_memcpy(static_cast<void *>(&result), &value, sizeof result);
    return result;
}
}  // namespace pk_torch

namespace c10 {

struct Half {
    struct from_bits_t {};
    uint16_t x;

    Half() = default;
    C10_HOST_DEVICE static constexpr from_bits_t from_bits() { return {}; }
    C10_HOST_DEVICE constexpr Half(uint16_t bits, from_bits_t) : x(bits) {}
#if defined(PK_TORCH_HAS_KEYWORDS)
    C10_HOST_DEVICE Half(const __half &value) : x(pk_torch::with_bits<uint16_t>(value)) {}
    C10_HOST_DEVICE operator __half() const { return pk_torch::with_bits<__half>(x); }
#elif defined(SYCL_LANGUAGE_VERSION)
    Half(const sycl::half &value) : x(sycl::bit_cast<uint16_t>(value)) {}
    operator sycl::half() const { return sycl::bit_cast<sycl::half>(x); }
#endif
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
    C10_HOST_DEVICE Half(float value) : Half(__float2half(value)) {}
    C10_HOST_DEVICE operator float() const { return __half2float(pk_torch::with_bits<__half>(x)); }
#elif defined(__SYCL_DEVICE_ONLY__)
    Half(float value) : Half(sycl::half(value)) {}
    operator float() const { return sycl::bit_cast<sycl::half>(x); }
#else
    C10_HOST_DEVICE Half(float value) : x(pk_torch::half_bits(value)) {}
    C10_HOST_DEVICE operator float() const { return pk_torch::half_value(x); }
#endif
};

struct BFloat16 {
    struct from_bits_t {};
    uint16_t x;

    BFloat16() = default;
    C10_HOST_DEVICE static constexpr from_bits_t from_bits() { return {}; }
    C10_HOST_DEVICE constexpr BFloat16(uint16_t bits, from_bits_t) : x(bits) {}
    C10_HOST_DEVICE BFloat16(float value) {
        const auto bits = pk_torch::with_bits<uint32_t>(value);
        x = value != value ? 0x7FC0 : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
    }
    C10_HOST_DEVICE operator float() const { return pk_torch::with_bits<float>(uint32_t(x) << 16); }
#if defined(PK_TORCH_HAS_KEYWORDS) && !defined(__HIPCC__)  // PyTorch has these for HIP only from ROCm 7.2
    C10_HOST_DEVICE BFloat16(const __nv_bfloat16 &value) : x(pk_torch::with_bits<uint16_t>(value)) {}
    C10_HOST_DEVICE explicit operator __nv_bfloat16() const { return pk_torch::with_bits<__nv_bfloat16>(x); }
#elif defined(SYCL_EXT_ONEAPI_BFLOAT16_MATH_FUNCTIONS)
    BFloat16(const sycl::ext::oneapi::bfloat16 &value) : x(sycl::bit_cast<uint16_t>(value)) {}
    explicit operator sycl::ext::oneapi::bfloat16() const { return sycl::bit_cast<sycl::ext::oneapi::bfloat16>(x); }
#endif
};

template <class Type>
constexpr bool is_reduced_floating_point_v = std::is_same_v<Type, Half> || std::is_same_v<Type, BFloat16>;

namespace detail {
template <class One, class Other>
constexpr bool leads = is_reduced_floating_point_v<One> && (std::is_same_v<One, Other> || std::is_arithmetic_v<Other>);
// A float or a double decides the type, and an integer does not.
template <class One, class Other>
using Mixed =
    std::enable_if_t<leads<One, Other> || leads<Other, One>,
                     std::conditional_t<std::is_floating_point_v<Other> || std::is_integral_v<One>, Other, One>>;
template <class Type> using Computed = std::conditional_t<std::is_same_v<Type, double>, double, float>;
}  // namespace detail

#define PK_TORCH_ARITHMETIC(op)                                                                                       \
    template <class One, class Other, class Result = detail::Mixed<One, Other>>                                       \
    C10_HOST_DEVICE Result operator op(One one, Other other) {                                                        \
        return detail::Computed<Result>(Result(one)) op detail::Computed<Result>(Result(other));                      \
    }                                                                                                                 \
    C10_HOST_DEVICE inline Half &operator op## = (Half & one, const Half &other) { return one = one op other; }       \
    C10_HOST_DEVICE inline BFloat16 &operator op## = (BFloat16 & one, const BFloat16 &other) {                        \
        return one = one op other;                                                                                    \
    }                                                                                                                 \
    C10_HOST_DEVICE inline float &operator op## = (float &one, const Half &other) { return one op## = float(other); } \
    C10_HOST_DEVICE inline float &operator op## = (float &one, const BFloat16 &other) {                               \
        return one op## = float(other);                                                                               \
    }
#define PK_TORCH_COMPARISON(op)                                                  \
    template <class One, class Other, class Result = detail::Mixed<One, Other>>  \
    C10_HOST_DEVICE bool operator op(One one, Other other) {                     \
        return detail::Computed<Result>(one) op detail::Computed<Result>(other); \
    }
// clang-format off
PK_TORCH_ARITHMETIC(+) PK_TORCH_ARITHMETIC(-) PK_TORCH_ARITHMETIC(*) PK_TORCH_ARITHMETIC(/)
PK_TORCH_COMPARISON(<) PK_TORCH_COMPARISON(<=) PK_TORCH_COMPARISON(>) PK_TORCH_COMPARISON(>=)
PK_TORCH_COMPARISON(==) PK_TORCH_COMPARISON(!=)
C10_HOST_DEVICE inline Half operator-(const Half &value) { return -float(value); }
// clang-format on
C10_HOST_DEVICE inline BFloat16 operator-(const BFloat16 &value) { return -float(value); }
inline std::ostream &operator<<(std::ostream &out, const Half &value) { return out << float(value); }
inline std::ostream &operator<<(std::ostream &out, const BFloat16 &value) { return out << float(value); }

template <class Narrow, int fraction_bits> struct NarrowLimits {
    static constexpr bool is_specialized = true, is_signed = true, is_integer = false, has_infinity = true,
                          has_quiet_NaN = true;
    static constexpr int digits = fraction_bits + 1;
    C10_HOST_DEVICE static constexpr Narrow infinity() { return of(infinite); }
    C10_HOST_DEVICE static constexpr Narrow quiet_NaN() { return of(infinite | 1 << (fraction_bits - 1)); }
    C10_HOST_DEVICE static constexpr Narrow min() { return of(1 << fraction_bits); }
    C10_HOST_DEVICE static constexpr Narrow max() { return of(infinite - 1); }
    C10_HOST_DEVICE static constexpr Narrow lowest() { return of(0x8000 | (infinite - 1)); }
    C10_HOST_DEVICE static constexpr Narrow epsilon() {
        return of(((0x3FFF >> fraction_bits) - fraction_bits) << fraction_bits);
    }

private:
    static constexpr int infinite = 0x7FFF >> fraction_bits << fraction_bits;
    C10_HOST_DEVICE static constexpr Narrow of(int bits) { return Narrow(bits, Narrow::from_bits()); }
};

}  // namespace c10

template <> class std::numeric_limits<c10::Half> : public c10::NarrowLimits<c10::Half, 10> {};
template <> class std::numeric_limits<c10::BFloat16> : public c10::NarrowLimits<c10::BFloat16, 7> {};

namespace at {
template <class Type> using opmath_type = std::conditional_t<is_reduced_floating_point_v<Type>, float, Type>;
template <class Type, bool on_gpu>
using acc_type =
    std::conditional_t<std::is_integral_v<Type> && !std::is_same_v<Type, bool>, int64_t,
                       std::conditional_t<!on_gpu && std::is_same_v<Type, float>, double, opmath_type<Type>>>;
}  // namespace at
