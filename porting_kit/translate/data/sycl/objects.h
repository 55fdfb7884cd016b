// The device's heap, and virtual calls. See ../../sycl/heap.py and virtual_calls.py.

//: heap_unit heap_state heap_extent heap_address resize_heap has_heap
// SYCL has no malloc in kernels. They take blocks from one allocation, and put freed ones on a list for their size.
struct alignas(16) heap_unit { unsigned next_free, size_class; };  // one stands ahead of each block
struct alignas(16) heap_state { unsigned long long used, free_lists[127]; };  // the units follow it
struct heap_extent { heap_state *state; size_t units; };
inline sycl::ext::oneapi::experimental::device_global<heap_extent> heap_address;
inline bool resize_heap(size_t bytes) {
    static heap_state *heap = nullptr;
    if (heap) sycl::free(heap, q);
    const size_t units = (bytes + bytes / 4) / sizeof(heap_unit);  // a block may be a quarter larger than was asked for
    const size_t size = sizeof(heap_state) + units * sizeof(heap_unit);
    heap = units < 1ull << 32 ? static_cast<heap_state *>(sycl::aligned_alloc_device(16, size, q)) : nullptr;
    if (!heap) throw sycl::exception(sycl::errc::memory_allocation, "the device has no room for its heap");
    q.memset(heap, 0, size);
    const heap_extent extent{heap, units};
    q.copy(&extent, heap_address).wait_and_throw();
    return true;
}
static const bool has_heap = resize_heap(8 << 20);

//: heap_atomic
// Whoever frees a block hands it over to whoever takes it next.
template <class Word> auto heap_atomic(Word &word) { return sycl::atomic_ref<Word, sycl::memory_order::acq_rel, sycl::memory_scope::device>(word); }

//: heap_allocate
#include <cstdlib>
// A list's head holds its first block's place, and above that a count of changes, so that a stale head is never taken.
inline void *heap_allocate(size_t bytes) {
#ifdef __SYCL_DEVICE_ONLY__
    const auto [heap, all_units] = heap_address.get();
    heap_unit *const units = reinterpret_cast<heap_unit *>(heap + 1);
    if (bytes / sizeof(heap_unit) >= all_units) return nullptr;
    unsigned long long size = 2;
    unsigned size_class = 0;
    for (; (size - 1) * sizeof(heap_unit) < bytes; ++size_class) size += size < 4 ? 1 : size / 4;
    const auto list = heap_atomic(heap->free_lists[size_class]);
    for (unsigned long long head = list.fetch_or(0); unsigned(head);) {
        heap_unit *const block = units + unsigned(head);
        if (list.compare_exchange_strong(head, ((head >> 32) + 1) << 32 | heap_atomic(block[-1].next_free).fetch_or(0))) return block;
    }
    const auto used = heap_atomic(heap->used);
    for (unsigned long long at = used.fetch_or(0); at + size <= all_units;)
        if (used.compare_exchange_strong(at, at + size)) return units[at].size_class = size_class, units + at + 1;
    return nullptr;
#else
    return std::malloc(bytes);
#endif
}

//: heap_free
#include <cstdlib>
// Puts a block on the list for its size.
inline void heap_free(void *memory) {
#ifdef __SYCL_DEVICE_ONLY__
    if (!memory) return;
    heap_state *const heap = heap_address.get().state;
    heap_unit *const block = static_cast<heap_unit *>(memory);
    const auto list = heap_atomic(heap->free_lists[block[-1].size_class]);
    unsigned long long head = list.fetch_or(0);
    do heap_atomic(block[-1].next_free).exchange(unsigned(head));
    while (!list.compare_exchange_strong(head, ((head >> 32) + 1) << 32 | (block - reinterpret_cast<heap_unit *>(heap + 1))));
#else
    std::free(memory);
#endif
}

//: on_heap heap_tag
#include <new>
// `new (on_heap) T` is CUDA's `new T`. In a kernel it gives null if the heap is full.
constexpr struct heap_tag {} on_heap;
#ifdef __SYCL_DEVICE_ONLY__
inline void *operator new(size_t bytes, heap_tag) noexcept { return heap_allocate(bytes); }
inline void *operator new[](size_t bytes, heap_tag) noexcept { return heap_allocate(bytes); }
#else
inline void *operator new(size_t bytes, heap_tag) { return ::operator new(bytes); }
inline void *operator new[](size_t bytes, heap_tag) { return ::operator new[](bytes); }
#endif

//: class_list dynamic_classes polymorphic number_among set_dynamic_class
#include <type_traits>
// SYCL forbids virtual calls in kernels. In place of a table's address, an object holds its class's number.
template <class...> struct class_list {};
template <class> struct dynamic_classes;  // at the end of the file, where all of them are known
template <class Root, bool has_virtual_destructor> struct polymorphic {
    using dynamic_root = Root;
    static constexpr bool destroys_dynamically = has_virtual_destructor;
    long long dynamic_number = 0;  // 0 for the root. No copy or assignment changes what an object is
    polymorphic() = default;
    polymorphic(const polymorphic &) {}
    polymorphic &operator=(const polymorphic &) { return *this; }
};
template <class Class, class... Classes> constexpr int number_among(class_list<Classes...>) {
    int number = 0;
    return std::is_same_v<Class, typename Class::dynamic_root> ? 0 : ((++number, std::is_same_v<Class, Classes>) || ...) ? number : -1;
}
template <class Class> void set_dynamic_class(Class *object) {
    constexpr int number = number_among<Class>(dynamic_classes<Class>());
    ((typename Class::dynamic_root *)object)->dynamic_number = number;
}

