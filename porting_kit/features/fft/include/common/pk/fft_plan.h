// A batch of transforms and their layout, which features/fft/engine carries out.
#pragma once

#include "pk/library.h"

namespace pk::fft {

// A side with no extents is packed.
struct Side {
    long extents[3], stride = 1, distance;
};
struct Plan {
    int type, rank, batch;
    long lengths[3];
    Side in, out;
    Stream *stream;
};

// No work area is needed. A program may allocate this much all the same, and an allocation of nothing gives null.
constexpr size_t work_bytes = 256;

// Plans are small numbers, and 0 is none. Null if there is no such plan.
int create();
Plan *find(int handle);
void destroy(int handle);
// `sign` is that of the exponent. Nothing is scaled.
template <class Real> void execute(const Plan &plan, Real *in, bool real_in, Real *out, bool real_out, int sign);

}  // namespace pk::fft
