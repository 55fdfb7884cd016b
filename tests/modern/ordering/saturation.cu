#include <cstdio>
#include <mma.h>
using namespace nvcuda;
__global__ void k(const signed char *a, const signed char *b, int *c) {
    wmma::fragment<wmma::matrix_a, 16, 16, 16, signed char, wmma::row_major> A;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, signed char, wmma::col_major> B;
    wmma::fragment<wmma::accumulator, 16, 16, 16, int> C;
    wmma::load_matrix_sync(A, a, 16); wmma::load_matrix_sync(B, b, 16);
    wmma::load_matrix_sync(C, c, 16, wmma::mem_row_major);
    wmma::mma_sync(C, A, B, C, true);
    wmma::store_matrix_sync(c, C, 16, wmma::mem_row_major);
}
int main() {
    signed char h[256], *a, *b; int hc[256], *c; for (int i = 0; i < 256; ++i) h[i] = i * 7 % 31, hc[i] = i;
    cudaMalloc(&a, 256); cudaMalloc(&b, 256); cudaMalloc(&c, 1024);
    cudaMemcpy(a, h, 256, cudaMemcpyHostToDevice); cudaMemcpy(b, h, 256, cudaMemcpyHostToDevice); cudaMemcpy(c, hc, 1024, cudaMemcpyHostToDevice);
    k<<<1, 32>>>(a, b, c);
    cudaMemcpy(hc, c, 1024, cudaMemcpyDeviceToHost); printf("%d\n", hc[3]);
}
