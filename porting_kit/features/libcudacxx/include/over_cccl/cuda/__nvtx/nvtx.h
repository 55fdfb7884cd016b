// CCCL marks the start of each algorithm for NVIDIA's profiler. CUB gives its workspace as the condition, which is how
// the engine learns not to compare that.
#pragma once

#include "pk/for_cccl.h"

#define _CCCL_NVTX_RANGE_SCOPE(name)
#ifdef PK_CCCL_ARCH
#define _CCCL_NVTX_RANGE_SCOPE_IF(condition, name)
#else
#define _CCCL_NVTX_RANGE_SCOPE_IF(condition, name) ::pk::cccl::note_workspace(condition)
#endif
