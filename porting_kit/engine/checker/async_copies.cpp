// SYCL's async_work_group_copy. Until the wait for its event, nothing may use its destination or change its source.
// All work-items must make the same calls, with the same arguments.
#include <algorithm>
#include <tuple>
#include <utility>

#include "checker.h"

namespace pk::check {
namespace {

struct Elements {
    const char *start;
    size_t bytes, count, stride;

    auto tied() const { return std::tie(start, bytes, count, stride); }
    bool overlap(const char *address, size_t size) const {
        const size_t pitch = std::max<size_t>(stride * bytes, 1);
        // The first that ends after `address`.
        const size_t index = address < start + bytes ? 0 : (address - start - bytes) / pitch + 1;
        return index < (stride ? count : 1) && start + index * pitch < address + size;
    }
};

struct AsyncCopy {
    Elements to, from;
    uint16_t site;
    bool is_awaited = false;
};
thread_local std::vector<AsyncCopy> under_way;
thread_local AsyncCopy last_called;
thread_local std::vector<uint32_t> copy_times;  // of this block, in order. No other access has one of them

// A call since the last barrier, as the first work-item to come to it made it.
struct Call {
    AsyncCopy copy;
    unsigned first, callers;
};
thread_local std::vector<Call> calls;
__thread unsigned calls_made[most_threads];

unsigned threads() { return now.launch->block.x * now.launch->block.y * now.launch->block.z; }

void compare_with_other_callers(const AsyncCopy &own) {
    const unsigned number = calls_made[thread_rank()]++;
    if (number == calls.size()) calls.push_back({own, thread_rank(), 0});
    Call &call = calls[number];
    if (own.site != call.copy.site) return;
    ++call.callers;
    const Stamp other{now.block, now.time, uint16_t(call.first), own.site};
    if (!diverged && (own.to.tied() != call.copy.to.tied() || own.from.tied() != call.copy.from.tied()))
        report({"invalid-argument", own.site, nullptr, 0, &other, "copy"});
}

void check_all_have_called() {
    if (calls.empty()) return;
    for (const Call &call : calls)
        if (call.callers != threads() && !std::exchange(diverged, true)) {
            pk_thread_index = index_in(now.launch->block, call.first);
            report({"barrier-divergence", call.copy.site, nullptr, 0, nullptr, "copy"});
        }
    calls.clear(), std::fill_n(calls_made, threads(), 0);
}

}  // namespace

void check_against_async_copies(const Region &region, const char *address, size_t size, uint16_t site) {
    const bool writes = pk_sites[site].traits & Site::writes;
    for (const AsyncCopy &copy : under_way)
        if (copy.to.overlap(address, size) || (writes && copy.from.overlap(address, size)))
            return report({"missing-wait", site, &region, address - region.start});
}

bool is_of_async_copy(const Stamp &stamp) {
    return stamp.block == now.block && std::binary_search(copy_times.begin(), copy_times.end(), stamp.time);
}

void end_awaited_copies() {
    check_all_have_called();
    const auto is_awaited = [](const AsyncCopy &copy) { return copy.is_awaited; };
    under_way.erase(std::remove_if(under_way.begin(), under_way.end(), is_awaited), under_way.end());
    now.has_async_copies = !under_way.empty();
}

void report_unawaited_copies() {
    check_all_have_called();
    for (const AsyncCopy &copy : under_way)
        if (!copy.is_awaited && !diverged) report({"missing-wait", copy.site, nullptr, 0, nullptr, "unawaited"});
    under_way.clear(), copy_times.clear();
}

extern "C" {

void pk_call_async_copy(uint32_t site, const char *to, const char *from, size_t bytes, size_t count, size_t to_stride,
                        size_t from_stride) {
    last_called = {{to, bytes, count, to_stride}, {from, bytes, count, from_stride}, uint16_t(site)};
    // In a parallel_for_work_group, it is DPC++ that chooses who calls.
    if (now.launch && !now.is_hierarchical) compare_with_other_callers(last_called);
}

// One work-item makes all the accesses of the copy that it has just called for, between these two.
void pk_begin_async_copy() {
    if (now.launch) copy_times.push_back(++now.time);
}
void pk_end_async_copy() {
    if (!now.launch) return;
    ++now.time;
    if (last_called.to.count) under_way.push_back(last_called), now.has_async_copies = true;
}

// They end at the barrier that follows, since other work-items may not have come to the wait yet.
void pk_await_async_copies(uint32_t count, const char *const *events) {
    for (AsyncCopy &copy : under_way) copy.is_awaited |= std::count(events, events + count, copy.to.start) > 0;
}
}

}  // namespace pk::check
