// cuBLAS's numbers for its modes; see translate/enum_numbers.py.

//: operation_number
#include <oneapi/mkl/types.hpp>
// The number that this mode has in cuBLAS.
constexpr int operation_number(oneapi::mkl::transpose mode) { return mode == oneapi::mkl::transpose::nontrans ? 0 : mode == oneapi::mkl::transpose::trans ? 1 : 2; }

//: operation_numbered
#include <oneapi/mkl/types.hpp>
// The mode that has this number in cuBLAS.
constexpr oneapi::mkl::transpose operation_numbered(int number) {
    return number == 0 ? oneapi::mkl::transpose::nontrans : number == 1 ? oneapi::mkl::transpose::trans : oneapi::mkl::transpose::conjtrans;
}

//: fill_mode_number
#include <oneapi/mkl/types.hpp>
// The number that this mode has in cuBLAS.
constexpr int fill_mode_number(oneapi::mkl::uplo mode) { return mode == oneapi::mkl::uplo::lower ? 0 : 1; }

//: fill_mode_numbered
#include <oneapi/mkl/types.hpp>
// The mode that has this number in cuBLAS.
constexpr oneapi::mkl::uplo fill_mode_numbered(int number) {
    return number == 0 ? oneapi::mkl::uplo::lower : oneapi::mkl::uplo::upper;
}

//: diagonal_number
#include <oneapi/mkl/types.hpp>
// The number that this mode has in cuBLAS.
constexpr int diagonal_number(oneapi::mkl::diag mode) { return mode == oneapi::mkl::diag::nonunit ? 0 : 1; }

//: diagonal_numbered
#include <oneapi/mkl/types.hpp>
// The mode that has this number in cuBLAS.
constexpr oneapi::mkl::diag diagonal_numbered(int number) {
    return number == 0 ? oneapi::mkl::diag::nonunit : oneapi::mkl::diag::unit;
}

//: side_number
#include <oneapi/mkl/types.hpp>
// The number that this mode has in cuBLAS.
constexpr int side_number(oneapi::mkl::side mode) { return mode == oneapi::mkl::side::left ? 0 : 1; }

//: side_numbered
#include <oneapi/mkl/types.hpp>
// The mode that has this number in cuBLAS.
constexpr oneapi::mkl::side side_numbered(int number) {
    return number == 0 ? oneapi::mkl::side::left : oneapi::mkl::side::right;
}
