// The table of Sobol's direction vectors; see engine/directions.cpp.
#pragma once

namespace pk::random {

// cuRAND's, and those that the engine has.
constexpr unsigned most_dimensions = 20000, known_dimensions = 3667;

// For each dimension, `width` words of that many bits. It is linked only into programs that name Sobol's generator.
__attribute__((weak)) void *direction_vectors(int width);

}  // namespace pk::random
