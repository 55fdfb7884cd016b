#pragma once

#include <thrust/system/cpp/detail/in_parallel.h>
#include <thrust/system/detail/sequential/reduce.h>

THRUST_NAMESPACE_BEGIN
namespace system::cpp::detail {

template <class Policy, class In, class Total, class Op, class = if_parallel<Policy, In, Total>,
          class = std::enable_if_t<std::is_convertible_v<thrust::detail::it_value_t<In>, Total>>>
Total reduce(execution_policy<Policy> &, In first, In last, Total start, Op op) {
    return first == last ? start : Total(op(start, pk::tree<Total>(first, last - first, op)));
}

}  // namespace system::cpp::detail
THRUST_NAMESPACE_END
