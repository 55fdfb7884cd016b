// The hooks that clang's host code calls to register and launch kernels, and the checks on a launch.
#include <algorithm>
#include <cstring>
#include <map>
#include <memory>
#include <string>

#include "child_launches.h"
#include "graph.h"
#include "observer.h"

namespace pk {
namespace {

struct Registry {
    std::map<const void *, const Kernel *> kernels;
    std::map<const void *, const DeviceVariable *> variables;
    std::map<const Kernel *, size_t> dynamic_shared_allowed;
};
Registry &registry() {
    static Registry &only = *new Registry;
    return only;
}

thread_local std::vector<Configuration> configurations;

const Kernel *find_kernel(const void *stub) {
    const auto found = registry().kernels.find(stub);
    return found == registry().kernels.end() ? nullptr : found->second;
}

template <class Entry> bool is_of_this_run(const Entry &entry) { return entry.copy == (target() ? target()->copy : 0); }

template <class Entry> const Entry *find_named(const Entry *table, size_t count, const char *name, const char *suffix) {
    for (const std::string &wanted : {std::string(name) + suffix, std::string(name)})
        for (size_t i = 0; i < count; ++i)
            if (wanted == table[i].mangled && is_of_this_run(table[i])) return &table[i];
    return nullptr;
}

size_t shared_limit(const Kernel *kernel) {
    if (dialect() == Dialect::hip) return 64 << 10;
    if (dialect() == Dialect::sycl) return most_shared;  // with gaps; sycl/runtime holds it to the real limit
    const auto raised = registry().dynamic_shared_allowed.find(kernel);
    return raised == registry().dynamic_shared_allowed.end() ? 48 << 10 : kernel->static_shared + raised->second;
}

std::string shape(Extent e) { return std::to_string(e.x) + "x" + std::to_string(e.y) + "x" + std::to_string(e.z); }

std::pair<Error, std::string> objection(const Kernel *kernel, const Configuration &c) {
    const bool cuda = dialect() == Dialect::cuda;
    const auto threads = __uint128_t(c.block.x) * c.block.y * c.block.z;
    if (threads == 0 || threads > most_threads || (cuda && c.block.z > 64))
        return {target() && threads ? invalid_value : invalid_configuration,
                "a block of " + shape(c.block) + " threads is outside the limits (1 to 1024 in all)"};
    // AMD's limit is on the threads along each axis, not the blocks.
    const auto too_long = [&](uint64_t blocks, uint64_t size, uint64_t most) {
        return blocks == 0 || (cuda ? blocks > most : blocks * size > UINT32_MAX);
    };
    if (too_long(c.grid.x, c.block.x, INT32_MAX) || too_long(c.grid.y, c.block.y, 65535) ||
        too_long(c.grid.z, c.block.z, 65535))
        return {target() && !(c.grid.x && c.grid.y && c.grid.z) ? invalid_value : invalid_configuration,
                "a grid of " + shape(c.grid) + " blocks is outside the limits"};
    if (threads > kernel->max_threads)
        return {target() ? launch_failure : invalid_value,
                "a block of " + shape(c.block) + " threads exceeds its __launch_bounds__"};
    if (c.shared_bytes > most_shared || kernel->static_shared + c.shared_bytes > shared_limit(kernel))
        return {invalid_value, "it needs " + std::to_string(kernel->static_shared + c.shared_bytes) +
                                   " bytes of shared memory, and may have " + std::to_string(shared_limit(kernel))};
    if (!is_stream(c.stream)) return {invalid_handle, "its stream does not exist"};
    if (c.stream && stream_device(c.stream) != current_device() && !is_launching_graph())
        return {invalid_handle, "its stream belongs to another device than the current one"};
    return {success, ""};
}

// A copy of the arguments, which must outlive the call.
class Arguments {
public:
    Arguments(const Kernel *kernel, const record::LaunchShape &shape, void **values) {
        for (size_t index = 0; index < kernel->parameter_count; ++index) {
            const Parameter &parameter = kernel->parameters[index];
            void *slot = storage_.emplace_back(parameter.bytes / sizeof(Chunk) + 1).data();
            pointers_.push_back(std::memcpy(slot, values[index], parameter.bytes));
            record::note_argument(kernel->mangled, shape, index, slot, parameter.bytes);
            record::change_argument(kernel->mangled, index, slot, parameter.bytes);
            watches_.push_back(watch_pointers(slot, parameter.bytes));
            void **words = static_cast<void **>(slot);
            for (size_t word = 0; record::recording() && word < parameter.bytes / sizeof(void *); ++word)
                if (const auto place = record::place_of(words[word]))
                    buffers_.push_back(words[word]), record::note_given_to_kernel(place->allocation);
            mark_host_pointers(parameter, slot);
        }
    }
    void *const *pointers() const { return pointers_.data(); }
    const std::vector<const void *> &buffers() const { return buffers_; }

private:
    struct alignas(64) Chunk {
        char bytes[64];
    };
    std::vector<std::vector<Chunk>> storage_;
    std::vector<void *> pointers_;
    std::vector<const void *> buffers_;
    std::vector<std::vector<std::shared_ptr<void>>> watches_;
};

void execute(const Launch &launch, const Arguments &arguments) {
    const DeviceAccess access(nullptr, 0);  // a launch accounts for its own writes
    if (!launch.kernel->of_library) record::take_generated_inputs(launch.kernel->mangled, arguments.buffers());
    record::set_running(launch.kernel->name);
    ++record::progress().launches;
    required_lanes = launch.kernel->lanes;
    run_unless_repeated(launch, [&] {
        const MarkedTables marked(*launch.kernel, launch.arguments);
        return run_grid(launch);
    });
    required_lanes = 0;
    record::set_running("");
    flush_device_output();
}

// The node has its own copy of the arguments.
int capture_launch(const Kernel *kernel, const void *stub, const Configuration &c, void **values, bool cooperative) {
    struct Values {
        std::vector<std::vector<std::max_align_t>> storage;
        std::vector<void *> pointers;
    };
    const auto kept = std::make_shared<Values>();
    for (size_t index = 0; index < kernel->parameter_count; ++index) {
        const size_t bytes = kernel->parameters[index].bytes;
        void *const slot = kept->storage.emplace_back(bytes / sizeof(std::max_align_t) + 1).data();
        kept->pointers.push_back(std::memcpy(slot, values[index], bytes));
    }
    const auto submit = [=](Stream *own) {
        return launch(stub, c.grid, c.block, kept->pointers.data(), c.shared_bytes, own, cooperative);
    };
    return capture(
        c.stream,
        {{NodeType::kernel, stub, c.grid, c.block, c.shared_bytes, kept->pointers.data()}, kernel->name, submit});
}

void adopt(const DeviceVariable &variable) {
    record::adopted(variable.address, variable.bytes, variable.initial ? "managed" : "symbol", variable.name);
    if (observer) observer->adopted(variable.address, variable.bytes);
}

__attribute__((constructor(103))) void adopt_variables() {
    for (size_t i = 0; i < pk_module.variable_count; ++i) {
        const DeviceVariable &variable = pk_module.variables[i];
        if (!is_of_this_run(variable)) continue;
        if (variable.initial) std::memmove(variable.address, variable.initial, variable.bytes);
        if (variable.recorded) adopt(variable);
    }
}

}  // namespace

std::pair<Error, std::string> objection_to_sizes(const Kernel *kernel, const Configuration &c) {
    return objection(kernel, {c.grid, c.block, c.shared_bytes, nullptr});
}

int refuse_launch(const Kernel *kernel, int error, const std::string &why) {
    record::Entry("launch-failed")
        .text("kernel", kernel ? kernel->name : "a kernel")
        .text("why", why)
        .text("stack", record::call_stack());
    return fail(error);
}

int launch(const void *stub, Extent grid, Extent block, void **values, size_t shared_bytes, Stream *stream,
           bool cooperative) {
    return launch_with({}, stub, grid, block, values, shared_bytes, stream, cooperative);
}

int launch_with(const std::vector<Permission> &given, const void *stub, Extent grid, Extent block, void **values,
                size_t shared_bytes, Stream *stream, bool cooperative) {
    const auto lock = lock_runtime();
    const Kernel *kernel = find_kernel(stub);
    auto [error, why] = kernel ? objection(kernel, {grid, block, shared_bytes, stream})
                               : std::pair<Error, std::string>{invalid_function, "it has no device code"};
    if (!error && cooperative && uint64_t(grid.x) * grid.y * grid.z > most_cooperating)
        error = too_many_blocks,
        why = "the engine runs at most " + std::to_string(most_cooperating) + " blocks at once";
    if (!error && kernel->parameter_count && !values) error = invalid_value, why = "it is given no arguments";
    if (error) return refuse_launch(kernel, error, why);
    if (const int refused = admit(stream)) return refused;
    if (is_capturing(stream))
        return capture_launch(kernel, stub, {grid, block, shared_bytes, stream}, values, cooperative);
    std::vector<Permission> permissions = given;
    if (observer && device_count() > 1)
        for (const char *start : out_of_reach()) permissions.push_back({Permission::of_other_device, start});
    const record::LaunchShape shape{{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared_bytes};
    record::note_launch(kernel->mangled, shape);
    if (record::recording() && !kernel->of_library && record::has_new_managed_memory()) {
        const Unwatched unwatched;
        record::take_managed_inputs();
    }
    const std::string stack = observer && kernel->of_library ? record::call_stack() : "";
    const auto submit = [&] {
        enqueue(
            stream,
            [=, arguments = std::make_shared<Arguments>(kernel, shape, values)] {
                execute({kernel, grid, block, shared_bytes, arguments->pointers(), cooperative, &permissions,
                         stack.c_str()},
                        *arguments);
            },
            kernel->name);
        if (record::conditions().waits) wait_for_device();
    };
    // A library's launches are no steps, since its counterpart makes others.
    if (!record::stepping() || kernel->of_library) return submit(), success;
    std::string arguments;
    for (size_t i = 0; i < kernel->parameter_count; ++i)
        arguments += record::argument_text(values[i], kernel->parameters[i].bytes);
    wait_for_device();
    const DeviceAccess access;
    record::step_through(record::demangled(kernel->mangled), &shape, arguments, submit);
    return success;
}

int symbol_range(const void *symbol, size_t offset, size_t bytes, void **address, size_t *size) {
    const auto found = registry().variables.find(symbol);
    if (found == registry().variables.end()) return fail(invalid_symbol);
    const DeviceVariable &variable = *found->second;
    if (offset > variable.bytes || bytes > variable.bytes - offset) return fail(invalid_value);
    if (!record::place_of(variable.address)) adopt(variable);
    if (address && !bytes && current_device() && !variable.initial)
        record::Entry("unrecorded")
            .text("what", "it takes a variable's address on a second device, but the engine's devices share one copy");
    if (address) *address = static_cast<char *>(variable.address) + offset;
    if (size) *size = variable.bytes;
    return success;
}

int bind_texture(const void *reference, unsigned long long handle, size_t offset) {
    const auto lock = lock_runtime();
    const auto found = registry().variables.find(reference);
    if (found == registry().variables.end()) return fail(invalid_symbol);
    wait_for_device();  // earlier launches keep the earlier binding
    load_variables_of(current_device());
    std::memcpy(static_cast<char *>(found->second->address) + offset, &handle, sizeof handle);
    return success;
}

int function_attributes(FunctionAttributes *attributes, const void *stub) {
    const auto lock = lock_runtime();
    const Kernel *kernel = find_kernel(stub);
    if (!kernel) return fail(invalid_function);
    const DeviceProperties device = describe_device();
    const int version = device.major * 10 + device.minor,
              threads = std::min<int>(kernel->max_threads, device.maxThreadsPerBlock);
    *attributes = {kernel->static_shared,      0,       0,       threads,
                   device.regsPerBlock / 2048, version, version, int(shared_limit(kernel) - kernel->static_shared)};
    return success;
}

int allow_dynamic_shared(const void *stub, int bytes) {
    const auto lock = lock_runtime();
    const Kernel *kernel = find_kernel(stub);
    if (!kernel) return fail(invalid_function);
    if (bytes < 0 || kernel->static_shared + bytes > (target() ? shared_limit(kernel) : most_shared))
        return fail(invalid_value);
    registry().dynamic_shared_allowed[kernel] = bytes;
    return success;
}

// Bounded by threads alone, which is all that a port can know on every device. Blocks that wait for each other must
// really run at once, and a core runs one.
int resident_blocks(int *blocks, const void *stub, int block_size, size_t) {
    if (!find_kernel(stub)) return fail(invalid_function);
    if (block_size <= 0) return fail(invalid_value);
    const DeviceProperties device = describe_device();
    *blocks = std::min(device.maxBlocksPerMultiProcessor, device.maxThreadsPerMultiProcessor / block_size);
    if (pk_module.syncs_grid) *blocks = 1;
    return success;
}

void register_kernel(const FatBinary &binary, const void *stub, const char *mangled) {
    if (const Kernel *kernel = find_named(pk_module.kernels, pk_module.kernel_count, mangled, binary.suffix))
        registry().kernels[stub] = kernel;
}

const DeviceVariable *register_variable(const FatBinary &binary, const void *shadow, const char *mangled) {
    const DeviceVariable *variable = find_named(pk_module.variables, pk_module.variable_count, mangled, binary.suffix);
    return variable ? registry().variables[shadow] = variable : nullptr;
}

void push_configuration(const Configuration &configuration) { configurations.push_back(configuration); }

Configuration pop_configuration() {
    const Configuration last = configurations.back();
    return configurations.pop_back(), last;
}

extern "C" {

const FatBinary *__cudaRegisterFatBinary(const FatBinary *binary) { return binary; }
void __cudaRegisterFatBinaryEnd(const FatBinary *) {}
void __cudaUnregisterFatBinary(const FatBinary *) {}

int __cudaRegisterFunction(const FatBinary *binary, const void *stub, const char *mangled) {
    return register_kernel(*binary, stub, mangled), 0;
}

void __cudaRegisterVar(const FatBinary *binary, const void *shadow, const char *mangled) {
    register_variable(*binary, shadow, mangled);
}

void __cudaRegisterTexture(const FatBinary *binary, const void *reference, const char *mangled) {
    __cudaRegisterVar(binary, reference, mangled);
}

unsigned __cudaPushCallConfiguration(Extent grid, Extent block, size_t shared_bytes, Stream *stream) {
    return push_configuration({grid, block, shared_bytes, stream}), 0;
}

int __cudaPopCallConfiguration(Extent *grid, Extent *block, size_t *shared_bytes, Stream **stream) {
    const Configuration c = pop_configuration();
    *grid = c.grid, *block = c.block, *shared_bytes = c.shared_bytes, *stream = c.stream;
    return 0;
}

int cudaLaunchKernel(const void *stub, Extent grid, Extent block, void **values, size_t shared_bytes, Stream *stream) {
    return launch(stub, grid, block, values, shared_bytes, stream);
}
}

}  // namespace pk
