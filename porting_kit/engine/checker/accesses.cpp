// The checker's entry points: each access is placed in its array, or found to be in none.
#include <signal.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <utility>

#include "checker.h"
#include "threads.h"

extern "C" char __executable_start, end;

namespace pk::check {
namespace {

// What a kernel has allocated. It is never given back, so that a stale pointer is known for one.
struct Chunk {
    size_t bytes;
    bool released;
};

// Made by `install`, since the device variables are adopted before ordinary statics are made.
struct Arrays {
    std::map<const char *, Region> regions;
    std::map<const char *, Chunk> heap;
    std::vector<Region *> last_region = std::vector<Region *>(pk_site_count);
    std::vector<Region *> restricted;  // in this launch
    bool shares_buffers = false;       // two of its accessors do
    bool is_watching = std::getenv("PK_WATCH");
} *arrays;
thread_local std::deque<Region> shared_regions;

// Watched blocks run one after another, unless each has a thread of its own.
std::unique_lock<std::mutex> turn() {
    static auto &mutex = *new std::mutex;
    return !now.launch || now.launch->has_own_threads() ? std::unique_lock(mutex) : std::unique_lock<std::mutex>();
}

// The last to start at or before `address`, if that is within `reach` of its end.
Region *region_near(const void *address, size_t reach) {
    const char *byte = static_cast<const char *>(address);
    for (Region &region : shared_regions)
        if (region.holds(byte, 1)) return &region;
    if (Region &dynamic = shared_regions.back(); reach && size_t(byte - dynamic.start) < most_shared) return &dynamic;
    const auto after = arrays->regions.upper_bound(byte);
    if (after == arrays->regions.begin()) return nullptr;
    Region &found = std::prev(after)->second;
    return size_t(byte - found.start) < found.bytes + (found.kind == Region::symbol ? 0 : reach) ? &found : nullptr;
}

// A thread's stack, the kernel's arguments, or the program's constants.
bool is_private(const char *address) {
    if (is_on_threads_stack(address, now.is_hierarchical)) return true;
    if (address >= &__executable_start && address < &end) return true;
    const Launch &launch = *now.launch;
    for (size_t index = 0; index < launch.kernel->parameter_count; ++index)
        if (size_t(address - static_cast<const char *>(launch.arguments[index])) <
            launch.kernel->parameters[index].bytes)
            return true;
    return false;
}

// A faulty access goes here, so that the run goes on and finds the next fault.
void *harmless(size_t size) {
    thread_local std::vector<std::max_align_t> room;
    room.resize(std::max(room.size(), size / sizeof(std::max_align_t) + 1));
    return std::memset(room.data(), 0, size);
}

void *refuse(const Finding &finding, size_t size) { return report(finding), harmless(size); }

void *in_no_region(const char *address, const char *base, size_t size, uint64_t value, uint16_t site) {
    if (uintptr_t(base) >> 61 == host_mark >> 61) return refuse({"host-pointer", site}, size);
    if (const auto after = arrays->heap.upper_bound(base); after != arrays->heap.begin())
        if (const auto &[start, chunk] = *std::prev(after); size_t(base - start) <= chunk.bytes) {
            const bool within = size_t(address - start) <= chunk.bytes && size <= chunk.bytes - (address - start);
            if (within && !chunk.released) return access_heap(address, size, value, site), const_cast<char *>(address);
            return refuse({chunk.released ? "use-after-free" : "out-of-bounds", site, nullptr, 0, nullptr, "heap"},
                          size);
        }
    if (!region_near(base, 0) && is_private(address)) return const_cast<char *>(address);
    if (is_on_a_fiber(address)) return refuse({"out-of-bounds", site, nullptr, 0, nullptr, "private"}, size);
    Region *region = region_near(base, record::slack);
    if (!region) region = region_near(address, size_t(1) << 30);
    if (region)
        return refuse({region->released ? "use-after-free" : "out-of-bounds", site, region, address - region->start},
                      size);
    const auto is_unset = [&](uintptr_t pointer) { return pointer == (pointer & 0xff) * 0x0101010101010101; };
    if (is_unset(uintptr_t(base)) || is_device_address(address) || is_shared_address(address))
        return refuse({"out-of-bounds", site, nullptr, 0, nullptr, base ? "wild" : "null"}, size);
    return refuse({"host-pointer", site}, size);
}

void *in_own_object(char *address, const char *base, size_t size, uint16_t site) {
    const Site &facts = pk_sites[site];
    if (size_t(address - base) >= facts.object_bytes || size > facts.object_bytes - (address - base))
        return refuse({"out-of-bounds", site, nullptr, address - base}, size);
    const bool looks_fresh = size >= 4 && size_t(std::count(address, address + size, char(pk_scratch_fill))) == size;
    if (facts.traits & Site::local && facts.traits & Site::reads && !(facts.traits & Site::whole) && looks_fresh)
        report({"uninitialized", site, nullptr, address - base});
    return address;
}

// PK_WATCH asks who writes one byte: "launch allocation offset".
void watch_write(const Region &region, size_t offset, size_t size, uint16_t site) {
    static const auto wanted = [] {
        std::array<size_t, 3> numbers{};
        if (const char *text = std::getenv("PK_WATCH"))
            std::sscanf(text, "%zu %zu %zu", &numbers[0], &numbers[1], &numbers[2]);
        return numbers;
    }();
    if (wanted[0] == now.launch->number && region.kind != Region::shared && wanted[1] == region.number &&
        wanted[2] - offset < size)
        report({"writer", site, &region, int64_t(offset)});
}

[[gnu::noinline]] void *any_access(char *address, const char *base, size_t size, uint64_t value, uint32_t site) {
    const auto lock = turn();
    const uint32_t traits = pk_sites[site].traits;
    if (size == 0) return address;
    if (pk_sites[site].object_bytes) return in_own_object(address, base, size, site);
    Region *region = arrays->last_region[site];
    if (!region || now.launch->has_own_threads() || !region->holds(address, size)) region = region_near(address, 0);
    if (!region || !region->holds(address, size)) return in_no_region(address, base, size, value, site);
    arrays->last_region[site] = now.launch->has_own_threads() ? nullptr : region;
    // An index that is far too large may land in the next array.
    const bool is_its_end = base == region->start + region->bytes && !(traits & Site::named);
    if (const Region *origin = region->holds(base, 1) || is_its_end ? nullptr : region_near(base, 0))
        return refuse({"out-of-bounds", uint16_t(site), origin, address - origin->start}, size);
    const size_t offset = address - region->start;
    if (region->released) return refuse({"use-after-free", uint16_t(site), region, int64_t(offset)}, size);

    if (region->restricted & traits) check_permissions(*region, address, size, site);
    if (now.has_async_copies && !diverged) check_against_async_copies(*region, address, size, site);
    if (now.has_copies_in_flight && !diverged && reads_copy_in_flight(*region, address, size, site)) return address;

    const void *fresh = traits & Site::whole   ? reinterpret_cast<void *>(value)
                        : size <= sizeof value ? &value
                                               : nullptr;
    const bool synchronises = traits & (Site::atomic | Site::is_volatile);
    if (traits & Site::atomic && uintptr_t(address) % size)
        report({"invalid-argument", uint16_t(site), region, int64_t(offset), nullptr, "alignment"});
    if (synchronises)
        check_store_buffering(*region, address, site), synchronise(address, traits & ~Site::writes, value);
    const bool keeps_value = traits & Site::writes && fresh && !std::memcmp(address, fresh, size);
    if (!diverged) region->access(offset, size, site, keeps_value);
    if (are_uses_noted && region->kind != Region::shared) check_against_other_tasks(address, size, site, keeps_value);
    if (synchronises) synchronise(address, traits & ~Site::reads, value);
    if (synchronises && traits & Site::writes && region->kind != Region::shared) note_atomic_write();
    region->end_is_used |= offset + size == region->bytes;
    if (traits & Site::writes) watch_write(*region, offset, size, site);
    if (now.counted_threads) count_access(site, address, size, region);
    return address;
}

// Any atomic but an update such as a sum, which comes out the same in every order.
bool is_contested(uint32_t traits) {
    return traits & Site::atomic && (traits & Site::exchanges || !(traits & Site::reads) || !(traits & Site::writes));
}

// It comes last.
void add_dynamic_region() { shared_regions.emplace_back(pk_dynamic_shared, 0, Region::shared, shared_regions.size()); }

// Each is an array of its own, in the dynamic region's place.
void list_local_accessors(const Launch &launch) {
    thread_local uint64_t listed_launch;
    if (std::exchange(listed_launch, launch.number) == launch.number) return;
    std::fill(arrays->last_region.begin(), arrays->last_region.end(), nullptr);
    do shared_regions.pop_back();
    while (!shared_regions.empty() && shared_regions.back().name);
    for (size_t index = 0; index < launch.kernel->parameter_count; ++index)
        if (const char *name = launch.kernel->parameters[index].local_name) {
            const auto part = *static_cast<const LocalPart *>(launch.arguments[index]);
            shared_regions.emplace_back(pk_dynamic_shared + part.offset, part.bytes, Region::shared, ~0u).name = name;
        }
    add_dynamic_region();
}

class Checker : public Observer {
    void allocated(const void *start, size_t bytes, Space space) override {
        add(start, bytes, space == Space::device ? Region::device : Region::mapped);
    }
    void adopted(const void *start, size_t bytes) override { add(start, bytes, Region::symbol); }
    void released(const void *start) override {
        if (const auto found = arrays->regions.find(static_cast<const char *>(start)); found != arrays->regions.end())
            found->second.released = true, found->second.forget();
    }
    void written(const void *start, size_t bytes, const void *from) override {
        const auto offset = [](const void *address, const Region *in) {
            return in ? static_cast<const char *>(address) - in->start : 0;
        };
        const Region *source = global_region(from);
        if (Region *region = global_region(start); region && bytes && region->holds(start, bytes))
            region->write_from_host(offset(start, region), bytes, source, offset(from, source));
    }
    void discarded(const void *start, size_t bytes) override {
        if (Region *region = global_region(start))
            region->unset(static_cast<const char *>(start) - region->start, bytes);
    }
    void all_written() override {
        for (auto &[start, region] : arrays->regions) region.taken_as_set = true;
    }
    bool is_released(const void *address) override {
        return global_region(address) && global_region(address)->released;
    }

