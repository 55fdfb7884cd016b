// hipSOLVER's symbols, over the stand-in.
#include "pk/exports.h"
#include "hipsolver/hipsolver.h"

// clang-format off
#define PK_ONE(name) PK_EXPORT_AS(hipsolverDn##name, hipsolverDn##name)
#define PK_LIFE(name) PK_ONE(Create##name) PK_ONE(Destroy##name)
#define PK_SIZED(name) PK_ONE(name) PK_ONE(name##_bufferSize)
#define PK_SETTINGS(name) \
    PK_ONE(name##SetTolerance) PK_ONE(name##SetMaxSweeps) PK_ONE(name##SetSortEig) PK_ONE(name##GetSweeps) PK_ONE(name##GetResidual)
#define PK_SYSTEMS(P) PK_SIZED(P##getrf) PK_ONE(P##getrs) PK_SIZED(P##potrf) PK_ONE(P##potrs) PK_SIZED(P##geqrf)
#define PK_OF_TYPE(P, ort, sym) \
    PK_SYSTEMS(P) PK_SIZED(P##ort##gqr) PK_SIZED(P##ort##mqr) PK_SIZED(P##sym##evd) PK_SIZED(P##sym##evj) PK_SIZED(P##gesvd) PK_SIZED(P##gesvdj)

PK_LIFE() PK_LIFE(Params) PK_LIFE(SyevjInfo) PK_LIFE(GesvdjInfo) PK_ONE(SetStream) PK_ONE(GetStream) PK_ONE(SetAdvOptions)
PK_SETTINGS(Xsyevj) PK_SETTINGS(Xgesvdj) PK_SYSTEMS(X)
PK_OF_TYPE(S, or, sy) PK_OF_TYPE(D, or, sy) PK_OF_TYPE(C, un, he) PK_OF_TYPE(Z, un, he)
    // clang-format on
