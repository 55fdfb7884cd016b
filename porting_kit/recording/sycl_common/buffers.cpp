// Keeps each sycl::buffer in device memory of the kind that malloc_device gives, so that it is recorded and checked as
// that is. The device claims a memory of its own, and DPC++ then copies a buffer in and out as it does for a GPU.
#include <ur_api.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>

#include "accessors.h"
#include "recorder.h"
#include "rows.h"

extern "C" char __executable_start, etext;

struct ur_mem_handle_t_ {
    ur_context_handle_t context;
    char *start;
    size_t bytes;
    ur_mem_handle_t whole = nullptr;  // of a sub-buffer
    std::atomic<int> references{1};
};

namespace {
using namespace pk::record;

constexpr int for_device = 2014, for_constants = 2015, for_host = 2018;  // of sycl::target

// DPC++ allocates at a buffer's first use, far from the declaration that names it.
struct Declared {
    size_t bytes;
    std::string stack;
    bool of_library;  // a sycl::stream has two
};
struct Mapped {
    size_t offset, bytes;
    bool is_written;
};
struct Book {
    std::mutex lock;
    std::map<const void *, Declared> unused;
    std::deque<Declared> awaiting_memory;  // in the order of their first accessors
    std::map<void *, Mapped> mapped;

    void map(void *host, Mapped part) {
        const std::lock_guard guard(lock);
        mapped[host] = part;
    }
    Mapped unmap(void *host) {
        const std::lock_guard guard(lock);
        return mapped.extract(host).mapped();
    }
};
Book &book() {
    static Book &only = *new Book;
    return only;
}

Declared declaration_of(size_t bytes) {
    const std::lock_guard guard(book().lock);
    auto &waiting = book().awaiting_memory;
    const auto found =
        std::find_if(waiting.begin(), waiting.end(), [&](const auto &own) { return own.bytes == bytes; });
    if (found == waiting.end()) return {bytes, call_stack(), false};
    const Declared declared = *found;
    return waiting.erase(found), declared;
}

struct Rows {
    char *start;
    size_t row_pitch, slice_pitch;

    Rows(void *base, ur_rect_offset_t origin, size_t row, size_t slice, ur_rect_region_t region)
        : row_pitch(row ? row : region.width), slice_pitch(slice ? slice : row_pitch * region.height) {
        start = static_cast<char *>(base) + origin.z * slice_pitch + origin.y * row_pitch + origin.x;
    }
    char *at(size_t row, size_t slice) const { return start + slice * slice_pitch + row * row_pitch; }
    bool is_dense(ur_rect_region_t region) const {
        return row_pitch == region.width && (region.depth == 1 || slice_pitch == region.width * region.height);
    }
};

ur_result_t copy_rows(ur_queue_handle_t queue, bool blocking, Rows to, Rows from, ur_rect_region_t region,
                      uint32_t waits, const ur_event_handle_t *wait_list, ur_event_handle_t *event) {
    if (to.is_dense(region) && from.is_dense(region)) region = {region.width * region.height * region.depth, 1, 1};
    return enqueue_rows(queue, region.height * region.depth, event, [&](size_t number, ur_event_handle_t *done) {
        const size_t row = number % region.height, slice = number / region.height;
        return urEnqueueUSMMemcpy(queue, blocking, to.at(row, slice), from.at(row, slice), region.width, waits,
                                  wait_list, done);
    });
}

}  // namespace

// DPC++'s headers call these two, for its tracing tools.
void on_buffer(
    void *, const void *place, void *buffer, const void *host, const void *type, uint32_t dimensions,
    uint32_t element_bytes,
    size_t *
        range) __asm__("_ZN4sycl3_V16detail12buffer_plain23constructorNotificationERKNS1_13code_locationEPvPKvS8_jjPm");
void on_accessor(void *buffer, void *accessor, int target) __asm__(
    "_ZN4sycl3_V16detail23constructorNotificationEPvS2_NS0_6access6targetENS3_4modeERKNS1_13code_locationE");