    void begin_launch(const Launch &launch) override {
        order_launch(launch), forget_store_buffering();
        for (const Permission &permission : *launch.permissions)
            if (Region *region = global_region(permission.memory))
                add_permission(*region, permission), arrays->restricted.push_back(region);
        const auto is_shared = [](const Region *region) { return region->permissions.size() > 1; };
        arrays->shares_buffers = std::any_of(arrays->restricted.begin(), arrays->restricted.end(), is_shared);
    }
    bool wants_block(const Launch &launch, uint64_t watched) override { return check::wants_block(launch, watched); }
    uint64_t rivals_wanted(const Launch &launch) override { return check::rivals_wanted(launch); }
    void end_launch(uint64_t watched, uint64_t blocks) override {
        for (Region *region : std::exchange(arrays->restricted, {}))
            region->permissions.clear(), region->restricted = 0;
        if (!count_launch(watched, blocks)) all_written();
        report_counts(), report_traffic();
    }
    void replayed(const Launch &launch, uint64_t) override {
        begin_launch(launch), end_launch(0, uint64_t(launch.grid.x) * launch.grid.y * launch.grid.z);
    }
    void end_run() override {
        std::string ends;
        for (const auto &[start, region] : arrays->regions)
            if (region.end_is_used) ends += std::to_string(region.number) + ' ';
        report_sample(ends);
    }

