// Launches from kernels, for both targets. See ../child_launches.py.

//: launch_config
// What stands between a launch's chevrons.
struct launch_config {
    dim3 grid, block;
    size_t shared_bytes;
    void *stream;
    __host__ __device__  //? for-hip
    launch_config(dim3 grid, dim3 block, size_t shared_bytes = 0, void *stream = nullptr)
        : grid(grid), block(block), shared_bytes(shared_bytes), stream(stream) {}
};

//: tail_stream
// Its launches start once all others of their grid have ended.
PORTABLE inline hipStream_t tail_stream() { return reinterpret_cast<hipStream_t>(-1); }  //? for-hip
inline stream_t tail_stream() { return reinterpret_cast<stream_t>(-1); }  //? for-sycl

//: child_list child_record child_launchers
#include <map>
// A kernel cannot launch another. It writes a record of the launch into this list, and the host makes it later.
struct child_list {
    char *records;
    unsigned long long *used, capacity;  // in bytes
    hipError_t last_status;  // of the thread that has this copy  //? for-hip reads-child-errors
    sycl_status last_status;  // of the work-item that has this copy  //? for-sycl reads-child-errors
};
struct child_record {  // its arguments follow it
    enum : unsigned long long { end_of_list, list_is_full };
    unsigned long long launcher, bytes;
    launch_config sizes;
};
// Each makes a launch from its record, and says whether that kernel may launch others.
inline auto &child_launchers() {
    static std::map<unsigned long long, bool (*)(const launch_config &, child_list, const char *)> by_number;
    return by_number;
}

//: LAUNCHER child_grid child_block child_bytes child_stream child_arguments
// The host's code that launches a kernel.
#define LAUNCHER(...) [](dim3 child_grid, dim3 child_block, size_t child_bytes, void *child_stream, child_list, auto &&...child_arguments) { \
    __VA_ARGS__<<<child_grid, child_block, child_bytes, hipStream_t(child_stream)>>>(child_arguments...); return false; }  //? for-hip
    __VA_ARGS__(launch(child_grid, child_block, child_bytes, stream_t(child_stream)), child_arguments...); return false; }  //? for-sycl has-streams
    __VA_ARGS__(launch(child_grid, child_block, child_bytes), child_arguments...); return false; }  //? for-sycl !has-streams

//: PARENT_LAUNCHER parent_grid parent_block parent_bytes parent_stream parent_list parent_arguments
// The host's code that launches a kernel which launches others.
#define PARENT_LAUNCHER(...) [](dim3 parent_grid, dim3 parent_block, size_t parent_bytes, void *parent_stream, child_list parent_list, auto &&...parent_arguments) { \
    __VA_ARGS__<<<parent_grid, parent_block, parent_bytes, hipStream_t(parent_stream)>>>(parent_arguments..., parent_list); return true; }  //? for-hip
    __VA_ARGS__(launch(parent_grid, parent_block, parent_bytes, stream_t(parent_stream)), parent_arguments..., parent_list); return true; }  //? for-sycl has-streams
    __VA_ARGS__(launch(parent_grid, parent_block, parent_bytes), parent_arguments..., parent_list); return true; }  //? for-sycl !has-streams

//: value_tag
// Tells the instances of a template apart, by an argument that is no type.
template <auto value> struct value_tag {};

//: launcher_number listed_launcher
#include <cstring>
// The host and the device share no addresses of code. So both work out a launcher's number from the names of its types.
template <int site, class... Types> constexpr unsigned long long launcher_number() {
    unsigned long long hash = 14695981039346656037u;
    for (const char *letter = __PRETTY_FUNCTION__; *letter; ++letter) hash = (hash ^ *letter) * 1099511628211u;
    return hash;
}
template <unsigned long long hash, class Call> struct listed_launcher {
    static bool start(const launch_config &sizes, child_list list, const char *bytes) {
        alignas(Call) char call[sizeof(Call)];
        return (*static_cast<Call *>(std::memcpy(call, bytes, sizeof call)))(sizes, list);
    }
    static inline const bool is_listed = (child_launchers()[hash] = start);
    template <const bool *> struct before_main;
    using listing = before_main<&is_listed>;
    enum : unsigned long long { number = hash };
};

