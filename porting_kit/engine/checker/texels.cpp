// What the texture units read and write for a kernel. See ../runtime/textures.cpp.
#include <utility>

#include "checker.h"

namespace pk::check {
extern "C" {

void *pk_access(char *address, const char *base, size_t size, uint64_t value, uint32_t site);

// Checked as any access is, but no traffic: the rules of coalescing do not hold for a texture's cache.
void *pk_texel_access(char *address, const char *texels, size_t size, const void *written, uint32_t site) {
    const unsigned counted = std::exchange(now.counted_threads, 0);
    void *const checked = pk_access(address, texels, size, uintptr_t(written), site);
    now.counted_threads = counted;
    return checked;
}
}
}  // namespace pk::check
