// What hipBLAS lacks, or takes in another form.

//: compute_type_of
#include <hipblas/hipblas.h>
// cuBLAS also takes a type of data as the type to compute in.
inline hipblasComputeType_t compute_type_of(hipblasComputeType_t type) { return type; }
inline hipblasComputeType_t compute_type_of(hipDataType type) {
    return type == HIP_R_16F ? HIPBLAS_COMPUTE_16F : type == HIP_R_32I ? HIPBLAS_COMPUTE_32I
         : type == HIP_R_64F || type == HIP_C_64F ? HIPBLAS_COMPUTE_64F : HIPBLAS_COMPUTE_32F;
}
