#pragma once
#define CURAND_H_
#include "cuda_runtime.h"

#define LIB(name) curand##name
#define CONSTANT(name) CURAND_##name
#include "pk/random.h"
