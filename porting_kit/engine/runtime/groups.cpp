// Runs one block as groups of lanes, in the form that engine/split writes: each group goes to the next barrier in turn.
#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>
#include <string>

#include "threads.h"

extern "C" {
extern __thread int pk_warp_size;
thread_local unsigned pk_group_waits;     // for so many barriers
thread_local unsigned pk_group_votes[2];  // at the barrier ahead, and at the one just passed
}

namespace pk {
namespace {

// What a group keeps across a barrier. It begins with the function that takes it up again.
struct Frame {
    void (**start)(void *);
    size_t bytes;
    uint64_t due;  // once the block has passed so many barriers
};
thread_local Frame frames[most_threads];
thread_local Frame *next_frame;

// In one run of a verification this many of each kernel's threads run on fibers, which show a race within a warp.
constexpr uint64_t threads_on_fibers = 1 << 16;

const char *why_not_split(const Launch &launch) {
    const Kernel &kernel = *launch.kernel;
    const unsigned lanes = warp_lanes();
    if (*kernel.why_not_split) return kernel.why_not_split;
    if (record::conditions().only_fibers || !kernel.masked[lanes == 64].width) return "they were asked for";
    if (launch.cooperative) return "its launch is cooperative";
    if (has_huge_allocation()) return "a buffer has 2 GB or more";
    const bool has_rows = launch.block.y * launch.block.z > 1;
    return kernel.by_warps && has_rows && launch.block.x % lanes ? "its warps span the rows of a block" : nullptr;
}

// As the first group of a reduction is, for most of its steps.
void run_alone(const Frame &frame, uint64_t passed) {
    for (pk_group_waits = frame.due - passed; pk_group_waits;) {
        pk_group_votes[1] = pk_group_waits == 1 ? pk_group_votes[0] : 0, pk_group_votes[0] = pk_group_waits = 0;
        (*frame.start)(frame.start);
    }
}

}  // namespace

bool is_in_a_frame(const void *address) {
    for (const Frame *frame = frames; frame != std::end(frames) && frame->start; ++frame)
        if (uintptr_t(address) - uintptr_t(frame->start) < frame->bytes) return true;
    return false;
}

uint64_t blocks_on_fibers(const Launch &launch, uint64_t blocks) {
    static auto &noted = *new std::set<std::pair<const Kernel *, const char *>>;
    static auto &spent = *new std::map<const Kernel *, uint64_t>;
    const char *why = why_not_split(launch);
    if (noted.emplace(launch.kernel, why).second)
        record::Entry("path").text("kernel", record::demangled(launch.kernel->mangled)).text("why", why ? why : "");
    if (why) return blocks;
    if (record::conditions().order != 1) return 0;
    const uint64_t threads = launch.block.x * launch.block.y * launch.block.z;
    uint64_t &so_far = spent[launch.kernel];
    const uint64_t count =
        std::min(blocks, std::max<uint64_t>(2, (threads_on_fibers - std::min(so_far, threads_on_fibers)) / threads));
    return so_far += count * threads, count;
}

const SplitForm &form_for(const Launch &launch) {
    const bool is_wide = pk_warp_size == 64;
    const SplitForm &full = launch.kernel->full[is_wide];
    return full.width && !(launch.block.x & (full.width - 1)) ? full : launch.kernel->masked[is_wide];
}

void run_groups(const Launch &launch, uint64_t seed) {
    const Extent block = launch.block;
    const SplitForm &form = form_for(launch);
    const unsigned width = form.width;
    const auto start = [&](unsigned x, unsigned y, unsigned z) {
        pk_group_waits = 0;
        form.run_group(launch.arguments, x, y, z, std::min(width, block.x - x));
        if (pk_group_waits) next_frame++->due = pk_group_waits;
    };
    next_frame = frames, pk_group_votes[0] = 0;
    if (record::conditions().order == 0) {
        for (unsigned z = 0; z < block.z; ++z)
            for (unsigned y = 0; y < block.y; ++y)
                for (unsigned x = 0; x < block.x; x += width) start(x, y, z);
    } else {
        const unsigned per_row = (block.x + width - 1) / width, count = per_row * block.y * block.z;
        const Order order(count, seed);
        for (unsigned position = 0; position < count; ++position) {
            const Extent group = index_in({per_row, block.y, block.z}, order[position]);
            start(group.x * width, group.y, group.z);
        }
    }
    uint64_t passed = 0;
    for (Frame *last = next_frame; last != frames;) {
        if (last == frames + 1) return run_alone(*frames, passed);
        ++passed, pk_group_votes[1] = pk_group_votes[0], pk_group_votes[0] = 0;
        Frame *kept = frames;
        for (Frame *frame = frames; frame != last; ++frame) {
            if (frame->due == passed) {
                pk_group_waits = 0;
                (*frame->start)(frame->start);
                if (!pk_group_waits) continue;  // a group that has ended holds up no barrier
                frame->due += pk_group_waits;
            }
            if (kept++ != frame) std::swap(kept[-1], *frame);
        }
        last = kept;
    }
}

// Ahead of a lane's call into the runtime, so that a trap names its thread.
extern "C" void pk_group_thread(unsigned x, unsigned y, unsigned z, uint64_t lane) {
    pk_thread_index = {x + unsigned(lane), y, z};
}

extern "C" void *pk_group_frame(size_t bytes) {
    constexpr size_t alignment = 512;  // of the widest vector
    if (Frame &frame = *next_frame; frame.bytes < bytes) {
        std::free(frame.start);
        frame.bytes = (bytes + alignment - 1) / alignment * alignment;
        frame.start = static_cast<decltype(frame.start)>(std::aligned_alloc(alignment, frame.bytes));
    }
    return next_frame->start;
}

}  // namespace pk
