// Thrust leaves the order within each part open. Here, as in a SYCL port, it is kept, so that buffers can be compared.
#pragma once

#include <thrust/system/cpp/detail/execution_policy.h>
#include <thrust/system/detail/sequential/partition.h>

THRUST_NAMESPACE_BEGIN
namespace system::cpp::detail {

template <class Policy, class Items, class... Rest>
Items partition(execution_policy<Policy> &policy, Items first, Items last, Rest... rest) {
    return system::detail::sequential::stable_partition(policy, first, last, rest...);
}

}  // namespace system::cpp::detail
THRUST_NAMESPACE_END