void on_buffer(void *, const void *, void *buffer, const void *, const void *, uint32_t dimensions,
               uint32_t element_bytes, size_t *range) {
    const void *const caller = __builtin_return_address(0);
    size_t bytes = element_bytes;
    for (uint32_t axis = 0; axis < dimensions; ++axis) bytes *= range[axis];
    const std::lock_guard guard(book().lock);
    book().unused[buffer] = {bytes, call_stack(), caller < &__executable_start || caller >= &etext};
}

void on_accessor(void *buffer, void *accessor, int target) {
    if (const Accessor &own = *static_cast<Accessor *>(accessor); target == for_host && recording() && own.on_host)
        for (const auto &[start, bytes] : own.discarded(own.on_host)) std::memset(start, scratch_fill(), bytes);
    if (target != for_device && target != for_constants) return;
    const std::lock_guard guard(book().lock);
    if (auto first_use = book().unused.extract(buffer)) book().awaiting_memory.push_back(first_use.mapped());
}

extern "C" {

ur_result_t urMemBufferCreate(ur_context_handle_t context, ur_mem_flags_t flags, size_t bytes,
                              const ur_buffer_properties_t *, ur_mem_handle_t *buffer) {
    if (flags & (UR_MEM_FLAG_USE_HOST_POINTER | UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER))
        Entry("unrecorded").text("what", "a sycl::buffer is kept in the host's memory");
    ur_device_handle_t device;
    urContextGetInfo(context, UR_CONTEXT_INFO_DEVICES, sizeof device, &device, nullptr);
    void *memory;
    const Declared declared = declaration_of(bytes);
    const CalledFrom declaration(declared.stack);
    if (const ur_result_t error =
            urUSMDeviceAlloc(context, device, nullptr, nullptr, std::max<size_t>(bytes, 1), &memory))
        return error;
    if (const auto place = place_of(memory); place && recording())
        Entry("sycl-buffer").number("allocation", place->allocation).number("of_library", declared.of_library);
    *buffer = new ur_mem_handle_t_{context, static_cast<char *>(memory), bytes};
    return UR_RESULT_SUCCESS;
}

ur_result_t urMemRetain(ur_mem_handle_t buffer) { return ++buffer->references, UR_RESULT_SUCCESS; }

ur_result_t urMemRelease(ur_mem_handle_t buffer) {
    if (--buffer->references) return UR_RESULT_SUCCESS;
    const std::unique_ptr<ur_mem_handle_t_> last(buffer);
    return buffer->whole ? urMemRelease(buffer->whole) : urUSMFree(buffer->context, buffer->start);
}

ur_result_t urMemBufferPartition(ur_mem_handle_t whole, ur_mem_flags_t, ur_buffer_create_type_t,
                                 const ur_buffer_region_t *region, ur_mem_handle_t *part) {
    *part = new ur_mem_handle_t_{whole->context, whole->start + region->origin, region->size, whole};
    return urMemRetain(whole);
}

// A host task would hand this to a library, which knows only its driver's buffers.
ur_result_t urMemGetNativeHandle(ur_mem_handle_t, ur_device_handle_t, ur_native_handle_t *) {
    Entry("unrecorded").text("what", "it asks for a sycl::buffer's native handle");
    return UR_RESULT_ERROR_UNSUPPORTED_FEATURE;
}

ur_result_t urKernelSetArgMemObj(ur_kernel_handle_t kernel, uint32_t index, const ur_kernel_arg_mem_obj_properties_t *,
                                 ur_mem_handle_t buffer) {
    buffer_just_passed = buffer ? buffer->start : nullptr;
    return urKernelSetArgPointer(kernel, index, nullptr, buffer_just_passed);
}

ur_result_t urEnqueueMemBufferRead(ur_queue_handle_t queue, ur_mem_handle_t buffer, bool blocking, size_t offset,
                                   size_t bytes, void *to, uint32_t waits, const ur_event_handle_t *wait_list,
                                   ur_event_handle_t *event) {
    return urEnqueueUSMMemcpy(queue, blocking, to, buffer->start + offset, bytes, waits, wait_list, event);
}

ur_result_t urEnqueueMemBufferWrite(ur_queue_handle_t queue, ur_mem_handle_t buffer, bool blocking, size_t offset,
                                    size_t bytes, const void *from, uint32_t waits, const ur_event_handle_t *wait_list,
                                    ur_event_handle_t *event) {
    return urEnqueueUSMMemcpy(queue, blocking, buffer->start + offset, from, bytes, waits, wait_list, event);
}

ur_result_t urEnqueueMemBufferCopy(ur_queue_handle_t queue, ur_mem_handle_t from, ur_mem_handle_t to,
                                   size_t from_offset, size_t to_offset, size_t bytes, uint32_t waits,
                                   const ur_event_handle_t *wait_list, ur_event_handle_t *event) {
    return urEnqueueUSMMemcpy(queue, false, to->start + to_offset, from->start + from_offset, bytes, waits, wait_list,
                              event);
}

ur_result_t urEnqueueMemBufferFill(ur_queue_handle_t queue, ur_mem_handle_t buffer, const void *pattern,
                                   size_t pattern_bytes, size_t offset, size_t bytes, uint32_t waits,
                                   const ur_event_handle_t *wait_list, ur_event_handle_t *event) {
    return urEnqueueUSMFill(queue, buffer->start + offset, pattern_bytes, pattern, bytes, waits, wait_list, event);
}

ur_result_t urEnqueueMemBufferReadRect(ur_queue_handle_t queue, ur_mem_handle_t buffer, bool blocking,
                                       ur_rect_offset_t origin, ur_rect_offset_t host_origin, ur_rect_region_t region,
                                       size_t row, size_t slice, size_t host_row, size_t host_slice, void *host,
                                       uint32_t waits, const ur_event_handle_t *wait_list, ur_event_handle_t *event) {
    return copy_rows(queue, blocking, {host, host_origin, host_row, host_slice, region},
                     {buffer->start, origin, row, slice, region}, region, waits, wait_list, event);
}

ur_result_t urEnqueueMemBufferWriteRect(ur_queue_handle_t queue, ur_mem_handle_t buffer, bool blocking,
                                        ur_rect_offset_t origin, ur_rect_offset_t host_origin, ur_rect_region_t region,
                                        size_t row, size_t slice, size_t host_row, size_t host_slice, void *host,
                                        uint32_t waits, const ur_event_handle_t *wait_list, ur_event_handle_t *event) {
    return copy_rows(queue, blocking, {buffer->start, origin, row, slice, region},
                     {host, host_origin, host_row, host_slice, region}, region, waits, wait_list, event);
}

ur_result_t urEnqueueMemBufferCopyRect(ur_queue_handle_t queue, ur_mem_handle_t from, ur_mem_handle_t to,
                                       ur_rect_offset_t from_origin, ur_rect_offset_t to_origin,
                                       ur_rect_region_t region, size_t from_row, size_t from_slice, size_t to_row,
                                       size_t to_slice, uint32_t waits, const ur_event_handle_t *wait_list,
                                       ur_event_handle_t *event) {
    return copy_rows(queue, false, {to->start, to_origin, to_row, to_slice, region},
                     {from->start, from_origin, from_row, from_slice, region}, region, waits, wait_list, event);
}

// Only a buffer that asks for pinned memory is mapped.
ur_result_t urEnqueueMemBufferMap(ur_queue_handle_t queue, ur_mem_handle_t buffer, bool blocking, ur_map_flags_t flags,
                                  size_t offset, size_t bytes, uint32_t waits, const ur_event_handle_t *wait_list,
                                  ur_event_handle_t *event, void **host) {
    *host = std::aligned_alloc(128, (bytes / 128 + 1) * 128);
    book().map(*host, {offset, bytes, flags != UR_MAP_FLAG_READ});
    return urEnqueueMemBufferRead(queue, buffer, blocking, offset, bytes, *host, waits, wait_list, event);
}

ur_result_t urEnqueueMemUnmap(ur_queue_handle_t queue, ur_mem_handle_t buffer, void *host, uint32_t waits,
                              const ur_event_handle_t *wait_list, ur_event_handle_t *event) {
    const std::unique_ptr<void, decltype(&std::free)> staging(host, std::free);
    const Mapped part = book().unmap(host);
    if (!part.is_written) return urEnqueueEventsWait(queue, waits, wait_list, event);
    return urEnqueueMemBufferWrite(queue, buffer, true, part.offset, part.bytes, host, waits, wait_list, event);
}
}
