// hipSPARSE's symbols, over the stand-in.
#include "pk/exports.h"
#include "hipsparse/hipsparse.h"

// clang-format off
#define PK_ONE(name) PK_EXPORT_AS(hipsparse##name, hipsparse##name)
#define PK_SETTING(name) PK_ONE(Set##name) PK_ONE(Get##name)
#define PK_LIFE(name) PK_ONE(Create##name) PK_ONE(Destroy##name)
#define PK_CREATE(name) PK_ONE(Create##name) PK_ONE(CreateConst##name)
#define PK_HOLDER(name) PK_ONE(Destroy##name) PK_ONE(name##SetValues) PK_ONE(name##GetValues)
#define PK_SIZED(name) PK_ONE(name) PK_ONE(name##_bufferSize)
#define PK_SOLVER(name) \
    PK_ONE(name##_createDescr) PK_ONE(name##_destroyDescr) PK_ONE(name##_bufferSize) PK_ONE(name##_analysis) PK_ONE(name##_solve)
#define PK_FACTORS(P) PK_SIZED(P##csrilu02) PK_ONE(P##csrilu02_analysis) PK_SIZED(P##csric02) PK_ONE(P##csric02_analysis)

PK_LIFE() PK_LIFE(MatDescr) PK_LIFE(Csrilu02Info) PK_LIFE(Csric02Info) PK_ONE(GetErrorString)
PK_SETTING(Stream) PK_SETTING(PointerMode)
PK_SETTING(MatType) PK_SETTING(MatFillMode) PK_SETTING(MatDiagType) PK_SETTING(MatIndexBase)
PK_CREATE(Csr) PK_CREATE(Csc) PK_CREATE(Coo) PK_CREATE(DnVec) PK_CREATE(DnMat)
PK_HOLDER(SpMat) PK_HOLDER(DnVec) PK_HOLDER(DnMat) PK_ONE(CsrSetPointers) PK_ONE(CscSetPointers) PK_ONE(CooSetPointers)
PK_ONE(SpMatGetSize) PK_ONE(SpMatGetFormat) PK_ONE(SpMatGetIndexBase) PK_ONE(SpMatSetAttribute) PK_ONE(SpMatGetAttribute)
PK_SIZED(SpMV) PK_ONE(SpMV_preprocess) PK_SIZED(SpMM) PK_ONE(SpMM_preprocess) PK_SOLVER(SpSV) PK_SOLVER(SpSM)
PK_SIZED(SparseToDense) PK_ONE(DenseToSparse_bufferSize) PK_ONE(DenseToSparse_analysis) PK_ONE(DenseToSparse_convert)
PK_ONE(Xcoo2csr) PK_ONE(Xcsr2coo) PK_SIZED(Csr2cscEx2)
PK_FACTORS(S) PK_FACTORS(D) PK_FACTORS(C) PK_FACTORS(Z) PK_ONE(Xcsrilu02_zeroPivot) PK_ONE(Xcsric02_zeroPivot)
    // clang-format on
