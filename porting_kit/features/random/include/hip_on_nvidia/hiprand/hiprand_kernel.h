#pragma once
#define HIPRAND_H_
#include <curand_kernel.h>

#include "hip/hip_runtime.h"

#define hiprand_long_long curand
