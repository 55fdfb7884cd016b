// The start and end of a run on a GPU, its waits, and what the program is told of the device and of time.
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <set>

#include "perturb_device_properties.h"
#include "vendor.h"

using namespace pk::record;
using namespace pk::vendor;
using Properties = BY_VENDOR(cudaDeviceProp, hipDeviceProp_t);

extern "C" {
Status REAL(GPU(MemcpyAsync))(void *, const void *, size_t, Kind, Stream);
Status REAL(GPU(MemsetAsync))(void *, int, size_t, Stream);
}

namespace {

// The recorder's own, which waits for none of the program's work and holds none of it up.
Stream own_stream;

// A poll finds the work done, except for the first one on the other clock: a count of polls is a kind of time.
bool pretends_busy(const void *polled) {
    static std::mutex lock;
    static auto &asked = *new std::set<const void *>;
    observe("clock");
    const std::lock_guard guard(lock);
    return conditions().other_clock && asked.insert(polled).second;
}

// NVIDIA's driver prints for the kernels, from within the call that waits for them.
Status capturing_output(const std::function<Status()> &call) {
    std::fflush(stdout);
    const int kept = dup(STDOUT_FILENO), captured = memfd_create("device-output", 0);
    dup2(captured, STDOUT_FILENO);
    const Status status = call();
    std::fflush(stdout);
    dup2(kept, STDOUT_FILENO);
    std::string text(lseek(captured, 0, SEEK_END), '\0');
    if (pread(captured, text.data(), text.size(), 0) > 0) {
        Entry("device-output").text("text", text);
        std::fwrite(text.data(), 1, text.size(), stdout);
    }
    close(kept), close(captured);
    return status;
}

}  // namespace

HOOK(GPU(DeviceSynchronize), ()) { return begin(), wait_for_device(); }

HOOK(GPU(StreamSynchronize), (Stream stream)) {
    if (is_capturing(stream)) return REAL(GPU(StreamSynchronize))(stream);  // an error that a program may test
    return waiting("a wait", [&] { return REAL(GPU(StreamSynchronize))(stream); });
}

HOOK(GPU(EventSynchronize), (Event event)) {
    return waiting("a wait", [&] { return REAL(GPU(EventSynchronize))(event); });
}

HOOK(GPU(StreamQuery), (Stream stream)) {
    if (!recording()) return REAL(GPU(StreamQuery))(stream);
    return pretends_busy(stream) ? GPU(ErrorNotReady) : GPU(StreamSynchronize)(stream);
}

HOOK(GPU(EventQuery), (Event event)) {
    if (!recording()) return REAL(GPU(EventQuery))(event);
    return pretends_busy(event) ? GPU(ErrorNotReady) : GPU(EventSynchronize)(event);
}

HOOK(GPU(EventElapsedTime), (float *milliseconds, Event start, Event end)) {
    const Status status = REAL(GPU(EventElapsedTime))(milliseconds, start, end);
    if (status == success && recording()) {
        const int64_t before = program_clock();
        *milliseconds = float(program_clock() - before) / 1e6f;
    }
    return status;
}

HOOK(GPU(GetDeviceProperties), (Properties * properties, int device)) {
    begin(), observe("device");
    const Status status = REAL(GPU(GetDeviceProperties))(properties, device);
    if (status == success && conditions().other_device) perturb_device_properties(*properties);
    return status;
}

HOOK(GPU(DeviceGetAttribute), (int *value, BY_VENDOR(cudaDeviceAttr, hipDeviceAttribute_t) attribute, int device)) {
    observe("device");
    const Status status = REAL(GPU(DeviceGetAttribute))(value, attribute, device);
    if (status != success || !conditions().other_device) return status;
    switch (attribute) {
        case BY_VENDOR(cudaDevAttrComputeCapabilityMajor, hipDeviceAttributeComputeCapabilityMajor):
        case BY_VENDOR(cudaDevAttrComputeCapabilityMinor, hipDeviceAttributeComputeCapabilityMinor):
        case BY_VENDOR(cudaDevAttrMultiProcessorCount, hipDeviceAttributeMultiprocessorCount): *value += 3; break;
        case BY_VENDOR(cudaDevAttrWarpSize, hipDeviceAttributeWarpSize): *value ^= 96; break;
        default: *value -= *value / 2;  // which leaves flags alone
    }
    return status;
}

