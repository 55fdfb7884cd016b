// Copies to the host that are under way. Each is recorded once it is done, in the order that they were begun.
#include <deque>
#include <mutex>

#include "recorder.h"

namespace pk::record {
namespace {

struct Pending {
    std::mutex lock;
    std::deque<StagedCopy> copies;
};
Pending &pending() {
    static Pending &only = *new Pending;
    return only;
}

}  // namespace

void await_host_copy(StagedCopy copy) {
    record_finished_host_copies();
    const std::lock_guard guard(pending().lock);
    pending().copies.push_back(std::move(copy));
}

void record_finished_host_copies() {
    const std::lock_guard guard(pending().lock);
    for (auto &queue = pending().copies; !queue.empty() && queue.front().is_done(); queue.pop_front())
        copied_to_host(queue.front().from, queue.front().staging.get(), queue.front().bytes);
}

}  // namespace pk::record
