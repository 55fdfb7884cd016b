// Calls into a library, which are timed and stepped as wholes.
#include <cstdlib>

#include "replay.h"

// Read by the arithmetic that engine/random_rounding.py writes. A seed of 0 leaves it as it was.
unsigned device_rounding asm("pk.device_rounding");
unsigned host_rounding asm("pk.host_rounding");  // only while a library does a kernel's work as host code

namespace pk::record {
namespace {

thread_local int depth = 0;

__attribute__((constructor(102))) void seed_rounding() { device_rounding = conditions().rounding; }

}  // namespace

bool in_library() { return depth; }

LibraryCall::LibraryCall(const char *name, bool in_headers) : name_(depth++ || !name ? "" : name) {
    static const bool steps_through_headers = std::getenv("PK_STEPS_IN_HEADERS");
    is_step_ = !name_.empty() && stepping() && (!in_headers || steps_through_headers);
    if (!name_.empty()) set_running(name_), observe("library-call"), count_library_call();
    if (is_step_) stop_at_step("before", name_, nullptr, "");
    if (depth == 1) host_rounding = device_rounding;
    start_ = real_clock();
}

LibraryCall::~LibraryCall() {
    if (--depth == 0) host_rounding = 0;
    if (name_.empty()) return;
    if (timing()) Entry("time").text("kernel", name_).text("role", "call").number("nanoseconds", real_clock() - start_);
    if (is_step_) stop_at_step("after", name_, nullptr, "");
    set_running("");
}

}  // namespace pk::record
