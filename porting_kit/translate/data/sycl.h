// Helpers for SYCL ports; translate/helpers.py explains the markers. Each uses only those above it.

//: DEVICE_ARCH
#ifdef __SYCL_DEVICE_ONLY__
#define DEVICE_ARCH 800  // the compute capability whose branches this port takes
#endif

//: API_LEVEL
#define API_LEVEL 12000  // the CUDA version whose branches this port takes

//: q
inline sycl::queue q{sycl::property::queue::in_order{}};

//: dim3
struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}  //? uint3
    constexpr operator uint3() const { return {x, y, z}; }  //? uint3
};

//: blocking_stream non_blocking_stream
enum { blocking_stream, non_blocking_stream };

//: stream_state stream_t all_streams
#include <list>
struct stream_state {
    bool blocking;
    sycl::queue queue{q.get_context(), q.get_device(), sycl::property::queue::in_order{}};
};
using stream_t = stream_state *;  // null is the default stream, q
inline std::list<stream_state> all_streams;

//: queue_of
// The default stream and the blocking streams wait for each other.
inline sycl::queue &queue_of(stream_t stream = nullptr) {
    if (stream && stream->blocking) q.wait();
    if (stream) return stream->queue;
    for (stream_state &other : all_streams)
        if (other.blocking) other.queue.wait();
    return q;
}

//: create_stream
inline stream_t create_stream(unsigned flags = blocking_stream) {
    return &all_streams.emplace_back(stream_state{flags == blocking_stream});
}

//: destroy_stream
inline void destroy_stream(stream_t stream) {
    stream->queue.wait();
    all_streams.remove_if([&](const stream_state &other) { return &other == stream; });
}

//: wait_for_all_queues
inline void wait_for_all_queues() {
    q.wait();
    for (stream_state &stream : all_streams) stream.queue.wait();
}

//: launch
// A kernel's grid and block. SYCL lists the dimensions the other way round: x is the last.
struct launch {
    dim3 grid, block;
    size_t local_bytes;
    stream_t stream;  //? has-streams
    launch(dim3 grid, dim3 block, size_t local_bytes = 0, stream_t stream = nullptr)  //? has-streams
        : grid(grid), block(block), local_bytes(local_bytes), stream(stream) {}  //? has-streams
    launch(dim3 grid, dim3 block, size_t local_bytes = 0) : grid(grid), block(block), local_bytes(local_bytes) {}  //? !has-streams
    sycl::queue &queue() const { return queue_of(stream); }  //? has-streams
    sycl::queue &queue() const { return q; }  //? !has-streams
    sycl::nd_range<3> range() const {
        const sycl::range<3> local(block.z, block.y, block.x);  //? !flat-blocks
        const sycl::range<3> local(1, 1, block.x * block.y * block.z);  //? flat-blocks
        return {sycl::range<3>(grid.z, grid.y, grid.x) * local, local};
    }
};

//: shaped_item
// A sub-group may not span the rows of a work-group, as a warp does. So blocks are launched as one row, and this gives
// them their shape back.
struct shaped_item : sycl::nd_item<3> {
    dim3 block;
    size_t get_local_range(int dimension) const { return dimension == 2 ? block.x : dimension == 1 ? block.y : block.z; }
    size_t get_local_id(int dimension) const {
        const unsigned rank = get_local_linear_id();
        return dimension == 2 ? rank % block.x : dimension == 1 ? rank / block.x % block.y : rank / block.x / block.y;
    }
};

//: this_item
inline sycl::nd_item<3> this_item() { return sycl::ext::oneapi::this_work_item::get_nd_item<3>(); }

//: local_chunk local_chunks local_address
// Local memory of no fixed type, aligned for any.
using local_chunk = sycl::uint4;
inline size_t local_chunks(size_t bytes) { return bytes / sizeof(local_chunk) + 1; }
inline void *local_address(const sycl::local_accessor<local_chunk> &memory) { return &memory[0]; }

//: wait_and_free
inline void wait_and_free(const void *memory) {
    q.wait();  //? !has-streams
    wait_for_all_queues();  //? has-streams
    sycl::free(const_cast<void *>(memory), q);
}

//: copy_kind host_to_host host_to_device device_to_host device_to_device any_direction
enum copy_kind { host_to_host, host_to_device, device_to_host, device_to_device, any_direction };

