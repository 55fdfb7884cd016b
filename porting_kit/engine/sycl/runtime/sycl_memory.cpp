// Unified shared memory. Buffers come here too, by recording/sycl_common/buffers.cpp.
#include <map>
#include <set>

#include "adapter.h"
#include "host_accesses.h"
#include "observer.h"

using namespace pk::adapter;

namespace {

constexpr int inferred_direction = 4, pinned = 1, on_device = 2, managed = 3;

// Where each context's allocations start. A program may allocate before ordinary statics are made.
auto &by_context() {
    static auto &only = *new std::map<ur_context_handle_t, std::set<const char *>>;
    return only;
}

ur_result_t allocate_in(ur_context_handle_t context, void **memory, size_t bytes, pk::Space space) {
    const auto lock = pk::lock_runtime();
    if (pk::allocate(memory, bytes, space)) return UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
    return by_context()[context].insert(static_cast<char *>(*memory)), UR_RESULT_SUCCESS;
}

void disown(const void *memory) {
    const auto lock = pk::lock_runtime();
    for (auto &[context, starts] : by_context()) starts.erase(static_cast<const char *>(memory));
}

// To a copy, another context's host or shared memory is like any memory of the host's.
void check_context(ur_queue_handle_t queue, const void *memory) {
    for (const auto &[context, starts] : by_context())
        if (context != context_of(queue) && pk::memory_type(memory) == on_device)
            if (const auto place = pk::record::place_of(memory);
                place && starts.count(static_cast<const char *>(memory) - place->offset))
                pk::refuse(pk::invalid_value, "other-context", "a copy or a fill uses another context's device memory");
}

size_t span(pk::Rectangle shape, size_t pitch) { return shape.height ? (shape.height - 1) * pitch + shape.width : 0; }

int enqueue_copy(void *to, const void *from, pk::Rectangle shape, pk::Stream *stream) {
    if (const int error = pk::copy(to, from, shape, inferred_direction, stream, true)) return error;
    // Between the rows of a rectangle, the memory is the host's to use.
    const auto watch = [&](const void *start, size_t pitch, bool is_written) {
        if (pk::record::on_device(start)) return;
        const size_t bytes = pitch == shape.width ? span(shape, pitch) : shape.width;
        pk::enqueue(stream, [held = hold_for_copy(start, bytes, is_written)] {});
    };
    watch(to, shape.to_pitch, true), watch(from, shape.from_pitch, false);
    return pk::success;
}

int enqueue_fill(void *to, std::string pattern, pk::Rectangle shape, pk::Stream *stream) {
    const auto place = pk::record::place_of(to);
    if (place ? span(shape, shape.to_pitch) > place->bytes_left : pk::is_device_address(to))
        return pk::refuse(pk::invalid_value, "out-of-bounds", "a fill reaches outside its allocation");
    pk::enqueue(
        stream,
        [=] {
            const pk::DeviceAccess access(to, span(shape, shape.to_pitch));
            for (size_t row = 0; row < shape.height; ++row) {
                char *const start = static_cast<char *>(to) + row * shape.to_pitch;
                // What is filled so far is copied on, so that there are few calls.
                size_t done = pattern.copy(start, shape.width);
                for (; done < shape.width; done *= 2)
                    std::memcpy(start + done, start, std::min(done, shape.width - done));
                pk::observer->written(start, shape.width), pk::task_observer->used(start, shape.width, true);
            }
        },
        "a fill");
    return pk::success;
}

char *device_global(const char *name) {
    for (size_t index = 0; index < pk::pk_module.variable_count; ++index)
        if (const pk::DeviceVariable &own = pk::pk_module.variables[index]; !std::strcmp(own.mangled, name))
            return static_cast<char *>(own.address);
    return nullptr;
}

}  // namespace

std::vector<pk::Permission> pk::adapter::barred_from(ur_context_handle_t own) {
    std::vector<Permission> barred;
    for (const auto &[context, starts] : by_context())
        if (context != own)
            for (const char *start : starts) barred.push_back({Permission::of_other_context, start});
    return barred;
}

void pk::adapter::enqueue_discard(char *start, size_t bytes, Stream *stream) {
    const auto place = record::place_of(start);
    if (!place || !bytes || bytes > place->bytes_left) return;
    record::observe("no-init");
    enqueue(stream, [=] {
        const DeviceAccess access;
        std::memset(start, start[place->bytes_left + record::slack - 1], bytes);
        observer->discarded(start, bytes);
    });
}

