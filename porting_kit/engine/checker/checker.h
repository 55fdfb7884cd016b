// What the parts of the checker share. engine/instrumentation.py puts its calls into the device code.
#pragma once

#include <string>

#include "observer.h"

extern "C" {
// Not thread_local, with which each use asks whether there is a constructor to run.
extern __thread pk::Extent pk_thread_index, pk_block_index;
extern __thread unsigned char pk_scratch_fill;
extern __thread char pk_dynamic_shared[];
}

namespace pk::check {

// A place in the device code. Its source line is known only to Python.
struct Site {
    // `lenient` is a load that a compare-and-swap goes on to confirm; `whole` is a copy of a struct, with its padding.
    // `fenced` is volatile, in a kernel that has a fence. `named` counts from a variable itself, not from a pointer.
    // `in_step` is in rocPRIM or oneDPL, which rely on a wavefront's lanes moving together.
    // `texel` is a read through a texture or a surface.
    enum Trait {
        reads = 1,
        writes = 2,
        atomic = 4,
        exchanges = 8,
        is_volatile = 16,
        lenient = 32,
        whole = 64,
        local = 128,
        fenced = 256,
        named = 512,
        in_step = 1024,
        texel = 2048
    };
    uint32_t traits;
    uint32_t object_bytes;  // of the local array or unlisted variable that it is known to be in, or 0
};
extern "C" const Site pk_sites[];
extern "C" const uint32_t pk_site_count;
extern "C" void pk_list_shared();

// One access, as it is remembered. `block` counts through all launches: 0 is no access, and 1 is the host.
struct Stamp {
    uint32_t block, time;
    uint16_t thread, site;
};
constexpr uint32_t by_host = 1;

// order.cpp: happens-before.
struct Now {
    const Launch *launch;
    uint32_t first_of_block;  // a grid barrier gives the block a new number
    uint32_t block, time;
    uint32_t launch_base, barrier_time;  // lower blocks precede this one, as do its own earlier times
    // The same for global and for shared memory: a SYCL barrier may fence only one.
    uint32_t fenced_time[2];
    bool unfenced[2];  // by the barrier that is being reached
    // In a parallel_for_work_group, DPC++ lets all work-items read the first one's stack, and SYCL promises that
    // the barriers fence all memory.
    bool is_hierarchical;
    bool has_async_copies;      // under way
    bool has_copies_in_flight;  // of CUDA's kind
    unsigned counted_threads;   // 0 if the block's traffic is not counted
    uint64_t accesses_left;     // 0 unless this thread's block is being watched
};
extern __thread Now now;
inline unsigned thread_rank() {
    const Extent thread = pk_thread_index, block = now.launch->block;
    return (thread.z * block.y + thread.y) * block.x + thread.x;
}
// By an earlier launch, a barrier, or being the same thread. Nearly all accesses are ordered so.
inline bool plainly_precedes(const Stamp &earlier, unsigned thread, bool in_shared) {
    return earlier.block < now.launch_base ||
           (earlier.block == now.block && (earlier.thread == thread || earlier.time < now.fenced_time[in_shared]));
}
// Much CUDA has only the writer's fence, or a lock with none, and works. That is `unacquired`.
enum class Ordering { none, direct, acquired, unacquired };
Ordering ordering(const Stamp &earlier, unsigned thread, bool in_shared);
bool precedes(const Stamp &earlier, unsigned thread, bool in_shared);
bool in_one_warp(const Stamp &earlier, unsigned thread);
bool is_of_this_launch(const Stamp &stamp);
// Which block of its launch made an access.
uint64_t block_of(const Stamp &stamp);
void order_launch(const Launch &launch);
void order_block(const Launch &launch, uint64_t block);
void order_barrier();
void order_grid_barrier();
void order_meeting(int warp, uint64_t lanes);
void order_fence(bool whole_device, bool acquires, bool releases);
void order_sub_group_fence(bool acquires, bool releases);
// An atomic or volatile access, which may hand earlier work from one thread to another.
void synchronise(const void *address, uint32_t traits, uint64_t value);

// shadow.cpp: who last wrote and read each part of an array.
void note_atomic_scope(uint16_t site, unsigned scope);  // as SPIR-V numbers them
bool is_atomic_within_a_block(uint16_t site);
class Region {
public:
    enum Kind { device, mapped, symbol, shared, heap };
    Region(const void *start, size_t bytes, Kind kind, size_t number)
        : start(static_cast<const char *>(start)), bytes(bytes), kind(kind), number(number) {}
    Region(const Region &) = delete;
    ~Region() { forget(); }

    const char *const start;
    size_t bytes;
    const Kind kind;
    const size_t number;         // of the allocation, or of the shared variable
    const char *name = nullptr;  // of a local accessor
    bool released = false, taken_as_set = false, end_is_used = false;
    std::vector<const Permission *> permissions;  // in this launch
    uint32_t restricted = 0;                      // the traits of the accesses that those may refuse

