// Thrust's own would take the host's memory, since its back end here is the CPU's.
#pragma once

#include <thrust/device_allocator.h>

THRUST_NAMESPACE_BEGIN

template <class T = void> device_ptr<T> device_malloc(size_t count) {
    using Element = std::conditional_t<std::is_void_v<T>, char, T>;
    return device_ptr<T>(device_allocator<Element>().allocate(count).get());
}

THRUST_NAMESPACE_END
