#pragma once

#include <thrust/detail/raw_pointer_cast.h>
#include <thrust/system/cpp/detail/execution_policy.h>
#include <thrust/system/detail/sequential/get_value.h>

THRUST_NAMESPACE_BEGIN
namespace system::cpp::detail {

template <class Policy, class Pointer>
_CCCL_HOST_DEVICE thrust::detail::it_value_t<Pointer> get_value(execution_policy<Policy> &, Pointer from) {
    _CCCL_NVTX_RANGE_SCOPE(nullptr);
    return *raw_pointer_cast(from);
}

}  // namespace system::cpp::detail
THRUST_NAMESPACE_END
