// SYCL's async_work_group_copy. Until the wait for its event, nothing may use its destination or change its source.
#include <algorithm>

#include "checker.h"

namespace pk::check {
namespace {

struct Elements {
    const char *start;
    size_t bytes, count, stride;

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

}  // namespace

void check_against_async_copies(const Region &region, const char *address, size_t size, uint16_t site) {
    const bool writes = pk_sites[site].traits & Site::writes;
    for (const AsyncCopy &copy : under_way)
        if (copy.to.overlap(address, size) || (writes && copy.from.overlap(address, size)))
            return report({"missing-wait", site, &region, address - region.start});
}

void end_awaited_copies() {
    const auto is_awaited = [](const AsyncCopy &copy) { return copy.is_awaited; };
    under_way.erase(std::remove_if(under_way.begin(), under_way.end(), is_awaited), under_way.end());
    now.has_async_copies = !under_way.empty();
}

void report_unawaited_copies() {
    for (const AsyncCopy &copy : under_way)
        if (!copy.is_awaited && !diverged) report({"missing-wait", copy.site, nullptr, 0, nullptr, "unawaited"});
    under_way.clear();
}

extern "C" {

void pk_begin_async_copy(uint32_t site, const char *to, const char *from, size_t bytes, size_t count, size_t to_stride,
                         size_t from_stride) {
    if (!now.launch || !count) return;
    under_way.push_back({{to, bytes, count, to_stride}, {from, bytes, count, from_stride}, uint16_t(site)});
    now.has_async_copies = true;
}

// They end at the barrier that follows, since other work-items may not have come to the wait yet.
void pk_await_async_copies(uint32_t count, const char *const *events) {
    for (AsyncCopy &copy : under_way) copy.is_awaited |= std::count(events, events + count, copy.to.start) > 0;
}
}

}  // namespace pk::check
