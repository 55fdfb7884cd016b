// wmma through macros, templates and wrappers, in blocks of several rows, with warps that go their own ways.
#include <mma.h>

#include <cstdio>

namespace wmma = nvcuda::wmma;

#define LOAD(tile, ...) nvcuda::wmma::load_matrix_sync(tile, __VA_ARGS__)

template <class Use, class Layout> using Operand = ::nvcuda::wmma::fragment<Use, 16, 16, 16, half, Layout>;
using Sum = wmma::fragment<wmma::accumulator, 16, 16, 16, float>;

__managed__ __align__(32) half numbers[4][16 * 16];
__managed__ __align__(32) float results[2][4][16 * 16];
__managed__ int starts[4] = {0, 256, 512, 768};

template <class Layout> __device__ void add_square(Sum &sum, const half *tile) {
    Operand<wmma::matrix_a, Layout> a;
    Operand<wmma::matrix_b, Layout> b;
    LOAD(a, tile, 16);
    LOAD(b, tile, 16);
    mma_sync(sum, a, b, sum);
}

// Each warp goes round as often as its number says, and the first one leaves at once.
__global__ void uneven(int stride) {
    const int warp = threadIdx.y;
    if (warp == 0) return;
    Operand<wmma::matrix_a, wmma::row_major> a[4];
    Operand<wmma::matrix_b, wmma::row_major> b;
    Sum sum;
    wmma::fill_fragment(sum, 1);
    for (int i = 0; i < warp; ++i) {
        wmma::load_matrix_sync(a[i], &numbers[0][0] + starts[i], stride);
        wmma::load_matrix_sync(b, &numbers[warp][0], stride);
        wmma::mma_sync(sum, a[i], b, sum);
    }
    wmma::store_matrix_sync(&results[0][warp][0], sum, stride, wmma::mem_row_major);
}

// Lanes read what others have stored, with no barrier of their own.
__global__ void transposed_squares() {
    __shared__ float staged[4][16 * 16];
    const int warp = threadIdx.y;
    Sum sum;
    wmma::fill_fragment(sum, 0);
    add_square<wmma::row_major>(sum, numbers[warp]);
    wmma::store_matrix_sync(staged[warp], sum, 16, wmma::mem_col_major);
    for (int i = threadIdx.x; i < 16 * 16; i += 32) results[1][warp][i] = staged[warp][i];
}

int main() {
    for (int i = 0; i < 1024; ++i) numbers[i / 256][i % 256] = __float2half(i * i % 23 - 11);
    uneven<<<1, dim3(32, 4)>>>(16);
    transposed_squares<<<1, dim3(32, 4)>>>();
    cudaDeviceSynchronize();
    for (int i = 0; i < 2048; ++i) printf("%g%c", results[i / 1024][i / 256 % 4][i % 256], i % 16 == 15 ? '\n' : ' ');
}
