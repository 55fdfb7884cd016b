// What grid.cpp and child_launches.cpp need of each other.
#pragma once

#include "runtime.h"

namespace pk {

// grid.cpp. Each returns the launch's number, and leaves what that has launched to its caller.
uint64_t run_one_grid(Launch launch);
// While the thread that calls it is in the middle of a block. The checker does not watch it.
uint64_t run_grid_within_block(Launch launch);

// child_launches.cpp
void run_descendants(uint64_t launch);
void forget_children(uint64_t launch);  // of one that is repeated to time it

// launch.cpp. The error is `success` if the kernel can be launched with those sizes.
std::pair<Error, std::string> objection_to_sizes(const Kernel *kernel, const Configuration &configuration);

}  // namespace pk