//: copy_async
// As in CUDA, a copy of pageable memory is done with that memory when the call returns.
inline void copy_async(sycl::queue &queue, void *to, const void *from, size_t bytes) {
    sycl::event copied = queue.memcpy(to, from, bytes);
    for (const void *side : {static_cast<const void *>(to), from})
        if (sycl::get_pointer_type(side, queue.get_context()) == sycl::usm::alloc::unknown) copied.wait();
}

//: row_pitch
inline size_t row_pitch(size_t width) { return (width + 511) / 512 * 512; }

//: copy_rows
inline void copy_rows(sycl::queue &queue, void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                      size_t height) {
    for (size_t row = 0; row < height; ++row)
        queue.memcpy(static_cast<char *>(to) + row * to_pitch, static_cast<const char *>(from) + row * from_pitch, width);
    queue.wait();
}

//: set_rows
inline void set_rows(sycl::queue &queue, void *to, size_t pitch, int value, size_t width, size_t height) {
    for (size_t row = 0; row < height; ++row) queue.memset(static_cast<char *>(to) + row * pitch, value, width);
    queue.wait();
}

//: device_variable
// A variable in the device's memory, which starts as zero or as `value`.
template <class Type> Type &device_variable(Type *memory) {
    q.memset((void *)memory, 0, sizeof(Type)).wait();
    return *memory;
}
template <class Type> Type &device_variable(Type *memory, const std::remove_reference_t<Type> &value) {
    q.memcpy((void *)memory, (const void *)&value, sizeof(Type)).wait();
    return *memory;
}

//: publish
template <class Global, class Type> bool publish(Global &global, Type *address) {
    q.copy(&address, global).wait();
    return true;
}

//: timed_event event_t
#include <chrono>
#include <memory>
struct timed_event {
    using clock = std::chrono::steady_clock;
    sycl::event done;
    std::shared_ptr<clock::time_point> time = std::make_shared<clock::time_point>();
    void record(sycl::queue &queue) {
        done = queue.submit([&](sycl::handler &cgh) { cgh.host_task([time = time] { *time = clock::now(); }); });
    }
};
using event_t = timed_event *;

//: elapsed_ms
inline float elapsed_ms(event_t start, event_t end) {
    sycl::event::wait({start->done, end->done});
    return std::chrono::duration<float, std::milli>(*end->time - *start->time).count();
}

//: run_after
inline void run_after(sycl::queue &queue, event_t event) {
    queue.submit([&](sycl::handler &cgh) {
        cgh.depends_on(event->done);
        cgh.host_task([] {});
    });
}

//: host_function
using host_function = void (*)(void *);

//: run_on_host
inline void run_on_host(sycl::queue &queue, host_function function, void *data) {
    queue.submit([&](sycl::handler &cgh) { cgh.host_task([=] { function(data); }); });
}

//: sycl_status sycl_success sycl_out_of_memory sycl_not_ready sycl_failure
enum sycl_status { sycl_success = 0, sycl_out_of_memory = 2, sycl_not_ready = 600, sycl_failure = 999 };

//: last_error
inline thread_local sycl_status last_error = sycl_success;

//: take_last_error
#include <utility>
inline sycl_status take_last_error() { return std::exchange(last_error, sycl_success); }

//: error_string
inline const char *error_string(sycl_status status) {
    return status == sycl_success ? "no error" : status == sycl_out_of_memory ? "out of memory"
         : status == sycl_not_ready ? "device not ready" : "SYCL exception";
}

//: error_name
inline const char *error_name(sycl_status status) { return status == sycl_success ? "sycl_success" : "sycl_failure"; }

//: sycl_try SYCL_TRY
#include <cstdio>
// Turns an exception, or an allocation that gives null, into a status.
#define SYCL_TRY(...) sycl_try([&] { return __VA_ARGS__; })
template <class Action> sycl_status sycl_try(Action action) try {
    if constexpr (std::is_pointer_v<decltype(action())>) return action() ? sycl_success : last_error = sycl_out_of_memory;
    else return action(), sycl_success;
} catch (const sycl::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return last_error = sycl_failure;
}

//: query_event
inline sycl_status query_event(event_t event) {
    const auto state = event->done.get_info<sycl::info::event::command_execution_status>();
    return state == sycl::info::event_command_status::complete ? sycl_success : sycl_not_ready;
}

//: query_queue
// SYCL 2020 cannot ask whether a queue is idle, so this waits.
inline sycl_status query_queue(sycl::queue &queue) { return queue.wait(), sycl_success; }

