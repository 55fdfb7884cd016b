// Kernels and device variables on a GPU: their names, as the compiler's own code registers them, and each launch.
#include <cstdlib>
#include <fstream>
#include <map>
#include <mutex>
#include <set>
#include <sstream>
#include <utility>

#include "vendor.h"

using namespace pk::record;
using namespace pk::vendor;

extern "C" Status REAL(GPU(GetSymbolAddress))(void **, const void *);

namespace {

// What backends/vendor.py knows of the original's device code. A port has none of it.
struct Facts {
    bool given = false, prints = false, fragments = false;
    std::map<std::string, std::vector<size_t>> parameter_sizes;
    std::set<std::string> variables;

    Facts() {
        const char *path = std::getenv("PK_FACTS");
        std::ifstream file(path ? path : "");
        given = file.is_open();
        for (std::string line, kind, name; std::getline(file, line);) {
            std::istringstream words(line);
            words >> kind >> name;
            if (kind == "variable") variables.insert(name);
            if (kind == "prints") prints = true, fragments = name == "fragments";
            for (size_t size; kind == "kernel" && words >> size;) parameter_sizes[name].push_back(size);
        }
    }
};
const Facts &facts() {
    static const Facts &only = *new Facts;
    return only;
}

struct Variable {
    const char *mangled;
    size_t bytes;
    std::function<void *()> address;
    const char *space;
};

struct Registry {
    std::mutex lock;
    std::map<const void *, const char *> kernels;
    std::vector<Variable> waiting;
};
Registry &registry() {
    static Registry &only = *new Registry;
    return only;
}

void add_kernel(const void *handle, const char *mangled) {
    const std::lock_guard guard(registry().lock);
    registry().kernels[handle] = mangled;
}

const char *name_of(const void *handle) {
    const std::lock_guard guard(registry().lock);
    const auto found = registry().kernels.find(handle);
    return found == registry().kernels.end() ? "a kernel" : found->second;
}

void add_symbol(const void *symbol, const char *mangled, size_t bytes) {
    const auto address = [symbol] {
        void *found = nullptr;
        return REAL(GPU(GetSymbolAddress))(&found, symbol), found;
    };
    registry().waiting.push_back({mangled, bytes, address, "symbol"});
}

// Between events in the launch's own stream, with the device otherwise idle.
Status timed(const std::string &kernel, uint64_t threads, Stream stream, const std::function<Status()> &real) {
    Event start, end;
    Status status = success;
    wait_for_device();
    GPU(EventCreate)(&start), GPU(EventCreate)(&end);
    time_launch(kernel, threads, [&] {
        float milliseconds = 0;
        GPU(EventRecord)(start, stream);
        status = real();
        GPU(EventRecord)(end, stream), GPU(EventSynchronize)(end), GPU(EventElapsedTime)(&milliseconds, start, end);
        return int64_t(milliseconds * 1e6);
    });
    GPU(EventDestroy)(start), GPU(EventDestroy)(end);
    return status;
}

Status launch(const void *handle, dim3 grid, dim3 block, void **arguments, size_t shared, Stream stream,
              const std::function<Status()> &real) {
    begin(), adopt_variables();
    if (is_capturing(stream)) return real();  // it is noted when its graph is launched
    const std::string kernel = demangled(name_of(handle));
    const LaunchShape shape{{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared};
    note_arguments(handle, shape, arguments);
    Status status;
    if (is_any_capturing())
        status = real();
    else if (stepping())
        wait_for_device(), step_through(kernel, &shape, "", [&] { status = real(), wait_for_device(); });
    else
        status = timing() ? timed(kernel, shape.threads(), stream, real) : real();
    if (status == success)
        note_kernel(handle, shape);
    else
        Entry("launch-failed").text("kernel", kernel).text("why", GPU(GetErrorString)(status));
    return status;
}

}  // namespace

void pk::record::around_library(const char *name, void (*call)(void *), void *data, void *) {
    if (is_any_capturing()) return observe("library-call"), call(data);
    const bool alone = timing() || stepping();
    if (alone) wait_for_device();
    const LibraryCall recorded(name, false);
    call(data);
    if (alone) wait_for_device();
}

namespace pk::vendor {

bool kernels_print() { return facts().prints; }

void note_arguments(const void *kernel, const LaunchShape &shape, void **arguments) {
    const char *const mangled = name_of(kernel);
    if (const auto sizes = facts().parameter_sizes.find(mangled); sizes != facts().parameter_sizes.end())
        for (size_t index = 0; index < sizes->second.size(); ++index)
            note_argument(mangled, shape, index, arguments[index], sizes->second[index]);
    if (facts().fragments) observe("device-fragments");
}

void note_kernel(const void *kernel, const LaunchShape &shape) {
    note_launch(name_of(kernel), shape), set_running(demangled(name_of(kernel)));
}

void adopt_variables() {
    std::unique_lock lock(registry().lock);
    const std::vector<Variable> variables = std::exchange(registry().waiting, {});
    lock.unlock();
    for (const Variable &variable : variables) {
        std::string name = demangled(variable.mangled);
        name.erase(0, name.rfind(':') + 1);
        if (facts().given && !facts().variables.count(name)) continue;  // a constant, which a port need not store
        if (void *address = variable.address()) adopted(address, variable.bytes, variable.space, name.c_str());
    }
}

}  // namespace pk::vendor

#define LAUNCH_HOOK(function, Handle, Bytes)                                                                \
    HOOK(function, (Handle kernel, dim3 grid, dim3 block, void **arguments, Bytes shared, Stream stream)) { \
        return launch(kernel, grid, block, arguments, shared, stream,                                       \
                      [&] { return REAL(function)(kernel, grid, block, arguments, shared, stream); });      \
    }
LAUNCH_HOOK(GPU(LaunchKernel), const void *, size_t)
LAUNCH_HOOK(GPU(LaunchCooperativeKernel), const void *, BY_VENDOR(size_t, unsigned))

HOOK_GIVING(void, JOIN(__, GPU(RegisterFunction)),
            (void **module, const void *stub, char *function, const char *mangled, int limit, void *thread, void *block,
             void *block_size, void *grid_size, int *warp_size)) {
    add_kernel(stub, mangled);
    REAL(JOIN(__, GPU(RegisterFunction)))(module, stub, function, mangled, limit, thread, block, block_size, grid_size,
                                          warp_size);
}

HOOK_GIVING(void, JOIN(__, GPU(RegisterVar)),
            (void **module, void *symbol, char *variable, const char *mangled, int external, size_t bytes, int constant,
             int global)) {
    if (!external) add_symbol(symbol, mangled, bytes);
    REAL(JOIN(__, GPU(RegisterVar)))(module, symbol, variable, mangled, external, bytes, constant, global);
}

#ifdef PK_AMD
HOOK_GIVING(void, __hipRegisterManagedVar,
            (void *module, void **pointer, void *initial, const char *mangled, size_t bytes, unsigned alignment)) {
    registry().waiting.push_back({mangled, bytes, [pointer] { return *pointer; }, "managed"});
    REAL(__hipRegisterManagedVar)(module, pointer, initial, mangled, bytes, alignment);
}
#else
extern "C" char __cudaInitModule(void **module);

HOOK_GIVING(void, __cudaRegisterManagedVar,
            (void **module, void **pointer, char *variable, const char *mangled, int external, size_t bytes,
             int constant, int global)) {
    if (!external)
        registry().waiting.push_back({mangled, bytes, [=] { return __cudaInitModule(module), *pointer; }, "managed"});
    REAL(__cudaRegisterManagedVar)(module, pointer, variable, mangled, external, bytes, constant, global);
}

#if CUDART_VERSION >= 13000
// <<<>>> asks for a handle of the kernel, and launches that.
HOOK(__cudaGetKernel, (cudaKernel_t * kernel, const void *stub)) {
    const Status status = REAL(__cudaGetKernel)(kernel, stub);
    if (status == success) add_kernel(*kernel, name_of(stub));
    return status;
}
LAUNCH_HOOK(__cudaLaunchKernel, cudaKernel_t, size_t)
#endif
#endif
