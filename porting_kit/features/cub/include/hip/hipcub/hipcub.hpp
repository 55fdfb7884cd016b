// The imitation of hipCUB is CUB, whose warps have 32 lanes whatever a wavefront has.
#pragma once
#include <cub/cub.cuh>

#include "hip/hip_runtime.h"

namespace hipcub {
using namespace cub;

// hipCUB's default is a whole wavefront, so here there is none.
template <class T, int lanes> using WarpReduce = cub::WarpReduce<T, lanes>;
template <class T, int lanes> using WarpScan = cub::WarpScan<T, lanes>;
}  // namespace hipcub
