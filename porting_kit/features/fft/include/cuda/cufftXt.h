// Several GPUs, callbacks and half precision are not supported.
#pragma once
#include "cufft.h"

inline cufftResult cufftXtMakePlanMany(int plan, int rank, long long *lengths, long long *in_extents,
                                       long long in_stride, long long in_distance, cudaDataType in,
                                       long long *out_extents, long long out_stride, long long out_distance,
                                       cudaDataType out, long long batch, size_t *work, cudaDataType) {
    const struct {
        cudaDataType in, out;
        cufftType type;
    } kinds[] = {{CUDA_C_32F, CUDA_C_32F, CUFFT_C2C}, {CUDA_R_32F, CUDA_C_32F, CUFFT_R2C},
                 {CUDA_C_32F, CUDA_R_32F, CUFFT_C2R}, {CUDA_C_64F, CUDA_C_64F, CUFFT_Z2Z},
                 {CUDA_R_64F, CUDA_C_64F, CUFFT_D2Z}, {CUDA_C_64F, CUDA_R_64F, CUFFT_Z2D}};
    for (const auto &kind : kinds)
        if (kind.in == in && kind.out == out)
            return cufftMakePlanMany64(plan, rank, lengths, in_extents, in_stride, in_distance, out_extents, out_stride,
                                       out_distance, kind.type, batch, work);
    return CUFFT_NOT_SUPPORTED;
}
