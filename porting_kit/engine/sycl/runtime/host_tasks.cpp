// DPC++ runs a host_task on a thread of its own, as soon as it can, and holds back all that follows it. That would hide
// a missing dependency, so here it becomes a task of the engine's. So does oneMKL's work, which on a CPU is host tasks.
#include <cstring>
#include <utility>

#include "adapter.h"
#include "host_accesses.h"
#include "host_accessors.h"
#include "observer.h"
#include "pk/library.h"

using namespace pk::adapter;

extern "C" char __executable_start, etext;

#define SET_HOST_TASK "_ZN4sycl3_V17handler11SetHostTaskEOSt8functionIFvvEE"
#define SET_INTEROP_TASK "_ZN4sycl3_V17handler11SetHostTaskEOSt8functionIFvNS0_14interop_handleEEE"
#define ASSOCIATE "_ZN4sycl3_V16detail20associateWithHandlerERNS0_7handlerEPNS1_16AccessorBaseHostENS0_6access6targetE"
#define REQUIRE "_ZN4sycl3_V17handler20associateWithHandlerEPNS0_6detail16AccessorBaseHostENS0_6access6targetE"
#define GET_DEVICE "_ZNK4sycl3_V15queue10get_deviceEv"

struct Interop {};  // stands for sycl::interop_handle

namespace {

constexpr unsigned native_command = 27;  // of DPC++'s CGType
constexpr int for_host_task = 2021;      // of sycl::target

struct HostTask {
    std::function<void()> work;
    const char *library_call;  // null unless it is oneMKL's
};

thread_local const void *group_with_accessors;
thread_local std::vector<std::weak_ptr<void>> accessors_for_host;  // of that group
thread_local const char *running_call;
thread_local bool is_queue_awaited;  // by that call
thread_local const HostTask *handed_over;

bool is_in_mkl(const void *code) {
    Dl_info found;
    return dladdr(code, &found) && std::strstr(found.dli_fname, "/libmkl_");
}

void note_accessor(const void *group, const void *accessor, int target) {
    if (std::exchange(group_with_accessors, group) != group) accessors_for_host.clear();
    if (target == for_host_task) accessors_for_host.push_back(*static_cast<const AccessorHandle *>(accessor));
}

void run_with(const std::vector<std::weak_ptr<void>> &accessors, const std::function<void()> &work) {
    std::vector<std::shared_ptr<void>> uses;
    for (const auto &own : accessors)
        if (const AccessorHandle accessor = own.lock()) uses.push_back(use_in_host_task(accessor));
    work();
}

// DPC++ submits what follows such a task only once that has run, so the engine cannot tell what the program had
// waited for by then. Its library has some of its own, as for a sycl::stream.
void note_task_on_thread(const void *caller) {
    if (caller >= &__executable_start && caller < &etext) pk::record::observe("host-task-on-thread");
}

void run(const HostTask &task) {
    try {
        task.work();
    } catch (...) {
        pk::record::Entry("unrecorded").text("what", "a host task throws an exception");
    }
}

void run_as_library(const std::function<void()> &work) {
    const auto lock = pk::lock_runtime();
    const pk::DeviceAccess access;
    const pk::Unwatched unwatched;
    work(), pk::observer->all_written();
}

int enqueue_task(const HostTask &task, pk::Stream *stream) {
    if (!task.library_call) return pk::enqueue_host_work(stream, as_submitted_now([task] { run(task); })), pk::success;
    return pk::enqueue(stream, [task] { run_as_library([&] { run(task); }); }, task.library_call), pk::success;
}

struct Running {
    explicit Running(const char *call) { running_call = *call ? call : "oneMKL", is_queue_awaited = false; }
    ~Running() {
        running_call = nullptr, run_as_library([] {});
    }
};

// The recorder brings a solver's results into a normal form, from the host's thread.
void copy_past_guard(void *to, const void *from, size_t bytes) {
    const auto lock = pk::lock_runtime();
    const pk::DeviceAccess access(to, bytes);
    const pk::Unwatched unwatched;
    std::memcpy(to, from, bytes);
}

__attribute__((constructor(104))) void install() { pk::record::copy_in_place_by(copy_past_guard); }

}  // namespace

