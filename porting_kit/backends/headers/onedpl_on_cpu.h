// oneDPL's radix sort and sub-group kernels take Intel's CPU runtime over a minute to compile. Its plainer kernels
// give the same results. These switches are oneDPL's own, and hold for the version that the kit fetches.
#pragma once
#include <sycl/sycl.hpp>
// sycl.hpp must come first.
#include <oneapi/dpl/pstl/onedpl_config.h>

#undef _ONEDPL_USE_GROUP_ALGOS
#define _ONEDPL_USE_GROUP_ALGOS 0