//: launch_child
// Takes the place of a launch in device code. `site` and `Instance` tell it from all others.
template <int site, class... Instance, class Launcher, class... Values>
PORTABLE void launch_child(child_list list, Launcher launcher, launch_config sizes, Values... values) {  //? !reads-child-errors
PORTABLE void launch_child(child_list &list, Launcher launcher, launch_config sizes, Values... values) {  //? reads-child-errors
    const dim3 grid = sizes.grid, block = sizes.block;
    const unsigned long long threads = 1ull * block.x * block.y * block.z;
    if (threads - 1 >= 1024 || block.z > 64 || grid.x - 1 >= 0x7fffffff || grid.y - 1 >= 65535 || grid.z - 1 >= 65535)
        return;  // as CUDA refuses it  //? !reads-child-errors
        return void(list.last_status = hipErrorInvalidConfiguration);  //? for-hip reads-child-errors
        return void(list.last_status = sycl_invalid_launch);  //? for-sycl reads-child-errors
    const auto call = [=](const launch_config &own, child_list next) { return launcher(own.grid, own.block, own.shared_bytes, own.stream, next, values...); };
    using listed = listed_launcher<launcher_number<site, Instance..., void, Values...>(), decltype(call)>;
    const unsigned long long bytes = sizeof(child_record) + (sizeof call + 7) / 8 * 8;
    const unsigned long long at = atomicAdd(list.used, bytes);  //? for-hip
    const unsigned long long at = sycl::atomic_ref<unsigned long long, sycl::memory_order::relaxed, sycl::memory_scope::device>(*list.used).fetch_add(bytes);  //? for-sycl
    if (at > list.capacity) return;  // an earlier launch has said that the list is full
    const bool fits = at + bytes <= list.capacity;
    child_record *const record = reinterpret_cast<child_record *>(list.records + at);
    *record = {fits ? +listed::number : +child_record::list_is_full, bytes, sizes};
    if (fits) __builtin_memcpy((void *)(record + 1), (const void *)&call, sizeof call);
}

//: child_launch_limit
// The list has room for that many launches by one grid, if each has 200 bytes of arguments.
inline size_t child_launch_limit = 16384;

//: allow_child_launches
// Makes the list longer.
inline auto allow_child_launches(size_t count) {
    if (count > child_launch_limit) child_launch_limit = count;
    return hipSuccess;  //? for-hip
    return sycl_success;  //? for-sycl
}

//: own_child_list
// Each of the host's threads has one.
inline child_list &own_child_list() {
    thread_local std::map<int, child_list> by_device;  //? for-hip
    int device = 0;  //? for-hip
    return (void)hipGetDevice(&device), by_device[device];  //? for-hip
    thread_local child_list list{};  //? for-sycl
    return list;  //? for-sycl
}

//: reset_device_and_list
// A reset frees the list's memory too.
inline hipError_t reset_device_and_list() { return own_child_list() = {}, hipDeviceReset(); }

//: launch_parent empty_child_list take_child_records
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>
// Its records are in pinned memory, where the host reads them with no copy.
inline child_list empty_child_list(void *stream) {
    child_list &list = own_child_list();
    if (const size_t capacity = 256 * child_launch_limit; list.capacity < capacity) {
        if (list.records) (void)hipHostFree(list.records), (void)hipFree(list.used);  //? for-hip
        if (hipHostMalloc(&list.records, capacity + sizeof(child_record)) || hipMalloc(&list.used, sizeof *list.used)) list.records = nullptr;  //? for-hip
        if (list.records) sycl::free(list.records, q), sycl::free(list.used, q);  //? for-sycl
        list.records = sycl::malloc_host<char>(capacity + sizeof(child_record), q);  //? for-sycl
        list.used = sycl::malloc_device<unsigned long long>(1, q);  //? for-sycl
        if (!list.records || !list.used) std::fputs("no memory is left for the list of child launches\n", stderr), std::abort();
        std::memset(list.records, 0, capacity + sizeof(child_record));
        list.capacity = capacity;
    }
    (void)hipMemsetAsync(list.used, 0, sizeof *list.used, hipStream_t(stream));  //? for-hip
    queue_of(stream_t(stream)).memset(list.used, 0, sizeof *list.used);  //? for-sycl has-streams
    q.memset(list.used, 0, sizeof *list.used);  //? for-sycl !has-streams
    return list;
}
// Moves them onto a stack, so that they come off it in their order.
inline void take_child_records(child_list list, std::vector<std::vector<char>> &stack) {
    const size_t first = stack.size();
    char *next = list.records;
    for (const child_record *record; (record = reinterpret_cast<child_record *>(next))->launcher; next += record->bytes) {
        if (record->launcher == child_record::list_is_full)
            std::fputs("a grid has launched more kernels than the list holds. Raise child_launch_limit\n", stderr), std::abort();
        stack.emplace_back(next, next + record->bytes);
    }
    std::memset(list.records, 0, next - list.records);
    std::stable_partition(stack.begin() + first, stack.end(), [](const std::vector<char> &bytes) {  //? cudaStreamTailLaunch
        return reinterpret_cast<const child_record *>(bytes.data())->sizes.stream != reinterpret_cast<void *>(-1);  //? cudaStreamTailLaunch
    });  //? cudaStreamTailLaunch
    std::reverse(stack.begin() + first, stack.end());
}
// Launches a kernel, and then in the same stream each of its children with all that this launches in turn.
template <class Launcher, class... Values> void launch_parent(Launcher launcher, launch_config sizes, Values &&...values) {
    child_list list = empty_child_list(sizes.stream);
    const hipError_t earlier = hipPeekAtLastError();  //? for-hip
    bool has_children = launcher(sizes.grid, sizes.block, sizes.shared_bytes, sizes.stream, list, values...);
    if (hipPeekAtLastError() != earlier) return;  // ROCm 6 would forget the error at the next call  //? for-hip
    for (std::vector<std::vector<char>> pending;; pending.pop_back()) {
        if (has_children) {
            if (hipStreamSynchronize(hipStream_t(sizes.stream)) != hipSuccess) return;  //? for-hip
            queue_of(stream_t(sizes.stream)).wait_and_throw();  //? for-sycl has-streams
            q.wait_and_throw();  //? for-sycl !has-streams
            take_child_records(list, pending);
            list = empty_child_list(sizes.stream);
        }
        if (pending.empty()) return;
        child_record &record = *reinterpret_cast<child_record *>(pending.back().data());
        record.sizes.stream = sizes.stream;
        has_children = child_launchers().at(record.launcher)(record.sizes, list, pending.back().data() + sizeof record);
    }
}

//: child_status
// A thread's last error, which `clears` takes away.
PORTABLE inline auto child_status(child_list &list, bool clears) {
    const auto status = list.last_status;
    if (clears) list.last_status = {};
    return status;
}

//: create_child_handle
// The host makes a grid's launches one after another, so a kernel's streams and events have nothing to do.
template <class Handle> PORTABLE auto create_child_handle(Handle *handle, unsigned) {
    *handle = nullptr;
    return hipSuccess;  //? for-hip
    return sycl_success;  //? for-sycl
}

//: transfer_bytes
// Copies bytes, or with no source fills them. A kernel does it, since only those can reach the device's heap.
template <class = void> __global__ void transfer_bytes(char *to, const char *from, int value, size_t bytes) {  //? for-hip
    for (size_t at = blockIdx.x * blockDim.x + threadIdx.x; at < bytes; at += gridDim.x * blockDim.x) to[at] = from ? from[at] : value;  //? for-hip
}  //? for-hip
inline void transfer_bytes(launch sizes, char *to, const char *from, int value, size_t bytes) {  //? for-sycl
    from ? sizes.queue().memcpy(to, from, bytes) : sizes.queue().memset(to, value, bytes);  //? for-sycl
}  //? for-sycl

//: transfer_as_child
// A copy or a fill that a kernel asks for takes its turn among the launches.
template <class List> PORTABLE auto transfer_as_child(List &&list, void *to, const void *from, int value, size_t bytes, void *stream = nullptr) {
    launch_child<0>(list, LAUNCHER(transfer_bytes), launch_config(bytes < 65536 ? 1 : 64, 256, 0, stream), (char *)to, (const char *)from, value, bytes);
    return hipSuccess;  //? for-hip
    return sycl_success;  //? for-sycl
}

//: allocate_in_kernel
// From the device's heap.
template <class Type> PORTABLE auto allocate_in_kernel(Type **pointer, size_t bytes) {
    *pointer = static_cast<Type *>(malloc(bytes));  //? for-hip
    return *pointer || !bytes ? hipSuccess : hipErrorOutOfMemory;  //? for-hip
    *pointer = static_cast<Type *>(heap_allocate(bytes));  //? for-sycl
    return *pointer || !bytes ? sycl_success : sycl_out_of_memory;  //? for-sycl
}

//: free_in_kernel
// To the device's heap.
PORTABLE inline auto free_in_kernel(void *pointer) { return free(pointer), hipSuccess; }  //? for-hip
inline auto free_in_kernel(void *pointer) { return heap_free(pointer), sycl_success; }  //? for-sycl

//: error_text_anywhere
// HIP has the texts on the host only. These are the errors that a kernel can meet.
__host__ inline const char *error_text_anywhere(hipError_t status, bool as_name) { return as_name ? hipGetErrorName(status) : hipGetErrorString(status); }
__device__ inline const char *error_text_anywhere(hipError_t status, bool as_name) {
    if (status == hipSuccess) return as_name ? "hipSuccess" : "no error";
    if (status == hipErrorOutOfMemory) return as_name ? "hipErrorOutOfMemory" : "out of memory";
    if (status == hipErrorInvalidConfiguration) return as_name ? "hipErrorInvalidConfiguration" : "invalid configuration argument";
    return as_name ? "hipErrorUnknown" : "unknown error";
}
