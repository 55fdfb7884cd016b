#pragma once
#define HIPFFT_H_
#include <cufft.h>

#include "hip/hip_runtime.h"
