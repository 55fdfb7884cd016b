#pragma once

#include <thrust/detail/raw_pointer_cast.h>
#include <thrust/system/cpp/detail/execution_policy.h>
#include <thrust/system/detail/sequential/assign_value.h>

THRUST_NAMESPACE_BEGIN
namespace system::cpp::detail {

template <class Policy, class Pointer, class From>
_CCCL_HOST_DEVICE void assign_value(execution_policy<Policy> &, Pointer to, From from) {
    _CCCL_NVTX_RANGE_SCOPE(nullptr);
    *raw_pointer_cast(to) = *raw_pointer_cast(from);
}

}  // namespace system::cpp::detail
THRUST_NAMESPACE_END
