// Copies to shared memory that land only when they are waited for. See engine/runtime/thread_state.cpp.
#pragma once

extern "C" {
__device__ void pk_copy_async(unsigned site, void *to, unsigned long long low, unsigned long long high, unsigned bytes);
__device__ void pk_commit_copies();
__device__ void pk_await_copies(unsigned pending_groups);
}
extern const __device__ unsigned char pk_fill_of_copies asm("pk_scratch_fill");

namespace pk {

// Of 4, 8 or 16 bytes, of which those past `read` are zeros. A GPU may overwrite the destination at once, and so does
// this.
__device__ inline void copy_async(void *to, const void *from, unsigned bytes, unsigned read) {
    unsigned long long low = 0, high = 0;
    const auto put = [&](unsigned at, unsigned long long part) {
        at < 8 ? low |= part << 8 *at : high |= part << 8 * (at - 8);
    };
    for (unsigned at = 0; at + 4 <= read; at += 4) put(at, static_cast<const unsigned *>(from)[at / 4]);
    for (unsigned at = read & ~3u; at < read; ++at) put(at, static_cast<const unsigned char *>(from)[at]);
    for (unsigned word = 0; word < bytes / 4; ++word)
        static_cast<unsigned *>(to)[word] = pk_fill_of_copies * 0x01010101u;
    pk_copy_async(0, to, low, high, bytes);
}

}  // namespace pk
