// What the parts of the engine's runtime share.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <map>
#include <mutex>
#include <vector>

#include "pk/engine.h"
#include "replay.h"

namespace pk {

enum Error {
    success = 0,
    invalid_value = 1,
    out_of_memory = 2,
    invalid_configuration = 9,
    invalid_pitch = 12,
    invalid_symbol = 13,
    invalid_direction = 21,
    invalid_function = 98,
    invalid_device = 101,
    invalid_handle = 400,
    illegal_state = 401,
    not_ready = 600,
    illegal_address = 700,
    out_of_resources = 701,
    peer_already_enabled = 704,
    peer_not_enabled = 705,
    failed_assertion = 710,
    launch_failure = 719,
    already_registered = 712,
    not_registered = 713,
    too_many_blocks = 720,
    not_supported = 801,
    capture_unsupported = 900,
    capture_invalidated,
    capture_merge,
    capture_unmatched,
    capture_unjoined,
    capture_isolation,
    capture_implicit,
    captured_event,
    capture_wrong_thread,
    update_failure = 910,
};

// The tables that engine/lowering.py writes for each source file.
struct Parameter {
    size_t bytes;
    uint64_t pointers, pointers_in_element;  // see engine/pointer_parameters.py
    size_t element_bytes;
    const char *local_name;  // of one of SYCL's local accessors, whose value is a LocalPart
};
struct LocalPart {
    uint32_t offset, bytes;  // within the dynamic shared memory
};
struct SplitForm {
    void *(*run_group)(void *const *arguments, unsigned x, unsigned y, unsigned z, unsigned lanes);
    size_t width;
};
struct Kernel {
    const char *mangled, *name;
    void (*run_thread)(void *const *arguments);
    void (*fill_shared)(int byte);
    size_t static_shared, max_threads, needs_fibers, parameter_count;
    const Parameter *parameters;
    SplitForm masked[2], full[2];  // for warps of 32 and of 64 lanes; see engine/split
    size_t by_warps;
    size_t shares_nothing;  // its groups never wait, and have no shared memory
    const char *why_not_split;
    size_t copy;
    size_t of_library;  // rocPRIM's, which count on lanes in step, and on blocks starting in their order
    size_t lanes;       // if it requires that many
    size_t uses_heap;
    size_t contends;  // by atomics whose outcome depends on who comes first
};
struct DeviceVariable {
    const char *mangled, *name;
    void *address;
    size_t bytes, recorded;
    const void *initial;  // of a managed variable, whose storage is the host's
    size_t copy;
};
// One of AMD's architectures, and which copy of the code is its own; see engine/targets.py.
struct Target {
    const char *name;
    size_t lanes, major, minor, copy;
};
// Of a variable that may change, a function's static ones too.
struct Storage {
    char *start;
    size_t bytes;
};
struct Module {
    size_t dialect, syncs_grid, kernel_count;
    const Kernel *kernels;
    size_t variable_count;
    const DeviceVariable *variables;
    size_t target_count;
    const Target *targets;
    size_t storage_count;
    const Storage *storage;
};
extern "C" const Module pk_module;

inline Dialect dialect() { return Dialect(pk_module.dialect); }

// Held by every call from the host.
std::unique_lock<std::recursive_mutex> lock_runtime();

// launch.cpp
// The "binary" of a source file is the suffix of its names; see engine/units.py.
struct FatBinary {
    int magic, version;
    const char *suffix;
};
void register_kernel(const FatBinary &binary, const void *stub, const char *mangled);
const DeviceVariable *register_variable(const FatBinary &binary, const void *shadow, const char *mangled);
// What stands between the chevrons, on its way to the kernel's stub.
struct Configuration {
    Extent grid, block;
    size_t shared_bytes;
    Stream *stream;
};
int refuse_launch(const Kernel *kernel, int error, const std::string &why);
void push_configuration(const Configuration &configuration);
Configuration pop_configuration();

// device.cpp
constexpr size_t most_threads = 1024, most_shared = 163 << 10, most_warps = most_threads / 4;
int worker_count();
size_t heap_limit();
const Target *target();  // that this run is as, if the program was built from AMD's headers
extern "C" int pk_is_gfx90a();
int warp_lanes();
extern int required_lanes;  // by the kernel that is running, or 0

// peers.cpp
constexpr int most_devices = 8;
// Makes a device this thread's current one, while it lives.
class OnDevice {
public:
    explicit OnDevice(int device);
    OnDevice(const OnDevice &) = delete;
    ~OnDevice();

private:
    int earlier_;
};
bool has_peer_access(int device, int peer);
void forget_peers();  // of the current device
void load_variables_of(int device);
void point_on_current_device(char *variable, void *contents);  // as a device_global of SYCL's does
// Where the record takes a copy to read from: in a variable, that is the current device's own.
const char *recorded_source(const char *from, size_t bytes);

// memory.cpp
constexpr size_t page = 4096;
// Device memory is out of the host's reach, except while the engine itself is at work on this thread.
class DeviceAccess {
public:
    DeviceAccess();
    DeviceAccess(const void *written, size_t bytes);  // for work that writes nothing else
    DeviceAccess(const DeviceAccess &) = delete;
    ~DeviceAccess();

private:
    bool may_write_anything_;
};
bool is_device_memory_open_to_any_write();
bool has_registered_memory();
void open_device_memory_to_worker();
bool is_device_address(const void *address);
bool is_shared_address(const void *address);  // pinned or managed
bool is_plain_host_memory(const void *address);
bool has_huge_allocation();
void release_everything();  // of the current device
// The steps of an allocation's life. Between the last two, the program has freed it but its stream has not.
int take_block(void **pointer, size_t bytes, Space space, int device, std::shared_ptr<MemoryPool> pool = nullptr);
int retire_block(void *pointer, bool pinned);
void give_back_block(void *pointer);
// Where another device's allocations start, if the current one has no access to them.
std::vector<const char *> out_of_reach();
bool is_out_of_reach(const void *address);

// Notes a call that the host should not have made. `kind` is what `check` calls it.
int refuse(int error, const char *kind, const char *what);

// heap.cpp
void *listed_in_heap(void *memory, size_t bytes);  // or frees it and gives null, if the heap is full
bool unlist_from_heap(const char *memory);
bool is_in_heap(const void *address);
bool has_used_heap();

// host_pointers.cpp
// A GPU cannot reach plain host memory. Passing a pointer to it is harmless, but with this bit any use of it faults.
constexpr uintptr_t host_mark = uintptr_t(1) << 62;
void mark_host_pointers(const Parameter &parameter, void *value);
// Marks those in the tables that a launch's arguments point to, while it lives.
class MarkedTables {
public:
    MarkedTables(const Kernel &kernel, void *const *arguments);
    MarkedTables(const MarkedTables &) = delete;
    ~MarkedTables();

private:
    std::vector<std::pair<uintptr_t *, uintptr_t>> marked_;
};

// watch.cpp
// Says that deferred work will write this memory, for as long as the result is kept.
std::shared_ptr<void> watch(const void *address, size_t bytes);
// The same for each allocation that a word of an argument points into.
std::vector<std::shared_ptr<void>> watch_pointers(const void *argument, size_t bytes);
// Lifts every watch while it lives. Deferred work runs, and lets go of its watches, only under one of these.
class Unwatched {
public:
    Unwatched();
    Unwatched(const Unwatched &) = delete;
    ~Unwatched();
    void run(const std::function<void()> &work) const;
};

// streams.cpp
constexpr unsigned non_blocking = 1;
bool is_stream(Stream *stream);
// Work that uses memory has a name, for the checker's messages.
void enqueue(Stream *stream, std::function<void()> work, const char *name = nullptr);
void enqueue_host_work(Stream *stream, std::function<void()> work);
void refuse_in_callback(const char *call);

// grid.cpp, block.cpp and groups.cpp
// What one of a SYCL launch's accessors allows of its buffer. An allocation that no permission names is open.
struct Permission {
    enum Mode { of_other_device, of_other_context, read_only, read_write } mode;
    const char *memory;  // somewhere in the allocation
    bool is_ranged = false;
    std::vector<std::pair<char *, size_t>> rows;  // of the range, in order: each one's start and bytes
    size_t extents[3] = {};                       // of the range
};
int launch_with(const std::vector<Permission> &permissions, const void *stub, Extent grid, Extent block, void **values,
                size_t shared_bytes, Stream *stream, bool cooperative);

struct Launch {
    const Kernel *kernel;
    Extent grid, block;
    size_t dynamic_shared;
    void *const *arguments;
    bool cooperative;
    const std::vector<Permission> *permissions;
    const char *stack = "";                     // of a library's launch, under the checker
    uint64_t number = 0, blocks_on_fibers = 0;  // half of those are its first, and half its last
    bool has_rivals = false;                    // see rivals.cpp
    bool has_own_threads() const { return cooperative || has_rivals; }
    uint64_t threads() const {
        return record::LaunchShape{{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}}.threads();
    }
};
inline Extent index_in(Extent shape, uint64_t rank) {
    if (rank < shape.x) return {unsigned(rank), 0, 0};  // which spares two divisions
    return {unsigned(rank % shape.x), unsigned(rank / shape.x % shape.y), unsigned(rank / shape.x / shape.y)};
}
constexpr uint64_t most_cooperating = 256;
// False unless it would do the same again, given the same memory.
bool run_grid(Launch launch);
uint64_t next_launch_number();
void count_replayed(Launch launch, uint64_t earlier);
int helper_count();  // the threads that the engine has started to run blocks
void run_blocks_in_order(const Launch &launch, uint64_t first, uint64_t end);
void run_block(const Launch &launch, Extent index, uint64_t seed);
uint64_t blocks_on_fibers(const Launch &launch, uint64_t blocks);
void run_groups(const Launch &launch, uint64_t seed);
bool is_on_threads_stack(const void *address, bool or_leaders);  // of the one that is running
void release_fibers();                                           // of this thread
void pass_grid_barrier();

// Where the running thread is in time: its launch and block, and the barriers and warp functions passed so far.
struct Moment {
    const Kernel *kernel;
    uint64_t launch, block;
    unsigned barriers, warp, meetings;
};
Moment this_moment();
// Notes, once, something wrong that a kernel did; any thread may call it.
void report_fault(const Kernel &kernel, const char *what);

// Maps 0..count-1 onto itself in the order that the run's conditions ask for.
class Order {
public:
    Order(uint64_t count, uint64_t seed);
    uint64_t operator[](uint64_t position) const {
        return stride_ == 1 ? (reverse_ ? count_ - 1 - position : position)
                            : (__uint128_t(position) * stride_ + start_) % count_;
    }

private:
    uint64_t count_, stride_ = 1, start_ = 0;
    bool reverse_;
};

// repeats.cpp. `run` answers as `run_grid` does.
void run_unless_repeated(const Launch &launch, const std::function<bool()> &run);
void note_host_code();  // which may write pinned and managed memory unseen

// traps.cpp
extern "C" [[noreturn]] void pk_trap(const char *reason);
void run_until_trap(const Kernel &kernel, const std::function<void()> &blocks);
void leave_kernel_if_trapped();  // by another of its blocks
void trap_illegal_address();     // from a signal's handler. Returns if the program is to crash

// printf.cpp
void flush_device_output();

}  // namespace pk
