// Thrust is kept from seeing that it compiles for a kernel, where its sorts for the host cannot run.
#pragma once

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#include <thrust/system/detail/sequential/execution_policy.h>
#include <thrust/system/detail/sequential/insertion_sort.h>

THRUST_NAMESPACE_BEGIN
namespace system::detail::sequential {

template <class Policy, class Items, class Less>
_CCCL_HOST_DEVICE void stable_sort(execution_policy<Policy> &, Items first, Items last, Less less) {
    sequential::insertion_sort(first, last, less);
}
template <class Policy, class Keys, class Values, class Less>
_CCCL_HOST_DEVICE void stable_sort_by_key(execution_policy<Policy> &, Keys first, Keys last, Values values, Less less) {
    sequential::insertion_sort_by_key(first, last, values, less);
}

}  // namespace system::detail::sequential
THRUST_NAMESPACE_END
#else
#include_next <thrust/system/detail/sequential/sort.h>
#endif
