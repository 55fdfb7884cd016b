// The host's calls for arrays and textures, with CUDA's parameters. See ../arrays.h.

//: allocate_array
// An array is plain device memory here. HIP's own needs texture units, which AMD Instinct MI300 does not have.
inline hipError_t allocate_array(texel_array **array, const hipChannelFormatDesc *format, hipExtent extent, unsigned flags = 0, unsigned levels = 1) {
    *array = new_array(*format, extent, flags, levels);
    void **const memory = &(*array)->devPtr;
    return hipMalloc(memory, array_bytes(*array));
}
inline hipError_t allocate_array(texel_array **array, const hipChannelFormatDesc *format, size_t width, size_t height = 0, unsigned flags = 0) {  //? cudaMallocArray
    return allocate_array(array, format, hipExtent{width, height, 0}, flags);  //? cudaMallocArray
}  //? cudaMallocArray

//: allocate_mipmap
// A mipmap is one array with all its levels.
inline hipError_t allocate_mipmap(texel_array **array, const hipChannelFormatDesc *format, hipExtent extent, unsigned levels, unsigned flags = 0) {
    return allocate_array(array, format, extent, flags, levels);
}

//: free_array
// Frees an array and its texels.
inline hipError_t free_array(texel_array *array) {
    const hipError_t status = array ? hipFree(array->devPtr) : hipSuccess;
    return delete[] array, status;
}

//: copy_to_array
// Copies a run of bytes, or rows, into an array.
inline hipError_t copy_to_array(texel_array *to, size_t x, size_t y, const void *from, size_t bytes, hipMemcpyKind kind) {  //? cudaMemcpyToArray
    return hipMemcpy(to->at(x, y), from, bytes, kind);  //? cudaMemcpyToArray
}  //? cudaMemcpyToArray
inline hipError_t copy_to_array(texel_array *to, size_t x, size_t y, const void *from, size_t pitch, size_t width, size_t height, hipMemcpyKind kind) {  //? cudaMemcpy2DToArray
    return hipMemcpy2D(to->at(x, y), to->pitchInBytes, from, pitch, width, height, kind);  //? cudaMemcpy2DToArray
}  //? cudaMemcpy2DToArray

//: copy_to_array_async
// Copies rows into an array, in a stream.
inline hipError_t copy_to_array_async(texel_array *to, size_t x, size_t y, const void *from, size_t pitch, size_t width, size_t height,
                                      hipMemcpyKind kind, hipStream_t stream = nullptr) {
    return hipMemcpy2DAsync(to->at(x, y), to->pitchInBytes, from, pitch, width, height, kind, stream);
}

//: copy_from_array
// Copies a run of bytes, or rows, out of an array.
inline hipError_t copy_from_array(void *to, const texel_array *from, size_t x, size_t y, size_t bytes, hipMemcpyKind kind) {  //? cudaMemcpyFromArray
    return hipMemcpy(to, from->at(x, y), bytes, kind);  //? cudaMemcpyFromArray
}  //? cudaMemcpyFromArray
inline hipError_t copy_from_array(void *to, size_t pitch, const texel_array *from, size_t x, size_t y, size_t width, size_t height, hipMemcpyKind kind) {  //? cudaMemcpy2DFromArray
    return hipMemcpy2D(to, pitch, from->at(x, y), from->pitchInBytes, width, height, kind);  //? cudaMemcpy2DFromArray
}  //? cudaMemcpy2DFromArray

//: copy_from_array_async
// Copies rows out of an array, in a stream.
inline hipError_t copy_from_array_async(void *to, size_t pitch, const texel_array *from, size_t x, size_t y, size_t width, size_t height,
                                        hipMemcpyKind kind, hipStream_t stream = nullptr) {
    return hipMemcpy2DAsync(to, pitch, from->at(x, y), from->pitchInBytes, width, height, kind, stream);
}

//: copy_between_arrays
// Copies rows from one array to another.
inline hipError_t copy_between_arrays(texel_array *to, size_t to_x, size_t to_y, const texel_array *from, size_t x, size_t y, size_t width,
                                      size_t height, hipMemcpyKind kind = hipMemcpyDeviceToDevice) {
    return hipMemcpy2D(to->at(to_x, to_y), to->pitchInBytes, from->at(x, y), from->pitchInBytes, width, height, kind);
}

//: attach_unit
// Hands a plane to the texture units, if this GPU has any and they read it as CUDA's would. AMD's need rows that begin at
// multiples of 256 bytes, have no border colour, and under some versions of ROCm take one address mode for both axes.
inline hipError_t attach_unit(texture_object &object) {
#if defined(__HIP_PLATFORM_AMD__) && !__HIP_NO_IMAGE_SUPPORT
    const texel_array &texels = object.texels;
    const hipTextureDesc &how = object.how;
    const bool fits = texels.height && !texels.depth && texels.levels == 1 && (texels.width | texels.height) < 16384;
    const bool aligned = (size_t(texels.devPtr) | texels.pitchInBytes) % 256 == 0;
    if (!fits || !aligned || how.sRGB || how.addressMode[0] != how.addressMode[1] || how.addressMode[0] == hipAddressModeBorder) return hipSuccess;
    int device = 0, has_units = 0;
    if (const hipError_t status = hipGetDevice(&device)) return status;
    if (const hipError_t status = hipDeviceGetAttribute(&has_units, hipDeviceAttributeImageSupport, device); !has_units) return status;
    hipResourceDesc rows = {hipResourceTypePitch2D};
    rows.res.pitch2D = {texels.devPtr, texels.desc, texels.width, texels.height, texels.pitchInBytes};
    const hipTextureDesc plain = {{how.addressMode[0], how.addressMode[1]}, how.filterMode, how.readMode, 0, {}, how.normalizedCoords};
    return hipCreateTextureObject(&object.unit, &rows, &plain, nullptr);
#else
    return hipSuccess;
#endif
}

//: create_texture
// A texture over an array, a stretch of memory, or padded rows.
inline hipError_t create_texture(texture_object *object, const resource_desc *resource, const hipTextureDesc *how, const void *) {
    *object = {texels_of(*resource), *how};
    return attach_unit(*object);  //? units
    return hipSuccess;  //? !units
}

//: destroy_texture
// Only a texture that the texture units read holds anything.
inline hipError_t destroy_texture(const texture_object &object) { return object.unit ? hipDestroyTextureObject(object.unit) : hipSuccess; }  //? units
inline hipError_t destroy_texture(const texture_object &) { return hipSuccess; }  //? !units

//: create_surface
// A surface over an array.
inline hipError_t create_surface(surface_object *object, const resource_desc *resource) { return *object = surface_object(resource), hipSuccess; }

//: rebind
// Earlier launches keep the earlier binding.
inline hipError_t rebind(texture_object &bound, texel_array texels, hipTextureDesc how) {
    if (const hipError_t status = hipDeviceSynchronize()) return status;
    if (const hipError_t status = destroy_texture(bound)) return status;  //? units
    bound = {texels, how};
    return attach_unit(bound);  //? units
    return hipSuccess;  //? !units
}
