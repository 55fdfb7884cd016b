// Cooperative groups beyond the thread block.

//: any_group
// The work-group or, if `lanes` is not 0, a run of that many lanes of a sub-group.
struct any_group {
    sycl::nd_item<@RANK> item;  //? !flat-blocks
    shaped_item item;  //? flat-blocks
    unsigned lanes = 0;
    unsigned size() const { return lanes ? lanes : item.get_group().get_local_linear_range(); }
    unsigned num_threads() const { return size(); }  //? num_threads
    unsigned thread_rank() const { return item.get_local_linear_id() % size(); }
    void sync() const { lanes ? sycl::group_barrier(item.get_sub_group()) : sycl::group_barrier(item.get_group()); }
};

//: block_group
// The work-group, with the members of CUDA's thread_block.
struct block_group : any_group {
    void sync() const { sycl::group_barrier(item.get_group()); }
    dim3 thread_index() const { return dim3(item.get_local_id(2), item.get_local_id(1), item.get_local_id(0)); }  //? thread_index
    dim3 group_index() const { return dim3(item.get_group(2), item.get_group(1), item.get_group(0)); }  //? group_index
    dim3 group_dim() const { return dim3(item.get_local_range(2), item.get_local_range(1), item.get_local_range(0)); }  //? group_dim
    dim3 dim_threads() const { return dim3(item.get_local_range(2), item.get_local_range(1), item.get_local_range(0)); }  //? dim_threads
};

