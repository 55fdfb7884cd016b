#pragma once
#define CUSOLVER_COMMON_H_
#include "cublas_v2.h"

enum cusolverStatus_t {
    CUSOLVER_STATUS_SUCCESS,
    CUSOLVER_STATUS_NOT_INITIALIZED,
    CUSOLVER_STATUS_ALLOC_FAILED,
    CUSOLVER_STATUS_INVALID_VALUE,
    CUSOLVER_STATUS_ARCH_MISMATCH,
    CUSOLVER_STATUS_MAPPING_ERROR,
    CUSOLVER_STATUS_EXECUTION_FAILED,
    CUSOLVER_STATUS_INTERNAL_ERROR,
    CUSOLVER_STATUS_MATRIX_TYPE_NOT_SUPPORTED,
    CUSOLVER_STATUS_NOT_SUPPORTED,
    CUSOLVER_STATUS_ZERO_PIVOT,
    CUSOLVER_STATUS_INVALID_LICENSE
};

// No routine here takes these, but the header of utilities that comes with NVIDIA's examples names them.
using cusolver_int_t = int;
enum cusolverPrecType_t { CUSOLVER_R_64F = 1203, CUSOLVER_R_32F, CUSOLVER_C_64F = 1213, CUSOLVER_C_32F };
enum cusolverIRSRefinement_t {
    CUSOLVER_IRS_REFINE_NOT_SET = 1100,
    CUSOLVER_IRS_REFINE_NONE,
    CUSOLVER_IRS_REFINE_CLASSICAL,
    CUSOLVER_IRS_REFINE_CLASSICAL_GMRES,
    CUSOLVER_IRS_REFINE_GMRES,
    CUSOLVER_IRS_REFINE_GMRES_GMRES
};

using syevjInfo_t = struct syevjInfo *;
using gesvdjInfo_t = struct gesvdjInfo *;

#define LIB(name) cusolver##name
#define CONSTANT(name) CUSOLVER_##name
#define PK_EITHER(cuda, hip) cuda
#include "pk/solver.h"
