// On the engine, kernels draw from the stream that the CUDA's do. The port is compiled with AMD's header as well.
#pragma once
#include <hip/hip_runtime.h>
#include <hiprand/hiprand.h>

#define LIB(name) hiprand##name
#include "pk/sobol_states.h"
#undef LIB