void set_type(void *group, unsigned type) __asm__("_ZN4sycl3_V17handler7setTypeENS0_6detail6CGTypeE");
bool is_in_order(const void *queue) __asm__("_ZNK4sycl3_V15queue11is_in_orderEv");
void wait_for(const void *queue,
              const void *place) __asm__("_ZN4sycl3_V15queue10wait_proxyERKNS0_6detail13code_locationE");

// These take the place of DPC++'s.
void set_host_task(void *group, std::function<void()> &&work) __asm__(SET_HOST_TASK);
void set_interop_task(void *group, std::function<void(Interop)> &&work) __asm__(SET_INTEROP_TASK);
void associate(void *group, void *accessor, int target) __asm__(ASSOCIATE);
void require(void *group, void *accessor, int target) __asm__(REQUIRE);
void *get_device(void *device, const void *queue) __asm__(GET_DEVICE);
bool is_cpu(const void *device) __asm__("_ZNK4sycl3_V16device6is_cpuEv");
bool is_gpu(const void *device) __asm__("_ZNK4sycl3_V16device6is_gpuEv");

// Only DPC++'s own kind of task can have buffers on the host.
void set_host_task(void *group, std::function<void()> &&work) {
    const char *const call = !is_in_mkl(__builtin_return_address(0)) ? nullptr : running_call ? running_call : "oneMKL";
    if (std::exchange(group_with_accessors, nullptr) == group) {
        note_task_on_thread(__builtin_return_address(0));
        return NEXT(set_host_task, SET_HOST_TASK)(
            group, [work = std::move(work), call, accessors = accessors_for_host] {
                let_main_thread_go_first(), call ? run_as_library(work) : run_with(accessors, work);
            });
    }
    static const auto set_native_task = NEXT(set_interop_task, SET_INTEROP_TASK);
    set_native_task(group, [task = HostTask{std::move(work), call}](const Interop &) { handed_over = &task; });
    set_type(group, native_command);
}

void set_interop_task(void *group, std::function<void(Interop)> &&work) {
    static const auto next = NEXT(set_interop_task, SET_INTEROP_TASK);
    note_task_on_thread(__builtin_return_address(0)), next(group, std::move(work));
}

void associate(void *group, void *accessor, int target) {
    static const auto next = NEXT(associate, ASSOCIATE);
    next(group, accessor, target), note_accessor(group, accessor, target);
}

void require(void *group, void *accessor, int target) {
    static const auto next = NEXT(require, REQUIRE);
    next(group, accessor, target), note_accessor(group, accessor, target);
}

// Some of oneMKL's routines start at once on a CPU, where on a GPU they would follow what their queue holds.
void *get_device(void *device, const void *queue) {
    static const auto next = NEXT(get_device, GET_DEVICE);
    constexpr size_t no_place[4] = {};
    if (running_call && !std::exchange(is_queue_awaited, true) && is_in_order(queue)) wait_for(queue, no_place);
    return next(device, queue);
}

bool is_cpu(const void *) { return is_in_mkl(__builtin_return_address(0)); }
bool is_gpu(const void *) { return !is_in_mkl(__builtin_return_address(0)); }

void pk::adapter::end_command_group() { group_with_accessors = nullptr; }

namespace pk::record {
void require_usm(const char *call, const void *array) {
    const auto lock = lock_runtime();
    if (array) require_on_device((std::string("oneMKL's ") + call).c_str(), array, 1);
}
}  // namespace pk::record

void pk::record::around_library(const char *name, void (*call)(void *), void *data, void *) {
    const Running running(name);
    const LibraryCall recorded(name, false);
    const DeviceAccess access;  // on a CPU it takes all memory to be the host's
    call(data);
}

extern "C" ur_result_t urEnqueueNativeCommandExp(ur_queue_handle_t queue, ur_exp_enqueue_native_command_function_t call,
                                                 void *data, uint32_t, const ur_mem_handle_t *,
                                                 const ur_exp_enqueue_native_command_properties_t *, uint32_t waits,
                                                 const ur_event_handle_t *wait_list, ur_event_handle_t *event) {
    call(queue, data);
    const HostTask *const task = std::exchange(handed_over, nullptr);
    return submit(queue, {waits, wait_list}, event, false,
                  [&](pk::Stream *stream) { return task ? enqueue_task(*task, stream) : pk::success; });
}
