#pragma once
#include <thrust/system/cuda/error.h>

#define hip_category cuda_category
