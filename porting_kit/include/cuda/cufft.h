#pragma once
#define _CUFFT_H_
#include "cuComplex.h"

#define CUFFT_FORWARD -1
#define CUFFT_INVERSE 1
#define CUFFT_LICENSE_ERROR cufftResult(15)

#define LIB(name) cufft##name
#define CONSTANT(name) CUFFT_##name
#include "pk/fft.h"
