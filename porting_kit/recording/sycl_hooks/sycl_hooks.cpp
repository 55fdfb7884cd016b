// Records a SYCL program from beneath DPC++'s library. These definitions are linked into the program and take the
// place of the Unified Runtime's, through which every allocation, copy and launch passes however it was written.
// The recorder reads device memory in place, which holds for the CPU device only.
#include <dlfcn.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <set>

#include "hooks.h"
#include "launch_sites.h"
#include "rows.h"

namespace {
using namespace pk::record;

struct Pending {
    std::recursive_mutex lock;
    std::set<ur_queue_handle_t> queues;
    std::mutex kernels_lock;  // apart, because the runtime's own threads take it
    std::map<uintptr_t, std::string> kernels;
    uintptr_t launches = 0;
    int64_t busy_since = 0;
};
Pending &pending() {
    static Pending &only = *new Pending;
    return only;
}

bool release_if_done(ur_event_handle_t event) {
    ur_event_status_t status;
    urEventGetInfo(event, UR_EVENT_INFO_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
    if (status == UR_EVENT_STATUS_COMPLETE) urEventRelease(event);
    return status == UR_EVENT_STATUS_COMPLETE;
}

// Returns with every queue empty, and keeps other threads from timing anything meanwhile.
std::unique_lock<std::recursive_mutex> drain() {
    std::unique_lock lock(pending().lock);
    for (const auto queue : pending().queues) urQueueFinish(queue);
    return lock;
}

// In a timed run a copy has the device to itself, and is waited for.
template <class Copy>
ur_result_t run_copy(ur_queue_handle_t queue, const void *to, const void *from, size_t bytes, const Copy &copy) {
    const auto cost = cost_of_copy(to, from);
    if (!cost) return copy();
    const auto alone = drain();
    const auto copy_and_wait = [&] {
        const ur_result_t result = copy();
        urQueueFinish(queue);
        return result;
    };
    return charge(*cost, copy_and_wait, true, bytes);
}

bool has_queue = false;

void finish() {
    const auto alone = drain();
    record_finished_host_copies();
    end_record();
}

// A program with no queue never registers `finish`.
__attribute__((destructor)) void finish_without_a_queue() {
    if (!has_queue) end_record();
}

ur_result_t note_allocation(ur_result_t result, void **memory, size_t bytes, const char *space) {
    if (result == UR_RESULT_SUCCESS && *memory) allocated(*memory, bytes, space);
    return result;
}

// A kernel is named after its lambda, and so begins with the function that holds the lambda.
std::string name_of(ur_kernel_handle_t kernel) {
    size_t length = 0;
    urKernelGetInfo(kernel, UR_KERNEL_INFO_FUNCTION_NAME, 0, nullptr, &length);
    std::string mangled(length, '\0');
    urKernelGetInfo(kernel, UR_KERNEL_INFO_FUNCTION_NAME, length, mangled.data(), nullptr);
    return demangled(mangled.c_str());
}

void on_kernel_end(ur_native_handle_t, int, void *launch) {
    const std::lock_guard guard(pending().kernels_lock);
    pending().kernels.erase(uintptr_t(launch));
    progress().launches += !pending().kernels.empty();
    count_busy_time(real_clock() - pending().busy_since), pending().busy_since = real_clock();
    set_running(pending().kernels.empty() ? "" : pending().kernels.begin()->second);
}

// Through OpenCL itself: urEventSetCallback keeps a table that its callbacks use unlocked, and after it is destroyed.
void call_at_end(ur_event_handle_t event, void *launch) {
    using SetCallback = int (*)(ur_native_handle_t, int, decltype(&on_kernel_end), void *);
    static const auto set = SetCallback(dlsym(dlopen("libOpenCL.so.1", RTLD_LAZY), "clSetEventCallback"));
    constexpr int complete = 0;
    ur_native_handle_t native;
    if (!set || urEventGetNativeHandle(event, &native) != UR_RESULT_SUCCESS ||
        set(native, complete, on_kernel_end, launch) != 0)
        on_kernel_end(0, complete, launch);
}

void *on_kernel_start(const std::string &name) {
    const std::lock_guard guard(pending().kernels_lock);
    if (pending().kernels.empty()) pending().busy_since = real_clock(), ++progress().launches;
    pending().kernels[++pending().launches] = name;
    set_running(pending().kernels.begin()->second);
    return reinterpret_cast<void *>(pending().launches);
}

void hand_over(ur_event_handle_t event, ur_event_handle_t *to) {
    if (!to) return;
    urEventRetain(event);
    *to = event;
}

void cannot_record(const char *what) { Entry("unrecorded").text("what", what); }

// Its launches are no steps, and cannot be repeated: its workspace may be out of the recorder's sight.
bool is_of_headers(const std::string &kernel) {
    // Some of oneDPL's names are too long to demangle.
    for (const char *mark : {"oneapi::dpl::", "6oneapi3dpl", "library_launch"})
        if (kernel.find(mark) != std::string::npos) return true;
    return false;
}

}  // namespace

void wait_for_event(void *event) __asm__("_ZN4sycl3_V15event4waitEv");

void pk::record::around_library(const char *name, void (*call)(void *), void *data, void *event) {
    note_unseen_work();
    const bool alone = timing() || stepping();
    const auto lock = alone ? drain() : std::unique_lock<std::recursive_mutex>();
    const LibraryCall recorded(name, false);
    call(data);
    if (alone && event) wait_for_event(event);  // oneMKL works in host tasks, which no queue down here holds
    if (alone && *name) drain();
}

extern "C" {

ur_result_t urQueueCreate(ur_context_handle_t context, ur_device_handle_t device,
                          const ur_queue_properties_t *properties, ur_queue_handle_t *queue) {
    const ur_result_t result =
        charge(Cost::start_up, [&] { return REAL(urQueueCreate)(context, device, properties, queue); });
    if (result != UR_RESULT_SUCCESS) return result;
    const std::lock_guard guard(pending().lock);
    if (pending().queues.empty()) {
        char name[256] = "";
        urDeviceGetInfo(device, UR_DEVICE_INFO_NAME, sizeof name, name, nullptr);
        Entry("device").text("name", name);
        has_queue = true;
        std::atexit(finish);  // registered after the SYCL runtime's own handlers, so it runs before them
    }
    urQueueRetain(*queue);
    pending().queues.insert(*queue);
    return result;
}

ur_result_t urUSMDeviceAlloc(ur_context_handle_t context, ur_device_handle_t device, const ur_usm_desc_t *description,
                             ur_usm_pool_handle_t pool, size_t bytes, void **memory) {
    if (bytes > conditions().device_memory) return UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
    return note_allocation(REAL(urUSMDeviceAlloc)(context, device, description, pool, bytes + slack, memory), memory,
                           bytes, "device");
}

ur_result_t urUSMSharedAlloc(ur_context_handle_t context, ur_device_handle_t device, const ur_usm_desc_t *description,
                             ur_usm_pool_handle_t pool, size_t bytes, void **memory) {
    if (bytes > conditions().device_memory) return UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
    return note_allocation(REAL(urUSMSharedAlloc)(context, device, description, pool, bytes + slack, memory), memory,
                           bytes, "managed");
}

ur_result_t urUSMHostAlloc(ur_context_handle_t context, const ur_usm_desc_t *description, ur_usm_pool_handle_t pool,
                           size_t bytes, void **memory) {
    if (bytes > conditions().device_memory) return UR_RESULT_ERROR_OUT_OF_HOST_MEMORY;
    return note_allocation(REAL(urUSMHostAlloc)(context, description, pool, bytes + slack, memory), memory, bytes,
                           "pinned");
}

ur_result_t urUSMFree(ur_context_handle_t context, void *memory) {
    note_caller(), record_finished_host_copies();
    released(memory);
    return REAL(urUSMFree)(context, memory);
}

ur_result_t urEnqueueUSMMemcpy(ur_queue_handle_t queue, bool blocking, void *to, const void *from, size_t bytes,
                               uint32_t waits, const ur_event_handle_t *wait_list, ur_event_handle_t *event) {
    note_caller();
    const auto copy = REAL(urEnqueueUSMMemcpy);
    for (const void *side : {static_cast<const void *>(to), from})
        if (const auto place = place_of(side); place && bytes > place->bytes_left) {
            Entry("fault").text("what", "a copy runs past the end of an allocation");
            return UR_RESULT_ERROR_INVALID_SIZE;
        }
    const auto source = in_library() ? std::nullopt : host_copy_source(to, from);
    if (!source)
        return run_copy(queue, to, from, bytes, [&] {
            return copy(queue, blocking, to, copied_in(to, from, bytes), bytes, waits, wait_list, event);
        });

    note_copy_call(to, from);
    std::unique_ptr<char[]> staging(new char[bytes]);
    ur_event_handle_t staged, done;
    ur_result_t result = copy(queue, false, staging.get(), from, bytes, waits, wait_list, &staged);
    if (result != UR_RESULT_SUCCESS) return result;
    result = copy(queue, blocking, to, staging.get(), bytes, 1, &staged, &done);
    urEventRelease(staged);
    if (result != UR_RESULT_SUCCESS) return result;
    hand_over(done, event);
    await_host_copy({*source, bytes, std::move(staging), [done] { return release_if_done(done); }});
    return result;
}

ur_result_t urEnqueueKernelLaunch(ur_queue_handle_t queue, ur_kernel_handle_t kernel, uint32_t dimensions,
                                  const size_t *offset, const size_t *global, const size_t *local, uint32_t properties,
                                  const ur_kernel_launch_property_t *property_list, uint32_t waits,
                                  const ur_event_handle_t *wait_list, ur_event_handle_t *event) {
    note_caller();
    const std::string name = name_of(kernel);
    if (!in_library() && !is_of_headers(name)) take_managed_inputs(), count_launch(), note_launch_site(name);
    if (is_of_headers(name)) observe("library-call"), count_library_call();
    ur_result_t result;
    ur_event_handle_t done = nullptr;
    const auto launch = [&] {
        if (done) urEventRelease(done);
        void *const ticket = on_kernel_start(name);
        result = REAL(urEnqueueKernelLaunch)(queue, kernel, dimensions, offset, global, local, properties,
                                             property_list, waits, wait_list, &done);
        if (result == UR_RESULT_SUCCESS)
            call_at_end(done, ticket);
        else
            on_kernel_end(0, 0, ticket), done = nullptr;
    };
    const auto unless_repeated = [&](const auto &make) {
        std::string shape = name;
        for (const size_t *sizes : {offset, global, local})
            shape += '/', shape.append(reinterpret_cast<const char *>(sizes), sizes ? dimensions * sizeof *sizes : 0);
        return launch_unless_repeated(kernel, shape, drain, [&] { return make(), result == UR_RESULT_SUCCESS; });
    };
    if (in_library() || (is_of_headers(name) && !timing())) {
        launch();
    } else if (is_of_headers(name)) {
        const auto alone = drain();
        const auto has = [&](const char *word) { return name.find(word) != std::string::npos; };
        const LibraryCall call(has("random_generator") ? "rng::generate"
                               : has("library_launch") ? "part of a library's call"
                                                       : "oneDPL",
                               true);
        launch(), urQueueFinish(queue);
    } else if (timing()) {
        const auto alone = drain();
        const uint64_t threads = std::accumulate(global, global + dimensions, uint64_t(1), std::multiplies<>());
        unless_repeated(
            [&] { time_launch(name, threads, [&] { return wall_time([&] { launch(), urQueueFinish(queue); }); }); });
    } else if (stepping()) {
        const auto alone = drain();
        // The runtime's order is x first. It leaves the block to the device where the program does.
        const auto size = [&](const size_t *sizes, uint32_t axis) {
            return unsigned(sizes && axis < dimensions ? sizes[axis] : 1);
        };
        const Extent block{size(local, 0), size(local, 1), size(local, 2)};
        const LaunchShape shape{{size(global, 0) / block.x, size(global, 1) / block.y, size(global, 2) / block.z},
                                block};
        step_through(name, local ? &shape : nullptr, "", [&] { launch(), urQueueFinish(queue); });
    } else if (!unless_repeated(launch)) {
        result = urEnqueueEventsWait(queue, waits, wait_list, &done), ++progress().launches;
    }
    if (result != UR_RESULT_SUCCESS) {
        Entry("launch-failed").text("kernel", name).text("why", "the SYCL runtime refused it");
        return result;
    }
    hand_over(done, event);
    return urEventRelease(done);
}

ur_result_t urQueueFinish(ur_queue_handle_t queue) {
    const ur_result_t result = REAL(urQueueFinish)(queue);
    // With another queue, work may still be under way.
    if (const std::lock_guard guard(pending().lock); pending().queues.size() == 1) note_idle_device();
    return result;
}

// See sycl_common/buffers.cpp.
ur_result_t urDeviceGetInfo(ur_device_handle_t device, ur_device_info_t property, size_t room, void *to, size_t *size) {
    const ur_result_t result = REAL(urDeviceGetInfo)(device, property, room, to, size);
    if (property == UR_DEVICE_INFO_HOST_UNIFIED_MEMORY && to) std::memset(to, 0, room);
    return result;
}

// Otherwise DPC++ would copy and fill rectangles with kernels of its own, which would pass for the program's.
ur_result_t urContextGetInfo(ur_context_handle_t context, ur_context_info_t property, size_t room, void *to,
                             size_t *size) {
    const ur_result_t result = REAL(urContextGetInfo)(context, property, room, to, size);
    if (to && (property == UR_CONTEXT_INFO_USM_MEMCPY2D_SUPPORT || property == UR_CONTEXT_INFO_USM_FILL2D_SUPPORT))
        *static_cast<ur_bool_t *>(to) = true;
    return result;
}

// It is recorded by rows, as CUDA's is, and timed as one copy.
ur_result_t urEnqueueUSMMemcpy2D(ur_queue_handle_t queue, bool blocking, void *to, size_t to_pitch, const void *from,
                                 size_t from_pitch, size_t width, size_t height, uint32_t waits,
                                 const ur_event_handle_t *wait_list, ur_event_handle_t *event) {
    const auto copy = timing() ? REAL(urEnqueueUSMMemcpy) : urEnqueueUSMMemcpy;
    return run_copy(queue, to, from, width * height, [&] {
        return enqueue_rows(queue, width ? height : 0, event, [&](size_t row, ur_event_handle_t *done) {
            return copy(queue, blocking, static_cast<char *>(to) + row * to_pitch,
                        static_cast<const char *>(from) + row * from_pitch, width, waits, wait_list, done);
        });
    });
}

// DPC++ gives the pitch and the width in patterns, and not in bytes.
ur_result_t urEnqueueUSMFill2D(ur_queue_handle_t queue, void *to, size_t pitch, size_t pattern_bytes,
                               const void *pattern, size_t width, size_t height, uint32_t waits,
                               const ur_event_handle_t *wait_list, ur_event_handle_t *event) {
    return enqueue_rows(queue, width ? height : 0, event, [&](size_t row, ur_event_handle_t *done) {
        return urEnqueueUSMFill(queue, static_cast<char *>(to) + row * pitch * pattern_bytes, pattern_bytes, pattern,
                                width * pattern_bytes, waits, wait_list, done);
    });
}

ur_result_t urEnqueueDeviceGlobalVariableRead(ur_queue_handle_t queue, ur_program_handle_t program, const char *name,
                                              bool blocking, size_t bytes, size_t offset, void *to, uint32_t waits,
                                              const ur_event_handle_t *wait_list, ur_event_handle_t *event) {
    cannot_record("it reads results from a device_global");
    return REAL(urEnqueueDeviceGlobalVariableRead)(queue, program, name, blocking, bytes, offset, to, waits, wait_list,
                                                   event);
}
}
