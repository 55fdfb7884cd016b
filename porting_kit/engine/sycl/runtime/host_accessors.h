// Holds the host to the ranges and modes of its accessors, in a build that sees the host's loads and stores.
#pragma once

#include <memory>

namespace pk::adapter {

// DPC++'s AccessorBaseHost is only this: it leads to a record::Accessor.
using AccessorHandle = std::shared_ptr<void>;

// For as long as the result is kept, a host task uses this accessor. With no_init, its range is unset at first.
std::shared_ptr<void> use_in_host_task(const AccessorHandle &accessor);

void check_against_accessors(const char *address, size_t bytes, bool writes, const void *place);

}  // namespace pk::adapter
