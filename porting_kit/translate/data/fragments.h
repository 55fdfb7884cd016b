// What the ports of wmma have in common. hip/wmma.h and sycl/wmma.h add the functions of a warp.

//: wmma_fragments
#include <hip/hip_bf16.h>  //? wmma-bfloat16
#include <hip/hip_fp16.h>  //? wmma-in-hip
#include <cstdint>
#include <type_traits>
// A warp holds a tile in the same lanes and elements as on NVIDIA's GPUs, so `x[i]` keeps its meaning.
namespace @WMMA {
struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
namespace precision { struct tf32; }  //? precision
enum layout_t { mem_row_major, mem_col_major };

template <class Use, int rows, int columns, int depth, class Type, class Layout = void> struct alignas(8) fragment {
    using element_type = Type;
    using storage_element_type = Type;  //? !precision
    using storage_element_type = std::conditional_t<std::is_same_v<Type, precision::tf32>, float, Type>;  //? precision
    static constexpr layout_t layout = std::is_same_v<Layout, col_major> ? mem_col_major : mem_row_major;
    // A tile has strips of 8 lines, which are its rows or its columns. Four lanes share a line, and each has `steps` of it.
    static constexpr bool is_a = std::is_same_v<Use, matrix_a>, is_sum = std::is_same_v<Use, accumulator>;
    static constexpr bool has_rows = is_sum ? rows >= columns : is_a;
    static constexpr int strips = (has_rows ? rows : columns) / 8, steps = (is_sum ? has_rows ? columns : rows : depth) / 4;
    static constexpr int num_elements = std::is_same_v<Type, @HALF> && !is_sum ? 16 : strips * steps;
    static constexpr int num_storage_elements = num_elements;  //? num_storage_elements
    storage_element_type x[num_elements];

    // Steps come in runs of neighbours, and `x` takes the runs of several strips in turn.
    static constexpr int run = is_sum ? 2 : (sizeof(x[0]) + 3) / sizeof(x[0]);
    static constexpr int in_turn = is_sum ? strips : strips > 1 && has_rows == (rows >= columns) ? 2 : 1;
    PORTABLE static int index(int strip, int step) {
        return strip / in_turn * in_turn * steps + (step / run * in_turn + strip % in_turn) * run + step % run;
    }
    PORTABLE static size_t offset(int lane, int strip, int step, size_t stride, layout_t order) {
        const int line = 8 * strip + lane / 4, along = (step / run * 4 + lane % 4) * run + step % run;
        return has_rows == (order == mem_row_major) ? line * stride + along : along * stride + line;
    }
    PORTABLE void load(int lane, const storage_element_type *memory, size_t stride, layout_t order) {
        for (int strip = 0; strip < strips; ++strip)
            for (int step = 0; step < steps; ++step) x[index(strip, step)] = memory[offset(lane, strip, step, stride, order)];
        for (int i = strips * steps; i < num_elements; ++i) x[i] = x[i - strips * steps];
    }
    PORTABLE void store(int lane, storage_element_type *memory, size_t stride, layout_t order) const {
        for (int strip = 0; strip < strips; ++strip)
            for (int step = 0; step < steps; ++step) memory[offset(lane, strip, step, stride, order)] = x[index(strip, step)];
    }
    // An operand's part of one line, as one word to shuffle.
    PORTABLE uint64_t packed(int strip) const {
        uint64_t bits = 0;
        for (int step = 0; step < steps; step += run) {
            uint64_t part = 0;
            __builtin_memcpy(&part, &x[index(strip, step)], run * sizeof(x[0]));
            bits |= part << 32 * (step / run);
        }
        if (std::is_same_v<Type, precision::tf32>) bits &= 0xffffe000ffffe000;  // tensor cores ignore the other bits  //? precision
        return bits;
    }
    using sum_type = std::conditional_t<std::is_integral_v<Type>, int, std::conditional_t<std::is_same_v<Type, double>, double, float>>;
    PORTABLE static sum_type unpacked(uint64_t bits, int step) {
        storage_element_type value;
        bits >>= 8 * sizeof value * step;
        return __builtin_memcpy((void *)&value, &bits, sizeof value), sum_type(value);
    }
};

template <class Fragment> PORTABLE void fill_fragment(Fragment &tile, const typename Fragment::storage_element_type &value) {  //? fill_fragment
    for (auto &element : tile.x) element = value;  //? fill_fragment
}  //? fill_fragment
PORTABLE inline float __float_to_tf32(float value) {  //? __float_to_tf32
    uint32_t bits;  //? __float_to_tf32
    __builtin_memcpy(&bits, &value, sizeof bits);  //? __float_to_tf32
    bits = (value == value ? bits + 0x1000 : 0x7fffffff) & 0xffffe000;  // to the nearest, with ties away from zero  //? __float_to_tf32
    return __builtin_memcpy(&value, &bits, sizeof bits), value;  //? __float_to_tf32
}  //? __float_to_tf32
}  // namespace @WMMA

//: multiply_by_shuffles
// Adds the product of two fragments to this lane's sums, with no matrix unit. `read` gives another lane's word.
template <class Left, class Right, class Sum, int count, class Read>
PORTABLE void multiply_by_shuffles(Sum (&sums)[count], const Left &left, const Right &right, int lane, Read read) {
    if constexpr (Left::strips < Right::strips) multiply_by_shuffles(sums, right, left, lane, read);
    else for (int part = 0; part < 4; ++part) {
        uint64_t lines[Left::strips];
        for (int strip = 0; strip < Left::strips; ++strip) lines[strip] = read(left.packed(strip), lane / 4 * 4 + part);
#pragma unroll
        for (int j = 0; j < 2 * Right::strips; ++j) {
            const uint64_t other = read(right.packed(j / 2), lane % 4 * 8 + j % 2 * 4 + part);
            for (int strip = 0; strip < Left::strips; ++strip)
                for (int step = 0; step < Left::steps; ++step)
                    sums[(j / 2 * Left::strips + strip) * 2 + j % 2] += Left::unpacked(lines[strip], step) * Right::unpacked(other, step);
        }
    }
}

//: add_to_fragment
// Integers wrap, unless they are to saturate.
template <class Result, class Addend, class Sum, int count>
PORTABLE void add_to_fragment(Result &result, const Addend &addend, const Sum (&sums)[count], bool saturate) {
    for (int i = 0; i < count; ++i)
        if constexpr (std::is_integral_v<Sum>) {
            const int64_t whole = int64_t(sums[i]) + addend.x[i];
            result.x[i] = saturate && whole > INT32_MAX ? INT32_MAX : saturate && whole < INT32_MIN ? INT32_MIN : int(whole);
        } else result.x[i] = sums[i] + Sum(addend.x[i]);
}
