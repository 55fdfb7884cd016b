#pragma once
#include "cuda_runtime.h"

#define PK_CUB cub
#define PK_CUB_LANES 32
#define PK_STATUS cudaError_t
#include "pk/cub.h"
