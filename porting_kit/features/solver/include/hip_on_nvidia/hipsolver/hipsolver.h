#pragma once
#define HIPSOLVER_H
#include <cusolverDn.h>

#include "hipblas/hipblas.h"

#define HIPSOLVERDN_GETRF CUSOLVERDN_GETRF