//: dynamic_class
// As a last base, it numbers an object once the other bases are constructed.
template <class Class> struct dynamic_class {
    dynamic_class() { set_dynamic_class((Class *)this); }
    dynamic_class(const dynamic_class &) : dynamic_class() {}
    dynamic_class &operator=(const dynamic_class &) = default;
};

//: VIRTUAL_DEPTH
// How many virtual calls may be under way beneath one of the same function.
#ifndef VIRTUAL_DEPTH
#define VIRTUAL_DEPTH 16
#endif

//: failed_call
#include <cassert>
// Ends the kernel, with a message even if assertions are off.
template <class Result, bool is_too_deep> Result failed_call(const void *object) {
    if constexpr (is_too_deep) sycl::ext::oneapi::experimental::printf("virtual calls nest too deeply. Raise VIRTUAL_DEPTH\n");
    else sycl::ext::oneapi::experimental::printf("a virtual call on an object of no known class\n");
    assert(false);
    if constexpr (std::is_void_v<Result> || std::is_default_constructible_v<Result>) return Result();
    else return (Result)*(std::remove_reference_t<Result> *)object;
}

//: dispatch dispatch_among
// Gives `call` the object as the class that it really is.
template <class Result, class Object, class Call> Result dispatch_among(class_list<>, Object *object, Call) { return failed_call<Result, false>(object); }
template <class Result, class Object, class Call, class First, class... Rest> Result dispatch_among(class_list<First, Rest...>, Object *object, Call call) {
    using Real = std::conditional_t<std::is_const_v<Object>, const First, First>;
    if constexpr (std::conjunction_v<std::is_base_of<Object, First>, std::is_invocable<Call, Real *>>) {
        constexpr int number = number_among<First>(dynamic_classes<First>());
        if (object->dynamic_number == number) return call((Real *)object);
    }
    return dispatch_among<Result>(class_list<Rest...>(), object, call);
}
template <class Result, class Object, class Call> Result dispatch(Object *object, Call call) { return dispatch_among<Result>(dynamic_classes<Object>(), object, call); }

//: dispatch_nested at_end_of_scope
// The work of a compiler would grow as a power of the depth if it inlined this call. So would DPC++'s, which follows
// every path of calls from a kernel, if the call were not made by a destructor.
template <class Work> struct at_end_of_scope {
    Work &work;
    ~at_end_of_scope() { work(); }
};
template <class Result, int depth, class Object, class Call> __attribute__((noinline)) Result dispatch_nested(Object *object, Call call) {
    if constexpr (depth > VIRTUAL_DEPTH) return failed_call<Result, true>(object);
    else if constexpr (std::is_void_v<Result>) {
        const auto work = [&] { dispatch<Result>(object, call); };
        const at_end_of_scope<decltype(work)> now{work};
    } else if constexpr (std::is_default_constructible_v<Result> && std::is_move_assignable_v<Result>) {
        Result result{};
        const auto work = [&] { result = dispatch<Result>(object, call); };
        { const at_end_of_scope<decltype(work)> now{work}; }
        return result;
    } else return dispatch<Result>(object, call);
}

//: VIRTUAL_CALL real_object
// The body of a function that was virtual: it calls the overrider, which now has another name.
#define VIRTUAL_CALL(function, overrider, values) \
    dispatch<decltype(function values)>(this, [&](auto *real_object) -> decltype(real_object->overrider values) { return real_object->overrider values; })

//: either_call
// Whichever of two lambdas fits.
template <class One, class Other> struct either_call : One, Other {
    either_call(One one, Other other) : One(one), Other(other) {}
    using One::operator();
    using Other::operator();
};

//: NESTED_CALL nested_object
// The body of one that may lead back to itself. SYCL forbids recursion, so an overrider that does is a template over the depth.
#define NESTED_CALL(function, overrider, nesting, values) dispatch_nested<decltype(function<nesting> values), nesting>(this, either_call( \
    [&](auto *nested_object) -> decltype(nested_object->overrider values) { return nested_object->overrider values; }, \
    [&](auto *nested_object) -> decltype(nested_object->template overrider<nesting> values) { return nested_object->template overrider<nesting> values; }))

//: destroy_object destroys_dynamically_v
#include <type_traits>  //? virtual-destructors
// Runs an object's destructor, and returns where the whole object began.
template <class Type, class = void> constexpr bool destroys_dynamically_v = false;  //? virtual-destructors
template <class Type> constexpr bool destroys_dynamically_v<Type, std::enable_if_t<Type::destroys_dynamically>> = true;  //? virtual-destructors
template <class Type> void *destroy_object(Type *object) {
    const auto destroy = [](auto *whole) {
        using Whole = std::remove_reference_t<decltype(*whole)>;
        return whole->~Whole(), (void *)whole;
    };
    if constexpr (destroys_dynamically_v<Type>) return dispatch<void *>(object, destroy); else  //? virtual-destructors
    if constexpr (std::is_void_v<Type>) return (void *)object;
    else return destroy(object);
}

//: delete_object
// For what `new (on_heap)` has made.
template <class Type> void delete_object(Type *object) {
#ifdef __SYCL_DEVICE_ONLY__
    if (object) heap_free(destroy_object(object));
#else
    if (object) ::operator delete(destroy_object(object));
#endif
}

//: delete_array
// If its elements have a destructor, the compiler has put their count just ahead of them.
template <class Type> void delete_array(Type *elements) {
#ifdef __SYCL_DEVICE_ONLY__
    char *start = (char *)elements;
    if constexpr (!std::is_void_v<Type> && !std::is_trivially_destructible_v<Type>) {
        if (!elements) return;
        for (size_t count = ((size_t *)start)[-1]; count--;) elements[count].~Type();
        start -= alignof(Type) > sizeof(size_t) ? alignof(Type) : sizeof(size_t);
    }
    heap_free(start);
#else
    delete[] elements;
#endif
}
