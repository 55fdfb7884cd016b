// Barriers that count, and the functions of a warp.

//: count_in_group
template <class Item> int count_in_group(Item item, bool vote) {
    sycl::group_barrier(item.get_group());
    return sycl::reduce_over_group(item.get_group(), int(vote), sycl::plus<>());
}

//: SUB_GROUP_SIZE
#ifndef SUB_GROUP_SIZE
#ifdef __GFX9__  // AMD's GPUs with 64 lanes, where the warp functions work on each 32 apart
#define SUB_GROUP_SIZE 64
#else
#define SUB_GROUP_SIZE 32
#endif
#endif

//: has_warps
#include <cstdio>
#include <cstdlib>
#ifndef __LIBSYCL_MAJOR_VERSION  // DPC++ refuses a size of sub-group that the device lacks. Others ignore the request.
inline const bool has_warps = [] {
    for (size_t size : q.get_device().get_info<sycl::info::device::sub_group_sizes>())
        if (size != 32 && size != 64) std::fprintf(stderr, "This program needs sub-groups of 32 or 64, not %zu\n", size), std::exit(1);  //? !narrow-kernels
        if (size != 32) std::fprintf(stderr, "This program needs sub-groups of 32, not %zu\n", size), std::exit(1);  //? narrow-kernels
    return true;
}();
#endif

//: keep_all_lanes
// Without this, Intel's CPU compiler may skip the lanes that store nothing, though others read their values.
inline void keep_all_lanes() {
#ifdef __SPIR__
    sycl::atomic_fence(sycl::memory_order::acq_rel, sycl::memory_scope::sub_group);
#endif
}

//: read_lane
// Reads the lane `offset` away. A lane that would read past a partial sub-group keeps its own value.
template <class Type> Type read_lane(sycl::sub_group group, Type value, int offset) {
    const unsigned lane = group.get_local_linear_id(), source = lane + offset;
    keep_all_lanes();
    return sycl::select_from_group(group, value, source < group.get_local_linear_range() ? source : lane);
}

//: shuffle
template <class Item, class Type> auto shuffle(Item item, Type value, int source, int width = warp_lanes) {
    const int lane = item.get_sub_group().get_local_linear_id() % width;
    return read_lane(item.get_sub_group(), +value, (source & (width - 1)) - lane);
}

//: shuffle_up
template <class Item, class Type> auto shuffle_up(Item item, Type value, int delta, int width = warp_lanes) {
    const int lane = item.get_sub_group().get_local_linear_id() % width;
    return read_lane(item.get_sub_group(), +value, delta <= lane ? -delta : 0);
}

//: shuffle_down
template <class Item, class Type> auto shuffle_down(Item item, Type value, int delta, int width = warp_lanes) {
    const int lane = item.get_sub_group().get_local_linear_id() % width;
    return read_lane(item.get_sub_group(), +value, lane + delta < width ? delta : 0);
}

//: shuffle_xor
template <class Item, class Type> auto shuffle_xor(Item item, Type value, int bits, int width = warp_lanes) {
    const int lane = item.get_sub_group().get_local_linear_id() % warp_lanes;
    return read_lane(item.get_sub_group(), +value, (lane ^ bits) / width <= lane / width ? (lane ^ bits) - lane : 0);
}

//: warp_ballot
template <class Item> unsigned warp_ballot(Item item, bool vote, unsigned mask = ~0u) {
    const unsigned lane = item.get_sub_group().get_local_linear_id();
    keep_all_lanes();
    const uint64_t votes = sycl::reduce_over_group(item.get_sub_group(), uint64_t(vote) << lane, sycl::bit_or<>());
    return unsigned(votes >> (lane & warp_lanes)) & mask;
}

//: warp_any
template <class Item> int warp_any(Item item, bool vote, unsigned mask = ~0u) { return warp_ballot(item, vote, mask) != 0; }

//: warp_all
template <class Item> int warp_all(Item item, bool vote, unsigned mask = ~0u) { return warp_ballot(item, !vote, mask) == 0; }

//: warp_match
// The lanes that hold the same value as this one.
template <class Item, class Type> unsigned warp_match(Item item, Type value, unsigned mask) {
    unsigned same = 0;
    for (int lane = 0; lane < warp_lanes; ++lane) same |= unsigned(shuffle(item, value, lane) == value) << lane;
    return same & warp_ballot(item, true, mask);
}

//: reduce_over_warp
// A sub-group of 64 holds two warps.
template <class Type, class Operation> Type reduce_over_warp(sycl::sub_group group, Type value, Operation operation) {
    keep_all_lanes();
    if (group.get_max_local_range()[0] == warp_lanes) return sycl::reduce_over_group(group, value, operation);
    const bool upper = group.get_local_linear_id() >= warp_lanes;
    const Type none = sycl::known_identity_v<Operation, Type>, low = sycl::reduce_over_group(group, upper ? none : value, operation),
               high = sycl::reduce_over_group(group, upper ? value : none, operation);
    return upper ? high : low;
}

//: inclusive_scan_over_warp
// A sub-group of 64 holds two warps.
template <class Type, class Operation> Type inclusive_scan_over_warp(sycl::sub_group group, Type value, Operation operation) {
    keep_all_lanes();
    const Type low = sycl::inclusive_scan_over_group(group, value, operation);
    if (group.get_max_local_range()[0] == warp_lanes) return low;
    const bool upper = group.get_local_linear_id() >= warp_lanes;
    const Type high = sycl::inclusive_scan_over_group(group, upper ? value : sycl::known_identity_v<Operation, Type>, operation);
    return upper ? high : low;
}

//: warp_reduce
// Combines the values of the lanes that `mask` names.
template <class Item, class Type, class Operation> Type warp_reduce(Item item, unsigned mask, Type value, Operation operation) {
    if (sycl::all_of_group(item.get_sub_group(), mask == ~0u)) return reduce_over_warp(item.get_sub_group(), value, operation);
    const unsigned lanes = warp_ballot(item, true, mask);
    Type result = sycl::known_identity_v<Operation, Type>;
    for (int lane = 0; lane < warp_lanes; ++lane) {
        const Type theirs = shuffle(item, value, lane);
        if (lanes >> lane & 1) result = operation(result, theirs);
    }
    return result;
}

//: store_in_step
// A warp moves in step, and a sub-group need not: here every lane has read before any stores, and stores before any goes on.
template <class Item, class Type, class Value> void store_in_step(Item item, Type &target, Value value) {
    sycl::group_barrier(item.get_sub_group());
    target = value;
    sycl::group_barrier(item.get_sub_group());
}

//: store_in_step_if
// A store that only some lanes make. All wait, so that every lane has read before any stores.
template <class Item, class Read, class Store> void store_in_step_if(Item item, bool takes_part, Read read, Store store) {
    std::decay_t<decltype(read())> value{};
    if (takes_part) value = read();
    sycl::group_barrier(item.get_sub_group());
    if (takes_part) store(value);
    sycl::group_barrier(item.get_sub_group());
}
