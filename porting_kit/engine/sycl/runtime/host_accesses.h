// Notices when the host uses the memory of a copy that it has not waited for. In SYCL no copy waits by itself.
#pragma once

#include <functional>
#include <memory>

namespace pk::adapter {

// For as long as the result is kept, each access to this memory is checked.
std::shared_ptr<void> watch_host_accesses(const void *start, size_t bytes);

// For as long as the result is kept, the host may not write this memory, nor read it if the copy writes it.
std::shared_ptr<void> hold_for_copy(const void *start, size_t bytes, bool is_written);

// The task runs later, and does not have to wait for the copies that are submitted meanwhile.
std::function<void()> as_submitted_now(std::function<void()> host_task);

}  // namespace pk::adapter
