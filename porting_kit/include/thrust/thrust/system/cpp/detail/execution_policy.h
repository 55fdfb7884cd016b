#pragma once

#include_next <thrust/system/cpp/detail/execution_policy.h>

THRUST_NAMESPACE_BEGIN
#ifdef __HIP_PLATFORM_AMD__
namespace hip {
#else
namespace cuda {
#endif

// An algorithm waits for all streams, so it is in order with this one.
struct on_stream : system::cpp::detail::par_t {
    system::cpp::detail::par_t on(pk::Stream *) const { return {}; }
};
inline constexpr on_stream par{}, par_nosync{};

}
THRUST_NAMESPACE_END
