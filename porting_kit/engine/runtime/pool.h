// A memory pool. It keeps no memory of its own, only its settings and its figures.
#pragma once

#include "runtime.h"

namespace pk {

enum PoolAttribute { first_reuse_policy = 1, release_threshold = 4, reserved_now, reserved_most, used_now, used_most };

struct MemoryPool {
    int device = 0;
    unsigned readers = 0;  // a bit for each other device that may use its memory
    size_t most_bytes = 0;
    int reuse_policies[3] = {1, 1, 1};
    uint64_t threshold = 0, reserved = 0, most_reserved = 0, used = 0, most_used = 0;

    void take(size_t bytes);
    void give_back(size_t bytes);
    void trim(size_t kept);
    int get(int attribute, void *value) const;
    int set(int attribute, const void *value);
};

}  // namespace pk