//: warp_lanes
constexpr int warp_lanes = 32;

//: device_properties describe
#include <algorithm>
#include <cstdio>
// What SYCL can tell of a device. The other figures are typical ones.
struct device_properties {
    char name[256];
    int multiProcessorCount, maxThreadsPerBlock;
    size_t totalGlobalMem;  //? totalGlobalMem
    size_t sharedMemPerBlock;  //? sharedMemPerBlock
    size_t sharedMemPerBlockOptin;  //? sharedMemPerBlockOptin
    size_t sharedMemPerMultiprocessor;  //? sharedMemPerMultiprocessor
    int clockRate;  //? clockRate
    int l2CacheSize;  //? l2CacheSize
    int managedMemory;  //? managedMemory
    int concurrentManagedAccess;  //? concurrentManagedAccess
    int canMapHostMemory;  //? canMapHostMemory
    int ECCEnabled;  //? ECCEnabled
    int major = 8;  //? major
    int minor = 0;  //? minor
    int warpSize = warp_lanes;  //? warpSize
    int maxThreadsDim[3] = {1024, 1024, 64};  //? maxThreadsDim
    int maxGridSize[3] = {2147483647, 65535, 65535};  //? maxGridSize
    int maxThreadsPerMultiProcessor = 2048;  //? maxThreadsPerMultiProcessor
    int maxBlocksPerMultiProcessor = 32;  //? maxBlocksPerMultiProcessor
    int regsPerBlock = 65536;  //? regsPerBlock
    int regsPerMultiprocessor = 65536;  //? regsPerMultiprocessor
    size_t totalConstMem = 65536;  //? totalConstMem
    size_t memPitch = 2147483647;  //? memPitch
    size_t textureAlignment = 512;  //? textureAlignment
    int memoryClockRate = 1000000;  //? memoryClockRate
    int memoryBusWidth = 64;  //? memoryBusWidth
    int pciBusID = 0;  //? pciBusID
    int pciDeviceID = 0;  //? pciDeviceID
    int pciDomainID = 0;  //? pciDomainID
    int asyncEngineCount = 1;  //? asyncEngineCount
    int deviceOverlap = 1;  //? deviceOverlap
    int concurrentKernels = 1;  //? concurrentKernels
    int unifiedAddressing = 1;  //? unifiedAddressing
    int integrated = 0;  //? integrated
    int computeMode = 0;  //? computeMode
    int kernelExecTimeoutEnabled = 0;  //? kernelExecTimeoutEnabled
    int cooperativeLaunch = 0;  //? cooperativeLaunch
    int maxTexture1D = 131072;  //? maxTexture1D
    int maxTexture2D[2] = {131072, 65536};  //? maxTexture2D
    int maxTexture3D[3] = {16384, 16384, 16384};  //? maxTexture3D
    int maxTexture1DLayered[2] = {32768, 2048};  //? maxTexture1DLayered
    int maxTexture2DLayered[3] = {32768, 32768, 2048};  //? maxTexture2DLayered
    int isMultiGpuBoard = 0;  //? isMultiGpuBoard
    int tccDriver = 0;  //? tccDriver
    int pageableMemoryAccess = 0;  //? pageableMemoryAccess
    int pageableMemoryAccessUsesHostPageTables = 0;  //? pageableMemoryAccessUsesHostPageTables
    int streamPrioritiesSupported = 0;  //? streamPrioritiesSupported
    int computePreemptionSupported = 0;  //? computePreemptionSupported
    int cooperativeMultiDeviceLaunch = 0;  //? cooperativeMultiDeviceLaunch
    int surfaceAlignment = 512;  //? surfaceAlignment
};
inline device_properties describe(const sycl::device &device) {
    namespace info = sycl::info::device;
    device_properties p{};
    std::snprintf(p.name, sizeof p.name, "%s", device.get_info<info::name>().c_str());
    p.multiProcessorCount = device.get_info<info::max_compute_units>();
    p.maxThreadsPerBlock = std::min<size_t>(device.get_info<info::max_work_group_size>(), 1024);
    p.totalGlobalMem = device.get_info<info::global_mem_size>();  //? totalGlobalMem
    p.sharedMemPerBlock = device.get_info<info::local_mem_size>();  //? sharedMemPerBlock
    p.sharedMemPerBlockOptin = device.get_info<info::local_mem_size>();  //? sharedMemPerBlockOptin
    p.sharedMemPerMultiprocessor = device.get_info<info::local_mem_size>();  //? sharedMemPerMultiprocessor
    p.clockRate = device.get_info<info::max_clock_frequency>() * 1000;  //? clockRate
    p.l2CacheSize = device.get_info<info::global_mem_cache_size>();  //? l2CacheSize
    p.managedMemory = device.has(sycl::aspect::usm_shared_allocations);  //? managedMemory
    p.concurrentManagedAccess = device.has(sycl::aspect::usm_atomic_shared_allocations);  //? concurrentManagedAccess
    p.canMapHostMemory = device.has(sycl::aspect::usm_host_allocations);  //? canMapHostMemory
    p.ECCEnabled = device.get_info<info::error_correction_support>();  //? ECCEnabled
    return p;
}