HOOK(GPU(MemGetInfo), (size_t *free, size_t *total)) {
    observe("device");
    const Status status = REAL(GPU(MemGetInfo))(free, total);
    // What other programs hold changes from one run to the next.
    if (status == success && conditions().mode != Mode::plain)
        *free = *total = conditions().device_memory * (conditions().other_device ? 3 : 1);
    return status;
}

HOOK(GPU(DriverGetVersion), (int *version)) {
    const Status status = REAL(GPU(DriverGetVersion))(version);
    return observe("device"), *version += conditions().other_device ? 1010 : 0, status;
}

HOOK(GPU(RuntimeGetVersion), (int *version)) {
    const Status status = REAL(GPU(RuntimeGetVersion))(version);
    return observe("device"), *version += conditions().other_device ? 1010 : 0, status;
}

HOOK(GPU(DeviceReset), ()) {
    begin(), wait_for_device(), adopt_variables(), release_all();
    own_stream = nullptr;
    return REAL(GPU(DeviceReset))();
}

namespace pk::vendor {
namespace {

void on_own_stream(const std::function<Status(Stream)> &work) {
    if (!own_stream) GPU(StreamCreateWithFlags)(&own_stream, GPU(StreamNonBlocking));
    if (work(own_stream) != success || REAL(GPU(StreamSynchronize))(own_stream) != success)
        Entry("unrecorded").text("what", "the device's memory could not be reached");
}

std::atomic<bool> begun, finished;

void finish() {
    if (finished.exchange(true)) return;
    if (begun && wait_for_device() != success) return void(Entry("end"));  // its memory is lost
    if (begun) adopt_variables();
    end_record();
}

__attribute__((constructor(102))) void before_the_program() { std::atexit(finish); }

}  // namespace

void begin() {
    static std::once_flag once;
    std::call_once(once, [] {
        Properties properties;
        Status status = success;
        time_cost(Cost::start_up, 0, [&] {
            status = REAL(GPU(GetDeviceProperties))(&properties, 0);
            if (status == success) status = REAL(GPU(DeviceSynchronize))();
            return false;
        });
        if (status != success)
            return void(
                Entry("unrecorded").text("what", std::string("the GPU did not start: ") + GPU(GetErrorString)(status)));
        Entry("device").text("name", properties.name);
        reach_memory_by({
            [](void *to, const void *from, size_t bytes) {
                on_own_stream(
                    [&](Stream own) { return REAL(GPU(MemcpyAsync))(to, from, bytes, GPU(MemcpyDefault), own); });
            },
            [](void *to, int value, size_t bytes) {
                on_own_stream([&](Stream own) { return REAL(GPU(MemsetAsync))(to, value, bytes, own); });
            },
        });
        begun = true;
        std::atexit(finish);  // again, so that it runs ahead of the runtime's own handlers
    });
}

Status checked(const char *what, Status status) {
    static std::atomic<int> noted;  // after a kernel's fault, every call fails
    if (status != success && noted++ < 16)
        Entry("fault").text("what", std::string(what) + " gave \"" + GPU(GetErrorString)(status) + '"');
    return status;
}

Status waiting(const char *what, const std::function<Status()> &call) {
    return checked(what, recording() && kernels_print() ? capturing_output(call) : call());
}

Status wait_for_device() {
    const Status status = waiting("a wait", REAL(GPU(DeviceSynchronize)));
    set_running("");
    return status;
}

}  // namespace pk::vendor
