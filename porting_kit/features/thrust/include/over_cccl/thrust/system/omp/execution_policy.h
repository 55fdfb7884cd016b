// The host's threads would only change the order of sums.
#pragma once
#include <thrust/execution_policy.h>

THRUST_NAMESPACE_BEGIN
namespace system::omp {
using cpp::par;
}
namespace omp = system::omp;
THRUST_NAMESPACE_END
