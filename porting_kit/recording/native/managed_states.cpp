// What managed memory holds after each wait. The host may read that in place, before a later launch overwrites it.
#include <map>
#include <mutex>
#include <set>
#include <utility>

#include "recorder.h"

namespace pk::record {
namespace {

constexpr size_t most_states = 16;  // of each allocation

struct States {
    std::mutex lock;
    std::map<size_t, size_t> counts;
    std::optional<std::set<size_t>> given;  // to kernels since the last wait, where the hooks can tell
    size_t launches = 0, bytes = 0;
};
States &states() {
    static States &only = *new States;
    return only;
}

}  // namespace

void note_given_to_kernel(size_t allocation) {
    const std::lock_guard guard(states().lock);
    (states().given ? *states().given : states().given.emplace()).insert(allocation);
}

void note_idle_device() {
    if (!recording()) return;
    const auto allocations = managed_allocations();
    const std::lock_guard guard(states().lock);
    if (std::exchange(states().launches, launch_count()) == launch_count()) return;
    for (const Managed &managed : allocations) {
        if (states().given && !states().given->count(managed.number)) continue;
        if (++states().counts[managed.number] > most_states) continue;
        if ((states().bytes += managed.bytes) > conditions().record_limit / 16) continue;
        if (const auto at = store(managed.start, managed.bytes))
            Entry("state").number("allocation", managed.number).number("launches", launch_count()).number("at", *at);
    }
    if (states().given) states().given->clear();
}

}  // namespace pk::record
