#pragma once
#include "cuda_runtime.h"

#define PK_CUB cub
#define PK_CUB_LANES 32
#define PK_STATUS cudaError_t
#include "pk/cub.h"

#define CubDebug(...) static_cast<cudaError_t>(__VA_ARGS__)
#define CubDebugExit(...)        \
    if (CubDebug(__VA_ARGS__)) { \
        exit(1);                 \
    }
