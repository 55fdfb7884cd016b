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

//: pointer_mode host_pointers device_pointers
// Where a routine's factors and results lie.
enum pointer_mode { host_pointers, device_pointers };

//: mkl_type for_mkl
#include <complex>
// oneMKL's complex numbers are std::complex, which lies in memory as CUDA's pairs do.
template <class Type>
using mkl_type = std::conditional_t<std::is_class_v<Type> && (sizeof(Type) > 4), std::complex<std::conditional_t<sizeof(Type) == 8, float, double>>, Type>;
template <class Type> mkl_type<Type> *for_mkl(Type *values) { return (mkl_type<Type> *)values; }
template <class Type> const mkl_type<Type> *for_mkl(const Type *values) { return (const mkl_type<Type> *)values; }

//: conjugated_if
#include <oneapi/mkl/types.hpp>
// A value of a matrix under an operation.
template <class Type> Type conjugated_if(oneapi::mkl::transpose op, Type value) {
    if constexpr (std::is_class_v<Type>) return op == oneapi::mkl::transpose::conjtrans ? Type(value.real(), -value.imag()) : value;
    else return value;
}

//: with_wide_type
#include <complex>
#include <oneapi/mkl/exceptions.hpp>
// Gives `work` a value of the type that is named, which must have single or double precision.
template <class Work> void with_wide_type(data_type type, Work work) {
    switch (type) {
    case real_32: return work(float());
    case real_64: return work(double());
    case complex_32: return work(std::complex<float>());
    case complex_64: return work(std::complex<double>());
    default: throw oneapi::mkl::unimplemented("", "a routine for this type");
    }
}

//: value_at
// A value that lies where the pointer mode has it. One on the device is waited for.
template <class Type> Type value_at(sycl::queue &queue, pointer_mode mode, const void *address) {
    if (mode == host_pointers) return *static_cast<const Type *>(address);
    Type *library_workspace = sycl::malloc_shared<Type>(1, queue);
    queue.memcpy(library_workspace, address, sizeof(Type)).wait();
    const Type value = *library_workspace;
    return sycl::free(library_workspace, queue), value;
}
