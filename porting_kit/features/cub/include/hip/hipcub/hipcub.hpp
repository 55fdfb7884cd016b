#pragma once
#include "hip/hip_runtime.h"

#define PK_CUB hipcub
#define PK_CUB_LANES 0  // those of a wavefront
#define PK_STATUS hipError_t
#include "pk/cub.h"
