// Arrays, textures and surfaces, with the limits of AMD's runtime. An object is the engine's handle, and no pointer.
#include <cstddef>

#include "calls.h"
#include "pk/images.h"

namespace {

using namespace pk;
using namespace pk::hip;

constexpr size_t alignment = 256;  // of an image's start and of its rows

int refuse_without_units() { return refuse(hipErrorNotSupported, "invalid-argument", "this GPU has no texture units"); }

int allocate_array(hipArray_t *array, const hipChannelFormatDesc *format, hipExtent extent, unsigned flags) {
    if (!has_texture_units()) return refuse_without_units();
    if (flags & hipArrayCubemap)
        return refuse(invalid_value, "invalid-argument", "AMD's runtime has no cubemap arrays");
    if (!format) return invalid_value;
    return create_array(array, {nullptr, texel_format(*format), {extent.width, extent.height, extent.depth}, 0, flags});
}

int describe_array(hipChannelFormatDesc *format, hipExtent *extent, unsigned *flags, hipArray_const_t array) {
    const Image *image = find_array(array);
    if (!image) return invalid_handle;
    give(format, channel_description<hipChannelFormatDesc>(image->format)), give(flags, image->flags);
    give(extent, hipExtent{image->extent[0], image->extent[1], image->extent[2]});
    return success;
}

int create(void *object, const hipResourceDesc &resource, const hipTextureDesc &sampling) {
    if (!has_texture_units()) return refuse_without_units();
    if (sampling.maxAnisotropy || sampling.mipmapLevelBias) return hipErrorNotSupported;
    const auto &rows = resource.res.pitch2D;
    if (resource.resType == hipResourceTypePitch2D && (uintptr_t(rows.devPtr) | rows.pitchInBytes) % alignment)
        return refuse(invalid_value, "out-of-bounds",
                      "on AMD's GPUs a texture's rows must begin at multiples of 256 bytes");
    const Image *const array =
        resource.resType == hipResourceTypeArray ? find_array(resource.res.array.array) : nullptr;
    if (array && array->extent[1] && array->extent[2] && sampling.filterMode == hipFilterModeLinear && pk_is_gfx90a())
        return refuse(hipErrorNotSupported, "invalid-argument", "gfx90a cannot filter a 3D or layered texture");
    Sampler sampler = sampler_of(sampling);
    for (float &channel : sampler.border) channel = 0;  // AMD's runtime does not pass the colour on
    return create_texture_of(static_cast<unsigned long long *>(object), resource, sampler);
}

int bind(size_t *offset, const textureReference *reference, const hipResourceDesc *resource) {
    if (!reference) return invalid_value;
    const auto &modes = reference->addressMode;
    hipTextureDesc sampling{
        {modes[0], modes[1], modes[2]}, reference->filterMode, reference->readMode, reference->sRGB};
    sampling.normalizedCoords = reference->normalized;
    unsigned long long object = 0;
    give(offset, 0);
    const int error = resource ? create(&object, *resource, sampling) : success;
    return error ? error : bind_texture(reference, object, offsetof(textureReference, textureObject));
}

}  // namespace

extern "C" hipChannelFormatDesc hipCreateChannelDesc(int x, int y, int z, int w, hipChannelFormatKind kind) {
    return {x, y, z, w, kind};
}

CALL(hipMallocArray, (hipArray_t *array, const hipChannelFormatDesc *format, size_t width, size_t height, unsigned flags),
     return allocate_array(array, format, {width, height, 0}, flags);)
CALL(hipMalloc3DArray, (hipArray_t *array, const hipChannelFormatDesc *format, hipExtent extent, unsigned flags),
     return allocate_array(array, format, extent, flags);)
CALL(hipFreeArray, (hipArray_t array), return destroy_array(array);)
CALL(hipArrayGetInfo, (hipChannelFormatDesc *format, hipExtent *extent, unsigned *flags, hipArray_t array),
     return describe_array(format, extent, flags, array);)
