// Lets a library on the host do the work of one on a GPU.
#include "pk/library.h"

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <map>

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
    if (is_stream(stream)) enqueue(stream, [] {});
    wait_for_stream(stream, false);
}

LibraryCall::LibraryCall(const char *name, Stream *stream, bool in_headers)
    : state_(record::in_library() ? nullptr : (take_turn(stream), new State(name, in_headers))) {}

LibraryCall::LibraryCall(const char *name)
    : state_(record::in_library() ? nullptr : (wait_for_device(), new State(name, true))) {}

LibraryCall::~LibraryCall() {
    if (state_ && observer) observer->all_written();
    delete state_;
}

void note_type(const void *address, const char *type) {
    // The first type counts, but a vector's pairs may turn out to be complex numbers.
    static auto &noted = *new std::map<size_t, std::string>;
    const auto lock = lock_runtime();
    const auto place = record::recording() ? record::place_of(address) : std::nullopt;
    if (!place) return;
    std::string &known = noted[place->allocation];
    const std::string_view given = type;
    if (known.empty() || (known == "float2" && given == "complex float") || (known == "double2" && given == "complex double"))
        record::Entry("type").number("allocation", place->allocation).text("name", known = given);
}

void note_peak(const void *address, double magnitude) {
    static auto &peaks = *new std::map<size_t, double>;
    const auto lock = lock_runtime();
    const auto place = record::recording() ? record::place_of(address) : std::nullopt;
    if (!place || !std::isfinite(magnitude) || magnitude <= peaks[place->allocation]) return;
    char text[32];
    std::snprintf(text, sizeof text, "%a", peaks[place->allocation] = magnitude);
    record::Entry("peak").number("allocation", place->allocation).text("hex", text);
}

static void end_at(const char *kind, const std::string &what) {
    refuse(invalid_value, kind, what.c_str());
    std::fprintf(stderr, "%s\n", what.c_str());
    std::abort();
}

void require_on_device(const char *call, const void *address, size_t bytes) {
    const auto place = record::place_of(address);
    if (place && bytes > place->bytes_left) end_at("out-of-bounds", call + std::string(" reaches outside its buffer"));
    if (bytes && (!address || is_plain_host_memory(address))) end_at("host-pointer", call + std::string(" is given memory of the host's"));
}

void require_on_host(const char *call, const void *address) {
    if (is_device_address(address)) end_at("device-pointer", call + std::string(" is given device memory in the host's pointer mode"));
}

}  // namespace pk
