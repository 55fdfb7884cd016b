// A group's copies. Each call is one stage, which lands when the group waits for it.
#pragma once
#include <cooperative_groups.h>
#include <cuda_pipeline_primitives.h>

#ifdef __CUDA__
namespace cooperative_groups {

// Only whole, aligned words from global to shared memory can be copied asynchronously. The rest is copied at once.
template <class Group, class T, class Size>
__device__ void memcpy_async(const Group &group, T *to, const T *from, const Size &size) {
    char *const target = (char *)to;
    const char *const source = (const char *)from;
    const size_t bytes = size, is_misaligned = (uintptr_t(to) | uintptr_t(from)) % 4;
    const size_t deferred = __isShared(to) && __isGlobal(from) && !is_misaligned ? bytes / 4 * 4 : 0;
    for (size_t at = 4 * group.thread_rank(); at < deferred; at += 4 * group.size())
        __pipeline_memcpy_async(target + at, source + at, 4);
    for (size_t at = deferred + group.thread_rank(); at < bytes; at += group.size()) target[at] = source[at];
    __pipeline_commit();
}

template <class Group, class T, class Room, class Count>
__device__ void memcpy_async(const Group &group, T *to, const Room &room, const T *from, const Count &count) {
    cooperative_groups::memcpy_async(group, to, from, min(size_t(room), size_t(count)) * sizeof(T));
}

template <unsigned stages, class Group> __device__ void wait_prior(const Group &group) {
    __pipeline_wait_prior(stages);
    group.sync();
}
template <class Group> __device__ void wait(const Group &group) { wait_prior<0>(group); }

}  // namespace cooperative_groups
#endif
