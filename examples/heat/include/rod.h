#pragma once

#include <vector>

// Lets heat spread along a rod whose ends keep their temperature.
void diffuse(std::vector<float> &rod, int steps);
