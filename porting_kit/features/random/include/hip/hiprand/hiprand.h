#pragma once
#define HIPRAND_H_
#include "hip/hip_runtime.h"

#define LIB(name) hiprand##name
#define CONSTANT(name) HIPRAND_##name
#include "pk/random.h"
