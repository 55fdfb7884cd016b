// Records a SYCL program on any implementation and device. It is forced into the program, and gives the names `queue`,
// `handler`, `free` and those of the allocators to wrappers of its own.
#pragma once

#include <sycl/sycl.hpp>

#include <cstdlib>
#include <mutex>
#include <queue>
#include <typeinfo>
#include <vector>

#include "recorder.h"

#ifdef __SYCL_COMPILER_VERSION
#define PK_SYCL sycl::_V1
#else
#define PK_SYCL hipsycl::sycl
#endif

namespace pk::record::any_sycl {

struct Queues {
    std::recursive_mutex lock;
    sycl::queue *own = nullptr;  // which waits for none of the program's work
    std::vector<sycl::queue> all;
};
inline Queues &queues() {
    static Queues &only = *new Queues;
    return only;
}

// Returns with every queue empty, and keeps other threads from timing anything meanwhile.
inline std::unique_lock<std::recursive_mutex> drain() {
    std::unique_lock lock(queues().lock);
    for (sycl::queue &queue : queues().all) queue.wait();
    return lock;
}

inline void enrol(const sycl::queue &queue) {
    const std::lock_guard guard(queues().lock);
    queues().all.push_back(queue);
    if (queues().own) return;
    queues().own = new sycl::queue(queue.get_context(), queue.get_device());
    Entry("device").text("name", queue.get_device().get_info<sycl::info::device::name>());
    reach_memory_by({[](void *to, const void *from, size_t bytes) { queues().own->memcpy(to, from, bytes).wait(); },
                     [](void *to, int value, size_t bytes) { queues().own->memset(to, value, bytes).wait(); }});
    // Registered after the SYCL runtime's own handlers, so it runs before them.
    std::atexit([] { drain(), record_finished_host_copies(), end_record(); });
}

inline void *allocate(size_t bytes, const sycl::queue &queue, sycl::usm::alloc kind, const char *space) {
    void *memory = bytes ? sycl::malloc(bytes + slack, queue, kind) : nullptr;
    if (memory) allocated(memory, bytes, space);
    return memory;
}

inline bool is_done(const sycl::event &event) {
    return event.get_info<sycl::info::event::command_execution_status>() == sycl::info::event_command_status::complete;
}

// What a command group turned out to do.
struct Command {
    bool is_kernel = false;
    uint64_t threads = 1;
    void *to = nullptr;
    const void *from = nullptr;
    size_t bytes = 0;
    std::optional<Place> source;
    std::unique_ptr<char[]> staging;
};

template <class Other> void note_size(Command &, const Other &) {}
template <int rank> void note_size(Command &command, const sycl::nd_range<rank> &range) {
    command.threads = range.get_global_range().size();
}

}  // namespace pk::record::any_sycl

// Passes a member on, unless the command group is only being looked at.
#define PK_PASS_ON(name)                                      \
    template <class... Given> void name(Given &&...given) {   \
        if (!dry_) real_.name(std::forward<Given>(given)...); \
    }
#define PK_KERNEL(name)                                                    \
    template <class... Name, class... Given> void name(Given &&...given) { \
        command_.is_kernel = true, (note_size(command_, given), ...);      \
        if (!dry_) real_.name<Name...>(std::forward<Given>(given)...);     \
    }
#define PK_SUBMIT_KERNEL(name)                                                                        \
    template <class... Name, class Range, class Body> event name(Range range, const Body &body) {     \
        return run(typeid(Body), [&](recorded_handler &group) { group.name<Name...>(range, body); }); \
    }
#define PK_ALLOCATOR(kind, space)                                                                  \
    template <class Type = void> Type *recorded_malloc_##kind(size_t count, const queue &owner) {  \
        const size_t bytes = count * sizeof(std::conditional_t<std::is_void_v<Type>, char, Type>); \
        return (Type *)pk::record::any_sycl::allocate(bytes, owner, usm::alloc::kind, space);      \
    }

namespace PK_SYCL {

class recorded_handler {
public:
    recorded_handler(handler &real, pk::record::any_sycl::Command &command, bool dry)
        : real_(real), command_(command), dry_(dry) {}
    operator handler &() { return real_; }

    void depends_on(const std::vector<event> &events) { real_.depends_on(events); }
    // clang-format off
    PK_PASS_ON(depends_on) PK_PASS_ON(memset) PK_PASS_ON(fill) PK_PASS_ON(prefetch) PK_PASS_ON(require)
    PK_KERNEL(parallel_for) PK_KERNEL(single_task)
        // clang-format on

        template <class Task>
        void host_task(Task task) {
#ifdef __SYCL_COMPILER_VERSION
        if (!dry_) real_.host_task(task);
#else
        static_assert(sizeof(Task) == 0, "AdaptiveCpp has no host_task");
#endif
    }
    void memcpy(void *to, const void *from, size_t bytes) {
        command_.to = to, command_.from = from, command_.bytes = bytes;
        if (bytes && (command_.source = pk::record::host_copy_source(to, from)))
            command_.staging.reset(new char[bytes]);
        if (!dry_) real_.memcpy(command_.source ? command_.staging.get() : to, from, bytes);
    }
    template <class Type> void copy(const Type *from, Type *to, size_t count) {
        memcpy(to, from, count * sizeof(Type));
    }

private:
    handler &real_;
    pk::record::any_sycl::Command &command_;
    bool dry_;
};

class recorded_queue : public queue {
public:
    recorded_queue() : recorded_queue(queue()) {}
    recorded_queue(const recorded_queue &) = default;
    template <class First, class... Rest, class = std::enable_if_t<sizeof...(Rest) || !std::is_base_of_v<queue, First>>>
    explicit recorded_queue(const First &first, const Rest &...rest) : recorded_queue(queue(first, rest...)) {}
    recorded_queue(const queue &plain) : queue(pk::record::timing() ? with_profiling(plain) : plain) {
        pk::record::any_sycl::enrol(*this);
    }

