#pragma once

#include <thrust/detail/allocator_aware_execution_policy.h>
#include <thrust/system/detail/sequential/execution_policy.h>

#define par_t plain_par_t
#define par plain_par
#include_next <thrust/system/cpp/detail/execution_policy.h>
#undef par_t
#undef par

THRUST_NAMESPACE_BEGIN
namespace system::cpp::detail {

// The type of `thrust::device`. An algorithm waits for all streams, and finds its own scratch memory.
struct par_t : execution_policy<par_t> {
    _CCCL_HOST_DEVICE par_t on(pk::Stream *) const { return {}; }
    template <class Allocator> _CCCL_HOST_DEVICE par_t operator()(Allocator &&) const { return {}; }
};
struct host_par_t : execution_policy<host_par_t> {
    template <class Allocator> _CCCL_HOST_DEVICE host_par_t operator()(Allocator &&) const { return {}; }
};

}  // namespace system::cpp::detail

#ifdef __HIP_PLATFORM_AMD__
#define PK_GPU_SYSTEM hip
#else
#define PK_GPU_SYSTEM cuda
#endif
namespace system::PK_GPU_SYSTEM {
inline constexpr cpp::detail::par_t par{}, par_nosync{};
}
namespace system::cpp {
inline constexpr detail::host_par_t par{};
}
namespace cpp {
using system::cpp::par;
}
namespace PK_GPU_SYSTEM = system::PK_GPU_SYSTEM;
THRUST_NAMESPACE_END
