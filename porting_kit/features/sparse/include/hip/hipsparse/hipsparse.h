#pragma once
#define HIPSPARSE_H
#include "hip/hip_complex.h"

#define LIB(name) hipsparse##name
#define CONSTANT(name) HIPSPARSE_##name
#define PK_EITHER(cuda, hip) hip
#include "pk/sparse.h"
