#pragma once

#include <thrust/device_ptr.h>

THRUST_NAMESPACE_BEGIN

inline void device_free(device_ptr<void> memory) { pk::release(memory.get(), false); }

THRUST_NAMESPACE_END
