// Here the host and the device share one back end, but only the device's sums are made in parallel.
#pragma once

#include <thrust/iterator/iterator_traits.h>
#include <thrust/system/cpp/detail/execution_policy.h>

#include <type_traits>

#include "pk/sums.h"

THRUST_NAMESPACE_BEGIN
template <class> class device_ptr;
namespace system::cpp::detail {

// What an iterator leads to: 2 is the device's memory, 1 the host's, 0 neither.
template <class Other> constexpr int memory_in = 0;
template <class T> constexpr int memory_in<T *> = 1;
template <template <class...> class Adaptor, class... Parts>
constexpr int memory_in<Adaptor<Parts...>> = (0 | ... | memory_in<Parts>);
template <class T> constexpr int memory_in<device_ptr<T>> = 2;

// Whole numbers sum alike in any order, and a kernel's thread works alone.
template <class Policy, class In, class Total>
using if_parallel = std::enable_if_t<
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
    !sizeof(In) &&
#endif
    !std::is_integral_v<Total> && !std::is_same_v<Policy, host_par_t> &&
    std::is_convertible_v<typename iterator_traversal<In>::type, random_access_traversal_tag> &&
    (memory_in<In> != 1 || (std::is_pointer_v<In> && std::is_same_v<Policy, par_t>))>;

}  // namespace system::cpp::detail
THRUST_NAMESPACE_END
