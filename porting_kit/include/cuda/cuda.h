#pragma once
#include "cuda_runtime.h"

#ifdef __cplusplus
#define CUDA_SUCCESS cudaSuccess  // the driver's name, which programs also test the runtime's results against
#endif
