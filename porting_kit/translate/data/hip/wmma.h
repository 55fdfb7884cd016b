// wmma's functions of a warp, over ../fragments.h.

//: lane_pair items_of_pairs
// Lanes `first` and `first + stride` each hold two items. This gives item `which` of both, in two shuffles and not four.
template <class Item> struct lane_pair { Item of[2]; };
template <class Item> __device__ lane_pair<Item> items_of_pairs(Item zero, Item one, bool which, int first, int stride) {
    const bool side = __lane_id() & stride;
    const Item straight = __shfl(side ? one : zero, first + stride * which), crossed = __shfl(side ? zero : one, first + stride * !which);
    return {{which ? crossed : straight, which ? straight : crossed}};
}

//: matrix_vector
// The operands of AMD's matrix instructions.
#ifdef __AMDGCN__
template <class Type, int count> using matrix_vector = Type __attribute__((ext_vector_type(count)));
#endif

//: mfma_product multiply_by_mfma
#if defined(__gfx90a__) || defined(__gfx942__)
// CDNA's product of 16 x 16, for which each of 64 lanes holds a quarter of a row and of a column.
template <class Type> __device__ auto mfma_product(uint64_t row, uint64_t column) {
    if constexpr (std::is_same_v<Type, __half>) {  //? wmma-half
        using Part = matrix_vector<_Float16, 4>;  //? wmma-half
        return __builtin_amdgcn_mfma_f32_16x16x16f16(__builtin_bit_cast(Part, row), __builtin_bit_cast(Part, column), {}, 0, 0, 0);  //? wmma-half
    }  //? wmma-half
    if constexpr (std::is_same_v<Type, __hip_bfloat16>) {  //? wmma-bfloat16
        using Part = matrix_vector<short, 4>;  //? wmma-bfloat16
        return __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(__builtin_bit_cast(Part, row), __builtin_bit_cast(Part, column), {}, 0, 0, 0);  //? wmma-bfloat16
    }  //? wmma-bfloat16
    if constexpr (std::is_same_v<Type, @WMMA::precision::tf32>) {  //? precision
        const auto low = __builtin_amdgcn_mfma_f32_16x16x4f32(__uint_as_float(row), __uint_as_float(column), {}, 0, 0, 0);  //? precision
        return __builtin_amdgcn_mfma_f32_16x16x4f32(__uint_as_float(row >> 32), __uint_as_float(column >> 32), low, 0, 0, 0);  //? precision
    }  //? precision
    if constexpr (std::is_same_v<Type, signed char>) {  //? wmma-int8
#ifdef __gfx90a__  //? wmma-int8
        return __builtin_amdgcn_mfma_i32_16x16x16i8(row, column, {}, 0, 0, 0);  //? wmma-int8
#else  //? wmma-int8
        return __builtin_amdgcn_mfma_i32_16x16x32_i8(row, column, {}, 0, 0, 0);  //? wmma-int8
#endif  //? wmma-int8
    }  //? wmma-int8
    if constexpr (std::is_same_v<Type, unsigned char>) {  // MFMA's bytes are signed, so each factor is (x - 128) - (-128)  //? wmma-int8
        constexpr auto product = mfma_product<std::make_signed_t<Type>>;  //? wmma-int8
        constexpr uint64_t bias = 0x80808080;  //? wmma-int8
        return product(row ^ bias, column ^ bias) - product(row ^ bias, bias) - product(bias, column ^ bias) + 16 * 128 * 128;  //? wmma-int8
    }  //? wmma-int8
}
// The wavefront multiplies the tiles of both its warps. It computes their transposes, with the columns in an order that
// leaves together the four sums that a lane of the warp holds of each row.
template <class Left, class Right, class Sum> __device__ bool multiply_by_mfma(Sum (&sums)[8], const Left &left, const Right &right) {
    if (__ballot(true) != ~0ull) return false;  // MFMA needs all lanes, and one warp is idle
#ifdef __gfx90a__  // which flushes subnormal factors of 16 bits, and subnormal sums
    if constexpr (sizeof left.x[0] == 2)
        for (int i = 0; i < 8; ++i)
            for (const float size : {fabsf(left.x[i]), fabsf(right.x[i])})
                if (__any(size > 0 && size < (std::is_same_v<typename Left::element_type, __half> ? 0x1p-14f : 0x1p-56f))) return false;
#endif
    const int lane = __lane_id(), quarter = lane / 16;
    const auto rows = items_of_pairs(left.packed(0), left.packed(1), lane & 8, lane % 8 * 4 + quarter, 32);
    const auto columns = items_of_pairs(right.packed(0), right.packed(1), lane & 2, (lane & 12) * 2 + lane % 2 * 4 + quarter, 32);
    const auto low = mfma_product<typename Left::element_type>(columns.of[0], rows.of[0]);
    const auto high = mfma_product<typename Left::element_type>(columns.of[1], rows.of[1]);
    for (int j = 0; j < 4; ++j) {
        const auto own = items_of_pairs<Sum>(low[j], high[j], lane & 32, lane % 4 * 16 + lane % 32 / 4, 8);
        sums[j / 2 * 4 + j % 2] = own.of[0], sums[j / 2 * 4 + j % 2 + 2] = own.of[1];
    }
    return true;
}
#endif

