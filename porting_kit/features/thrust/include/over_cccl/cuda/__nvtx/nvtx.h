// The files in this folder take the place of a few of Thrust's, so that its back end for the CPU works on the engine's
// device memory. Thrust marks the start of each algorithm for NVIDIA's profiler, which is where the engine comes in.
#pragma once

#include "pk/library.h"

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define _CCCL_NVTX_RANGE_SCOPE(name)
#else
#define _CCCL_NVTX_RANGE_SCOPE(name) const ::pk::LibraryCall pk_call(name)
#endif
#define _CCCL_NVTX_RANGE_SCOPE_IF(condition, name) _CCCL_NVTX_RANGE_SCOPE(name)
