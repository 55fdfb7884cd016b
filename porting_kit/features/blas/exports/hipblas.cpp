// hipBLAS's symbols, over the stand-in. It refuses the modes that hipBLAS does on AMD's GPUs.
#define PK_REFUSES_AS_AMD
#include "pk/exports.h"
#include "hipblas/hipblas.h"

template <auto &routine, class... Parameters> struct Exported<routine, pk::blas::Routine<Parameters...>> {
    static hipblasStatus_t call(hipblasHandle_t handle, Parameters... given) { return routine(handle, given...); }
};
template <auto &routine, class Result, class... Parameters>
struct Exported<routine, pk::blas::Reduction<Result, Parameters...>> {
    static hipblasStatus_t call(hipblasHandle_t handle, Parameters... given, Result *result) {
        return routine(handle, given..., result);
    }
};

constexpr auto set_math_mode = +[](hipblasHandle_t handle, hipblasMath_t mode) {
    return !handle                         ? HIPBLAS_STATUS_NOT_INITIALIZED
           : mode <= HIPBLAS_XF32_XDL_MATH ? HIPBLAS_STATUS_SUCCESS
                                           : HIPBLAS_STATUS_NOT_SUPPORTED;
};
PK_EXPORT_AS(hipblasSetMathMode, set_math_mode)

// Under HIPBLAS_V2, ROCm 6 adds `_v2` to the names that take complex numbers or a type. Without, it numbers types
// otherwise.
#define PK_EXPORT_BOTH(name) PK_EXPORT(name) PK_EXPORT_AS(name##_v2, name)
#undef PK_FORTRAN
#undef PK_RENAMED
#undef PK_REDUCTION
#undef PK_EXTENSION
#undef PK_OF_ANY_TYPE
#define PK_FORTRAN(name)
#define PK_RENAMED(ours, ...) PK_EXPORT_BOTH(hipblas##ours)
#define PK_REDUCTION(ours, ...) PK_EXPORT_BOTH(hipblas##ours)
#define PK_EXTENSION(P, name, ...) PK_EXPORT_BOTH(hipblas##P##name)
#if PK_ROCM_MAJOR < 7
#define PK_OF_ANY_TYPE(name, ...) PK_EXPORT_AS(hipblas##name##_v2, hipblas##name)
#else
#define PK_OF_ANY_TYPE(name, ...) PK_EXPORT(hipblas##name)
#endif
PK_ALL_ROUTINES

// clang-format off
PK_EXPORT(hipblasCreate) PK_EXPORT(hipblasDestroy) PK_EXPORT(hipblasStatusToString)
PK_EXPORT(hipblasSetStream) PK_EXPORT(hipblasGetStream) PK_EXPORT(hipblasSetAtomicsMode)
PK_EXPORT(hipblasSetPointerMode) PK_EXPORT(hipblasGetPointerMode)
PK_EXPORT(hipblasSetVector) PK_EXPORT(hipblasGetVector) PK_EXPORT(hipblasSetVectorAsync) PK_EXPORT(hipblasGetVectorAsync)
PK_EXPORT(hipblasSetMatrix) PK_EXPORT(hipblasGetMatrix) PK_EXPORT(hipblasSetMatrixAsync) PK_EXPORT(hipblasGetMatrixAsync)
    // clang-format on
