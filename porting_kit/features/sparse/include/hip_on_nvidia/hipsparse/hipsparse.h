#pragma once
#define HIPSPARSE_H
#include <cusparse.h>

#include "hip/hip_runtime.h"

// hipSPARSE's has a last parameter that it does not use.
#undef hipsparseSpSM_solve
inline cusparseStatus_t hipsparseSpSM_solve(cusparseHandle_t handle, cusparseOperation_t op_a, cusparseOperation_t op_b,
                                            const void *alpha, cusparseConstSpMatDescr_t a, cusparseConstDnMatDescr_t b,
                                            cusparseDnMatDescr_t c, cudaDataType type, cusparseSpSMAlg_t algorithm,
                                            cusparseSpSMDescr_t analysis, void *) {
    return cusparseSpSM_solve(handle, op_a, op_b, alpha, a, b, c, type, algorithm, analysis);
}