    void begin_block(const Launch &launch, uint64_t block) override {
        order_block(launch, block);
        const auto lock = turn();
        if (shared_regions.empty()) pk_list_shared(), add_dynamic_region();
        if (dialect() == Dialect::sycl)
            list_local_accessors(launch);
        else
            shared_regions.back().bytes = launch.dynamic_shared;
        await_barriers(launch), reset_spurious_failures();
        count_block(launch);
        now.accesses_left = accesses_for_block();
    }
    void end_block() override {
        const auto lock = turn();
        report_unawaited_copies();
        count_requests(), count_watched_block(*now.launch, accesses_for_block() - now.accesses_left);
        now = {};
    }

    void pass_barrier() override {
        const auto lock = turn();
        check_barrier();
        order_barrier(), end_awaited_copies(), count_requests();
    }
    void pass_grid_barrier() override {
        const auto lock = turn();
        order_grid_barrier();
    }
    void meet(int warp, uint64_t lanes) override { order_meeting(warp, lanes); }
    void meet_as_sub_group(int warp, uint64_t lanes) override { check_meeting(warp, lanes); }

    void arrive(const void *phase) override {
        const auto lock = turn();
        order_fence(false, false, true), synchronise(phase, Site::writes, 0);
    }
    void depart(const void *phase) override {
        const auto lock = turn();
        synchronise(phase, Site::reads, 0), order_fence(false, true, false);
    }

    bool begin_copy(const void *to, size_t bytes) override {
        const auto lock = turn();
        const Region *region = region_near(to, 0);
        const bool is_within = region && region->holds(to, bytes);
        if (is_within) count_copies_in_flight(to, bytes, 1);
        return is_within;
    }
    // Other threads see it only after a barrier that follows the wait.
    void end_copy(const void *to, size_t bytes, uint32_t site, bool by_its_thread) override {
        const auto lock = turn();
        count_copies_in_flight(to, bytes, -1);
        if (Region *region = region_near(to, 0); by_its_thread && now.accesses_left && !diverged)
            region->access(static_cast<const char *>(to) - region->start, bytes, site, true);
    }

