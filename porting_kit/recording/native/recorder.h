// The record of one run: allocations, what they held, and what was copied to the host. Every back end writes it
// through these functions; recording/journal.py reads it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pk::record {

enum class Mode { plain, record, time };

// Set by the PK_ variables of the environment; see recording/conditions.py.
struct Conditions {
    Mode mode;
    int fill;   // which of two byte patterns fresh memory holds
    int order;  // of threads, blocks and streams: 0 forward, 1 reverse, above that a shuffle's seed
    int lanes;  // of a warp
    bool other_clock, other_device;
    bool waits;  // for each launch, as it is made
    bool only_fibers;
    int samples;   // unless 0, the checker watches only some blocks, and the fewer the larger this is
    int rounding;  // the seed of random rounding, or 0
    int cores;
    size_t record_limit, device_memory;
    int devices;  // how many the program sees
    int tick;     // of the kernels' clock
};
const Conditions &conditions();
inline bool recording() { return conditions().mode == Mode::record; }
inline bool timing() { return conditions().mode == Mode::time; }
// The run whose inputs and random numbers are kept.
inline bool is_first_run() { return !conditions().fill && !conditions().order && !conditions().rounding; }

int rank();              // among those of MPI, or 0
bool is_in_mpi_setup();  // as it starts or ends

// One line of the journal, written when it goes out of scope.
class Entry {
public:
    explicit Entry(std::string_view kind, int file = -1);  // by default, the journal
    Entry(const Entry &) = delete;
    ~Entry();
    Entry &text(std::string_view key, std::string_view value);
    Entry &number(std::string_view key, uint64_t value);

private:
    std::string line_;
    int file_;
};

// Says, once per topic, that the program did something: read a clock, say.
void observe(const char *topic);

// A figure that each driver gives in its own way. On the other device it is another, so that it is not compared.
inline uint64_t as_device_figure(uint64_t figure) {
    return observe("device"), conditions().other_device ? 3 * figure + (5 << 20) : figure;
}

// Return addresses inside the program, from which places in its source are found.
std::string call_stack();
// While it lives, `call_stack` gives this one on this thread.
class CalledFrom {
public:
    explicit CalledFrom(std::string stack);
    CalledFrom(const CalledFrom &) = delete;
    ~CalledFrom();

private:
    std::string stack_;
};

// Names the kernel that a crash or a timeout would interrupt; empty when none is running.
void set_running(std::string_view kernel);
// For whoever waits: how many launches have begun to run, and where the back end can tell, how far the last one is.
struct Progress {
    int64_t launches, blocks_done, blocks, begun;
};
Progress &progress();

// Bytes past the end of each allocation that must keep their fill.
constexpr size_t slack = 256;

// The fill of shared and local variables. Allocations get others, so that a copy of unwritten bytes shows.
unsigned char scratch_fill();
unsigned char fill_of(size_t allocation);

struct Place {
    size_t allocation, offset, bytes_left;
    bool on_host;
    const void *landing;  // of a copy from here to the host
};

// How the recorder reaches the memory that it keeps track of. It does so in place, until a GPU's hooks give it this.
struct Access {
    void (*copy)(void *to, const void *from, size_t bytes);
    void (*fill)(void *to, int value, size_t bytes);
};
void reach_memory_by(Access access);
void copy_in_place_by(void (*copy)(void *to, const void *from, size_t bytes));
void copy_memory(void *to, const void *from, size_t bytes);

// Fresh memory, with `slack` bytes after it, which this fills.
void allocated(void *address, size_t bytes, const char *space);
// What a program does about a request that no device could meet is its own behaviour. Any other is this device's.
inline void refused_allocation(size_t bytes) {
    if (bytes < size_t(1) << 40) observe("out-of-memory");
}
// Memory that already has its contents: a symbol, or the program's own.
void adopted(void *address, size_t bytes, const char *space, const char *name);
void released(void *address);
void release_all();
void end_record();  // releases what is left
std::optional<Place> place_of(const void *address);
bool on_device(const void *address);
// Where a copy reads, if it brings device memory to the host.
std::optional<Place> host_copy_source(const void *to, const void *from);
void copied_to_host(Place from, const void *data, size_t bytes);
// While it lives, a copy to or from this address on the device is neither an input nor a result.
class Unrecorded {
public:
    explicit Unrecorded(const void *memory);
    Unrecorded(const Unrecorded &) = delete;
    ~Unrecorded();
    static bool holds(const void *memory);
};
// From within the program's call, whose text names the host's variable.
void note_copy_call(const void *to, const void *from);
// Says that a copy is of the kind that rocThrust and hipCUB make for themselves, to learn a count or a result.
void may_be_fetch(Place from, size_t bytes);
// A copy to the host by way of `staging`. That keeps exactly the bytes copied, and needs no wait of its own.
struct StagedCopy {
    Place from;
    size_t bytes;
    std::unique_ptr<char[]> staging;
    std::function<bool()> is_done;  // true once, at the last call
};
void await_host_copy(StagedCopy copy);
void record_finished_host_copies();