//: whole_line multiply_by_wmma
#ifdef __GFX11__
// RDNA 3 multiplies tiles of 16 x 16 whose lanes each hold a whole row and a whole column.
template <class Line, class Fragment> __device__ Line whole_line(const Fragment &tile, bool strip, int line) {
    using Part = std::conditional_t<sizeof(Line) == 32, uint64_t, uint32_t>;
    const Part zero = tile.packed(0), one = tile.packed(1);
    const lane_pair<Part> parts[] = {items_of_pairs(zero, one, strip, 4 * line, 1), items_of_pairs(zero, one, strip, 4 * line + 2, 1)};
    return __builtin_bit_cast(Line, parts);
}
// It computes the transpose, with the columns in an order that leaves together the four sums that a lane holds of each row.
template <class Left, class Right, class Sum> __device__ bool multiply_by_wmma(Sum (&sums)[8], const Left &left, const Right &right) {
    using Type = typename Left::element_type;
    using Line = std::conditional_t<sizeof(Type) == 1, matrix_vector<int, 4>, matrix_vector<short, 16>>;
    const int lane = __lane_id();
    const Line row = whole_line<Line>(left, lane & 8, lane % 8);
    const Line column = whole_line<Line>(right, lane & 4, lane % 2 * 4 + (lane & 8) / 4 + (lane & 2) / 2);
    matrix_vector<Sum, 8> product = {};
    using Halves = matrix_vector<_Float16, 16>;  //? wmma-half
    if constexpr (std::is_same_v<Type, __half>) product = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(Halves(column), Halves(row), product);  //? wmma-half
    if constexpr (std::is_same_v<Type, __hip_bfloat16>) product = __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32(column, row, product);  //? wmma-bfloat16
    if constexpr (sizeof(Type) == 1)  //? wmma-int8
        product = __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32(std::is_signed_v<Type>, column, std::is_signed_v<Type>, row, product, false);  //? wmma-int8
    for (int j = 0; j < 4; ++j) {
        const auto own = items_of_pairs<Sum>(product[j], product[j + 4], lane & 1, (lane & 2) * 8 + lane / 4, 8);
        sums[j / 2 * 4 + j % 2] = own.of[0], sums[j / 2 * 4 + j % 2 + 2] = own.of[1];
    }
    return true;
}
#endif

//: wmma_functions
// Tensor cores' loads, stores and products, for warps of 32 lanes in a wavefront of either width.
namespace @WMMA {
template <class Fragment>
__device__ void load_matrix_sync(Fragment &tile, const typename Fragment::storage_element_type *memory, unsigned stride,
                                 layout_t order = Fragment::layout) {
    warp_barrier();
    tile.load(__lane_id() % warp_lanes, memory, stride, order);
    warp_barrier();
}

template <class Fragment>
__device__ void store_matrix_sync(typename Fragment::element_type *memory, const Fragment &tile, unsigned stride, layout_t order) {
    warp_barrier();
    tile.store(__lane_id() % warp_lanes, memory, stride, order);
    warp_barrier();
}

template <class Result, class Left, class Right, class Addend>
__device__ void mma_sync(Result &result, const Left &left, const Right &right, const Addend &addend, bool saturate = false) {
    typename Left::sum_type sums[Result::num_elements] = {};
    bool done = false;  //? matrix-units
#if defined(__gfx90a__) || defined(__gfx942__)  //? matrix-units
    if constexpr (Left::strips == 2) done = multiply_by_mfma(sums, left, right);  //? matrix-units
#elif defined(__GFX11__)  //? matrix-units
    if constexpr (Left::strips == 2 && Left::steps == 4) done = multiply_by_wmma(sums, left, right);  //? matrix-units
#endif  //? matrix-units
    const auto read = [](uint64_t word, int source) { return __shfl(word, source, warp_lanes); };
    if (!done) multiply_by_shuffles(sums, left, right, __lane_id() % warp_lanes, read);  //? matrix-units
    multiply_by_shuffles(sums, left, right, __lane_id() % warp_lanes, read);  //? !matrix-units
    add_to_fragment(result, addend, sums, saturate);
}
}  // namespace @WMMA