CALL(hipGetChannelDesc, (hipChannelFormatDesc *format, hipArray_const_t array), return describe_array(format, nullptr, nullptr, array);)

#define ROWS size_t width, size_t height, hipMemcpyKind kind
CALL(hipMemcpyToArray, (hipArray_t to, size_t x, size_t y, const void *from, size_t bytes, hipMemcpyKind kind),
     return copy_run(in_array(to, x, y), {from}, bytes, kind);)
CALL(hipMemcpyFromArray, (void *to, hipArray_const_t from, size_t x, size_t y, size_t bytes, hipMemcpyKind kind),
     return copy_run({to}, in_array(from, x, y), bytes, kind);)
CALL(hipMemcpy2DToArray, (hipArray_t to, size_t x, size_t y, const void *from, size_t pitch, ROWS),
     return copy_window(in_array(to, x, y), {from, pitch}, width, height, kind, nullptr, false);)
CALL(hipMemcpy2DToArrayAsync, (hipArray_t to, size_t x, size_t y, const void *from, size_t pitch, ROWS, hipStream_t stream),
     return copy_window(in_array(to, x, y), {from, pitch}, width, height, kind, stream_of(stream), true);)
CALL(hipMemcpy2DFromArray, (void *to, size_t pitch, hipArray_const_t from, size_t x, size_t y, ROWS),
     return copy_window({to, pitch}, in_array(from, x, y), width, height, kind, nullptr, false);)
CALL(hipMemcpy2DFromArrayAsync, (void *to, size_t pitch, hipArray_const_t from, size_t x, size_t y, ROWS, hipStream_t stream),
     return copy_window({to, pitch}, in_array(from, x, y), width, height, kind, stream_of(stream), true);)
CALL(hipMemcpy2DArrayToArray, (hipArray_t to, size_t to_x, size_t to_y, hipArray_const_t from, size_t x, size_t y, ROWS),
     return copy_window(in_array(to, to_x, to_y), in_array(from, x, y), width, height, kind, nullptr, false);)

CALL(hipCreateTextureObject, (hipTextureObject_t *object, const hipResourceDesc *resource, const hipTextureDesc *sampling, const hipResourceViewDesc *view),
     if (view) return hipErrorNotSupported;
     return resource && sampling ? create(object, *resource, *sampling) : invalid_value;)
CALL(hipCreateSurfaceObject, (hipSurfaceObject_t *object, const hipResourceDesc *resource),
     const Image *image = resource && resource->resType == hipResourceTypeArray ? find_array(resource->res.array.array) : nullptr;
     return image && (!image->flags || image->flags & hipArraySurfaceLoadStore) ? create(object, *resource, {}) : invalid_value;)
CALL(hipDestroyTextureObject, (hipTextureObject_t), return success;)
CALL(hipDestroySurfaceObject, (hipSurfaceObject_t), return success;)

CALL(hipBindTexture, (size_t *offset, const textureReference *reference, const void *memory, const hipChannelFormatDesc *format, size_t bytes),
     hipResourceDesc resource{hipResourceTypeLinear};
     resource.res.linear = {const_cast<void *>(memory), *format, bytes};
     return bind(offset, reference, &resource);)
CALL(hipBindTexture2D, (size_t *offset, const textureReference *reference, const void *memory, const hipChannelFormatDesc *format,
                        size_t width, size_t height, size_t pitch),
     hipResourceDesc resource{hipResourceTypePitch2D};
     resource.res.pitch2D = {const_cast<void *>(memory), *format, width, height, pitch};
     return bind(offset, reference, &resource);)
CALL(hipBindTextureToArray, (const textureReference *reference, hipArray_const_t array, const hipChannelFormatDesc *),
     hipResourceDesc resource{hipResourceTypeArray};
     resource.res.array.array = const_cast<hipArray_t>(array);
     return bind(nullptr, reference, &resource);)
CALL(hipUnbindTexture, (const textureReference *reference), return bind(nullptr, reference, nullptr);)
