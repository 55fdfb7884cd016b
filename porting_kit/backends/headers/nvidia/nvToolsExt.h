// CUDA 13 has this only under nvtx3/, and a fetched nvcc has none.
#pragma once
#include "../../../include/cuda/nvToolsExt.h"