void for_each_allocation(const std::function<void(size_t number, const char *contents, size_t bytes)> &visit);

struct Managed {
    size_t number;
    char *start;
    size_t bytes;
    std::optional<unsigned char> fill;
};
std::vector<Managed> managed_allocations();

// inputs.cpp and managed_states.cpp, which are only for memory that the recorder reaches in place.
// Returns what the copy is to read: `from`, or a probe's data.
const void *copied_in(const void *to, const void *from, size_t bytes);
bool has_new_managed_memory();
void take_managed_inputs();                                                                 // as a launch is made
void take_generated_inputs(const char *kernel, const std::vector<const void *> &pointers);  // as it begins to run
void note_given_to_kernel(size_t allocation);
void note_idle_device();  // after the host has waited

// What every live allocation holds, to be put back.
class Snapshot {
public:
    Snapshot();
    void restore() const;

private:
    std::vector<std::pair<char *, std::string>> saved_;
};

struct Extent {
    unsigned x, y, z;
};
struct LaunchShape {
    Extent grid, block;
    size_t dynamic_shared;
    uint64_t threads() const { return uint64_t(grid.x) * grid.y * grid.z * block.x * block.y * block.z; }
};
void count_launch();
size_t launch_count();
void note_launch(const char *mangled, const LaunchShape &shape);  // and counts it
// Notes the allocations that a kernel's argument points to. They take their element types from that.
void note_argument(const char *mangled, const LaunchShape &shape, size_t parameter, const void *value, size_t bytes);
// Changes an argument, if PK_ARGUMENTS lists it as "kernel parameter old new"; see experiments/scalars.py.
void change_argument(const char *mangled, size_t parameter, void *value, size_t bytes);
std::string demangled(const char *name);

// Whether each launch is to be waited for, and made through `step_through`.
bool stepping();
std::string argument_text(const void *value, size_t bytes);
void step_through(const std::string &kernel, const LaunchShape *shape, const std::string &arguments,
                  const std::function<void()> &run);

// A library's call, from its start on an idle device to the end of its work. With no name it is neither timed nor a
// step. What the library allocates meanwhile is its workspace.
class LibraryCall {
public:
    LibraryCall(const char *name, bool in_headers);
    LibraryCall(const LibraryCall &) = delete;
    ~LibraryCall();

private:
    std::string name_;
    bool is_step_;
    int64_t start_;
};
bool in_library();  // on this thread
// Each kind of hooks has its own, since it must wait for the device. See wrapped_call.h.
void around_library(const char *name, void (*call)(void *), void *data, void *event);
void stop_at_step(const char *when, const std::string &kernel, const LaunchShape *shape, const std::string &arguments);

// `run` makes a launch, waits for it, and returns its nanoseconds. A kernel's first launch is run several times.
void time_launch(const std::string &kernel, uint64_t threads, const std::function<int64_t()> &run);
int64_t wall_time(const std::function<void()> &work);

// Work outside kernels, in the order of COSTS in recording/journal.py.
enum class Cost { start_up, jit, copy_in, copy_out, copy_within };
// Adds the time of `work` to a total. If it returns true, the total also counts one more, of `bytes`.
void time_cost(Cost cost, size_t bytes, const std::function<bool()> &work);
// The total that a copy belongs to; none unless the run is timed and the copy touches the device.
std::optional<Cost> cost_of_copy(const void *to, const void *from);

int64_t real_clock();
// The clock that the program sees, in nanoseconds: real in a plain run, otherwise scripted.
int64_t program_clock();
// The same for kernels.
int64_t kernel_clock();

// A file of the record as memory, at first zero, which outlives a crash.
void *map_file(const char *name, size_t bytes);

uint64_t hash_of(const void *data, size_t bytes);

// The journal's data file, which holds equal contents once. Returns their offset, or nothing past the limit.
std::optional<size_t> store(const void *data, size_t bytes);

}  // namespace pk::record
