// Calls into a library, which are timed and stepped as wholes.
#include <cstdlib>

#include "recorder.h"

namespace pk::record {
namespace {

thread_local int depth = 0;

}  // namespace

bool in_library() { return depth; }

LibraryCall::LibraryCall(const char *name, bool in_headers) : name_(depth++ || !name ? "" : name) {
    static const bool steps_through_headers = std::getenv("PK_STEPS_IN_HEADERS");
    is_step_ = !name_.empty() && stepping() && (!in_headers || steps_through_headers);
    if (!name_.empty()) set_running(name_), observe("library-call");
    if (is_step_) stop_at_step("before", name_, nullptr, "");
    start_ = real_clock();
}

LibraryCall::~LibraryCall() {
    --depth;
    if (name_.empty()) return;
    if (timing()) Entry("time").text("kernel", name_).text("role", "call").number("nanoseconds", real_clock() - start_);
    if (is_step_) stop_at_step("after", name_, nullptr, "");
    set_running("");
}

}  // namespace pk::record
