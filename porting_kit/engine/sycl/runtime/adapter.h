// DPC++'s library reaches every device through the Unified Runtime. The files here take that one's place, and present
// the engine as a GPU. A function that they lack fails, since the real one is never started.
#pragma once

#include <dlfcn.h>
#include <ur_api.h>

#include <atomic>
#include <cstring>
#include <string_view>

#include "runtime.h"

// DPC++'s own function, of which `function` takes the place.
#define NEXT(function, symbol) reinterpret_cast<decltype(&function)>(dlsym(RTLD_NEXT, symbol))

namespace pk::adapter {

constexpr size_t most_local_memory = 64 << 10;  // AMD's and Intel's

// There is one adapter and one platform, and their handles lead nowhere. Nor does a device's.
template <class Handle> Handle only() { return reinterpret_cast<Handle>(alignof(std::max_align_t)); }

inline ur_device_handle_t handle_of(int device) {
    return reinterpret_cast<ur_device_handle_t>((device + 1) * alignof(std::max_align_t));
}
inline int number_of(ur_device_handle_t device) { return uintptr_t(device) / alignof(std::max_align_t) - 1; }

template <class Handle> ur_result_t list_only(uint32_t room, Handle *handles, uint32_t *count) {
    if (count) *count = 1;
    if (room && handles) *handles = only<Handle>();
    return UR_RESULT_SUCCESS;
}

// Gives a property's value, or its size, as the caller has asked.
struct Answer {
    size_t room;
    void *to;
    size_t *size;

    ur_result_t bytes(const void *from, size_t count) const {
        if (size) *size = count;
        if (to && room < count) return UR_RESULT_ERROR_INVALID_SIZE;
        if (to) std::memcpy(to, from, count);
        return UR_RESULT_SUCCESS;
    }
    template <class T> ur_result_t operator()(const T &value) const { return bytes(&value, sizeof value); }
    template <class T> ur_result_t list(const std::vector<T> &all) const {
        return bytes(all.data(), all.size() * sizeof(T));
    }
    ur_result_t text(const char *value) const { return bytes(value, std::strlen(value) + 1); }
    // No, none, or an empty list.
    ur_result_t zero() const {
        if (size) *size = room;
        if (to) std::memset(to, 0, room);
        return UR_RESULT_SUCCESS;
    }
};

struct Counted {
    std::atomic<int> references{1};
};
template <class Object> ur_result_t retain(Object *object) { return ++object->references, UR_RESULT_SUCCESS; }
template <class Object> ur_result_t let_go(Object *object) {
    if (--object->references == 0) delete object;
    return UR_RESULT_SUCCESS;
}

// device.cpp
std::vector<ur_device_handle_t> devices_of(ur_context_handle_t context);

// memory.cpp
// Makes device memory as it was when fresh.
void enqueue_discard(char *start, size_t bytes, Stream *stream);
// Bars a launch in `context` from the memory of all others.
std::vector<Permission> barred_from(ur_context_handle_t context);

// host_tasks.cpp
void end_command_group();

// queues.cpp
void let_main_thread_go_first();
ur_context_handle_t context_of(ur_queue_handle_t queue);
struct Waits {
    uint32_t count;
    const ur_event_handle_t *events;
};
// `work` puts one command into the stream that it is given, and returns the engine's error code.
ur_result_t submit(ur_queue_handle_t queue, Waits waits, ur_event_handle_t *event, bool blocking,
                   const std::function<int(Stream *)> &work);

}  // namespace pk::adapter
