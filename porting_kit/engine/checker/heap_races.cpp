// Races in what kernels have allocated. Its blocks may be many and small, so the shadow goes by windows of addresses.
#include <algorithm>
#include <cstring>
#include <map>

#include "checker.h"

namespace pk::check {

void access_heap(const char *address, size_t size, uint64_t value, uint16_t site) {
    constexpr size_t window = 1 << 16;
    static auto &windows = *new std::map<const char *, Region>;
    const uint32_t traits = pk_sites[site].traits;
    const bool synchronises = traits & (Site::atomic | Site::is_volatile);
    const void *fresh = traits & Site::whole   ? reinterpret_cast<void *>(value)
                        : size <= sizeof value ? &value
                                               : nullptr;
    const bool keeps_value = traits & Site::writes && fresh && !std::memcmp(address, fresh, size);
    if (synchronises) synchronise(address, traits & ~Site::writes, value);
    for (size_t done = 0, part; done < size && !diverged; done += part) {
        const size_t offset = uintptr_t(address + done) % window;
        const char *const start = address + done - offset;
        Region &region = windows.try_emplace(start, start, window, Region::heap, 0).first->second;
        region.taken_as_set = true;
        region.access(offset, part = std::min(size - done, window - offset), site, keeps_value);
    }
    if (synchronises) synchronise(address, traits & ~Site::reads, value);
}

}  // namespace pk::check