    bool holds(const void *address, size_t size) const {
        const size_t offset = static_cast<const char *>(address) - start;
        return offset < bytes && size <= bytes - offset;
    }
    void access(size_t offset, size_t size, uint16_t site, bool keeps_value);
    // The same for a plain load or store of one cell that is set and plainly in order. Otherwise it does nothing.
    bool access_in_order(size_t offset, size_t size, uint16_t site, bool writes) {
        if (!cells_[0] || size != size_t(1) << shift_ || offset & (size - 1)) return false;
        const size_t cell = offset >> shift_;
        const unsigned thread = thread_rank();
        Stamp &written = cells_[0][cell], &read = cells_[1][cell];
        const auto is_earlier = [&](const Stamp &stamp) { return plainly_precedes(stamp, thread, kind == shared); };
        if (!is_earlier(written) || !is_earlier(read)) return false;
        if (writes ? read.block && !is_earlier(cells_[2][cell])
                   : (kind == shared ? written.block < now.first_of_block : !written.block && !taken_as_set))
            return false;
        if (writes && is_recent(written) && !is_newer(read, written)) return false;
        (writes ? written : read) = {now.block, now.time, uint16_t(thread), site};
        return true;
    }
    // A copy leaves unset what is unset in its `source`, if that is device memory.
    void write_from_host(size_t offset, size_t size, const Region *source, size_t source_offset);
    void unset(size_t offset, size_t size);
    void forget();

private:
    void refine(unsigned shift);
    void refine_for_host(size_t offset, size_t size);
    void list_as_set(size_t first, size_t end);
    bool is_listed_as_set(size_t offset) const;
    void stamp_set_parts();
    // For shared memory, by this block. Those before it have left their stamps, and a sample is not taken in order.
    bool is_by_kernel(const Stamp &stamp) const {
        return kind == shared ? stamp.block >= now.first_of_block && stamp.block <= now.block : stamp.block > by_host;
    }
    // Whether a thread of this launch may yet race with it.
    bool is_recent(const Stamp &stamp) const {
        return kind == shared ? stamp.block == now.block && stamp.time >= now.fenced_time[1]
                              : stamp.block >= now.launch_base;
    }
    static bool is_newer(const Stamp &a, const Stamp &b) { return a.block == b.block && a.time >= b.time; }
    bool is_set(const Stamp &written, size_t offset, size_t size) const;
    Stamp *cells_[3] = {};                // a write, and two reads
    std::map<size_t, size_t> set_parts_;  // from each one's first byte to its end
    size_t count_ = 0;
    unsigned shift_ = 2;  // a cell is a word, until something smaller is used
};

// barriers.cpp
void await_barriers(const Launch &launch);
void check_barrier();
void check_meeting(int warp, uint64_t lanes);
extern __thread bool diverged;  // after that, the block's barriers order nothing as meant

// async_copies.cpp
void check_against_async_copies(const Region &region, const char *address, size_t size, uint16_t site);
// Whether a copy of this block made it. `check_against_async_copies` finds what comes too soon after that.
bool is_of_async_copy(const Stamp &stamp);
void end_awaited_copies();  // at each barrier
void report_unawaited_copies();

// copies_in_flight.cpp
void count_copies_in_flight(const void *to, size_t bytes, int change);
bool reads_copy_in_flight(const Region &region, const char *address, size_t size, uint16_t site);  // and reports it

// heap_races.cpp
void access_heap(const char *address, size_t size, uint64_t value, uint16_t site);

// task_races.cpp
extern bool are_uses_noted;  // as nothing orders the running task with some other
void check_against_other_tasks(const char *address, size_t size, uint16_t site, bool keeps_value);

// store_buffering.cpp
void check_store_buffering(const Region &region, const char *address,
                           uint16_t site);  // of an atomic or volatile access
void forget_store_buffering();

// atomics.cpp
void reset_spurious_failures();

// permissions.cpp
void add_permission(Region &region, const Permission &permission);
void check_permissions(const Region &region, const char *address, size_t size, uint16_t site);
// As a kernel holds it.
struct Accessor {
    const char *start;
    size_t extents[3];
    bool writes;
};
void check_accessor(const Region &region, const Accessor &accessor, const char *address, size_t size, uint16_t site);

// findings.cpp
struct Finding {
    const char *kind;
    uint16_t site;
    const Region *region;
    int64_t offset;
    const Stamp *other = nullptr;
    const char *detail = "";
};
void report(const Finding &finding);
// Whether these two have been found to race. If so, this counts once more.
bool count_again(uint16_t site, const Stamp &other);
void report_counts();
// Notes each of this block's races in which one thread waits at this barrier, and the other has returned without it.
void report_skipped_barrier(uint16_t site, bool (*has_returned)(unsigned thread));
void forget_races_of_block();

// sampling.cpp
uint64_t accesses_for_block();
bool wants_block(const Launch &launch, uint64_t watched);
uint64_t rivals_wanted(const Launch &launch);
void count_watched_block(const Launch &launch, uint64_t accesses);
void note_atomic_write();  // or a volatile one, outside shared memory
void note_device_fence();
// Returns whether all of the launch was watched.
bool count_launch(uint64_t watched, uint64_t blocks);
void report_sample(const std::string &ends);  // and the coverage

// traffic.cpp
void count_access(uint16_t site, const void *address, size_t size, const Region *region);
void count_branch(uint16_t site, bool taken);
void count_requests();  // at each barrier, and at the block's end
void count_block(const Launch &launch);
void report_traffic();

}  // namespace pk::check
