#pragma once

#include <thrust/system/cpp/detail/in_parallel.h>
#include <thrust/system/detail/sequential/scan.h>

THRUST_NAMESPACE_BEGIN
namespace system::cpp::detail {

template <class Policy, class In, class Out, class Op, class Total = thrust::detail::it_value_t<In>,
          class = if_parallel<Policy, In, Total>>
Out inclusive_scan(execution_policy<Policy> &, In first, In last, Out out, Op op) {
    return pk::scan<Total>(first, last - first, out, op, {}, true);
}
template <class Policy, class In, class Out, class Total, class Op, class = if_parallel<Policy, In, Total>>
Out exclusive_scan(execution_policy<Policy> &, In first, In last, Out out, Total start, Op op) {
    return pk::scan<Total>(first, last - first, out, op, start, false);
}

}  // namespace system::cpp::detail
THRUST_NAMESPACE_END
