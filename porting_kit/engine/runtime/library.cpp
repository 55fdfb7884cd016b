// Lets a library on the host do the work of one on a GPU.
#include "pk/library.h"

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <list>
#include <map>
#include <set>

#include "observer.h"

namespace pk {

// A functor runs as host code, which names the host's copy of a device variable. For the time of a call, that copy
// holds the device's contents.
class LentVariable {
public:
    LentVariable(const void *copy, const DeviceVariable &variable)
        : host_((char *)copy),
          device_((char *)variable.address),
          own_(host_, variable.bytes),
          lent_(device_, variable.bytes) {
        lent_.copy(host_, lent_.size());
    }
    ~LentVariable() {
        // Only what the functor changed, since the algorithm may write the variable through its address too.
        if (std::memcmp(host_, lent_.data(), lent_.size()))
            for (size_t i = 0; i < lent_.size(); ++i)
                if (host_[i] != lent_[i]) device_[i] = host_[i];
        own_.copy(host_, own_.size());
    }

private:
    char *host_, *device_;
    std::string own_, lent_;
};

struct State {
    std::unique_lock<std::recursive_mutex> lock = lock_runtime();
    DeviceAccess access;
    Unwatched unwatched;
    record::LibraryCall recorded;
    std::list<LentVariable> lent;
    State(const char *name, bool in_headers) : recorded(name, in_headers) {
        if (!name || !in_headers) return;
        for (const auto &[copy, variable] : device_variables())
            if (variable->recorded && !variable->initial) lent.emplace_back(copy, *variable);
    }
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
    const std::string given = type, part = given.rfind("complex ", 0) == 0 ? given.substr(8) : "";
    if (known.empty() || (!part.empty() && (known == part + "2" || known == "thrust::complex<" + part + ">")))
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

void note_result(const void *value, size_t bytes, const char *type) {
    if (record::stepping()) record::step_result() = record::hex_of(value, bytes) + ' ' + type;
}

void note_refusal(const char *call) {
    static auto &noted = *new std::set<std::string>;
    const auto lock = lock_runtime();
    if (noted.insert(call).second) record::Entry("refused").text("call", call);
}

static void end_at(const char *kind, const std::string &what) {
    refuse(invalid_value, kind, what.c_str());
    std::fprintf(stderr, "%s\n", what.c_str());
    std::abort();
}

void require_on_device(const char *call, const void *address, size_t bytes) {
    const auto place = record::place_of(address);
    if (place && bytes > place->bytes_left) end_at("out-of-bounds", call + std::string(" reaches outside its buffer"));
    if (bytes && (!address || is_plain_host_memory(address)))
        end_at("host-pointer", call + std::string(" is given memory of the host's"));
}

void require_on_host(const char *call, const void *address) {
    if (is_device_address(address))
        end_at("device-pointer", call + std::string(" is given device memory in the host's pointer mode"));
}

}  // namespace pk