    template <class Group> event submit(const Group &group) { return run(typeid(Group), group); }
    PK_SUBMIT_KERNEL(parallel_for)

    event memcpy(void *to, const void *from, size_t bytes, const std::vector<event> &after = {}) {
        return submit([&](recorded_handler &group) { group.depends_on(after), group.memcpy(to, from, bytes); });
    }
    event memcpy(void *to, const void *from, size_t bytes, event after) {
        return memcpy(to, from, bytes, std::vector{after});
    }
    template <class Type, class... After> event copy(const Type *from, Type *to, size_t count, After... after) {
        return memcpy(to, from, count * sizeof(Type), after...);
    }
    template <class From, class Global> event copy(const From *from, Global &global) {
        return queue::copy(from, global);
    }
#ifdef SYCL_EXT_ONEAPI_MEMCPY2D
    // A copy to the host is recorded by rows, as CUDA's is.
    event ext_oneapi_memcpy2d(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                              size_t height, std::vector<event> after = {}) {
        if (!pk::record::host_copy_source(to, from) || !height || width > std::min(to_pitch, from_pitch))
            return queue::ext_oneapi_memcpy2d(to, to_pitch, from, from_pitch, width, height, after);
        for (size_t row = 0; row < height; ++row)
            after = {memcpy((char *)to + row * to_pitch, (const char *)from + row * from_pitch, width, after)};
        return after[0];
    }
    event ext_oneapi_memcpy2d(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                              size_t height, event after) {
        return ext_oneapi_memcpy2d(to, to_pitch, from, from_pitch, width, height, std::vector{after});
    }
#endif

private:
    using Command = pk::record::any_sycl::Command;

    static std::string name_of(const std::type_info &type) {
        return pk::record::demangled((std::string("_ZTS") + (type.name() + (*type.name() == '*'))).c_str());
    }

    static queue with_profiling(const queue &plain) {
        const property::queue::enable_profiling profiling;
        return queue(
            plain.get_context(), plain.get_device(),
            plain.is_in_order() ? property_list{profiling, property::queue::in_order()} : property_list{profiling});
    }

    template <class Group> event enqueue(const Group &group, Command &command, bool dry) try {
        return queue::submit([&](handler &real) {
            recorded_handler wrapper(real, command, dry);
            group(wrapper);
        });
    } catch (const exception &error) {
        if (error.code() == errc::kernel_not_supported)
            pk::record::Entry("unrecorded")
                .text("what", std::string("the device cannot run a kernel: ") + error.what());
        throw;
    }

    template <class Group> event run(const std::type_info &type, const Group &group) {
        using namespace pk::record;
        Command command;
        event done = enqueue(group, command, timing() || stepping());
        if (timing()) return timed(type, group, command);
        if (command.is_kernel) count_launch();
        if (stepping() && command.is_kernel)
            any_sycl::drain(),
                step_through(name_of(type), nullptr, "", [&] { (done = enqueue(group, command, false)).wait(); });
        else if (stepping())
            done = enqueue(group, command, false);
        if (!command.source) return done;
        done = queue::memcpy(command.to, command.staging.get(), command.bytes, done);
        await_host_copy(
            {*command.source, command.bytes, std::move(command.staging), [done] { return any_sycl::is_done(done); }});
        return done;
    }

    template <class Group> event timed(const std::type_info &type, const Group &group, Command &command) {
        using namespace pk::record;
        const auto cost = command.bytes ? cost_of_copy(command.to, command.from) : std::nullopt;
        if (!command.is_kernel && !cost) return enqueue(group, command, false);
        const auto alone = any_sycl::drain();
        event done;
        const auto run_and_wait = [&] { return done = enqueue(group, command, false), done.wait(), true; };
        if (cost) return time_cost(*cost, command.bytes, run_and_wait), done;
        time_launch(name_of(type), command.threads, [&] {
            run_and_wait();
            return int64_t(done.get_profiling_info<info::event_profiling::command_end>() -
                           done.get_profiling_info<info::event_profiling::command_start>());
        });
        return done;
    }
};

PK_ALLOCATOR(device, "device")
PK_ALLOCATOR(shared, "managed")
PK_ALLOCATOR(host, "pinned")

template <class Owner> void free_recorded(void *memory, const Owner &owner) {
    pk::record::record_finished_host_copies();
    pk::record::released(memory);
    free(memory, owner);
}

namespace property {
namespace recorded_queue = queue;
}
}  // namespace PK_SYCL

namespace std {
template <class... Types> using recorded_queue = queue<Types...>;
}

#undef PK_SYCL
#undef PK_PASS_ON
#undef PK_KERNEL
#undef PK_SUBMIT_KERNEL
#undef PK_ALLOCATOR

#define queue recorded_queue
#define handler recorded_handler
#define malloc_device recorded_malloc_device
#define malloc_shared recorded_malloc_shared
#define malloc_host recorded_malloc_host
// The C library's has one argument.
#define free(memory, ...) free##__VA_OPT__(_recorded)(memory __VA_OPT__(, ) __VA_ARGS__)
