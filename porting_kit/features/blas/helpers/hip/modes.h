// cuBLAS's numbers for its modes; see translate/enum_numbers.py.

//: operation_number
#include <hipblas/hipblas.h>
// The number that this mode has in cuBLAS.
constexpr int operation_number(hipblasOperation_t mode) { return mode == HIPBLAS_OP_N ? 0 : mode == HIPBLAS_OP_T ? 1 : 2; }

//: operation_numbered
#include <hipblas/hipblas.h>
// The mode that has this number in cuBLAS.
constexpr hipblasOperation_t operation_numbered(int number) {
    return number == 0 ? HIPBLAS_OP_N : number == 1 ? HIPBLAS_OP_T : HIPBLAS_OP_C;
}

//: fill_mode_number
#include <hipblas/hipblas.h>
// The number that this mode has in cuBLAS.
constexpr int fill_mode_number(hipblasFillMode_t mode) { return mode == HIPBLAS_FILL_MODE_LOWER ? 0 : 1; }

//: fill_mode_numbered
#include <hipblas/hipblas.h>
// The mode that has this number in cuBLAS.
constexpr hipblasFillMode_t fill_mode_numbered(int number) {
    return number == 0 ? HIPBLAS_FILL_MODE_LOWER : HIPBLAS_FILL_MODE_UPPER;
}

//: diagonal_number
#include <hipblas/hipblas.h>
// The number that this mode has in cuBLAS.
constexpr int diagonal_number(hipblasDiagType_t mode) { return mode == HIPBLAS_DIAG_NON_UNIT ? 0 : 1; }

//: diagonal_numbered
#include <hipblas/hipblas.h>
// The mode that has this number in cuBLAS.
constexpr hipblasDiagType_t diagonal_numbered(int number) {
    return number == 0 ? HIPBLAS_DIAG_NON_UNIT : HIPBLAS_DIAG_UNIT;
}

//: side_number
#include <hipblas/hipblas.h>
// The number that this mode has in cuBLAS.
constexpr int side_number(hipblasSideMode_t mode) { return mode == HIPBLAS_SIDE_LEFT ? 0 : 1; }

//: side_numbered
#include <hipblas/hipblas.h>
// The mode that has this number in cuBLAS.
constexpr hipblasSideMode_t side_numbered(int number) {
    return number == 0 ? HIPBLAS_SIDE_LEFT : HIPBLAS_SIDE_RIGHT;
}
