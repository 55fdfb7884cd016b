// Copies and fills, with the waits that CUDA documents for each kind of memory.
#include <cstring>
#include <memory>
#include <set>
#include <string>

#include "graph.h"
#include "observer.h"
#include "streams.h"

namespace pk {
namespace {

enum Kind { host_to_host, host_to_device, device_to_host, device_to_device, inferred };

size_t span(const Rectangle &shape, size_t pitch) { return (shape.height - 1) * pitch + shape.width; }

bool fits(const void *address, size_t bytes) {
    const auto place = record::place_of(address);
    return place ? bytes <= place->bytes_left : address && !is_device_address(address);
}

bool matches(int kind, const void *to, const void *from) {
    if (kind == inferred) return true;
    const auto side_matches = [](bool device, const void *address) {
        return device ? !is_plain_host_memory(address) : !is_device_address(address);
    };
    return side_matches(kind == host_to_device || kind == device_to_device, to) &&
           side_matches(kind == device_to_host || kind == device_to_device, from);
}

void copy_rows(char *to, const char *from, Rectangle shape, bool is_result = true) {
    const DeviceAccess access(to, span(shape, shape.to_pitch));
    const auto move = [&] {
        for (size_t row = 0; row < shape.height; ++row, to += shape.to_pitch, from += shape.from_pitch) {
            std::memmove(to, record::copied_in(to, from, shape.width), shape.width);
            if (observer) observer->written(to, shape.width, from);
            if (task_observer)
                task_observer->used(from, shape.width, false), task_observer->used(to, shape.width, true);
            if (!record::recording() || !is_result) continue;
            if (const auto source = record::host_copy_source(to, recorded_source(from, shape.width)))
                record::copied_to_host(*source, to, shape.width);
        }
        return true;
    };
    if (const auto cost = record::cost_of_copy(to, from))
        record::time_cost(*cost, shape.width * shape.height, move);
    else
        move();
}

// A rectangle whose rows span a whole allocation shows how that is laid out.
void note_pitch(const void *address, size_t pitch, size_t height) {
    static auto &noted = *new std::set<size_t>;
    const auto place = record::recording() && height > 1 ? record::place_of(address) : std::nullopt;
    if (place && place->offset == 0 && place->bytes_left == pitch * height && noted.insert(place->allocation).second)
        record::Entry("pitch").number("allocation", place->allocation).number("bytes", pitch);
}

// What kind of fault it is that a copy or a fill cannot use this memory.
const char *misuse(const void *address) {
    if (observer && observer->is_released(address)) return "use-after-free";
    return is_plain_host_memory(address) ? "host-pointer" : "out-of-bounds";
}

int check_extents(const void *to, const void *from, const Rectangle &shape) {
    for (const auto [side, pitch] : {std::pair(to, shape.to_pitch), {from, shape.from_pitch}})
        if (!fits(side, span(shape, pitch)))
            return refuse(invalid_value, misuse(side), "a copy reaches outside its allocation");
    return success;
}

void enqueue_copy(void *to, const void *from, Rectangle shape, Stream *stream) {
    const size_t written = shape.width == shape.to_pitch ? span(shape, shape.to_pitch) : 0;
    const bool is_result = dialect() != Dialect::sycl || !record::in_library();  // oneMKL copies for its own use
    enqueue(
        stream,
        [=, watched = watch(to, written)] {
            copy_rows(static_cast<char *>(to), static_cast<const char *>(from), shape, is_result);
        },
        "a copy");
}

// A node uses even pageable memory only when it runs, and the host does not wait for it.
int capture_copy(void *to, const void *from, Rectangle shape, int kind, Stream *stream) {
    Operation operation{{NodeType::copy}, "a copy", [=](Stream *own) {
                            return check_extents(to, from, shape) ?: (enqueue_copy(to, from, shape, own), success);
                        }};
    NodeParameters &given = operation.parameters;
    given.to = to, given.from = from, given.shape = shape, given.kind = kind;
    given.to_rows = given.from_rows = shape.height;
    return capture(stream, std::move(operation));
}

// In the default stream, a copy between two devices comes after the work of both and ahead of what they get next.
void join_default_streams(std::initializer_list<int> devices) {
    for (const int one : devices)
        for (const int other : devices) {
            Mark end;
            if (const OnDevice earlier(one); one != other) enqueue(nullptr, [] {}), end = resolve(nullptr).end();
            if (const OnDevice later(other); one != other) wait_in_stream(nullptr, end);
        }
}

void fill_row(char *start, unsigned value, size_t bytes, unsigned element_bytes) {
    if (element_bytes == 1) return void(std::memset(start, value, bytes));
    for (size_t at = 0; at < bytes; at += element_bytes) std::memcpy(start + at, &value, element_bytes);
}

}  // namespace

int refuse(int error, const char *kind, const char *what) {
    record::Entry("fault").text("what", what).text("finding", kind).text("stack", record::call_stack());
    return fail(error);
}

int copy(void *to, const void *from, Rectangle shape, int kind, Stream *stream, bool async) {
    const auto lock = lock_runtime();
    if (const int error = admit(stream)) return error;
    if (kind < host_to_host || kind > inferred) return fail(invalid_direction);
    if (shape.width == 0 || shape.height == 0) return success;
    if (shape.width > shape.to_pitch || shape.width > shape.from_pitch)
        return refuse(invalid_pitch, "out-of-bounds", "a copy is wider than its pitch");
    if (const int error = check_extents(to, from, shape)) return error;
    if (!matches(kind, to, from)) {
        const bool wants_device = (kind & host_to_device && is_plain_host_memory(to)) ||
                                  (kind & device_to_host && is_plain_host_memory(from));
        return refuse(invalid_value, wants_device ? "host-pointer" : "device-pointer",
                      "a copy's direction does not match its pointers");
    }
    record::note_copy_call(to, from);
    note_pitch(to, shape.to_pitch, shape.height);
    note_pitch(from, shape.from_pitch, shape.height);
    if (is_capturing(stream)) return capture_copy(to, from, shape, kind, stream);

    char *const target = static_cast<char *>(to);
    const char *const source = static_cast<const char *>(from);
    const bool never_waits = dialect() == Dialect::sycl;
    if (async && !never_waits && is_plain_host_memory(from) && record::on_device(to)) {
        // Pageable memory is staged before the call returns.
        const auto staged = std::make_shared<std::string>(source, span(shape, shape.from_pitch));
        enqueue(stream, [=] { copy_rows(target, staged->data(), shape); }, "a copy");
        return success;
    }
    const bool within_device = is_device_address(to) && is_device_address(from);
    const auto join = [&] {
        if (!async && within_device && device_of(to) != device_of(from))
            join_default_streams({current_device(), device_of(to), device_of(from)});
    };
    join(), enqueue_copy(to, from, shape, stream), join();
    const bool host_waits = async ? is_plain_host_memory(to) || is_plain_host_memory(from) : !within_device;
    return host_waits && !never_waits ? wait_for_stream(stream, false) : success;
}

int copy_between(void *to, int to_device, const void *from, int from_device, size_t bytes, Stream *stream, bool async) {
    if (check_device(to_device) || check_device(from_device)) return invalid_device;
    return copy(to, from, {bytes, 1, bytes, bytes}, inferred, stream, async);
}

int fill(void *to, int value, Rectangle shape, Stream *stream, unsigned element_bytes) {
    const auto lock = lock_runtime();
    if (const int error = admit(stream)) return error;
    if (shape.width == 0 || shape.height == 0) return success;
    if (shape.width > shape.to_pitch || is_plain_host_memory(to) || !fits(to, span(shape, shape.to_pitch)))
        return refuse(invalid_value, misuse(to), "a memset reaches outside its allocation");
    if (is_capturing(stream)) {
        Operation operation{
            {NodeType::fill}, "a memset", [=](Stream *own) { return fill(to, value, shape, own, element_bytes); }};
        NodeParameters &given = operation.parameters;
        given.to = to, given.shape = shape, given.value = value, given.element_bytes = element_bytes;
        return capture(stream, std::move(operation));
    }
    enqueue(
        stream,
        [=] {
            const DeviceAccess access(to, span(shape, shape.to_pitch));
            for (size_t row = 0; row < shape.height; ++row) {
                char *const start = static_cast<char *>(to) + row * shape.to_pitch;
                fill_row(start, value, shape.width, element_bytes);
                if (observer) observer->written(start, shape.width);
                if (task_observer) task_observer->used(start, shape.width, true);
            }
        },
        "a memset");
    // Only a memset of device memory returns at once.
    return stream || is_device_address(to) ? success : wait_for_stream(nullptr, false);
}

}  // namespace pk
