// With one back end for both, `thrust::host` would have the type of `thrust::device`. Here it gets one of its own.
#pragma once

#include <thrust/detail/execute_with_allocator.h>
#include <thrust/detail/execution_policy.h>
#include <thrust/detail/seq.h>
#include <thrust/system/cpp/execution_policy.h>

THRUST_NAMESPACE_BEGIN
namespace system::on_host {
using cpp::execution_policy;
namespace detail {
using par_t = cpp::detail::host_par_t;
}
}  // namespace system::on_host
THRUST_NAMESPACE_END

#pragma push_macro("__THRUST_HOST_SYSTEM_NAMESPACE")
#pragma push_macro("__THRUST_HOST_SYSTEM_ROOT")
#undef __THRUST_HOST_SYSTEM_NAMESPACE
#undef __THRUST_HOST_SYSTEM_ROOT
#define __THRUST_HOST_SYSTEM_NAMESPACE on_host
// clang-format off
#define __THRUST_HOST_SYSTEM_ROOT thrust/system/cpp
// clang-format on
#include_next <thrust/execution_policy.h>
#pragma pop_macro("__THRUST_HOST_SYSTEM_NAMESPACE")
#pragma pop_macro("__THRUST_HOST_SYSTEM_ROOT")
