// The operations that CUB 3 has removed.
#pragma once
#include <cub/cub.cuh>

#if CUB_VERSION >= 300000
namespace cub {
using Sum = ::cuda::std::plus<>;
using Max = ::cuda::maximum<>;
using Min = ::cuda::minimum<>;
}
#endif
