// Lets a library on the host do the work of one on a GPU.
#include "pk/library.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <set>

#include "graph.h"
#include "observer.h"

namespace pk {

struct State {
    std::unique_lock<std::recursive_mutex> lock = lock_runtime();
    DeviceAccess access;
    Unwatched unwatched;
    record::LibraryCall recorded;
    State(const char *name, bool in_headers) : recorded(name, in_headers) {}
};

// As new work in the stream, which also comes after what the default stream has been given.
static void take_turn(Stream *stream) {
    const auto lock = lock_runtime();
    if (is_stream(stream) && !is_capturing(stream)) enqueue(stream, [] {});
    wait_for_stream(stream, false), load_variables_of(current_device());
}

LibraryCall::LibraryCall(const char *name, Stream *stream, bool in_headers)
    : state_(record::in_library() ? nullptr : (take_turn(stream), new State(name, in_headers))) {}

LibraryCall::~LibraryCall() {
    if (state_ && observer) observer->all_written();
    delete state_;
}

int fetch(void *to, const void *from, size_t bytes, Stream *stream) {
    take_turn(stream);
    const State state(nullptr, true);
    if (memory_type(from)) require_on_device("a copy of Thrust's", from, bytes);
    return std::memcpy(to, from, bytes), sticky_error();
}

void discard(void *memory, size_t bytes, Stream *stream) {
    const auto lock = lock_runtime();
    const auto place = record::place_of(memory);
    if (!place || bytes > place->bytes_left || is_capturing(stream)) return;
    enqueue(stream, [=] {
        const DeviceAccess access;
        const Unwatched unwatched;
        std::memset(memory, record::fill_of(place->allocation), bytes);
        if (observer) observer->discarded(memory, bytes);
    });
}

// Of the call whose work is running. The thread's own stack shows only the wait.
static thread_local const std::string *stack_of_call;

static void enqueue_shared(const char *name, Stream *stream, bool in_headers, const Closure &closure,
                           const std::shared_ptr<void> &captures) {
    if (record::stepping()) wait_for_device();
    enqueue(
        stream,
        [=, watches = watch_pointers(captures.get(), closure.bytes),
         stack = record::timing() ? "" : record::call_stack()] {
            const State state(name, in_headers);
            stack_of_call = &stack, closure.run(captures.get()), stack_of_call = nullptr;
            if (observer) observer->all_written();
        },
        name);
    if (record::stepping() || record::conditions().waits) wait_for_device();
}

void enqueue_closure(const char *name, Stream *stream, bool in_headers, Closure closure) {
    const auto lock = lock_runtime();
    const std::shared_ptr<void> captures(closure.captures, closure.destroy);
    if (record::in_library() || !is_stream(stream)) {
        const LibraryCall call(name, stream, in_headers);
        return closure.run(captures.get());
    }
    if (admit(stream)) return;
    const auto submit = [=](Stream *own) { return enqueue_shared(name, own, in_headers, closure, captures), success; };
    is_capturing(stream) ? capture(stream, {{NodeType::kernel}, name, submit, true}) : submit(stream);
}

// SplitMix64's finalizer.
static uint64_t mixed(uint64_t bits) {
    bits += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

RandomRounding::RandomRounding() {
    static const char *const given = std::getenv("PK_ROUNDING");
    static std::atomic<uint64_t> calls{0};
    seed_ = given ? std::strtoull(given, nullptr, 10) : 0;
    call_ = mixed(mixed(seed_) + calls++);
}

double RandomRounding::uniform() { return ((mixed(call_ + index_++) >> 12) + 0.5) * 0x1p-51 - 1; }

double RandomRounding::perturbed(double value, double epsilon, const void *element, size_t bytes) {
    const double change = 4 * epsilon * uniform() * value;
    // Each allocation has a fill of its own, which copies carry elsewhere. All of them repeat one byte.
    const char *const first = static_cast<const char *>(element);
    const bool is_fill = size_t(std::count(first, first + bytes, *first)) == bytes;
    return is_fill || value == 0 || !std::isfinite(value + change) ? value : value + change;
}

void note_type(const void *address, const char *type) {
    // The first type counts, but a vector's pairs may turn out to be complex numbers.
    static auto &noted = *new std::map<size_t, std::string>;
    const auto lock = lock_runtime();
    const auto place = record::recording() ? record::place_of(address) : std::nullopt;
    if (!place) return;
    std::string &known = noted[place->allocation];
    const std::string given = type, part = given.rfind("complex ", 0) == 0 ? given.substr(8) : "";
    if (known.empty() || (!part.empty() && (known == part + "2" || known == "thrust::complex<" + part + ">")))
        record::Entry("type").number("allocation", place->allocation).text("name", known = given);
}

void note_refusal(const char *call) {
    static auto &noted = *new std::set<std::string>;
    const auto lock = lock_runtime();
    if (noted.insert(call).second) record::Entry("refused").text("call", call);
}

static void end_at(const char *kind, const std::string &what) {
    record::Entry("fault")
        .text("what", what)
        .text("finding", kind)
        .text("stack", stack_of_call ? *stack_of_call : record::call_stack());
    std::fprintf(stderr, "%s\n", what.c_str());
    std::abort();
}

bool are_uses_noted() { return task_observer && task_observer->is_watching(); }
void note_use(const void *address, size_t bytes, bool writes) {
    if (task_observer && address) task_observer->used(address, bytes, writes);
}

void require_on_device(const char *call, const void *address, size_t bytes) {
    const auto place = record::place_of(address);
    if (place && bytes > place->bytes_left) end_at("out-of-bounds", call + std::string(" reaches outside its buffer"));
    if (bytes && (!address || is_plain_host_memory(address)))
        end_at("host-pointer", call + std::string(" is given host memory"));
}

void require_on_host(const char *call, const void *address) {
    if (is_device_address(address))
        end_at("device-pointer", call + std::string(" is given device memory in host pointer mode"));
}

}  // namespace pk
