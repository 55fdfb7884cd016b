#pragma once
#define CUSPARSEAPI
#include "cuComplex.h"

#define LIB(name) cusparse##name
#define CONSTANT(name) CUSPARSE_##name
#define PK_EITHER(cuda, hip) cuda
#include "pk/sparse.h"
