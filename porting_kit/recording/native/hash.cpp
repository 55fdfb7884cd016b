// Whole buffers are hashed after each launch. The standard library's hash is one chain of multiplications, and takes
// five times as long as reading the memory.
#include <cstring>

#include "recorder.h"

namespace pk::record {
namespace {

constexpr size_t chains = 4;
constexpr uint64_t golden = 0x9E3779B97F4A7C15u, root_of_3 = 0xBB67AE8584CAA73Bu;

// Both halves of the product, so that every bit of either factor reaches every bit of the result.
uint64_t mixed(uint64_t one, uint64_t other) {
    const unsigned __int128 product = static_cast<unsigned __int128>(one) * other;
    return uint64_t(product) ^ uint64_t(product >> 64);
}

}  // namespace

uint64_t hash_of(const void *data, size_t bytes) {
    uint64_t states[chains], words[2 * chains];
    for (size_t chain = 0; chain < chains; ++chain) states[chain] = mixed(bytes + chain + golden, root_of_3);
    const auto take = [&] {
        // Each word also enters outside the product, which a factor of 0 would otherwise make forget the other.
        for (size_t chain = 0; chain < chains; ++chain) {
            const uint64_t one = words[2 * chain] ^ states[chain], other = words[2 * chain + 1] ^ root_of_3;
            states[chain] = mixed(one, other) + (one << 32 | one >> 32) + other;
        }
    };
    const char *at = static_cast<const char *>(data);
    for (; bytes >= sizeof words; at += sizeof words, bytes -= sizeof words)
        std::memcpy(words, at, sizeof words), take();
    std::memset(words, 0, sizeof words), std::memcpy(words, at, bytes), take();
    uint64_t hash = 0;
    for (const uint64_t state : states) hash = mixed(hash ^ state, golden);
    return hash;
}

}  // namespace pk::record
