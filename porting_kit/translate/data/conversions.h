// Conversions of real numbers to integers.

//: saturated
#include <limits>
// As on NVIDIA's GPUs, a number that is out of range gives the nearest end. NaN gives 0, or the top bit if a type has 64.
template <class Integer, class Real> EVERYWHERE constexpr Integer saturated(Real x) {
    constexpr Integer least = std::numeric_limits<Integer>::min(), most = std::numeric_limits<Integer>::max();
    if (x != x) return sizeof(Integer) < 8 && sizeof(Real) < 8 ? 0 : least ? least : most / 2 + 1;
    return x <= Real(least) ? least : x >= Real(most) ? most : Integer(x);
}

//: device_cast
#include <type_traits>  //? for-hip
// A cast between any types, as NVIDIA's GPUs make it. A char or a short is the low part of a saturated int.
template <class To, class From> EVERYWHERE constexpr std::remove_cv_t<To> device_cast(From value) {
#ifdef __SYCL_DEVICE_ONLY__  //? for-sycl
#ifdef __HIP_DEVICE_COMPILE__  //? for-hip
    using Real = std::conditional_t<std::is_same_v<From, sycl::half>, float, From>;  //? for-sycl
    using Real = From;  //? for-hip
    using Word = std::conditional_t<sizeof(To) == 8, std::remove_cv_t<To>, std::conditional_t<std::is_signed_v<To>, int, unsigned>>;
    if constexpr (std::is_floating_point_v<Real> && std::is_integral_v<To> && !std::is_same_v<const To, const bool>) return saturated<Word, Real>(value);
    else
#endif
    return To(value);
}

//: saturating_reference saturating
// What is assigned to an integer through this is converted by device_cast.
template <class Integer> struct saturating_reference {
    Integer &to;
    template <class From> EVERYWHERE Integer &operator=(From x) { return to = device_cast<Integer>(x), to; }
    template <class From> EVERYWHERE Integer &operator+=(From x) { return *this = to + x; }
    template <class From> EVERYWHERE Integer &operator-=(From x) { return *this = to - x; }
    template <class From> EVERYWHERE Integer &operator*=(From x) { return *this = to * x; }
    template <class From> EVERYWHERE Integer &operator/=(From x) { return *this = to / x; }
};
template <class Type> EVERYWHERE std::conditional_t<std::is_integral_v<Type>, saturating_reference<Type>, Type &> saturating(Type &to) { return {to}; }
