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
    unsigned sobol_bits, dimensions;  // of a quasi-random generator, whose offset counts points
};
// Draws count in the order in which they begin, whichever order their streams fill them in.
size_t begin_draw(const Draw &draw);
// Call it once `out` is filled. It may put the original's numbers there.
void end_draw(size_t draw, void *out);
inline void drawn(const Draw &draw, void *out) { end_draw(begin_draw(draw), out); }
// Whether this run is to be given the original's numbers.
bool replaying();

}  // namespace pk::record
