// hipBLASLt's symbols, over the stand-in.
#define PK_REFUSES_AS_AMD  // as hipBLAS's exports have it, with which this shares inline functions
#include "pk/exports.h"
#include "hipblaslt/hipblaslt.h"

// clang-format off
#define PK_ONE(name) PK_EXPORT_AS(hipblasLt##name, hipblasLt##name)
#define PK_DESCRIPTOR(name) PK_ONE(name##Create) PK_ONE(name##Destroy) PK_ONE(name##SetAttribute) PK_ONE(name##GetAttribute)
PK_ONE(Create) PK_ONE(Destroy) PK_ONE(Matmul) PK_ONE(MatmulAlgoGetHeuristic)
PK_DESCRIPTOR(MatmulDesc) PK_DESCRIPTOR(MatrixLayout) PK_DESCRIPTOR(MatmulPreference)
    // clang-format on