//: kernel_attributes
// Typical figures: SYCL can ask only about a kernel that has a name.
struct kernel_attributes {
    size_t sharedSizeBytes = 0, constSizeBytes = 0, localSizeBytes = 0;
    int maxThreadsPerBlock = describe(q.get_device()).maxThreadsPerBlock, maxDynamicSharedSizeBytes = 49152;
    int numRegs = 32, ptxVersion = 80, binaryVersion = 80;
};

//: typical_limit
// The stack, printf's buffer and the heap.
inline size_t typical_limit(int limit) { return limit == 0 ? 1024 : limit == 1 ? 1 << 20 : 8 << 20; }

//: resident_groups
#include <algorithm>
inline int resident_groups(int group_size) { return std::min(32, 2048 / group_size); }

//: suggest_launch
inline void suggest_launch(int *groups, int *group_size, int limit = 0) {
    const device_properties device = describe(q.get_device());
    *group_size = limit > 0 ? std::min(limit, device.maxThreadsPerBlock) : device.maxThreadsPerBlock;
    *groups = device.multiProcessorCount * resident_groups(*group_size);
}

//: arithmetic_result
template <class Left, class Right>
using arithmetic_result = std::enable_if_t<std::is_convertible_v<Left, double> && std::is_convertible_v<Right, double>,
                                           decltype(+Left() + Right())>;

//: min
// Unlike sycl::min, this takes mixed types and passes over a NaN.
template <class Left, class Right> arithmetic_result<Left, Right> min(Left left, Right right) {
    const arithmetic_result<Left, Right> a = left, b = right;
    return b < a || a != a ? b : a;
}

//: max
// Unlike sycl::max, this takes mixed types and passes over a NaN.
template <class Left, class Right> arithmetic_result<Left, Right> max(Left left, Right right) {
    const arithmetic_result<Left, Right> a = left, b = right;
    return b > a || a != a ? b : a;
}

//: sine_and_cosine
template <class Real> void sine_and_cosine(std::common_type_t<Real> angle, Real *sine, Real *cosine) {
    *sine = sycl::sin(angle);
    *cosine = sycl::cos(angle);
}

//: first_set_bit
inline int first_set_bit(uint64_t bits) { return bits ? sycl::ctz(bits) + 1 : 0; }

//: reverse_bits
template <class Bits> Bits reverse_bits(Bits bits) {
    Bits reversed = 0;
    for (size_t i = 0; i < 8 * sizeof(Bits); ++i, bits >>= 1) reversed = reversed << 1 | (bits & 1);
    return reversed;
}

//: device_atomic
template <class Type>
using device_atomic = sycl::atomic_ref<Type, sycl::memory_order::relaxed, sycl::memory_scope::device>;

//: atomicAdd
template <class Type> Type atomicAdd(Type *at, std::common_type_t<Type> value) { return device_atomic<Type>(*at).fetch_add(value); }

//: atomicSub
template <class Type> Type atomicSub(Type *at, std::common_type_t<Type> value) { return device_atomic<Type>(*at).fetch_sub(value); }

//: atomicMin
template <class Type> Type atomicMin(Type *at, std::common_type_t<Type> value) { return device_atomic<Type>(*at).fetch_min(value); }

//: atomicMax
template <class Type> Type atomicMax(Type *at, std::common_type_t<Type> value) { return device_atomic<Type>(*at).fetch_max(value); }

//: atomicAnd
template <class Type> Type atomicAnd(Type *at, std::common_type_t<Type> value) { return device_atomic<Type>(*at).fetch_and(value); }

