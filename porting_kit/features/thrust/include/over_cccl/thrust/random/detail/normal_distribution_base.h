// Thrust draws normal numbers otherwise for a CUDA compiler than for a plain one, and the GPU's are wanted.
#pragma once

#include <thrust/random/uniform_real_distribution.h>

#include "pk/inverse_errors.h"

#define normal_distribution_base for_plain_compilers
#include_next <thrust/random/detail/normal_distribution_base.h>
#undef normal_distribution_base

THRUST_NAMESPACE_BEGIN
namespace random::detail {
template <class Real> struct normal_distribution_base {
    using type = normal_distribution_nvcc<Real>;
};
}  // namespace random::detail
THRUST_NAMESPACE_END
