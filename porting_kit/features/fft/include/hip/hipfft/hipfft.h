#pragma once
#define HIPFFT_H_
#include "hip/hip_complex.h"

#define HIPFFT_FORWARD -1
#define HIPFFT_BACKWARD 1

#define LIB(name) hipfft##name
#define CONSTANT(name) HIPFFT_##name
#include "pk/fft.h"
