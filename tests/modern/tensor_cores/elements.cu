// What programs see of a fragment's elements: where they are, TF32's rounding, and sums that overflow.
#include <mma.h>

#include <climits>
#include <cstdio>

using namespace nvcuda::wmma;

constexpr int SHOWN = 8, MOST = 16;
__managed__ float shown[SHOWN][32][MOST];
__managed__ int sums[2][16 * 16];

template <class Fragment> __device__ void show(int which, const Fragment &tile) {
    for (int i = 0; i < MOST; ++i) shown[which][threadIdx.x][i] = i < tile.num_elements ? float(tile.x[i]) : -1;
}

// Each tile's elements are numbered by rows of 16.
__global__ void places() {
    __shared__ __align__(32) half halves[16 * 16];
    __shared__ __align__(32) float floats[16 * 16];
    for (int i = threadIdx.x; i < 16 * 16; i += 32) halves[i] = __float2half(i), floats[i] = i;
    fragment<matrix_a, 16, 16, 16, half, row_major> a;
    fragment<matrix_b, 16, 16, 16, half, row_major> b;
    fragment<accumulator, 16, 16, 16, float> c;
    fragment<matrix_a, 16, 16, 8, precision::tf32, row_major> short_a;
    fragment<matrix_b, 16, 16, 8, precision::tf32, row_major> short_b;
    load_matrix_sync(a, halves, 16);
    load_matrix_sync(b, halves, 16);
    load_matrix_sync(c, floats, 16, mem_row_major);
    load_matrix_sync(short_a, floats, 16);
    load_matrix_sync(short_b, floats, 16);
    show(0, a), show(1, b), show(2, c), show(3, short_a), show(4, short_b);
}

__global__ void shortened(float value) {
    fragment<matrix_a, 16, 16, 8, precision::tf32, row_major> a;
    fragment<matrix_b, 16, 16, 8, precision::tf32, col_major> eighths;
    fragment<accumulator, 16, 16, 8, float> zero, d;
    fill_fragment(a, value), fill_fragment(eighths, 0.125f), fill_fragment(zero, 0);
    mma_sync(d, a, eighths, zero);
    show(5, d);
    for (int i = 0; i < a.num_storage_elements; ++i) a.x[i] = __float_to_tf32(a.x[i]);
    mma_sync(d, a, eighths, zero);
    show(6, d);
    for (int i = 0; i < d.num_elements; ++i) d.x[i] = __float_to_tf32(-1 - (8 * threadIdx.x + i) / 4096.0f);
    show(7, d);
}

__global__ void overflowing(int sign) {
    fragment<matrix_a, 16, 16, 16, signed char, row_major> a;
    fragment<matrix_b, 16, 16, 16, signed char, col_major> b;
    fragment<accumulator, 16, 16, 16, int> c, d;
    fill_fragment(a, 100 * sign), fill_fragment(b, 100), fill_fragment(c, sign * (INT_MAX - 5));
    mma_sync(d, a, b, c);
    for (int i = 0; i < d.num_elements; ++i) sums[0][8 * threadIdx.x + i] = d.x[i];
    mma_sync(d, a, b, c, true);
    for (int i = 0; i < d.num_elements; ++i) sums[1][8 * threadIdx.x + i] = d.x[i];
}

int main() {
    places<<<1, 32>>>();
    shortened<<<1, 32>>>(1 + 7 / 8192.0f);
    cudaDeviceSynchronize();
    for (int which = 0; which < SHOWN; ++which, printf("\n"))
        for (int i = 0; i < 32 * MOST; ++i) printf("%.17g ", shown[which][i / MOST][i % MOST]);
    for (int sign = 1; sign > -2; sign -= 2) {
        overflowing<<<1, 32>>>(sign);
        cudaDeviceSynchronize();
        printf("%d %d\n", sums[0][77], sums[1][200]);
    }
}