extern "C" {

ur_result_t urUSMDeviceAlloc(ur_context_handle_t context, ur_device_handle_t device, const ur_usm_desc_t *,
                             ur_usm_pool_handle_t, size_t bytes, void **memory) {
    const pk::OnDevice own(number_of(device));
    return allocate_in(context, memory, bytes, pk::Space::device);
}

ur_result_t urUSMSharedAlloc(ur_context_handle_t context, ur_device_handle_t, const ur_usm_desc_t *,
                             ur_usm_pool_handle_t, size_t bytes, void **memory) {
    return allocate_in(context, memory, bytes, pk::Space::managed);
}

ur_result_t urUSMHostAlloc(ur_context_handle_t context, const ur_usm_desc_t *, ur_usm_pool_handle_t, size_t bytes,
                           void **memory) {
    return allocate_in(context, memory, bytes, pk::Space::pinned);
}

// Over CUDA, HIP and OpenCL it waits for the device, but SYCL does not promise that. So it races with any command
// that still uses the memory.
ur_result_t urUSMFree(ur_context_handle_t, void *memory) {
    if (const auto place = pk::record::place_of(memory)) {
        pk::Stream *own;
        pk::create_stream(&own, pk::non_blocking);
        pk::enqueue(
            own, [=, bytes = place->bytes_left] { pk::task_observer->used(memory, bytes, true); }, "sycl::free");
        pk::destroy_stream(own);
    }
    disown(memory);
    return pk::release(memory, pk::memory_type(memory) == pinned) ? UR_RESULT_ERROR_INVALID_VALUE : UR_RESULT_SUCCESS;
}

ur_result_t urUSMGetMemAllocInfo(ur_context_handle_t, const void *memory, ur_usm_alloc_info_t property, size_t room,
                                 void *to, size_t *size) {
    const Answer answer{room, to, size};
    if (property == UR_USM_ALLOC_INFO_DEVICE) return answer(handle_of(pk::device_of(memory)));
    if (property != UR_USM_ALLOC_INFO_TYPE) return UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION;
    switch (pk::memory_type(memory)) {
        case pinned: return answer(UR_USM_TYPE_HOST);
        case on_device: return answer(UR_USM_TYPE_DEVICE);
        case managed: return answer(UR_USM_TYPE_SHARED);
        default: return answer(UR_USM_TYPE_UNKNOWN);
    }
}

ur_result_t urEnqueueUSMMemcpy2D(ur_queue_handle_t queue, bool blocking, void *to, size_t to_pitch, const void *from,
                                 size_t from_pitch, size_t width, size_t height, uint32_t waits,
                                 const ur_event_handle_t *wait_list, ur_event_handle_t *event) {
    return submit(queue, {waits, wait_list}, event, blocking, [&](pk::Stream *stream) {
        check_context(queue, to), check_context(queue, from);
        return enqueue_copy(to, from, {width, height, to_pitch, from_pitch}, stream);
    });
}

ur_result_t urEnqueueUSMMemcpy(ur_queue_handle_t queue, bool blocking, void *to, const void *from, size_t bytes,
                               uint32_t waits, const ur_event_handle_t *wait_list, ur_event_handle_t *event) {
    return urEnqueueUSMMemcpy2D(queue, blocking, to, bytes, from, bytes, bytes, 1, waits, wait_list, event);
}

// DPC++ gives the pitch and the width in patterns, and not in bytes.
ur_result_t urEnqueueUSMFill2D(ur_queue_handle_t queue, void *to, size_t pitch, size_t pattern_bytes,
                               const void *pattern, size_t width, size_t height, uint32_t waits,
                               const ur_event_handle_t *wait_list, ur_event_handle_t *event) {
    return submit(queue, {waits, wait_list}, event, false, [&](pk::Stream *stream) {
        check_context(queue, to);
        return enqueue_fill(to, {static_cast<const char *>(pattern), pattern_bytes},
                            {width * pattern_bytes, height, pitch * pattern_bytes}, stream);
    });
}

ur_result_t urEnqueueUSMFill(ur_queue_handle_t queue, void *to, size_t pattern_bytes, const void *pattern, size_t bytes,
                             uint32_t waits, const ur_event_handle_t *wait_list, ur_event_handle_t *event) {
    const size_t count = bytes / pattern_bytes;
    return urEnqueueUSMFill2D(queue, to, count, pattern_bytes, pattern, count, 1, waits, wait_list, event);
}

ur_result_t urEnqueueDeviceGlobalVariableWrite(ur_queue_handle_t queue, ur_program_handle_t, const char *name,
                                               bool blocking, size_t bytes, size_t offset, const void *from,
                                               uint32_t waits, const ur_event_handle_t *wait_list,
                                               ur_event_handle_t *event) {
    char *const start = device_global(name);
    if (!start) return UR_RESULT_ERROR_INVALID_VALUE;
    if (pk::record::place_of(start))
        return urEnqueueUSMMemcpy(queue, blocking, start + offset, from, bytes, waits, wait_list, event);
    // DPC++ tells it, once for each device, where it has allocated its contents. All contexts share those here.
    void *const contents = bytes == sizeof(void *) ? *static_cast<void *const *>(from) : nullptr;
    disown(contents), std::memcpy(start + offset, from, bytes);
    return submit(queue, {waits, wait_list}, event, blocking, [=](pk::Stream *) {
        if (contents) pk::point_on_current_device(start + offset, contents);
        return pk::success;
    });
}

ur_result_t urEnqueueDeviceGlobalVariableRead(ur_queue_handle_t queue, ur_program_handle_t, const char *name,
                                              bool blocking, size_t bytes, size_t offset, void *to, uint32_t waits,
                                              const ur_event_handle_t *wait_list, ur_event_handle_t *event) {
    const char *const start = device_global(name);
    if (!start) return UR_RESULT_ERROR_INVALID_VALUE;
    return urEnqueueUSMMemcpy(queue, blocking, to, start + offset, bytes, waits, wait_list, event);
}

ur_result_t urEnqueueUSMPrefetch(ur_queue_handle_t queue, const void *, size_t, ur_usm_migration_flags_t,
                                 uint32_t waits, const ur_event_handle_t *wait_list, ur_event_handle_t *event) {
    return submit(queue, {waits, wait_list}, event, false, [](pk::Stream *) { return pk::success; });
}

ur_result_t urEnqueueUSMAdvise(ur_queue_handle_t queue, const void *memory, size_t bytes, ur_usm_advice_flags_t,
                               ur_event_handle_t *event) {
    return urEnqueueUSMPrefetch(queue, memory, bytes, 0, 0, nullptr, event);
}
}
