// nvcuda::wmma, from the programming guide. Its sub-byte and single-bit types are left out.
#pragma once
#include "cuda_bf16.h"

#ifdef __CUDA__
#include "pk/tensor_cores.h"

namespace nvcuda::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
namespace precision {
struct tf32;
}
enum layout_t { mem_row_major, mem_col_major };

}  // namespace nvcuda::wmma

namespace pk::mma {

template <class T, class... Others> constexpr bool is_one_of = (std::is_same_v<T, Others> || ...);

template <class Use, int M, int N, int K, class T, class Layout> constexpr bool is_a_fragment() {
    using namespace nvcuda::wmma;
    const bool is_deep = K == 16 && M * N == 256 && (M == 8 || M == 16 || M == 32);
    const bool is_of_tf32 = M == 16 && N == 16 && K == 8, is_of_double = M == 8 && N == 8 && K == 4;
    if (std::is_same_v<Use, accumulator>)
        return std::is_void_v<Layout> &&
               ((is_deep && is_one_of<T, float, __half, int>) || (is_of_tf32 && std::is_same_v<T, float>) ||
                (is_of_double && std::is_same_v<T, double>));
    return is_one_of<Use, matrix_a, matrix_b> && is_one_of<Layout, row_major, col_major> &&
           ((is_deep && is_one_of<T, __half, __nv_bfloat16, signed char, unsigned char>) ||
            (is_of_tf32 && std::is_same_v<T, precision::tf32>) || (is_of_double && std::is_same_v<T, double>));
}

template <class T, class Sum> constexpr bool is_summed_in() {
    if (is_one_of<T, signed char, unsigned char>) return std::is_same_v<Sum, int>;
    return std::is_same_v<T, __half> ? is_one_of<Sum, float, __half> : std::is_floating_point_v<Sum>;
}

}  // namespace pk::mma

namespace nvcuda::wmma {

template <class Use, int M, int N, int K, class T, class Layout = void> struct alignas(8) fragment {
    static_assert(pk::mma::is_a_fragment<Use, M, N, K, T, Layout>(),
                  "wmma has no fragment of this shape and type, unless it is a sub-byte one, which the kit lacks");
    using element_type = T;
    using storage_element_type = std::conditional_t<std::is_same_v<T, precision::tf32>, float, T>;
    using pk_tile = pk::mma::Tile<std::is_same_v<Use, matrix_a>   ? pk::mma::Role::a
                                  : std::is_same_v<Use, matrix_b> ? pk::mma::Role::b
                                                                  : pk::mma::Role::sum,
                                  M, N, K, storage_element_type>;
    // An operand of halves has room for 16 in every shape, and repeats those that it holds.
    enum { num_elements = std::is_same_v<T, __half> && !std::is_void_v<Layout> ? 16 : pk_tile::held };
    enum { num_storage_elements = num_elements };
    storage_element_type x[num_elements];
};

__device__ inline float __float_to_tf32(float value) { return pk::to_tf32(value); }

template <class Use, int M, int N, int K, class T, class Layout>
__device__ void fill_fragment(fragment<Use, M, N, K, T, Layout> &tile,
                              const typename fragment<Use, M, N, K, T, Layout>::storage_element_type &value) {
#pragma unroll
    for (int i = 0; i < tile.num_elements; ++i) tile.x[i] = value;
}

template <class Use, int M, int N, int K, class T, class Layout, class = std::enable_if_t<!std::is_void_v<Layout>>>
__device__ void load_matrix_sync(fragment<Use, M, N, K, T, Layout> &tile,
                                 const typename fragment<Use, M, N, K, T, Layout>::storage_element_type *memory,
                                 unsigned ldm, PK_CALLER) {
    pk::mma::load(tile, memory, ldm, std::is_same_v<Layout, row_major>, {file, line});
}

template <int M, int N, int K, class T>
__device__ void load_matrix_sync(fragment<accumulator, M, N, K, T> &tile,
                                 const typename fragment<accumulator, M, N, K, T>::element_type *memory, unsigned ldm,
                                 layout_t layout, PK_CALLER) {
    pk::mma::load(tile, memory, ldm, layout == mem_row_major, {file, line});
}

template <int M, int N, int K, class T>
__device__ void store_matrix_sync(typename fragment<accumulator, M, N, K, T>::element_type *memory,
                                  const fragment<accumulator, M, N, K, T> &tile, unsigned ldm, layout_t layout,
                                  PK_CALLER) {
    pk::mma::store(memory, tile, ldm, layout == mem_row_major, {file, line});
}

template <int M, int N, int K, class T, class LayoutA, class LayoutB, class C, class D>
__device__ std::enable_if_t<pk::mma::is_summed_in<T, C>() && pk::mma::is_summed_in<T, D>()> mma_sync(
    fragment<accumulator, M, N, K, D> &d, const fragment<matrix_a, M, N, K, T, LayoutA> &a,
    const fragment<matrix_b, M, N, K, T, LayoutB> &b, const fragment<accumulator, M, N, K, C> &c, PK_CALLER) {
    pk::mma::multiply_add(d, a, b, c, false, {file, line});
}

template <int M, int N, int K, class T, class LayoutA, class LayoutB>
__device__ std::enable_if_t<pk::mma::is_summed_in<T, int>()> mma_sync(fragment<accumulator, M, N, K, int> &d,
                                                                      const fragment<matrix_a, M, N, K, T, LayoutA> &a,
                                                                      const fragment<matrix_b, M, N, K, T, LayoutB> &b,
                                                                      const fragment<accumulator, M, N, K, int> &c,
                                                                      bool satf, PK_CALLER) {
    pk::mma::multiply_add(d, a, b, c, satf, {file, line});
}

}  // namespace nvcuda::wmma

#undef PK_CALLER
#else
namespace nvcuda::wmma {}
#endif
