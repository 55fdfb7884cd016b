// The host's calls for arrays and textures. See ../arrays.h.

//: allocate_array
// An array is plain device memory here.
inline texel_array *allocate_array(channel_format format, extent3 extent, unsigned flags = 0, unsigned levels = 1) {
    const auto holding = [](texel_array *array, void *memory) { return array->devPtr = memory, array; };
    texel_array *const array = new_array(format, extent, flags, levels);
    return holding(array, sycl::malloc_device(array_bytes(array), q));  //? !checks-status
    return holding(array, checked_malloc_device(array_bytes(array), q));  //? checks-status
}
inline texel_array *allocate_array(channel_format format, size_t width, size_t height = 0, unsigned flags = 0) {  //? cudaMallocArray
    return allocate_array(format, extent3{width, height, 0}, flags);  //? cudaMallocArray
}  //? cudaMallocArray

//: free_array
// Frees an array's texels, once nothing can be reading them.
inline void free_array(texel_array *array) {
    if (array) wait_and_free(array->devPtr);
    delete[] array;
}

//: copy_to_array
// Copies rows into an array.
inline void copy_to_array(sycl::queue &queue, texel_array *to, size_t x, size_t y, const void *from, size_t pitch, size_t width, size_t height) {
    copy_rows(queue, to->at(x, y), to->pitchInBytes, from, pitch, width, height);
}

//: copy_from_array
// Copies rows out of an array.
inline void copy_from_array(sycl::queue &queue, void *to, size_t pitch, const texel_array *from, size_t x, size_t y, size_t width, size_t height) {
    copy_rows(queue, to, pitch, from->at(x, y), from->pitchInBytes, width, height);
}

//: copy_between_arrays
// Copies rows from one array to another.
inline void copy_between_arrays(sycl::queue &queue, texel_array *to, size_t to_x, size_t to_y, const texel_array *from, size_t x, size_t y,
                                size_t width, size_t height) {
    copy_to_array(queue, to, to_x, to_y, from->at(x, y), from->pitchInBytes, width, height);
}

//: make_texture
// A texture over an array, a stretch of memory, or padded rows.
inline texture_object make_texture(const resource_desc *resource, const sampler_desc *how) { return {texels_of(*resource), *how}; }

//: rebind
// Earlier launches keep the earlier binding.
inline sycl_status rebind(texture_object &bound, texel_array texels, sampler_desc how) {
    q.wait();  //? !has-streams
    wait_for_all_queues();  //? has-streams
    return bound = {texels, how}, sycl_success;
}
