// Thrust's own would take the host's memory, since its back end here is the CPU's.
#pragma once

#include <thrust/detail/vector_base.h>
#include <thrust/device_allocator.h>
#include <thrust/universal_ptr.h>

THRUST_NAMESPACE_BEGIN

template <class T> struct managed_allocator : device_allocator<T> {
    using pointer = universal_ptr<T>;
    using const_pointer = universal_ptr<const T>;
    using reference = T &;
    using const_reference = const T &;
    template <class Other> struct rebind {
        using other = managed_allocator<Other>;
    };

    pointer allocate(size_t count) { return pointer(device_allocator<T>::allocate(count, pk::Space::managed).get()); }
    void deallocate(pointer memory, size_t) noexcept { pk::release(memory.get(), false); }
};
template <class T> using universal_vector = detail::vector_base<T, managed_allocator<T>>;

THRUST_NAMESPACE_END
