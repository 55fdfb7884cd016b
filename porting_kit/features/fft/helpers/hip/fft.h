// What hipFFT lacks, or takes in another form.

//: transform_between
#include <hipfft/hipfft.h>
// The kind of transform that goes from one type to another. Any other type gives no kind, and the plan fails.
inline hipfftType transform_between(hipDataType in, hipDataType out) {
    if (in == HIP_C_32F) return out == HIP_C_32F ? HIPFFT_C2C : HIPFFT_C2R;
    if (in == HIP_C_64F) return out == HIP_C_64F ? HIPFFT_Z2Z : HIPFFT_Z2D;
    return in == HIP_R_32F ? HIPFFT_R2C : in == HIP_R_64F ? HIPFFT_D2Z : hipfftType(0);
}
