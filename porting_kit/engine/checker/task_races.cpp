// Finds two tasks that nothing orders, that use the same bytes, and of which one writes.
#include <algorithm>
#include <bitset>
#include <list>
#include <set>
#include <unordered_map>

#include "checker.h"
#include "task_order.h"

namespace pk::check {
namespace {

constexpr int no_site = -1;

// The bytes of one page that a task has used, at one place in its kernel.
struct Use {
    std::shared_ptr<const WatchedTask> task;
    int site;
    uint32_t traits;
    std::bitset<page> bytes;
};

// Where the running task last used memory.
struct Recent {
    uintptr_t page;
    Use *own;
    std::vector<const Use *> rivals;
};

struct State {
    std::unordered_map<uintptr_t, std::list<Use>> pages;
    std::shared_ptr<const WatchedTask> running;
    std::unordered_map<uint64_t, Recent> recent;  // by site and traits
    std::vector<uintptr_t> touched;
} *state;

// A program's own statics may copy to the device, so this comes ahead of them.
__attribute__((constructor(102))) void install() { state = new State; }

bool conflict(uint32_t a, uint32_t b) {
    constexpr uint32_t flag = Site::atomic | Site::lenient | Site::is_volatile;
    return (a | b) & Site::writes && !(a & flag && b & flag);
}

// It is reported at the one that was submitted later, since that usually lacks the wait.
void report_pair(const Use &later, const Use &earlier, const void *address) {
    static auto &reported = *new std::set<std::tuple<std::string, int, std::string, int>>;
    const bool in_order = later.task->submitted > earlier.task->submitted;
    const Use &own = in_order ? later : earlier, &other = in_order ? earlier : later;
    if (!reported.emplace(own.task->stack, own.site, other.task->stack, other.site).second) return;
    record::Entry entry("unordered");
    entry.number("in_graph", own.task->is_in_graph_with(*other.task));
    for (const auto &[side, use] : {std::pair<std::string, const Use *>("", &own), {"other_", &other}}) {
        entry.text(side + "name", use->task->name).text(side + "frames", use->task->stack);
        entry.number(side + "writes", bool(use->traits & Site::writes));
        if (use->site != no_site) entry.number(side + "site", use->site);
    }
    if (const auto place = record::place_of(address)) entry.number("allocation", place->allocation);
}

Recent &uses_of(uintptr_t number, int site, uint32_t traits) {
    Recent &last = state->recent[uint64_t(site) << 32 | traits];
    if (last.own && last.page == number) return last;
    last.page = number, last.own = nullptr, last.rivals.clear();
    std::list<Use> &uses = state->pages[number];
    for (Use &use : uses)
        if (use.task == state->running && use.site == site && use.traits == traits)
            last.own = &use;
        else if (conflict(traits, use.traits) && !use.task->precedes(*state->running))
            last.rivals.push_back(&use);
    if (!last.own) last.own = &uses.emplace_back(Use{state->running, site, traits}), state->touched.push_back(number);
    return last;
}

std::bitset<page> part_of_page(size_t first, size_t count) { return ~std::bitset<page>() >> (page - count) << first; }

void note_use(const void *start, size_t bytes, int site, uint32_t traits) {
    constexpr size_t few = 64;
    for (uintptr_t at = uintptr_t(start), end = at + bytes, count; at < end; at += count) {
        Recent &uses = uses_of(at / page, site, traits);
        const size_t first = at % page;
        count = std::min(end - at, page - first);
        if (count > few) uses.own->bytes |= part_of_page(first, count);
        for (size_t byte = first; count <= few && byte < first + count; ++byte) uses.own->bytes.set(byte);
        const auto overlaps = [&](const Use *rival) {
            if (count > few) return (rival->bytes & part_of_page(first, count)).any();
            for (size_t byte = first; byte < first + count; ++byte)
                if (rival->bytes[byte]) return true;
            return false;
        };
        const auto is_reported = [&](const Use *rival) {
            return overlaps(rival) && (report_pair(*uses.own, *rival, reinterpret_cast<void *>(at)), true);
        };
        uses.rivals.erase(std::remove_if(uses.rivals.begin(), uses.rivals.end(), is_reported), uses.rivals.end());
    }
}

// Whatever races with an earlier use of the same bytes also races with the running task's, so one list stays short.
void drop_superseded(std::list<Use> &uses) {
    std::vector<const Use *> own;
    for (const Use &use : uses)
        if (use.task == state->running) own.push_back(&use);
    uses.remove_if([&](const Use &old) {
        const auto covers = [&](const Use *use) {
            return use->site == old.site && use->traits == old.traits && (old.bytes & ~use->bytes).none();
        };
        return old.task != state->running && old.task->precedes(*state->running) &&
               (std::any_of(own.begin(), own.end(), covers) || is_history(*old.task));
    });
}

}  // namespace

bool are_uses_noted;

void begin_noting_uses(std::shared_ptr<const WatchedTask> task) {
    state->running = std::move(task), are_uses_noted = true;
}

void end_noting_uses() {
    for (const uintptr_t number : std::set(state->touched.begin(), state->touched.end()))
        drop_superseded(state->pages[number]);
    state->running.reset(), state->recent.clear(), state->touched.clear(), are_uses_noted = false;
}

void note_use(const void *start, size_t bytes, bool writes) {
    note_use(start, bytes, no_site, writes ? Site::writes : Site::reads);
}

void forget_all_uses() { state->pages.clear(); }

void check_against_other_tasks(const char *address, size_t size, uint16_t site, bool keeps_value) {
    // As within a launch, stores of one value need no order.
    // Another task is another block, to which an atomic of a block's scope is a plain access.
    const uint32_t traits = pk_sites[site].traits & ~(is_atomic_within_a_block(site) ? Site::atomic : 0);
    if (!keeps_value || traits & Site::reads) note_use(address, size, site, traits);
}

}  // namespace pk::check
