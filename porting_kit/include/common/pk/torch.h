// Stands in for PyTorch's C++ headers, in all three dialects. backends/pytorch/ implements it, and
// tests/pytorch/ holds it against PyTorch itself.
#pragma once

// Programs count on PyTorch's headers to bring these.
#include <algorithm>
#include <atomic>
#include <cassert>
#include <cfloat>
#include <chrono>
#include <climits>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <map>
#include <numeric>
#include <set>
#include <unordered_map>

#include "torch/torch_bindings.h"
#include "torch/torch_device.h"
#include "torch/torch_dispatch.h"
#include "torch/torch_tensor.h"
#ifdef PK_TORCH_HAS_DEVICE
#include "torch/torch_runtime.h"
#endif
