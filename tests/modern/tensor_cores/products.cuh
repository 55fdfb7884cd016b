// D = A B + C for one tile in each warp, in any type, shape and layout. The test adds a main that calls `show`.
#include <mma.h>

#include <cstdio>
#include <type_traits>
#include <vector>

namespace tc = nvcuda::wmma;

// At 64 lanes the first wavefront is whole, one warp of the second stays out, and the third has only one.
constexpr int WARPS = 5, IDLE_WARP = 2, LD = 48, TILE = 32 * LD;

template <class T> using stored = std::conditional_t<std::is_same_v<T, tc::precision::tf32>, float, T>;

template <int M, int N, int K, class T, class C, class D, class LayoutA, class LayoutB>
__global__ void product(const stored<T> *a, const stored<T> *b, const C *c, D *d, tc::layout_t of_c, tc::layout_t of_d) {
    const int warp = threadIdx.x / 32;
    tc::fragment<tc::matrix_a, M, N, K, T, LayoutA> left;
    tc::fragment<tc::matrix_b, M, N, K, T, LayoutB> right;
    tc::fragment<tc::accumulator, M, N, K, C> before;
    tc::fragment<tc::accumulator, M, N, K, D> after;
    if (warp != IDLE_WARP) {
        tc::load_matrix_sync(left, a + warp * TILE, LD);
        tc::load_matrix_sync(right, b + warp * TILE, LD);
        tc::load_matrix_sync(before, c + warp * TILE, LD, of_c);
        tc::mma_sync(after, left, right, before);
        tc::store_matrix_sync(d + warp * TILE, after, LD, of_d);
    }
}

// Bytes take all their values. Other types take quarters, whose products and sums are exact even in half precision.
template <class T> T *numbers(int seed) {
    std::vector<T> values;
    for (int i = 0; i < WARPS * TILE; ++i) {
        const int drawn = (i * i % 1009 * seed + i) % 1013;
        if constexpr (std::is_integral_v<T>) values.push_back(T(drawn));
        else values.push_back(T((drawn % 17 - 8) / 4.0f));
    }
    T *memory;
    cudaMalloc(&memory, values.size() * sizeof(T));
    cudaMemcpy(memory, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
    return memory;
}

template <int M, int N, int K, class T, class C, class D, class LayoutA, class LayoutB>
void show(tc::layout_t of_c, tc::layout_t of_d) {
    D *d = numbers<D>(7);
    product<M, N, K, T, C, D, LayoutA, LayoutB>
        <<<1, 32 * WARPS>>>(numbers<stored<T>>(2), numbers<stored<T>>(3), numbers<C>(5), d, of_c, of_d);
    std::vector<D> result(WARPS * TILE);
    cudaMemcpy(result.data(), d, result.size() * sizeof(D), cudaMemcpyDeviceToHost);
    for (D value : result) printf("%.9g ", double(float(value)));
    printf("\n");
}
