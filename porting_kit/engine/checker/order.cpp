// Happens-before among the threads of a launch: by barriers, by a warp's meetings, and by fences with atomics.
// Earlier launches precede everything.
#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>
#include <utility>

#include "checker.h"
#include "sub_group_order.h"

namespace pk::check {
namespace {

// How much of each location's history a thread has seen.
using Seen = std::map<const void *, size_t>;

// What a thread hands on by an atomic after a fence: its own work up to the fence, and that of its block and its warp
// up to their last barrier and meeting.
struct Release {
    size_t index;
    uint16_t thread;
    uint32_t fence_time, barrier_time, warp_time;
    uint32_t device_time;  // other blocks get only what came before this
    bool is_fenced;
    uint32_t time;                     // of its block. None of the others is later
    std::vector<uint32_t> lane_times;  // if only some lanes met last: up to when it knows of each
};

struct History {
    size_t length = 0;
    std::unordered_map<uint32_t, std::vector<Release>> by_block;
    // What releasers had themselves observed of other locations: by a release's index, each length that was a new most.
    std::map<const void *, std::map<size_t, size_t>> inherited;
};

struct WarpClock {
    uint32_t all = 0;             // of the last meeting of all its lanes
    std::vector<uint32_t> pairs;  // [lane][other]: up to when `lane` knows of `other`. Empty if all met last
    Seen observed;
    std::set<const void *> exchanged;
    std::optional<SubGroupOrder> by_fences;  // once a lane of SYCL's has released
};

// What a reader has seen by atomics, and how much of that its fences have acquired, by their scope.
struct Reader {
    Seen unfenced, in_block, in_device;
};

struct BlockClock {
    uint32_t threads = 0;
    bool fenced = false;
    uint32_t device_fence_time = 0;  // of the latest by any of its threads
    WarpClock warps[most_warps];
    uint32_t fence_times[most_threads];
    Seen observed;
    std::unordered_map<unsigned, Reader> readers;  // since the last barrier
    Reader all;                                    // up to it
};

uint32_t launch_first = 2, next_free = 2, launch_blocks = 1;
auto &histories = *new std::unordered_map<const void *, History>;
auto &last_releases = *new std::unordered_map<uint32_t, uint32_t>;  // by block, the time
auto &closures = *new std::map<Seen, Seen>;                         // which later releases do not change
thread_local BlockClock clock;

unsigned lanes() { return warp_lanes(); }

// A port is only blamed for lacking an acquire that its original has. So in doubt the port has one, as when
// another lane fences, and the original does not.
unsigned reader_of(unsigned thread) { return dialect() == Dialect::cuda ? thread : thread / lanes(); }

void merge(Seen &into, const Seen &from) {
    for (const auto &[address, length] : from) into[address] = std::max(into[address], length);
}

// With all that those who released it had seen themselves.
Seen closure(Seen seen) {
    Seen followed;
    for (bool grew = true; std::exchange(grew, false);)
        for (const auto &[address, length] : seen) {
            const size_t to = length;
            if (std::exchange(followed[address], to) == to) continue;
            for (const auto &[other, lengths] : histories[address].inherited)
                if (const auto after = lengths.lower_bound(to); after != lengths.begin())
                    seen[other] = std::max(seen[other], std::prev(after)->second), grew = true;
        }
    return seen;
}

bool is_released_directly(const Seen &seen, const Stamp &earlier, bool needs_fence) {
    for (const auto &[address, length] : seen) {
        const History &history = histories[address];
        if (const auto own = history.by_block.find(earlier.block); own != history.by_block.end())
            for (auto release = own->second.rbegin(); release != own->second.rend() && earlier.time < release->time;
                 ++release) {
                const bool same_warp = release->thread / lanes() == earlier.thread / lanes();
                const bool has_met = same_warp && !release->lane_times.empty();
                const uint32_t until = std::max({release->barrier_time, same_warp ? release->warp_time : 0,
                                                 has_met ? release->lane_times[earlier.thread % lanes()] : 0,
                                                 release->thread == earlier.thread ? release->fence_time : 0});
                if (release->index < length && earlier.time < until && (release->is_fenced || !needs_fence) &&
                    (earlier.time < release->device_time || earlier.block == now.block))
                    return true;
            }
    }
    return false;
}

bool is_released_in(const Seen &seen, const Stamp &earlier, bool needs_fence) {
    if (is_released_directly(seen, earlier, needs_fence)) return true;
    if (closures.size() > most_warps) closures.clear();
    const auto [known, is_new] = closures.try_emplace(seen);
    if (is_new) known->second = closure(seen);
    return is_released_directly(known->second, earlier, needs_fence);
}

bool is_acquired_by(const Reader &reader, const Stamp &earlier) {
    return is_released_in(reader.in_device, earlier, true) ||
           (earlier.block == now.block && is_released_in(reader.in_block, earlier, true));
}

bool precedes_directly(const Stamp &earlier, unsigned thread, bool in_shared) {
    if (plainly_precedes(earlier, thread, in_shared) || is_of_async_copy(earlier)) return true;
    if (!in_one_warp(earlier, thread)) return false;
    const WarpClock &warp = clock.warps[thread / lanes()];
    return earlier.time < warp.all ||
           (!warp.pairs.empty() && earlier.time < warp.pairs[thread % lanes() * lanes() + earlier.thread % lanes()]);
}

bool is_within_sub_group(SubGroupOrder::Times SubGroupOrder::*times, const Stamp &earlier, unsigned thread) {
    const auto &order = clock.warps[thread / lanes()].by_fences;
    return order && in_one_warp(earlier, thread) && earlier.time < (*order.*times)[earlier.thread % lanes()];
}

bool is_handed_over(const Stamp &earlier, unsigned thread) {
    if (is_within_sub_group(&SubGroupOrder::observed, earlier, thread)) return true;
    const auto last = last_releases.find(earlier.block);
    if (last == last_releases.end() || earlier.time >= last->second) return false;
    return is_released_in(clock.warps[thread / lanes()].observed, earlier, false) ||
           is_released_in(clock.observed, earlier, false);
}

void acquire(bool whole_device) {
    if (histories.empty()) return;
    Reader &reader = clock.readers[reader_of(thread_rank())];
    Seen &acquired = whole_device ? reader.in_device : reader.in_block;
    merge(acquired, reader.unfenced), merge(acquired, clock.observed);
    if (whole_device) reader.unfenced.clear();
}

void release(const void *address, uint32_t fence_time, uint32_t device_time, bool is_fenced) {
    const unsigned thread = thread_rank();
    const WarpClock &warp = clock.warps[thread / lanes()];
    History &history = histories[address];
    std::vector<Release> &own = history.by_block[now.block];
    Release release{history.length, uint16_t(thread), fence_time, now.barrier_time,
                    warp.all,       device_time,      is_fenced,  now.time};
    if (!warp.pairs.empty()) {
        const auto row = warp.pairs.begin() + thread % lanes() * lanes();
        release.lane_times.assign(row, row + lanes());
    }
    if (warp.by_fences) {
        release.lane_times.resize(lanes());
        for (unsigned lane = 0; lane < lanes(); ++lane)
            release.lane_times[lane] = std::max(release.lane_times[lane], warp.by_fences->relayed[lane]);
    }
    const auto key = [](const Release &r) {
        return std::tie(r.thread, r.fence_time, r.barrier_time, r.warp_time, r.device_time, r.lane_times);
    };
    if (!own.empty() && key(own.back()) == key(release)) return;
    own.push_back(release), last_releases[now.block] = now.time;
    Seen known = clock.observed;
    merge(known, warp.observed), known.erase(address);
    for (const auto &[other, length] : known)
        if (auto &lengths = history.inherited[other]; lengths.empty() || lengths.rbegin()->second < length)
            lengths[history.length] = length;
    ++history.length;
}

}  // namespace

__thread Now now;

bool is_of_this_launch(const Stamp &stamp) { return stamp.block >= launch_first; }

uint64_t block_of(const Stamp &stamp) { return (stamp.block - launch_first) % launch_blocks; }

bool in_one_warp(const Stamp &earlier, unsigned thread) {
    return earlier.block == now.block && earlier.thread / lanes() == thread / lanes();
}

bool precedes(const Stamp &earlier, unsigned thread, bool in_shared) {
    return precedes_directly(earlier, thread, in_shared) || is_handed_over(earlier, thread);
}

Ordering ordering(const Stamp &earlier, unsigned thread, bool in_shared) {
    if (precedes_directly(earlier, thread, in_shared)) return Ordering::direct;
    if (!is_handed_over(earlier, thread)) return Ordering::none;
    const bool is_acquired = is_within_sub_group(&SubGroupOrder::acquired, earlier, thread) ||
                             is_acquired_by(clock.readers[reader_of(thread)], earlier) ||
                             is_acquired_by(clock.all, earlier);
    return is_acquired ? Ordering::acquired : Ordering::unacquired;
}

void order_launch(const Launch &launch) {
    launch_blocks = launch.grid.x * launch.grid.y * launch.grid.z;
    launch_first = next_free, next_free += launch_blocks;
    histories.clear(), last_releases.clear(), closures.clear();
}

void order_block(const Launch &launch, uint64_t block) {
    const uint32_t number = launch_first + block;
    now = {&launch, number, number, 0, launch_first};
    clock.threads = launch.block.x * launch.block.y * launch.block.z;
    clock.observed.clear(), clock.readers.clear(), clock.all = {};
    clock.fenced = false, clock.device_fence_time = 0;
    for (unsigned warp = 0; warp * lanes() < clock.threads; ++warp) clock.warps[warp] = {};
}

void order_barrier() {
    now.barrier_time = ++now.time;
    for (int space : {0, 1})
        if (!std::exchange(now.unfenced[space], false)) now.fenced_time[space] = now.time;
    for (unsigned warp = 0; warp * lanes() < clock.threads; ++warp)
        merge(clock.observed, clock.warps[warp].observed), clock.warps[warp].observed.clear();
    for (const auto &[index, reader] : clock.readers)
        merge(clock.all.in_block, reader.in_block), merge(clock.all.in_device, reader.in_device);
    if (!clock.readers.empty()) clock.readers.clear();
}

void order_grid_barrier() {
    now.block += launch_blocks, now.launch_base += launch_blocks;
    next_free = std::max(next_free, now.launch_base + launch_blocks);
}

void order_meeting(int index, uint64_t met) {
    WarpClock &warp = clock.warps[index];
    const unsigned width = lanes(), size = std::min(width, clock.threads - index * width);
    ++now.time;
    if (unsigned(__builtin_popcountll(met)) == size) return warp.all = now.time, warp.pairs.clear();
    warp.pairs.resize(width * width);
    uint32_t joined[64] = {};
    for (uint64_t rest = met; rest; rest &= rest - 1)
        for (unsigned other = 0; other < width; ++other)
            joined[other] = met >> other & 1
                                ? now.time
                                : std::max(joined[other], warp.pairs[__builtin_ctzll(rest) * width + other]);
    for (uint64_t rest = met; rest; rest &= rest - 1)
        std::copy_n(joined, width, &warp.pairs[__builtin_ctzll(rest) * width]);
}

void order_sub_group_fence(bool acquires, bool releases) {
    const unsigned thread = thread_rank();
    auto &order = clock.warps[thread / lanes()].by_fences;
    if (order && acquires) order->acquired = order->observed;
    if (releases) (order ? *order : order.emplace()).fenced[thread % lanes()] = ++now.time;
}

void order_fence(bool whole_device, bool acquires, bool releases) {
    if (dialect() == Dialect::sycl) order_sub_group_fence(acquires, releases);
    if (auto &order = clock.warps[thread_rank() / lanes()].by_fences; order && releases)
        order->relayed = order->observed;
    if (acquires) acquire(whole_device);
    if (!releases) return;
    if (!clock.fenced) std::fill_n(clock.fence_times, clock.threads, 0);
    clock.fenced = true, clock.fence_times[thread_rank()] = ++now.time;
    if (whole_device) clock.device_fence_time = now.time;
}

void synchronise(const void *address, uint32_t traits, uint64_t value) {
    const unsigned thread = thread_rank();
    WarpClock &warp = clock.warps[thread / lanes()];
    if (const auto found = histories.find(address); found != histories.end() && traits & Site::reads)
        warp.observed[address] = clock.readers[reader_of(thread)].unfenced[address] = found->second.length;
    if (warp.by_fences && traits & Site::reads) warp.by_fences->read(address);
    if (!(traits & Site::writes)) return;
    if (warp.by_fences) warp.by_fences->write(address, thread % lanes());
    // Textbooks' locks have no fence. An exchange back to 0, of what the warp has exchanged, is taken for an unlock.
    if (traits & Site::exchanges && value) warp.exchanged.insert(address);
    if (clock.fenced) release(address, clock.fence_times[thread], clock.device_fence_time, true);
    if (traits & Site::exchanges && !value && warp.exchanged.count(address))
        release(address, ++now.time, UINT32_MAX, false);
}

}  // namespace pk::check
