// What the ports to oneMKL share.

//: library_try
#include <oneapi/mkl/exceptions.hpp>
// Turns oneMKL's exceptions into a library's status codes.
template <class Status, class Action> Status library_try(int invalid, int unsupported, int failed, Action action) try {
    return action(), Status();
} catch (const oneapi::mkl::invalid_argument &) {
    return Status(invalid);
} catch (const oneapi::mkl::unimplemented &) {
    return Status(unsupported);
} catch (const std::exception &) {
    return Status(failed);
}

//: mkl_queue
// On a CPU, some of oneMKL's routines start at once, ahead of what an in-order queue still holds.
inline sycl::queue &mkl_queue(stream_t stream) {
    sycl::queue &queue = queue_of(stream);
    if (queue.get_device().is_cpu()) queue.wait();
    return queue;
}

//: data_type real_32 real_64 real_16 int_8 complex_32 complex_64 complex_16 complex_int_8 uint_8 complex_uint_8 int_32 complex_int_32 uint_32 complex_uint_32 brain_16 complex_brain_16
// The type of an array's values, for the routines that are told it as they run.
enum data_type {
    real_32, real_64, real_16, int_8, complex_32, complex_64, complex_16, complex_int_8, uint_8, complex_uint_8,
    int_32, complex_int_32, uint_32, complex_uint_32, brain_16, complex_brain_16
};

//: library_launch
// A small kernel that does part of a library's work.
template <class Work> void library_launch(sycl::queue &queue, size_t count, Work work) {
    if (count) queue.parallel_for(count, [=](sycl::id<1> place) { work(size_t(place)); });
}

//: scratch
// Device memory for the length of a call.
template <class Type> struct scratch {
    sycl::queue &queue;
    Type *library_workspace;
    scratch(sycl::queue &queue, size_t count) : queue(queue) { library_workspace = sycl::malloc_device<Type>(count + 1, queue); }
    scratch(const scratch &) = delete;
    ~scratch() { queue.wait(), sycl::free(library_workspace, queue); }
    Type *get() const { return library_workspace; }
};
