// Where ROCm's libraries take a type in another form.

//: compute_type_of
#include <hipblas/hipblas.h>
// cuBLAS also takes a type of data as the type to compute in.
inline hipblasComputeType_t compute_type_of(hipblasComputeType_t type) { return type; }
inline hipblasComputeType_t compute_type_of(hipDataType type) {
    return type == HIP_R_16F ? HIPBLAS_COMPUTE_16F : type == HIP_R_32I ? HIPBLAS_COMPUTE_32I
         : type == HIP_R_64F || type == HIP_C_64F ? HIPBLAS_COMPUTE_64F : HIPBLAS_COMPUTE_32F;
}

//: transform_between
#include <hipfft/hipfft.h>
// The kind of transform that goes from one type to another. Any other type gives no kind, and the plan fails.
inline hipfftType transform_between(hipDataType in, hipDataType out) {
    if (in == HIP_C_32F) return out == HIP_C_32F ? HIPFFT_C2C : HIPFFT_C2R;
    if (in == HIP_C_64F) return out == HIP_C_64F ? HIPFFT_Z2Z : HIPFFT_Z2D;
    return in == HIP_R_32F ? HIPFFT_R2C : in == HIP_R_64F ? HIPFFT_D2Z : hipfftType(0);
}

//: scan_start
#include <iterator>
#include <type_traits>
// CUB sums in the wider of a first value's type and the input's. hipCUB 6 would sum in the first value's.
template <class Input, class First> auto scan_start(First first) {
    using Item = typename std::iterator_traits<std::decay_t<Input>>::value_type;
    if constexpr (std::is_arithmetic_v<Item>) return std::common_type_t<Item, First>(first);
    else return first;
}

//: negation_of
// As thrust::not_fn, which rocThrust lacks before ROCm 7.
template <class Test> struct Negation {
    mutable Test test;
    template <class... Given> __host__ __device__ bool operator()(Given &&...given) const { return !test(given...); }
};
template <class Test> __host__ __device__ Negation<Test> negation_of(Test test) { return {test}; }