    static Region *global_region(const void *address) {
        const auto after = arrays->regions.upper_bound(static_cast<const char *>(address));
        return after != arrays->regions.begin() && std::prev(after)->second.holds(address, 1)
                   ? &std::prev(after)->second
                   : nullptr;
    }
    static void add(const void *start, size_t bytes, Region::Kind kind) {
        std::fill(arrays->last_region.begin(), arrays->last_region.end(), nullptr);
        arrays->regions.erase(static_cast<const char *>(start));
        arrays->regions.try_emplace(static_cast<const char *>(start), start, bytes, kind,
                                    record::place_of(start)->allocation);
    }
};

struct sigaction earlier_handler;

void on_fault(int, siginfo_t *fault, void *) {
    if (const auto place = record::place_of(fault->si_addr); is_device_address(fault->si_addr)) {
        record::Entry entry("host-fault");
        entry.text("what", "device-pointer").text("stack", record::call_stack());
        if (place) entry.number("allocation", place->allocation).number("offset", place->offset);
    }
    sigaction(SIGSEGV, &earlier_handler, nullptr);  // it will fault again
}

// Ahead of the engine's own start, which adopts the device variables.
__attribute__((constructor(102))) void install() {
    arrays = new Arrays, observer = new Checker;
    struct sigaction action{};
    action.sa_sigaction = on_fault;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGSEGV, &action, &earlier_handler);
}

}  // namespace

extern "C" {

// Returns the address to use. `value` is what a store writes, or for a copy where that comes from.
void *pk_access(char *address, const char *base, size_t size, uint64_t value, uint32_t site) {
    const uint32_t traits = pk_sites[site].traits & ~Site::named;
    if (now.launch && now.launch->has_rivals) give_way_to_rivals(is_contested(traits));
    if (!now.accesses_left) return address;
    --now.accesses_left;
    const bool is_plain = (traits == Site::reads || traits == Site::writes) && !now.launch->has_own_threads() &&
                          !arrays->is_watching && !are_uses_noted && !now.has_async_copies && !now.has_copies_in_flight;
    Region *const region = is_plain ? arrays->last_region[site] : nullptr;
    if (!region || region->restricted & traits || !region->holds(address, size) || !region->holds(base, 1) ||
        !region->access_in_order(address - region->start, size, site, traits == Site::writes))
        return any_access(address, base, size, value, site);
    region->end_is_used |= address + size == region->start + region->bytes;
    if (now.counted_threads) count_access(site, address, size, region);
    return address;
}

// Ahead of an access that is known to go through this accessor. For a buffer's only one, `pk_access` is enough.
void pk_through_accessor(uint32_t site, const char *address, size_t size, const char *start, size_t slices, size_t rows,
                         size_t columns, bool writes) {
    if (!now.accesses_left || !arrays->shares_buffers || !size) return;
    const Region *const region = region_near(start, 0);
    if (region && region->permissions.size() > 1 && region->holds(address, size))
        check_accessor(*region, {start, {slices, rows, columns}, writes}, address, size, site);
}

void pk_unset_local(uint32_t site, int64_t) {
    if (!now.accesses_left) return;
    const auto lock = turn();
    report({"uninitialized", uint16_t(site)});
}

void pk_past_the_row(uint32_t site, int64_t index) {
    if (!now.accesses_left) return;
    const auto lock = turn();
    report({"out-of-bounds", uint16_t(site), nullptr, index, nullptr, "row"});
}

void pk_atomic_scope(uint32_t site, uint32_t scope) {
    if (now.accesses_left) note_atomic_scope(site, scope);
}
void pk_barrier_fences(bool global, bool shared) {
    if (!now.is_hierarchical) now.unfenced[0] |= !global, now.unfenced[1] |= !shared;
}
void pk_enter_work_group_scope() { now.is_hierarchical = true; }

void pk_branch(uint32_t site, bool taken) { count_branch(site, taken); }
void pk_fence(bool whole_device, bool acquires, bool releases) {
    if (!now.launch) return;
    order_fence(whole_device, acquires, releases);
    if (whole_device && releases) note_device_fence();
}
void pk_sub_group_fence(bool acquires, bool releases) {
    if (now.launch) order_sub_group_fence(acquires, releases);
}
void pk_note_shared(void *start, size_t bytes) {
    shared_regions.emplace_back(start, bytes, Region::shared, shared_regions.size());
}

void *pk_device_malloc(size_t bytes) {
    const auto lock = turn();
    char *memory = static_cast<char *>(listed_in_heap(std::calloc(1, bytes + 1), bytes));
    if (memory) arrays->heap[memory] = {bytes, false};
    return memory;
}

void pk_device_free(const char *memory) {
    const auto lock = turn();
    if (const auto found = arrays->heap.find(memory); found != arrays->heap.end()) found->second.released = true;
    unlist_from_heap(memory);
}
}

}  // namespace pk::check
