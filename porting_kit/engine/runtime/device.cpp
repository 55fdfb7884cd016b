// The device that the engine presents: its properties, limits and errors.
#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "perturb_device_properties.h"
#include "observer.h"

namespace pk {
namespace {

thread_local int latest_error = success;
// The stack, printf's buffer, the heap, the depth of waits, child launches, and the L2 cache for data that persists.
std::map<int, size_t> &limits() {
    static auto &only = *new std::map<int, size_t>{{0, 1024}, {1, 1 << 20}, {2, 8 << 20}, {3, 2}, {4, 2048}, {6, 0}};
    return only;
}

struct ErrorText {
    int code;
    const char *cuda, *hip, *text;
};
constexpr ErrorText error_texts[] = {
#define PK_ERROR_ROW(code, cuda, hip, text) {code, #cuda, #hip, text},
#include "pk/errors.inc"
};

const ErrorText *find_error(int code) {
    for (const ErrorText &error : error_texts)
        if (error.code == code) return &error;
    return nullptr;
}

const char *device_name() {
    constexpr const char *names[] = {"CPU engine (CUDA)", "CPU engine (HIP)", "CPU engine (SYCL)"};
    return names[int(dialect())];
}

void finish() {
    wait_for_device();
    const DeviceAccess access;
    load_variables_of(0);
    if (observer) observer->end_run();
    record::end_record();
}

__attribute__((constructor(102))) void start() {
    record::Entry("device").text("name", device_name());
    std::atexit(finish);
}

}  // namespace

std::unique_lock<std::recursive_mutex> lock_runtime() {
    static auto &mutex = *new std::recursive_mutex;
    return std::unique_lock(mutex);
}

int fail(int error) { return latest_error = error; }

int last_error(bool clear) {
    const int error = latest_error;
    if (clear) latest_error = success;
    return error;
}

const char *error_name(int error) {
    const ErrorText *found = find_error(error);
    return !found ? "unrecognized error code" : dialect() == Dialect::cuda ? found->cuda : found->hip;
}

const char *error_text(int error) {
    const ErrorText *found = find_error(error);
    return found ? found->text : "unrecognized error code";
}

int worker_count() { return record::conditions().cores; }

const Target *target() {
    static const Target *const chosen = []() -> const Target * {
        const Target *const first = pk_module.targets, *const last = first + pk_module.target_count;
        const std::string_view asked = std::getenv("PK_ARCHITECTURE") ?: "";
        const Target *const found = std::find_if(first, last, [&](const Target &candidate) {
            return asked.empty() ? int(candidate.lanes) == record::conditions().lanes : asked == candidate.name;
        });
        return first == last ? nullptr : found == last ? first : found;
    }();
    return chosen;
}

int required_lanes;

int warp_lanes() {
    static const int lanes = target() ? target()->lanes : record::conditions().lanes;
    return required_lanes ? required_lanes : lanes;
}

DeviceProperties describe_device() {
    record::observe("device");
    const bool cuda = dialect() == Dialect::cuda;
    DeviceProperties p{};
    std::snprintf(p.name, sizeof p.name, "%s", device_name());
    p.major = target() ? target()->major : 8;
    p.minor = target() ? target()->minor : 0;
    p.totalGlobalMem = record::conditions().device_memory;
    p.sharedMemPerBlock = cuda ? 48 << 10 : 64 << 10;
    p.sharedMemPerBlockOptin = p.sharedMemPerMultiprocessor = cuda ? most_shared : 64 << 10;
    p.totalConstMem = 64 << 10;
    p.memPitch = p.maxGridSize[0] = INT32_MAX;
    p.maxGridSize[1] = p.maxGridSize[2] = 65535;
    p.textureAlignment = target() ? 256 : 512;
    p.multiProcessorCount = worker_count();
    p.warpSize = warp_lanes();
    p.regsPerBlock = p.regsPerMultiprocessor = 65536;
    p.maxThreadsPerBlock = p.maxThreadsDim[0] = p.maxThreadsDim[1] = most_threads;
    p.maxThreadsDim[2] = cuda ? 64 : most_threads;
    p.maxThreadsPerMultiProcessor = 2048;
    p.maxBlocksPerMultiProcessor = 32;
    p.clockRate = p.memoryClockRate = 1'000'000;
    p.memoryBusWidth = 64;
    p.l2CacheSize = 4 << 20, p.persistingL2CacheMaxSize = 3 << 20, p.accessPolicyMaxWindowSize = cuda ? 128 << 20 : 0;
    p.asyncEngineCount = p.deviceOverlap = p.concurrentKernels = p.canMapHostMemory = p.unifiedAddressing = 1;
    p.managedMemory = p.concurrentManagedAccess = p.cooperativeLaunch = p.memoryPoolsSupported = 1;
    if (record::conditions().other_device) record::perturb_device_properties(p);
    return p;
}

int runtime_version() {
    record::observe("device");
    return (dialect() == Dialect::cuda ? 12000 : 70000000) + (record::conditions().other_device ? 1010 : 0);
}

int set_limit(int limit, size_t value) {
    if (!limits().count(limit)) return fail(invalid_value);
    limits()[limit] = value;
    if (limit == 0) record::Entry("stack-limit").number("bytes", value);
    return success;
}

int pk_is_gfx90a() { return target() && std::string_view(target()->name) == "gfx90a"; }

size_t heap_limit() { return limits()[2]; }

int get_limit(size_t *value, int limit) {
    if (!value || !limits().count(limit)) return fail(invalid_value);
    record::observe("device");
    *value = limits()[limit] * (record::conditions().other_device ? 2 : 1);
    return success;
}

int reset_device() {
    wait_for_device();
    release_everything(), forget_peers();
    return success;
}

}  // namespace pk
