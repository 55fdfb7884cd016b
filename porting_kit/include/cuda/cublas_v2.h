#pragma once
#define CUBLAS_API_H_
#include "cuComplex.h"

enum cublasStatus_t {
    CUBLAS_STATUS_SUCCESS = 0, CUBLAS_STATUS_NOT_INITIALIZED = 1, CUBLAS_STATUS_ALLOC_FAILED = 3, CUBLAS_STATUS_INVALID_VALUE = 7,
    CUBLAS_STATUS_ARCH_MISMATCH = 8, CUBLAS_STATUS_MAPPING_ERROR = 11, CUBLAS_STATUS_EXECUTION_FAILED = 13,
    CUBLAS_STATUS_INTERNAL_ERROR = 14, CUBLAS_STATUS_NOT_SUPPORTED = 15, CUBLAS_STATUS_LICENSE_ERROR = 16
};
enum cublasMath_t { CUBLAS_DEFAULT_MATH, CUBLAS_TENSOR_OP_MATH, CUBLAS_PEDANTIC_MATH, CUBLAS_TF32_TENSOR_OP_MATH };
inline const char *cublasGetStatusString(cublasStatus_t status) { return status ? "the call failed" : "the operation completed successfully"; }

#define LIB(name) cublas##name
#define CONSTANT(name) CUBLAS_##name
#define PK_EITHER(cuda, hip) cuda
#define PK_FIRST(hip) 0
#include "pk/blas.h"
