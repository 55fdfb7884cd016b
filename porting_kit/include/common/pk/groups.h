// Cooperative groups: the grid, the block, tiles, and groups of lanes within a warp.
#pragma once

namespace cooperative_groups {
#ifdef __CUDA__

extern "C" __device__ void pk_grid_barrier();

// The whole block, or the lanes that `lanes_` names.
class thread_group {
public:
    __device__ explicit thread_group(unsigned long long lanes) : lanes_(lanes) {}
    __device__ void sync() const { lanes_ ? void(pk_meet_mask(lanes_, pk::as_barrier)) : __syncthreads(); }
    __device__ unsigned size() const { return lanes_ ? __popcll(lanes_) : block_size(); }
    __device__ unsigned thread_rank() const {
        return lanes_ ? __popcll(lanes_ & ((1ull << pk_lane()) - 1)) : block_rank();
    }
#ifndef __HIPCC__
    __device__ unsigned num_threads() const { return size(); }
#endif

    __device__ static unsigned long long tile_lanes(unsigned count) {
        return (~0ull >> (64 - count)) << (pk_lane() & -count);
    }

protected:
    __device__ static unsigned block_size() { return blockDim.x * blockDim.y * blockDim.z; }
    __device__ static unsigned block_rank() {
        return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    }
    unsigned long long lanes_;
};

class thread_block : public thread_group {
public:
    __device__ thread_block() : thread_group(0) {}
    __device__ static void sync() { __syncthreads(); }
    __device__ static unsigned size() { return block_size(); }
    __device__ static unsigned thread_rank() { return block_rank(); }
    __device__ static dim3 group_index() { return blockIdx; }
    __device__ static dim3 thread_index() { return threadIdx; }
    __device__ static dim3 group_dim() { return blockDim; }
#ifndef __HIPCC__
    __device__ static unsigned num_threads() { return block_size(); }
    __device__ static dim3 dim_threads() { return blockDim; }
#endif
};

class coalesced_group : public thread_group {
public:
    using thread_group::thread_group;
    template <class T> __device__ T shfl(T value, unsigned rank) const {
        unsigned long long rest = lanes_;
        for (rank %= size(); rank; --rank) rest &= rest - 1;
        T result = value;
        for (size_t at = 0; at < sizeof value; at += 8) {
            const size_t bytes = sizeof value - at < 8 ? sizeof value - at : 8;
            unsigned long long bits = 0;
            __builtin_memcpy(&bits, reinterpret_cast<char *>(&value) + at, bytes);
            pk_meet_mask(lanes_, bits);
            bits = pk_lane_value(__builtin_ctzll(rest));
            __builtin_memcpy(reinterpret_cast<char *>(&result) + at, &bits, bytes);
        }
        return result;
    }
    template <class T> __device__ T shfl_up(T value, unsigned delta) const {
        return shfl(value, thread_rank() - (delta <= thread_rank() ? delta : 0));
    }
    template <class T> __device__ T shfl_down(T value, unsigned delta) const {
        return shfl(value, thread_rank() + (delta < size() - thread_rank() ? delta : 0));
    }
    __device__ PK_LANE_MASK ballot(int predicate) const {
        const unsigned long long met = pk_meet_mask(lanes_, predicate != 0), votes = met & pk_lane_votes();
        PK_LANE_MASK packed = 0, bit = 1;
        for (unsigned long long rest = lanes_; rest; rest &= rest - 1, bit <<= 1)
            packed |= votes & rest & -rest ? bit : 0;
        return packed;
    }
    __device__ int any(int predicate) const { return ballot(predicate) != 0; }
    __device__ int all(int predicate) const { return ballot(!predicate) == 0; }

private:
    __device__ coalesced_group with_label(unsigned long long label) const {
        unsigned long long same = 0;
        for (unsigned long long rest = pk_meet_mask(lanes_, label); rest; rest &= rest - 1)
            same |= pk_lane_value(__builtin_ctzll(rest)) == label ? rest & -rest : 0;
        return coalesced_group(same);
    }
    friend __device__ coalesced_group binary_partition(const coalesced_group &, bool);
    template <class Label> friend __device__ coalesced_group labeled_partition(const coalesced_group &, Label);
};

template <unsigned count, class Parent = void, bool is_wide = (count > 8 * sizeof(PK_LANE_MASK))>
class thread_block_tile : public coalesced_group {
    static_assert(!is_wide && !(count & (count - 1)), "a tile must be a warp or part of one");

public:
    __device__ thread_block_tile(unsigned rank, unsigned size)
        : coalesced_group(tile_lanes(count)), rank_(rank), size_(size) {}
    template <class Other>
    __device__ thread_block_tile(const thread_block_tile<count, Other> &other)
        : thread_block_tile(other.meta_group_rank(), other.meta_group_size()) {}
    __device__ static constexpr unsigned size() { return count; }
    __device__ static unsigned thread_rank() { return block_rank() % count; }
    __device__ unsigned meta_group_rank() const { return rank_; }
    __device__ unsigned meta_group_size() const { return size_; }
    template <class T> __device__ T shfl_xor(T value, unsigned bits) const { return shfl(value, thread_rank() ^ bits); }
#ifndef __HIPCC__
    __device__ static constexpr unsigned num_threads() { return count; }
#endif

private:
    unsigned rank_, size_;
};

#ifndef __HIPCC__
// See engine/runtime/wide_tiles.cpp.
extern "C" {
__device__ unsigned pk_tile_arrive(unsigned count, const void *value, unsigned bytes);
__device__ int pk_tile_has_met(unsigned count, unsigned meeting);
__device__ void pk_tile_value(unsigned count, unsigned meeting, unsigned rank, void *value, unsigned bytes);
}

// A tile of several warps.
template <unsigned count, class Parent> class thread_block_tile<count, Parent, true> {
    static_assert(count <= 1024 && !(count & (count - 1)), "a tile's size must be a power of two, up to 1024");

public:
    __device__ thread_block_tile(unsigned rank, unsigned size) : rank_(rank), size_(size) {}
    template <class Other>
    __device__ thread_block_tile(const thread_block_tile<count, Other> &other)
        : thread_block_tile(other.meta_group_rank(), other.meta_group_size()) {}
    __device__ static constexpr unsigned size() { return count; }
    __device__ static constexpr unsigned num_threads() { return count; }
    __device__ static unsigned thread_rank() { return thread_block::thread_rank() % count; }
    __device__ unsigned meta_group_rank() const { return rank_; }
    __device__ unsigned meta_group_size() const { return size_; }
    __device__ void sync() const { gather(0); }
    template <class T> __device__ T shfl(T value, unsigned rank) const { return gather(value)(rank); }
    __device__ int any(int predicate) const {
        const auto of_rank = gather(thread_block_tile<32>(0, 1).any(predicate));
        for (unsigned rank = 0; rank < count; rank += 32)
            if (of_rank(rank)) return true;
        return false;
    }
    __device__ int all(int predicate) const { return !any(!predicate); }

    // The engine's own. Waits for the whole tile, and returns a function that gives any of its threads' values.
    template <class T> __device__ static auto gather(T value) {
        static_assert(sizeof(T) <= 32, "a tile exchanges values of up to 32 bytes");
        const unsigned meeting = pk_tile_arrive(count, &value, sizeof value);
        while (!pk_tile_has_met(count, meeting)) pk_spin();
        return [meeting, value](unsigned rank) {
            T theirs = value;
            return pk_tile_value(count, meeting, rank, &theirs, sizeof theirs), theirs;
        };
    }

private:
    unsigned rank_, size_;
};

// What such tiles need before compute capability 8.0.
template <unsigned most_threads = 1024> struct block_tile_memory {};
template <unsigned most_threads> __device__ thread_block this_thread_block(block_tile_memory<most_threads> &) {
    return {};
}

template <class Label> __device__ coalesced_group labeled_partition(const coalesced_group &parent, Label label) {
    static_assert(std::is_integral_v<Label> || std::is_pointer_v<Label>, "a label must be an integer or a pointer");
    return parent.with_label((unsigned long long)label);
}
#endif
__device__ inline coalesced_group binary_partition(const coalesced_group &parent, bool side) {
    return parent.with_label(side);
}

class grid_group {
public:
    __device__ void sync() const {
        __syncthreads();
        if (thread_block::thread_rank() == 0) pk_grid_barrier();
        __syncthreads();
    }
    __device__ bool is_valid() const { return true; }
    __device__ unsigned long long size() const {
        return 1ull * gridDim.x * gridDim.y * gridDim.z * thread_block::size();
    }
    __device__ unsigned long long thread_rank() const {
        const unsigned long long block = (1ull * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
        return block * thread_block::size() + thread_block::thread_rank();
    }
#ifndef __HIPCC__
    __device__ unsigned long long num_threads() const { return size(); }
    __device__ unsigned long long num_blocks() const { return size() / thread_block::size(); }
    __device__ unsigned long long block_rank() const { return thread_rank() / thread_block::size(); }
#endif
};

__device__ inline thread_block this_thread_block() { return {}; }
__device__ inline grid_group this_grid() { return {}; }
__device__ inline coalesced_group coalesced_threads() { return coalesced_group(pk_meet_active(0, 0)); }
template <unsigned count, class Parent>
__device__ thread_block_tile<count, Parent> tiled_partition(const Parent &parent) {
#ifdef __HIPCC__
    static_assert(std::is_same_v<Parent, thread_block>,
                  "ROCm 6 divides only a thread_block into tiles of a fixed size");
#endif
    return {parent.thread_rank() / count, (parent.size() + count - 1) / count};
}
__device__ inline thread_group tiled_partition(const thread_group &, unsigned count) {
    return thread_group(thread_group::tile_lanes(count));
}
template <class Group> __device__ void sync(const Group &group) { group.sync(); }

#endif
}  // namespace cooperative_groups
