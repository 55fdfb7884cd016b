#pragma once
#include <cublasLt.h>

#include "hipblas/hipblas.h"