//: atomicOr
template <class Type> Type atomicOr(Type *at, std::common_type_t<Type> value) { return device_atomic<Type>(*at).fetch_or(value); }

//: atomicXor
template <class Type> Type atomicXor(Type *at, std::common_type_t<Type> value) { return device_atomic<Type>(*at).fetch_xor(value); }

//: atomicExch
template <class Type> Type atomicExch(Type *at, std::common_type_t<Type> value) { return device_atomic<Type>(*at).exchange(value); }

//: atomicCAS
template <class Type> Type atomicCAS(Type *at, std::common_type_t<Type> expected, std::common_type_t<Type> value) {
    device_atomic<Type>(*at).compare_exchange_strong(expected, value);
    return expected;
}

//: atomicInc
inline unsigned atomicInc(unsigned *at, unsigned limit) {
    const device_atomic<unsigned> counter(*at);
    unsigned old = counter.load();
    while (!counter.compare_exchange_weak(old, old >= limit ? 0 : old + 1)) {}
    return old;
}

//: atomicDec
inline unsigned atomicDec(unsigned *at, unsigned limit) {
    const device_atomic<unsigned> counter(*at);
    unsigned old = counter.load();
    while (!counter.compare_exchange_weak(old, old == 0 || old > limit ? limit : old - 1)) {}
    return old;
}

//: count_in_group
inline int count_in_group(sycl::nd_item<3> item, bool vote) {
    sycl::group_barrier(item.get_group());
    return sycl::reduce_over_group(item.get_group(), int(vote), sycl::plus<>());
}

//: SUB_GROUP_SIZE
#ifndef SUB_GROUP_SIZE
#define SUB_GROUP_SIZE 32  // or 64: the warp functions work on each 32 lanes apart
#endif

//: keep_all_lanes
// Without this, Intel's CPU compiler may skip the lanes that store nothing, though others read their values.
inline void keep_all_lanes() { sycl::atomic_fence(sycl::memory_order::acq_rel, sycl::memory_scope::sub_group); }

//: read_lane
// Reads the lane `offset` away. A lane that would read past a partial sub-group keeps its own value.
template <class Type> Type read_lane(sycl::sub_group group, Type value, int offset) {
    const unsigned lane = group.get_local_linear_id(), source = lane + offset;
    keep_all_lanes();
    return sycl::select_from_group(group, value, source < group.get_local_linear_range() ? source : lane);
}

//: shuffle
template <class Type> auto shuffle(sycl::nd_item<3> item, Type value, int source, int width = warp_lanes) {
    const int lane = item.get_sub_group().get_local_linear_id() % width;
    return read_lane(item.get_sub_group(), +value, (source & (width - 1)) - lane);
}

//: shuffle_up
template <class Type> auto shuffle_up(sycl::nd_item<3> item, Type value, int delta, int width = warp_lanes) {
    const int lane = item.get_sub_group().get_local_linear_id() % width;
    return read_lane(item.get_sub_group(), +value, delta <= lane ? -delta : 0);
}

//: shuffle_down
template <class Type> auto shuffle_down(sycl::nd_item<3> item, Type value, int delta, int width = warp_lanes) {
    const int lane = item.get_sub_group().get_local_linear_id() % width;
    return read_lane(item.get_sub_group(), +value, lane + delta < width ? delta : 0);
}

//: shuffle_xor
template <class Type> auto shuffle_xor(sycl::nd_item<3> item, Type value, int bits, int width = warp_lanes) {
    const int lane = item.get_sub_group().get_local_linear_id() % warp_lanes;
    return read_lane(item.get_sub_group(), +value, (lane ^ bits) / width <= lane / width ? (lane ^ bits) - lane : 0);
}

//: warp_ballot
inline unsigned warp_ballot(sycl::nd_item<3> item, bool vote, unsigned mask = ~0u) {
    const unsigned lane = item.get_sub_group().get_local_linear_id();
    keep_all_lanes();
    const uint64_t votes = sycl::reduce_over_group(item.get_sub_group(), uint64_t(vote) << lane, sycl::bit_or<>());
    return unsigned(votes >> (lane & warp_lanes)) & mask;
}

//: warp_any
inline int warp_any(sycl::nd_item<3> item, bool vote, unsigned mask = ~0u) { return warp_ballot(item, vote, mask) != 0; }

//: warp_all
inline int warp_all(sycl::nd_item<3> item, bool vote, unsigned mask = ~0u) { return warp_ballot(item, !vote, mask) == 0; }
