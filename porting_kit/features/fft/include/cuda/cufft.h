#pragma once
#define _CUFFT_H_
#include "cuComplex.h"

#define CUFFT_FORWARD -1
#define CUFFT_INVERSE 1
#define CUFFT_LICENSE_ERROR cufftResult(15)
#define CUFFT_MISSING_DEPENDENCY cufftResult(17)
#define CUFFT_NVRTC_FAILURE cufftResult(18)
#define CUFFT_NVJITLINK_FAILURE cufftResult(19)
#define CUFFT_NVSHMEM_FAILURE cufftResult(20)

#define LIB(name) cufft##name
#define CONSTANT(name) CUFFT_##name
#include "pk/fft.h"
