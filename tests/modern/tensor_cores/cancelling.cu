// One tile of a product whose sums round and cancel. -D chooses the types.
#include <mma.h>

#include <cmath>
#include <vector>

using namespace nvcuda;

constexpr int DEPTH = 128;

__global__ void multiply(const STORED *a, const STORED *b, SUM *c) {
    // begin
    wmma::fragment<wmma::matrix_a, 16, 16, STEP, OPERAND, wmma::row_major> left;
    wmma::fragment<wmma::matrix_b, 16, 16, STEP, OPERAND, wmma::col_major> right;
    wmma::fragment<wmma::accumulator, 16, 16, STEP, SUM> sum;
    wmma::fill_fragment(sum, 0);
    if (threadIdx.x >= 32) return;
    for (int k = 0; k < DEPTH; k += STEP) {
        wmma::load_matrix_sync(left, a + k, DEPTH);
        wmma::load_matrix_sync(right, b + k, DEPTH);
        wmma::mma_sync(sum, left, right, sum);
    }
    wmma::store_matrix_sync(c, sum, 16, wmma::mem_row_major);
    // end
}

int main() {
    std::vector<STORED> numbers;
    for (int i = 0; i < 32 * DEPTH; ++i) numbers.push_back(STORED(float(std::sin(1.0 * i * i))));
    STORED *a, *b;
    SUM *c, result[16 * 16];
    cudaMalloc(&a, 16 * DEPTH * sizeof *a);
    cudaMalloc(&b, 16 * DEPTH * sizeof *b);
    cudaMalloc(&c, sizeof result);
    cudaMemcpy(a, &numbers[0], 16 * DEPTH * sizeof *a, cudaMemcpyHostToDevice);
    cudaMemcpy(b, &numbers[16 * DEPTH], 16 * DEPTH * sizeof *b, cudaMemcpyHostToDevice);
    multiply<<<1, 64>>>(a, b, c);
    cudaMemcpy(result, c, sizeof result, cudaMemcpyDeviceToHost);
}
