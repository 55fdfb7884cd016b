// Which of the engine's launches may be replayed, and what they depend on. See recording/native/replay.h.
#include <filesystem>
#include <utility>

#include "observer.h"

namespace pk {
namespace {

bool host_has_run = true;  // since the memory was last listed

std::string key_of(const Launch &launch) {
    std::string key;
    const auto add = [&](const auto &value) { key.append(reinterpret_cast<const char *>(&value), sizeof value); };
    add(launch.kernel), add(launch.grid), add(launch.block), add(launch.dynamic_shared), add(launch.cooperative);
    add(current_device());
    for (size_t index = 0; index < launch.kernel->parameter_count; ++index)
        key.append(static_cast<const char *>(launch.arguments[index]), launch.kernel->parameters[index].bytes);
    for (const Permission &permission : *launch.permissions) {
        add(permission.mode), add(permission.memory), add(permission.rows.size());
        for (const auto &row : permission.rows) add(row.first), add(row.second);
    }
    return key;
}

bool host_has_threads() {
    std::error_code failure;
    const std::filesystem::directory_iterator threads("/proc/self/task", failure);
    return failure || std::distance(threads, {}) > 1 + helper_count();
}

std::vector<record::Range> reachable_memory() {
    // These are not among the recorder's allocations.
    if (has_used_heap() || has_registered_memory()) return {};
    std::vector<record::Range> memory = record::live_memory();
    bool is_any_hosts = false;
    for (const record::Range &range : memory) is_any_hosts |= range.is_hosts;
    for (size_t index = 0; index < pk_module.variable_count; ++index)
        is_any_hosts |= !!pk_module.variables[index].initial;
    // Another thread could write it during the launch, or be what the kernel waits for.
    if (is_any_hosts && host_has_threads()) return {};
    // Between two launches of one wait the host cannot have written, so its memory need not be hashed again.
    if (!std::exchange(host_has_run, false))
        for (record::Range &range : memory) range.is_guarded |= is_shared_address(range.start);
    for (size_t index = 0; index < pk_module.storage_count; ++index)
        memory.push_back({pk_module.storage[index].start, pk_module.storage[index].bytes});
    if (is_device_memory_open_to_any_write()) record::note_all_written();
    return memory;
}

}  // namespace

void note_host_code() { host_has_run = true; }

void run_unless_repeated(const Launch &launch, const std::function<bool()> &run) {
    // A whole check watches every launch. In any check, one that is a repeat may yet race with another stream's work.
    const bool must_run =
        (observer && !record::conditions().samples) || (task_observer && task_observer->is_watching());
    const std::string key = key_of(launch);
    const bool is_new = !record::count_repeat(key);
    if (!record::may_replay()) return void(run());
    if (must_run || is_new) return record::count_kernel_time(record::wall_time([&] { run(); }));
    const auto is_sole_writer = [](const record::Range &) { return true; };
    if (const auto earlier = record::run_or_replay({key, reachable_memory, run, is_sole_writer, next_launch_number()}))
        count_replayed(launch, *earlier);
}

}  // namespace pk
