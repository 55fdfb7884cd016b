#pragma once
#include_next <cuda/std/__cccl/execution_space.h>

// Kernels use its tuples, complex numbers and generators all the same.
#ifdef __CUDA__
#undef _CCCL_HOST_DEVICE
#define _CCCL_HOST_DEVICE __host__ __device__
#endif
