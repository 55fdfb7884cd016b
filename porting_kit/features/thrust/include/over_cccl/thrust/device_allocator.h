#pragma once

#include <thrust/device_ptr.h>

#include <new>
#include <string>

THRUST_NAMESPACE_BEGIN

template <class T> struct device_allocator {
    using value_type = T;
    using pointer = device_ptr<T>;
    using const_pointer = device_ptr<const T>;
    using reference = device_reference<T>;
    using const_reference = device_reference<const T>;
    using size_type = size_t;
    using difference_type = ptrdiff_t;
    template <class Other> struct rebind {
        using other = device_allocator<Other>;
    };

#ifdef __CUDA__
    // No kernel may name the type, so this puts its layout in the device code; see engine/lowering.py.
    __attribute__((used)) __device__ static void pk_element(T *) {}
#endif

    pointer allocate(size_t count, pk::Space space = pk::Space::device) {
        void *memory;
        if (pk::allocate(&memory, count * sizeof(T), space)) throw std::bad_alloc();
        const std::string signature = __PRETTY_FUNCTION__;  // which ends in "[T = type]"
        const size_t start = signature.rfind("T = ") + 4;
        pk::note_type(memory, signature.substr(start, signature.size() - 1 - start).c_str());
        return pointer(static_cast<T *>(memory));
    }
    void deallocate(pointer memory, size_t) noexcept { pk::release(memory.get(), false); }
    size_t max_size() const { return size_t(-1) / sizeof(T); }
    bool operator==(const device_allocator &) const { return true; }
    bool operator!=(const device_allocator &) const { return false; }
};

THRUST_NAMESPACE_END
