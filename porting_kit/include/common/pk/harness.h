// Launches one kernel, or calls one host function, on arguments read from files, in any of the three dialects.
// verify/harness.py writes the few lines that use this, and the files: `launch` holds the grid, block and shared bytes,
// and `0`, `1`... the arguments.
#pragma once

#if defined(SYCL_LANGUAGE_VERSION)
#include <sycl/sycl.hpp>
#elif defined(__HIPCC__)
#include <hip/hip_runtime.h>
#define PK_HARNESS_API(name) hip##name
#else
#define PK_HARNESS_API(name) cuda##name
#endif

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <type_traits>
#include <utility>

namespace pk_harness {

struct File {
    char *data;
    size_t bytes;
};

inline File read_file(const char *name) {
    std::FILE *file = std::fopen(name, "rb");
    if (!file || std::fseek(file, 0, SEEK_END) != 0) std::perror(name), std::exit(1);
    const size_t bytes = std::ftell(file);
    char *data = static_cast<char *>(std::aligned_alloc(64, bytes / 64 * 64 + 64));
    std::rewind(file);
    if (std::fread(data, 1, bytes, file) != bytes) std::perror(name), std::exit(1);
    std::fclose(file);
    return {data, bytes};
}

inline File read_argument(size_t index) {
    char name[24];
    std::snprintf(name, sizeof name, "%zu", index);
    return read_file(name);
}

#ifdef PK_HARNESS_API
inline void *on_device(File contents) {
    void *memory;
    PK_HARNESS_API(Malloc)(&memory, contents.bytes);
    PK_HARNESS_API(Memcpy)(memory, contents.data, contents.bytes, PK_HARNESS_API(MemcpyHostToDevice));
    return memory;
}

// Never launched. Its debug information gives the parameters' types, with every template argument filled in.
template <class... Parameters> __global__ void pk_signature(Parameters...) {}

template <class... Parameters> struct Kernel {
    void (*function)(Parameters...);
    void (*signature)(Parameters...) = pk_signature<Parameters...>;

    void *upload(File contents) { return on_device(contents); }
    void launch(const unsigned *shape, Parameters... arguments) {
        function<<<dim3(shape[0], shape[1], shape[2]), dim3(shape[3], shape[4], shape[5]), shape[6]>>>(arguments...);
        PK_HARNESS_API(DeviceSynchronize)();
    }
};
template <class... Parameters> Kernel<Parameters...> kernel_of(void (*function)(Parameters...)) { return {function}; }
template <class... Parameters> struct Overload {
    static auto of(void (*function)(Parameters...)) { return function; }
};
#else
// A port's kernel takes its launch first, and the launch knows the port's queue.
template <class Launch, class... Parameters> struct Kernel {
    void (*function)(Launch, Parameters...);

    void *upload(File contents) {
        sycl::queue &queue = Launch({1}, {1}).queue();
        void *memory = sycl::malloc_device(contents.bytes, queue);
        queue.memcpy(memory, contents.data, contents.bytes).wait();
        return memory;
    }
    void launch(const unsigned *shape, Parameters... arguments) {
        const Launch config({shape[0], shape[1], shape[2]}, {shape[3], shape[4], shape[5]}, shape[6]);
        function(config, arguments...);
        config.queue().wait();
    }
};
// One of the user's own may take a queue instead. It then chooses its own range, unless it takes that next.
inline sycl::queue &own_queue() {
    static sycl::queue &only = *new sycl::queue{sycl::property::queue::in_order{}};
    return only;
}
struct OnOwnQueue {
    void *upload(File contents) {
        void *memory = sycl::malloc_device(contents.bytes, own_queue());
        own_queue().memcpy(memory, contents.data, contents.bytes).wait();
        return memory;
    }
};
template <class Result, class... Parameters> struct OnQueue : OnOwnQueue {
    Result (*function)(sycl::queue &, Parameters...);
    void launch(const unsigned *, Parameters... arguments) { function(own_queue(), arguments...), own_queue().wait(); }
};
template <class Result, int axes, class... Parameters>
struct OnQueue<Result, sycl::nd_range<axes>, Parameters...> : OnOwnQueue {
    Result (*function)(sycl::queue &, sycl::nd_range<axes>, Parameters...);
    void launch(const unsigned *shape, Parameters... arguments) {
        sycl::range<axes> grid, block;
        for (int axis = 0; axis < axes; ++axis)
            grid[axes - 1 - axis] = shape[axis], block[axes - 1 - axis] = shape[3 + axis];
        function(own_queue(), {grid * block, block}, arguments...), own_queue().wait();
    }
};
template <class Result, class... Parameters>
OnQueue<Result, Parameters...> kernel_of(Result (*function)(sycl::queue &, Parameters...)) {
    return {{}, function};
}
template <class Launch, class... Parameters>
Kernel<Launch, Parameters...> kernel_of(void (*function)(Launch, Parameters...)) {
    return {function};
}
template <class... Parameters> struct Overload {
    template <class Launch> static auto of(void (*function)(Launch, Parameters...)) { return function; }
};
#endif

template <class Target, class Owner, class... Parameters, size_t... Index>
void launch_with(Target &kernel, void (Owner::*)(const unsigned *, Parameters...), void *const *values,
                 std::index_sequence<Index...>) {
    kernel.launch(reinterpret_cast<const unsigned *>(read_file("launch").data),
                  *static_cast<Parameters *>(values[Index])...);
}

// Each of `values` points to an argument.
template <class Target, class... Values> int run(Target kernel, Values *...values) {
    void *const addresses[] = {values..., nullptr};
    launch_with(kernel, &Target::launch, addresses, std::index_sequence_for<Values...>());
    return 0;
}

#ifdef PK_HARNESS_API
inline void *for_result(size_t bytes) {
    void *memory = nullptr;
    if (bytes) PK_HARNESS_API(MallocManaged)(&memory, bytes);
    return memory;
}
#else
inline void *on_device(File contents) { return OnOwnQueue().upload(contents); }
inline void *for_result(size_t bytes) { return bytes ? sycl::malloc_shared(bytes, own_queue()) : nullptr; }
#endif

// Only a number that it returns is kept. An error code counts as one.
template <class Result, class... Parameters> struct HostFunction {
    static constexpr bool is_kept = std::is_arithmetic_v<Result> || std::is_enum_v<Result>;
    using Kept = std::conditional_t<std::is_arithmetic_v<Result>, Result, int>;
    static constexpr size_t result_bytes = is_kept ? sizeof(Kept) : 0;

    Result (*function)(Parameters...);
#ifdef PK_HARNESS_API
    void (*signature)(Parameters..., Kept *) = pk_signature<Parameters..., Kept *>;
#endif

    template <class... Values> void call(void *result, Values *...values) {
        if constexpr (is_kept) {
            const Kept kept = Kept(function(*static_cast<Parameters *>(static_cast<void *>(values))...));
            std::memcpy(result, &kept, sizeof kept);
        } else {
            function(*static_cast<Parameters *>(static_cast<void *>(values))...);
        }
    }
};
template <class Result, class... Parameters>
HostFunction<Result, Parameters...> function_of(Result (*function)(Parameters...)) {
    return {function};
}
template <class... Parameters> struct HostOverload {
    template <class Result> static auto of(Result (*function)(Parameters...)) { return function; }
};

}  // namespace pk_harness
