// hipFFT's symbols, over the stand-in.
#define PK_PLAN_HANDLE long  // AMD's is a pointer
#include "pk/exports.h"
#include "hipfft/hipfft.h"

#define PK_EXPORT_RANKS(name) PK_EXPORT(name##1d) PK_EXPORT(name##2d) PK_EXPORT(name##3d)
// clang-format off
PK_EXPORT_RANKS(hipfftPlan) PK_EXPORT_RANKS(hipfftMakePlan) PK_EXPORT_RANKS(hipfftGetSize) PK_EXPORT_RANKS(hipfftEstimate)
PK_EXPORT(hipfftCreate) PK_EXPORT(hipfftDestroy) PK_EXPORT(hipfftSetStream) PK_EXPORT(hipfftGetVersion)
PK_EXPORT(hipfftPlanMany) PK_EXPORT(hipfftMakePlanMany) PK_EXPORT(hipfftMakePlanMany64)
PK_EXPORT(hipfftGetSize) PK_EXPORT(hipfftSetAutoAllocation) PK_EXPORT(hipfftSetWorkArea)
PK_EXPORT(hipfftExecC2C) PK_EXPORT(hipfftExecR2C) PK_EXPORT(hipfftExecC2R)
PK_EXPORT(hipfftExecZ2Z) PK_EXPORT(hipfftExecD2Z) PK_EXPORT(hipfftExecZ2D)
    // clang-format on
