// Which launches on DPC++'s CPU device may be replayed, and what they depend on. See ../native/replay.h.
#include <stdio_ext.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <fstream>
#include <map>
#include <mutex>
#include <thread>

#include "hooks.h"

namespace pk::record {
namespace {

// A replayed launch is waited for, which would hide a missing wait. So a program's first launches and its quick ones
// run as they are given.
constexpr size_t least_repeats = 2;
constexpr int64_t least_busy_time = 50'000'000, least_mean_time = 200'000;

struct Repeats {
    std::mutex lock, turn;
    std::map<ur_kernel_handle_t, std::map<uint32_t, std::string>> arguments;
    std::atomic<bool> has_unseen_work{false};
    std::atomic<int64_t> busy{0};
    int64_t launches = 0, counted = 0;
    bool is_worth_it = false;
};
Repeats &repeats() {
    static Repeats &only = *new Repeats;
    return only;
}

void keep_argument(ur_kernel_handle_t kernel, uint32_t index, const void *value, size_t bytes) {
    const std::lock_guard guard(repeats().lock);
    repeats().arguments[kernel][index].assign(static_cast<const char *>(value), value ? bytes : 0);
}

// The runtime does a kernel's printing itself, so only the system's count of bytes shows it.
std::optional<size_t> bytes_printed() {
    std::ifstream counts("/proc/self/io");
    std::string name;
    for (size_t count; counts >> name >> count;)
        if (name == "wchar:") return count + __fpending(stdout);
    return std::nullopt;
}

bool may_wait_for_the_host() {
    static const bool may_poll = std::getenv("PK_MAY_POLL");
    const std::vector<Range> memory = may_poll ? live_memory() : std::vector<Range>();
    return std::any_of(memory.begin(), memory.end(), [](const Range &range) { return range.is_hosts; });
}

std::vector<Range> unguarded_memory() {
    std::vector<Range> memory = live_memory();
    for (Range &range : memory) range.is_guarded = false;
    return memory;
}

}  // namespace

void note_caller() {
    static const std::thread::id first = std::this_thread::get_id();
    if (std::this_thread::get_id() != first) note_unseen_work();
}

void note_unseen_work() {
    const std::lock_guard guard(repeats().turn);
    repeats().has_unseen_work = true;
}

void count_busy_time(int64_t nanoseconds) { repeats().busy += nanoseconds; }

bool launch_unless_repeated(ur_kernel_handle_t kernel, std::string key, const std::function<void()> &drain,
                            const std::function<bool()> &launch) {
    Repeats &all = repeats();
    {
        const std::lock_guard guard(all.lock);
        key.append(reinterpret_cast<const char *>(&kernel), sizeof kernel);
        for (const auto &[index, value] : all.arguments[kernel]) key += value;
    }
    const size_t earlier = count_repeat(key);
    if (!may_replay() || all.has_unseen_work) return launch(), true;
    const std::lock_guard guard(all.turn);
    if (all.has_unseen_work) return launch(), true;
    ++all.launches;
    // The host may be far ahead of the device, so now and then it waits to learn how long the launches take.
    const bool looks = all.is_worth_it || __builtin_popcountll(earlier) == 1;
    if (earlier < least_repeats || !looks || may_wait_for_the_host()) return launch(), true;
    drain();
    const int64_t busy = all.busy;
    all.is_worth_it |= busy > std::max(least_busy_time, least_mean_time * all.launches);
    if (!all.is_worth_it) return launch(), true;
    count_kernel_time(busy - all.counted);
    const auto run = [&] {
        const auto printed = bytes_printed();
        const bool is_made = launch();
        drain();
        return is_made && printed && printed == bytes_printed();
    };
    const auto is_replayed =
        run_or_replay({key, unguarded_memory, run, [](const Range &range) { return !range.is_hosts; }});
    all.counted = all.busy;
    return !is_replayed;
}

}  // namespace pk::record

extern "C" {

ur_result_t urEnqueueUSMFill(ur_queue_handle_t queue, void *to, size_t pattern_bytes, const void *pattern, size_t bytes,
                             uint32_t waits, const ur_event_handle_t *wait_list, ur_event_handle_t *event) {
    pk::record::note_caller();
    return REAL(urEnqueueUSMFill)(queue, to, pattern_bytes, pattern, bytes, waits, wait_list, event);
}

ur_result_t urKernelSetArgValue(ur_kernel_handle_t kernel, uint32_t index, size_t bytes,
                                const ur_kernel_arg_value_properties_t *properties, const void *value) {
    pk::record::keep_argument(kernel, index, value, bytes);
    return REAL(urKernelSetArgValue)(kernel, index, bytes, properties, value);
}

ur_result_t urKernelSetArgPointer(ur_kernel_handle_t kernel, uint32_t index,
                                  const ur_kernel_arg_pointer_properties_t *properties, const void *pointer) {
    pk::record::keep_argument(kernel, index, &pointer, sizeof pointer);
    return REAL(urKernelSetArgPointer)(kernel, index, properties, pointer);
}

ur_result_t urKernelSetArgLocal(ur_kernel_handle_t kernel, uint32_t index, size_t bytes,
                                const ur_kernel_arg_local_properties_t *properties) {
    pk::record::keep_argument(kernel, index, &bytes, sizeof bytes);
    return REAL(urKernelSetArgLocal)(kernel, index, bytes, properties);
}
}
