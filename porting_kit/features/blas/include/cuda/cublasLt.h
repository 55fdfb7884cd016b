// Only the handle, which programs often make and leave unused.
#pragma once
#include "cublas_v2.h"

using cublasLtHandle_t = cublasHandle_t;
inline constexpr auto cublasLtCreate = cublasCreate;
inline constexpr auto cublasLtDestroy = cublasDestroy;
