// What libcu++ has of the standard library: views, arrays, bits, math and traits.
#include <cstdio>
#include <cuda/cmath>
#include <cuda/functional>
#include <cuda/std/algorithm>
#include <cuda/std/array>
#include <cuda/std/bit>
#include <cuda/std/cmath>
#include <cuda/std/complex>
#include <cuda/std/cstdint>
#include <cuda/std/limits>
#include <cuda/std/mdspan>
#include <cuda/std/optional>
#include <cuda/std/span>
#include <cuda/std/type_traits>

namespace stdx = cuda::std;
using Grid = cuda::std::mdspan<int, cuda::std::dextents<int, 2>>;
using Columns = stdx::mdspan<int, stdx::extents<unsigned, 5, stdx::dynamic_extent>, stdx::layout_left>;

__global__ void copy_grid(cuda::std::mdspan<const int, cuda::std::dims<2, int>> from, Columns to) {
    const int row = threadIdx.x / from.extent(1), column = threadIdx.x % from.extent(1);
    if (threadIdx.x < from.size()) to(row, column) = from(row, column) + to.stride(1);
}

template <class T> __device__ cuda::std::optional<T> first_above(cuda::std::span<const T> values, T limit) {
    static_assert(cuda::std::is_arithmetic_v<T>);
    for (const T value : values)
        if (value > limit) return value;
    return cuda::std::nullopt;
}

__global__ void compute(cuda::std::span<const int> values, cuda::std::span<int> out, float *real) {
    const cuda::std::uint32_t word = values[threadIdx.x] * 40;
    cuda::std::array<int, 3> three{values.front(), values.back(), values.subspan(4, 6)[threadIdx.x % 6]};
    cuda::std::swap(three[0], three[2]);
    const auto mine = out.subspan(9 * threadIdx.x).first(9);
    mine[0] = cuda::std::popcount(word) + 100 * cuda::std::has_single_bit(word / 40);
    mine[1] = cuda::std::countl_zero(word) + 100 * cuda::std::countr_zero(word);
    mine[2] = cuda::std::bit_width(word);
    mine[3] = cuda::ceil_div(word, 7u) + cuda::round_up(int(word), 64);
    mine[4] = cuda::std::clamp(three[0] - three[2], 3, 12);
    mine[5] = first_above(values.last(20), int(threadIdx.x)).value_or(-1);
    mine[6] = cuda::std::bit_cast<int>(float(word)) >> 20;
    mine[7] = cuda::std::min(cuda::std::numeric_limits<short>::max() - int(word), 32000);
    mine[8] = *cuda::std::max_element(three.begin(), three.end()) + cuda::std::identity{}(values.size_bytes());
    const cuda::std::complex<float> z(threadIdx.x, 2);
    real[threadIdx.x] = (z * cuda::std::conj(z + 1.0f)).real() + cuda::std::sqrt(float(word * word));
}

int main() {
    int *values, *moved, *out;
    float *real;
    cudaMallocManaged(&values, 35 * sizeof(int)), cudaMallocManaged(&moved, 35 * sizeof(int));
    cudaMallocManaged(&out, 35 * 9 * sizeof(int)), cudaMallocManaged(&real, 35 * sizeof(float));
    cuda::std::mdspan box(values, 5, 1, 7);
    for (int i = 0; i < 35; ++i) box(i / 7, 0, i % 7) = i * 11 % 29;
    copy_grid<<<1, 64>>>(Grid(values, 5, 7), Columns(moved, 7));
    compute<<<1, 35>>>({values, 35}, cuda::std::span(out, 35 * 9), real);
    cudaDeviceSynchronize();
    for (const int *all : {moved, out})
        for (int i = 0; i < (all == out ? 35 * 9 : 35); ++i) printf("%d ", all[i]);
    for (int i = 0; i < 35; ++i) printf("%.0f ", real[i]);
}
