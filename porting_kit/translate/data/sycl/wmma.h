// wmma's functions of a warp, over ../fragments.h.

//: matrix_lane
// A work-item's place in its warp, of which a sub-group may hold two. An idle one only joins the barriers and shuffles.
struct matrix_lane {
    sycl::sub_group group;
    int rank;
    bool active;
    template <class Item> matrix_lane(Item item, bool active = true)
        : group(item.get_sub_group()), rank(group.get_local_linear_id() % warp_lanes), active(active) {}
};

//: OUT_OF_LINE
// Intel's CPU compiler takes minutes over an unrolled kernel into which all of wmma's functions are inlined.
#ifdef __SPIR__
#define OUT_OF_LINE __attribute__((noinline))
#else
#define OUT_OF_LINE
#endif

//: wmma_functions
// Tensor cores' loads, stores and products, in portable SYCL.
namespace @WMMA {
template <class Fragment> OUT_OF_LINE
void load_matrix_sync(matrix_lane lane, Fragment &tile, const typename Fragment::storage_element_type *memory, unsigned stride,
                      layout_t order = Fragment::layout) {
    sycl::group_barrier(lane.group);
    if (lane.active) tile.load(lane.rank, memory, stride, order);
    sycl::group_barrier(lane.group);
}

template <class Fragment> OUT_OF_LINE
void store_matrix_sync(matrix_lane lane, typename Fragment::element_type *memory, const Fragment &tile, unsigned stride, layout_t order) {
    sycl::group_barrier(lane.group);
    if (lane.active) tile.store(lane.rank, memory, stride, order);
    sycl::group_barrier(lane.group);
}

template <class Result, class Left, class Right, class Addend> OUT_OF_LINE
void mma_sync(matrix_lane lane, Result &result, const Left &left, const Right &right, const Addend &addend, bool saturate = false) {
    typename Left::sum_type sums[Result::num_elements] = {};
    const auto read = [&](uint64_t word, int source) { return read_lane(lane.group, word, source - lane.rank); };
    multiply_by_shuffles(sums, lane.active ? left : Left{}, lane.active ? right : Right{}, lane.rank, read);
    if (lane.active) add_to_fragment(result, addend, sums, saturate);
}
}  // namespace @WMMA
