// How a generator tells the recorder of its numbers; see recording/native/draws.cpp.
#pragma once

#include <stddef.h>

namespace pk::record {

// `offset` counts the values that came before. A distribution with no mean or deviation leaves them at zero.
struct Draw {
    const char *kind;
    size_t count, width;
    unsigned long long seed, offset;
    double mean, deviation;
};
// Call it once `out` is filled. It may put the original's numbers there.
void drawn(const Draw &draw, void *out);

}  // namespace pk::record
