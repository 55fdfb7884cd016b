// HIP's vector types have arithmetic operators, and CUDA's do not.
#pragma once

#include <cuda_runtime.h>

#include <type_traits>

// The number of members of one of CUDA's vectors, and 0 for any other type.
template <class Type> constexpr int vector_length = 0;
@LENGTHS

template <class Vector, class Other> using IfVector = std::enable_if_t<
    (vector_length<Vector> > 0) && (std::is_same_v<Vector, Other> || std::is_arithmetic_v<Other>), Vector>;

// A number is converted to the members' type first, as in HIP.
template <class Vector, class Other> __host__ __device__ Vector as_vector(Other value) {
    if constexpr (std::is_same_v<Vector, Other>) {
        return value;
    } else {
        Vector all;
        all.x = all.y = value;
        if constexpr (vector_length<Vector> > 2) all.z = value;
        if constexpr (vector_length<Vector> > 3) all.w = value;
        return all;
    }
}

#define VECTOR_OPERATOR(op, update)                                                                                   \
    template <class Vector, class Other> __host__ __device__ IfVector<Vector, Other> &operator update(Vector &a, Other other) { \
        const Vector b = as_vector<Vector>(other);                                                                    \
        a.x update b.x, a.y update b.y;                                                                               \
        if constexpr (vector_length<Vector> > 2) a.z update b.z;                                                      \
        if constexpr (vector_length<Vector> > 3) a.w update b.w;                                                      \
        return a;                                                                                                     \
    }                                                                                                                 \
    template <class Vector, class Other> __host__ __device__ IfVector<Vector, Other> operator op(Vector a, Other b) { return a update b; } \
    template <class Number, class Vector, class = std::enable_if_t<std::is_arithmetic_v<Number>>>                     \
    __host__ __device__ IfVector<Vector, Number> operator op(Number a, Vector b) { return as_vector<Vector>(a) op b; }
VECTOR_OPERATOR(+, +=) VECTOR_OPERATOR(-, -=) VECTOR_OPERATOR(*, *=) VECTOR_OPERATOR(/, /=)
#undef VECTOR_OPERATOR

template <class Vector> __host__ __device__ IfVector<Vector, Vector> operator-(Vector a) { return a * -1; }
