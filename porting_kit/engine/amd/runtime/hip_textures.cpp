// Arrays and textures of one and two dimensions. An object is the engine's handle, and points to nothing.
#include <cstddef>

#include "calls.h"

struct hipArray {
    char *texels;
    hipChannelFormatDesc format;
    size_t width, height, pitch;
};

namespace {

using namespace pk;
using namespace pk::hip;

constexpr size_t alignment = 256;  // of an image's start and of its rows

size_t texel_bytes(const hipChannelFormatDesc &format) { return (format.x + format.y + format.z + format.w) / 8; }

int create(hipTextureObject_t *object, const hipArray &view, const hipTextureDesc &sampling) {
    const int bits = view.format.x, channels = bits ? 8 * texel_bytes(view.format) / bits : 0;
    if (channels == 0 || channels == 3) return invalid_value;
    const float *border = sampling.borderColor;
    const Texture texture{view.texels,
                          {long(view.width), long(view.height)},
                          view.pitch,
                          channels,
                          bits,
                          view.format.f,
                          {sampling.addressMode[0], sampling.addressMode[1]},
                          sampling.filterMode != 0,
                          sampling.readMode != 0,
                          sampling.normalizedCoords != 0,
                          {border[0], border[1], border[2], border[3]}};
    return create_texture(reinterpret_cast<unsigned long long *>(object), texture);
}

int create_linear(hipTextureObject_t *object, const void *memory, hipChannelFormatDesc format, size_t bytes,
                  const hipTextureDesc &sampling) {
    return texel_bytes(format) ? create(object, {(char *)memory, format, bytes / texel_bytes(format), 1, 0}, sampling)
                               : invalid_value;
}

int create_pitched(hipTextureObject_t *object, const hipArray &view, const hipTextureDesc &sampling) {
    if (uintptr_t(view.texels) % alignment || view.pitch % alignment)
        return refuse(invalid_value, "out-of-bounds",
                      "on AMD's GPUs a texture's rows must begin at multiples of 256 bytes");
    return create(object, view, sampling);
}

// `make` is given the reference's way of sampling.
template <class Make> int bind(size_t *offset, const textureReference *reference, Make make) {
    if (!reference) return invalid_value;
    hipTextureDesc sampling{
        {reference->addressMode[0], reference->addressMode[1]}, reference->filterMode, reference->readMode};
    sampling.normalizedCoords = reference->normalized;
    hipTextureObject_t object = nullptr;
    give(offset, 0);
    const int error = make(&object, sampling);
    return error ? error : bind_texture(reference, uintptr_t(object), offsetof(textureReference, textureObject));
}

char *texel_at(hipArray_const_t array, size_t x, size_t y) { return array->texels + y * array->pitch + x; }

}  // namespace

extern "C" hipChannelFormatDesc hipCreateChannelDesc(int x, int y, int z, int w, hipChannelFormatKind kind) {
    return {x, y, z, w, kind};
}

CALL(hipMallocArray, (hipArray_t *array, const hipChannelFormatDesc *format, size_t width, size_t height, unsigned),
     if (!array || !format) return invalid_value;
     *array = new hipArray{nullptr, *format, width, height ? height : 1, width * texel_bytes(*format)};
     return allocate(reinterpret_cast<void **>(&(*array)->texels), (*array)->pitch * (*array)->height, Space::device);)
CALL(hipFreeArray, (hipArray_t array),
     const std::unique_ptr<hipArray> owned(array);
     return array ? release(array->texels, false) : invalid_value;)
CALL(hipMemcpyToArray, (hipArray_t to, size_t x, size_t y, const void *from, size_t bytes, hipMemcpyKind kind),
     return copy(texel_at(to, x, y), from, row(bytes), kind, nullptr, false);)
CALL(hipMemcpy2DToArray, (hipArray_t to, size_t x, size_t y, const void *from, size_t pitch, size_t width, size_t height, hipMemcpyKind kind),
     return copy(texel_at(to, x, y), from, {width, height, to->pitch, pitch}, kind, nullptr, false);)
CALL(hipMemcpy2DFromArray, (void *to, size_t pitch, hipArray_const_t from, size_t x, size_t y, size_t width, size_t height, hipMemcpyKind kind),
     return copy(to, texel_at(from, x, y), {width, height, pitch, from->pitch}, kind, nullptr, false);)

CALL(hipCreateTextureObject, (hipTextureObject_t *object, const hipResourceDesc *resource, const hipTextureDesc *sampling, const hipResourceViewDesc *),
     if (!resource || !sampling) return invalid_value;
     const auto &linear = resource->res.linear;
     const auto &pitched = resource->res.pitch2D;
     switch (resource->resType) {
         case hipResourceTypeArray: return create(object, *resource->res.array.array, *sampling);
         case hipResourceTypeLinear: return create_linear(object, linear.devPtr, linear.desc, linear.sizeInBytes, *sampling);
         case hipResourceTypePitch2D:
             return create_pitched(object, {(char *)pitched.devPtr, pitched.desc, pitched.width, pitched.height, pitched.pitchInBytes}, *sampling);
         default: return hipErrorNotSupported;
     })
CALL(hipDestroyTextureObject, (hipTextureObject_t), return success;)

CALL(hipBindTexture, (size_t *offset, const textureReference *reference, const void *memory, const hipChannelFormatDesc *format, size_t bytes),
     return bind(offset, reference, [&](auto object, auto sampling) { return create_linear(object, memory, *format, bytes, sampling); });)
CALL(hipBindTexture2D, (size_t *offset, const textureReference *reference, const void *memory, const hipChannelFormatDesc *format,
                        size_t width, size_t height, size_t pitch),
     const hipArray view{(char *)memory, *format, width, height, pitch};
     return bind(offset, reference, [&](auto object, auto sampling) { return create_pitched(object, view, sampling); });)
CALL(hipBindTextureToArray, (const textureReference *reference, hipArray_const_t array, const hipChannelFormatDesc *),
     return bind(nullptr, reference, [&](auto object, auto sampling) { return create(object, *array, sampling); });)
CALL(hipGetChannelDesc, (hipChannelFormatDesc *format, hipArray_const_t array), return array ? give(format, array->format) : invalid_value;)
CALL(hipUnbindTexture, (const textureReference *reference), return bind(nullptr, reference, [](auto, auto) { return success; });)
