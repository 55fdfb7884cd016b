#pragma once
#define HIPRAND_H_
#include <curand.h>

#include "hip/hip_runtime.h"
