// Copies and fills, with the waits that CUDA documents for each kind of memory.
#include <cstring>
#include <memory>
#include <set>
#include <string>

#include "observer.h"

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

void copy_rows(char *to, const char *from, Rectangle shape) {
    const DeviceAccess access;
    const auto move = [&] {
        for (size_t row = 0; row < shape.height; ++row, to += shape.to_pitch, from += shape.from_pitch) {
            std::memmove(to, record::copied_in(to, from, shape.width), shape.width);
            if (observer) observer->written(to, shape.width, from);
            if (!record::recording()) continue;
            if (const auto source = record::host_copy_source(to, from))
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

}  // namespace

int refuse(int error, const char *kind, const char *what) {
    record::Entry("fault").text("what", what).text("finding", kind).text("stack", record::call_stack());
    return fail(error);
}

int copy(void *to, const void *from, Rectangle shape, int kind, Stream *stream, bool async) {
    const auto lock = lock_runtime();
    if (!is_stream(stream)) return fail(invalid_handle);
    if (kind < host_to_host || kind > inferred) return fail(invalid_direction);
    if (shape.width == 0 || shape.height == 0) return success;
    if (shape.width > shape.to_pitch || shape.width > shape.from_pitch)
        return refuse(invalid_pitch, "out-of-bounds", "a copy is wider than its pitch");
    for (const auto [side, pitch] : {std::pair<const void *, size_t>(to, shape.to_pitch), {from, shape.from_pitch}})
        if (!fits(side, span(shape, pitch)))
            return refuse(invalid_value, misuse(side), "a copy reaches outside its allocation");
    if (!matches(kind, to, from)) {
        const bool wants_device = (kind & host_to_device && is_plain_host_memory(to)) ||
                                  (kind & device_to_host && is_plain_host_memory(from));
        return refuse(invalid_value, wants_device ? "host-pointer" : "device-pointer",
                      "a copy's direction does not match its pointers");
    }
    record::note_copy_call(to, from);
    note_pitch(to, shape.to_pitch, shape.height);
    note_pitch(from, shape.from_pitch, shape.height);

    char *const target = static_cast<char *>(to);
    const char *const source = static_cast<const char *>(from);
    const bool never_waits = dialect() == Dialect::sycl;
    if (async && !never_waits && is_plain_host_memory(from) && record::on_device(to)) {
        // Pageable memory is staged before the call returns.
        const auto staged = std::make_shared<std::string>(source, span(shape, shape.from_pitch));
        enqueue(stream, [=] { copy_rows(target, staged->data(), shape); });
        return success;
    }
    const size_t written = shape.width == shape.to_pitch ? span(shape, shape.to_pitch) : 0;
    enqueue(stream, [=, watched = watch(to, written)] { copy_rows(target, source, shape); });
    const bool within_device = is_device_address(to) && is_device_address(from);
    const bool host_waits = async ? is_plain_host_memory(to) || is_plain_host_memory(from) : !within_device;
    return host_waits && !never_waits ? wait_for_stream(stream, false) : success;
}

int fill(void *to, int value, Rectangle shape, Stream *stream) {
    const auto lock = lock_runtime();
    if (!is_stream(stream)) return fail(invalid_handle);
    if (shape.width == 0 || shape.height == 0) return success;
    if (shape.width > shape.to_pitch || is_plain_host_memory(to) || !fits(to, span(shape, shape.to_pitch)))
        return refuse(invalid_value, misuse(to), "a memset reaches outside its allocation");
    enqueue(stream, [=] {
        const DeviceAccess access;
        for (size_t row = 0; row < shape.height; ++row) {
            const void *start = std::memset(static_cast<char *>(to) + row * shape.to_pitch, value, shape.width);
            if (observer) observer->written(start, shape.width);
        }
    });
    // Only a memset of device memory returns at once.
    return stream || is_device_address(to) ? success : wait_for_stream(nullptr, false);
}

}  // namespace pk