//: lane_tile tile_of
// `count` neighbouring lanes of a sub-group. All of the sub-group's tiles must make each call together.
template <unsigned count, class = void> struct lane_tile : any_group {  //? !wide-tiles
template <unsigned count, class = void, bool is_wide = (count > 32)> struct lane_tile : any_group {  //? wide-tiles
    static_assert(count <= 32, "a tile of several warps needs a block_tile_memory, or a size that is no template's parameter");  //? !wide-tiles open-tile-sizes
    unsigned parent_rank, parent_size;
    static constexpr unsigned size() { return count; }
    static constexpr unsigned num_threads() { return count; }  //? num_threads
    unsigned thread_rank() const { return item.get_local_linear_id() % count; }
    unsigned meta_group_rank() const { return parent_rank / count; }  //? meta_group_rank
    unsigned meta_group_size() const { return (parent_size + count - 1) / count; }  //? meta_group_size
    void sync() const { sycl::group_barrier(item.get_sub_group()); }
    template <class Type> Type shfl(Type value, unsigned rank) const {
        return read_lane(item.get_sub_group(), value, int(rank % count) - int(thread_rank()));
    }
    template <class Type> Type shfl_up(Type value, unsigned delta) const { return shfl(value, thread_rank() - (delta <= thread_rank() ? delta : 0)); }  //? shfl_up
    template <class Type> Type shfl_down(Type value, unsigned delta) const { return shfl(value, thread_rank() + (delta < count - thread_rank() ? delta : 0)); }  //? shfl_down
    template <class Type> Type shfl_xor(Type value, unsigned bits) const { return shfl(value, thread_rank() ^ bits); }  //? shfl_xor
    unsigned ballot(bool vote) const { return warp_ballot(item, vote) >> (item.get_local_linear_id() % warp_lanes & -count) & ~0u >> (32 - count); }  //? tile-votes
    int any(bool vote) const { return ballot(vote) != 0; }  //? tile-votes
    int all(bool vote) const { return ballot(!vote) == 0; }  //? tile-votes
};
// A tile of several warps uses the work-group's barrier, so all the work-group's tiles must make each call together.  //? wide-tiles
template <unsigned count> struct lane_tile<count, void, true> : any_group {  //? wide-tiles
    unsigned parent_rank, parent_size;  //? wide-tiles
    static constexpr unsigned size() { return count; }  //? wide-tiles
    static constexpr unsigned num_threads() { return count; }  //? wide-tiles num_threads
    unsigned meta_group_rank() const { return parent_rank / count; }  //? wide-tiles meta_group_rank
    unsigned meta_group_size() const { return parent_size / count; }  //? wide-tiles meta_group_size
    void sync() const { sycl::group_barrier(item.get_group()); }  //? wide-tiles
    template <class Type> Type shfl(Type value, unsigned rank) const {  //? wide-tiles
        auto &values = *sycl::ext::oneapi::group_local_memory_for_overwrite<Type[1024]>(item.get_group());  //? wide-tiles
        values[item.get_local_linear_id()] = value;  //? wide-tiles
        sync();  //? wide-tiles
        value = values[item.get_local_linear_id() - thread_rank() + rank % count];  //? wide-tiles
        return sync(), value;  //? wide-tiles
    }  //? wide-tiles
    int any(bool vote) const {  //? wide-tiles tile-votes
        for (unsigned bit = 1; bit < count; bit *= 2) vote |= shfl(vote, thread_rank() ^ bit);  //? wide-tiles tile-votes
        return vote;  //? wide-tiles tile-votes
    }  //? wide-tiles tile-votes
    int all(bool vote) const { return !any(!vote); }  //? wide-tiles tile-votes
};  //? wide-tiles
template <unsigned count, class Parent> lane_tile<count> tile_of(const Parent &parent) {
    return {{parent.item, count}, parent.thread_rank(), parent.size()};
}
inline any_group tile_of(const any_group &parent, unsigned count) { return {parent.item, count}; }  //? thread_group

//: lone_lane
// CUDA may group any lanes that happen to be together, down to one. SYCL 2020 cannot find them, so here it is always one.
struct lone_lane {
    static constexpr unsigned size() { return 1; }
    static constexpr unsigned num_threads() { return 1; }  //? num_threads
    static constexpr unsigned thread_rank() { return 0; }
    void sync() const {}
    template <class Type> Type shfl(Type value, unsigned) const { return value; }
    template <class Type> Type shfl_up(Type value, unsigned) const { return value; }  //? shfl_up
    template <class Type> Type shfl_down(Type value, unsigned) const { return value; }  //? shfl_down
    unsigned ballot(bool vote) const { return vote; }  //? tile-votes
    int any(bool vote) const { return vote; }  //? tile-votes
    int all(bool vote) const { return vote; }  //? tile-votes
};

//: lane_set
// Some lanes of a warp, which `lanes` names. All of the sub-group's lanes must make each call together.
struct lane_set {
    sycl::sub_group group;
    unsigned lanes;
    unsigned lane() const { return group.get_local_linear_id() % warp_lanes; }
    unsigned size() const { return sycl::popcount(lanes); }
    unsigned num_threads() const { return size(); }  //? num_threads
    unsigned thread_rank() const { return sycl::popcount(lanes & ((1u << lane()) - 1)); }
    void sync() const { sycl::group_barrier(group); }
    template <class Type> Type shfl(Type value, unsigned rank) const {
        unsigned rest = lanes;
        for (rank %= size(); rank; --rank) rest &= rest - 1;
        return read_lane(group, value, int(sycl::popcount(~rest & (rest - 1))) - int(lane()));
    }
    template <class Type> Type shfl_up(Type value, unsigned delta) const { return shfl(value, thread_rank() - (delta <= thread_rank() ? delta : 0)); }  //? shfl_up
    template <class Type> Type shfl_down(Type value, unsigned delta) const { return shfl(value, thread_rank() + (delta < size() - thread_rank() ? delta : 0)); }  //? shfl_down
    unsigned ballot(bool vote) const {  //? tile-votes
        unsigned votes = 0;  //? tile-votes
        for (unsigned rank = 0; rank < warp_lanes; ++rank) votes |= unsigned(shfl(int(vote), rank) && rank < size()) << rank;  //? tile-votes
        return votes;  //? tile-votes
    }  //? tile-votes
    int any(bool vote) const { return ballot(vote) != 0; }  //? tile-votes
    int all(bool vote) const { return ballot(!vote) == 0; }  //? tile-votes
};

//: lanes_together
// The lanes of this warp that take part. All of the sub-group's lanes must make the call, and an idle one is alone.
template <class Item> lane_set lanes_together(Item item, bool takes_part = true) {
    const unsigned lanes = warp_ballot(item, takes_part);
    return {item.get_sub_group(), takes_part ? lanes : 1u << item.get_sub_group().get_local_linear_id() % warp_lanes};
}

//: partition_by_label
// The lanes of a group that have the same label as this one.
template <class Label> lone_lane partition_by_label(lone_lane, Label, bool = true) { return {}; }  //? coalesced_threads !finds-lanes
template <class Label> lane_set partition_by_label(const lane_set &parent, Label label, bool takes_part = true) {  //? lane-sets
    unsigned same = 1u << parent.lane();  // one that takes no part is alone  //? lane-sets
    for (int other = 0; other < warp_lanes; ++other) {  //? lane-sets
        const bool is_alike = read_lane(parent.group, uint64_t(label), other - int(parent.lane())) == uint64_t(label);  //? lane-sets
        const bool is_there = read_lane(parent.group, takes_part ? int(parent.lane()) : -1, other - int(parent.lane())) == other;  //? lane-sets
        same |= unsigned(takes_part && is_there && is_alike) << other;  //? lane-sets
    }  //? lane-sets
    return {parent.group, same & parent.lanes};  //? lane-sets
}  //? lane-sets
template <unsigned count, class Label> lane_set partition_by_label(const lane_tile<count> &tile, Label label, bool takes_part = true) {  //? lane-sets
    const unsigned first = tile.item.get_local_linear_id() % warp_lanes & -count;  //? lane-sets
    return partition_by_label(lane_set{tile.item.get_sub_group(), ~0u >> (warp_lanes - count) << first}, label, takes_part);  //? lane-sets
}  //? lane-sets

//: partition_in_two
// The lanes of a group that are on the same side as this one.
template <class Group, class... Flag> auto partition_in_two(const Group &parent, bool side, Flag... takes_part) {
    return partition_by_label(parent, side, takes_part...);
}

//: sync_group
// Waits for a group of any kind.
template <class Group> void sync_group(const Group &group) { group.sync(); }

//: grid_counters
// How many work-groups wait at the grid's barrier, and how often it has opened.
inline sycl::ext::oneapi::experimental::device_global<unsigned[2]> grid_counters;

//: whole_grid
// All work-items of a launch. SYCL 2020 has no barrier for them, so one work-item of each group waits on a counter.
struct whole_grid {
    sycl::nd_item<@RANK> item;
    bool is_valid() const { return true; }  //? is_valid
    size_t size() const { return item.get_global_range().size(); }
    size_t num_threads() const { return size(); }  //? num_threads
    size_t num_blocks() const { return item.get_group_range().size(); }  //? num_blocks
    size_t block_rank() const { return item.get_group_linear_id(); }  //? block_rank
    size_t thread_rank() const { return item.get_group_linear_id() * item.get_local_range().size() + item.get_local_linear_id(); }
    void sync() const {  //? syncs-grid
        using counter = sycl::atomic_ref<unsigned, sycl::memory_order::acq_rel, sycl::memory_scope::device>;  //? syncs-grid
        sycl::group_barrier(item.get_group(), sycl::memory_scope::device);  //? syncs-grid
        if (item.get_group().leader()) {  //? syncs-grid
            const counter waiting(grid_counters[0]), opened(grid_counters[1]);  //? syncs-grid
            const unsigned before = opened.load();  //? syncs-grid
            if (++waiting == item.get_group_range().size()) waiting = 0, ++opened;  //? syncs-grid
            while (opened.load() == before) {}  //? syncs-grid
        }  //? syncs-grid
        sycl::group_barrier(item.get_group(), sycl::memory_scope::device);  //? syncs-grid
    }  //? syncs-grid
};
