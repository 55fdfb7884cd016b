// The symbols of hipRAND's host API, over the stand-in.
#include <cmath>

#include "pk/exports.h"
#include "hiprand/hiprand.h"

// clang-format off
PK_EXPORT(hiprandCreateGenerator) PK_EXPORT(hiprandCreateGeneratorHost) PK_EXPORT(hiprandDestroyGenerator)
PK_EXPORT(hiprandSetPseudoRandomGeneratorSeed) PK_EXPORT(hiprandSetGeneratorOffset) PK_EXPORT(hiprandSetGeneratorOrdering)
PK_EXPORT(hiprandSetStream) PK_EXPORT(hiprandGenerateSeeds) PK_EXPORT(hiprandGenerate) PK_EXPORT(hiprandGeneratePoisson)
PK_EXPORT(hiprandGenerateUniform) PK_EXPORT(hiprandGenerateNormal) PK_EXPORT(hiprandGenerateLogNormal)
PK_EXPORT(hiprandGenerateUniformDouble) PK_EXPORT(hiprandGenerateNormalDouble) PK_EXPORT(hiprandGenerateLogNormalDouble)
PK_EXPORT(hiprandSetQuasiRandomGeneratorDimensions) PK_EXPORT(hiprandGenerateLongLong)
PK_EXPORT(hiprandGetDirectionVectors32) PK_EXPORT(hiprandGetDirectionVectors64)
    // clang-format on
