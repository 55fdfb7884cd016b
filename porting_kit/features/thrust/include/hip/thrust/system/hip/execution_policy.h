#pragma once
#include <thrust/system/cuda/execution_policy.h>

namespace thrust {
namespace hip = cuda;
}
