// Arrays, textures and surfaces as the host sees them, under the prefix that GPU(name) adds.
#pragma once

#include <type_traits>

#include "pk/images.h"

enum GPU(ChannelFormatKind) {
    GPU(ChannelFormatKindSigned),
    GPU(ChannelFormatKindUnsigned),
    GPU(ChannelFormatKindFloat),
    GPU(ChannelFormatKindNone)
};
enum GPU(ResourceType) {
    GPU(ResourceTypeArray),
    GPU(ResourceTypeMipmappedArray),
    GPU(ResourceTypeLinear),
    GPU(ResourceTypePitch2D)
};
enum GPU(TextureAddressMode) {
    GPU(AddressModeWrap),
    GPU(AddressModeClamp),
    GPU(AddressModeMirror),
    GPU(AddressModeBorder)
};
enum GPU(TextureFilterMode) { GPU(FilterModePoint), GPU(FilterModeLinear) };
enum GPU(TextureReadMode) { GPU(ReadModeElementType), GPU(ReadModeNormalizedFloat) };
enum GPU(SurfaceBoundaryMode) { GPU(BoundaryModeZero), GPU(BoundaryModeClamp), GPU(BoundaryModeTrap) };
constexpr int GPU(TextureType1D) = 1, GPU(TextureType2D) = 2, GPU(TextureType3D) = 3, GPU(TextureTypeCubemap) = 0x0C;
constexpr int GPU(TextureType1DLayered) = 0xF1, GPU(TextureType2DLayered) = 0xF2, GPU(TextureTypeCubemapLayered) = 0xFC;
constexpr int GPU(ArrayDefault) = 0, GPU(ArrayLayered) = 1, GPU(ArraySurfaceLoadStore) = 2, GPU(ArrayCubemap) = 4;
constexpr int GPU(ArrayTextureGather) = 8;

struct GPU(ChannelFormatDesc) {
    int x, y, z, w;
    GPU(ChannelFormatKind) f;
};
using GPU(Array_t) = struct GPU(Array) *;
using GPU(Array_const_t) = const GPU(Array) *;
using GPU(MipmappedArray_t) = struct GPU(MipmappedArray) *;
using GPU(TextureObject_t) = unsigned long long;
using GPU(SurfaceObject_t) = unsigned long long;

struct GPU(ResourceDesc) {
    GPU(ResourceType) resType;
    union {
        struct {
            GPU(Array_t) array;
        } array;
        struct {
            GPU(MipmappedArray_t) mipmap;
        } mipmap;
        struct {
            void *devPtr;
            GPU(ChannelFormatDesc) desc;
            size_t sizeInBytes;
        } linear;
        struct {
            void *devPtr;
            GPU(ChannelFormatDesc) desc;
            size_t width, height, pitchInBytes;
        } pitch2D;
    } res;
};
struct GPU(TextureDesc) {
    GPU(TextureAddressMode) addressMode[3];
    GPU(TextureFilterMode) filterMode;
    GPU(TextureReadMode) readMode;
    int sRGB;
    float borderColor[4];
    int normalizedCoords;
    unsigned maxAnisotropy;  // which only a fetch with gradients would use
    GPU(TextureFilterMode) mipmapFilterMode;
    float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
};

namespace pk {
template <class T, class = void> struct Channel {
    using type = T;
};
template <class T> struct Channel<T, std::void_t<decltype(T::x)>> {
    using type = decltype(T::x);
};
template <class T> constexpr int channel_count = sizeof(T) / sizeof(typename Channel<T>::type);

inline int allocate_array(void *array, const GPU(ChannelFormatDesc) *format, GPU(Extent) extent, unsigned flags,
                          unsigned levels) {
    if (!format) return fail(invalid_value);
    return create_array(
        array, {nullptr, texel_format(*format), {extent.width, extent.height, extent.depth}, 0, flags, levels});
}
}  // namespace pk

inline GPU(ChannelFormatDesc) GPU(CreateChannelDesc)(int x, int y, int z, int w, GPU(ChannelFormatKind) kind) {
    return {x, y, z, w, kind};
}
template <class T> GPU(ChannelFormatDesc) GPU(CreateChannelDesc)() {
    using Channel = typename pk::Channel<T>::type;
    constexpr int bits = 8 * sizeof(Channel), count = pk::channel_count<T>;
    const int kind = std::is_floating_point_v<Channel> ? 2 : std::is_unsigned_v<Channel>;
    return {bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 3 ? bits : 0, GPU(ChannelFormatKind)(kind)};
}
inline GPU(ChannelFormatDesc) GPU(CreateChannelDescHalf)() { return {16, 0, 0, 0, GPU(ChannelFormatKindFloat)}; }
inline GPU(ChannelFormatDesc) GPU(CreateChannelDescHalf2)() { return {16, 16, 0, 0, GPU(ChannelFormatKindFloat)}; }
inline GPU(ChannelFormatDesc) GPU(CreateChannelDescHalf4)() { return {16, 16, 16, 16, GPU(ChannelFormatKindFloat)}; }

PK_CALL(MallocArray, (GPU(Array_t) *array, const GPU(ChannelFormatDesc) *format, size_t width, size_t height = 0, unsigned flags = 0),
        pk::allocate_array(array, format, {width, height, 0}, flags, 1))
PK_CALL(Malloc3DArray, (GPU(Array_t) *array, const GPU(ChannelFormatDesc) *format, GPU(Extent) extent, unsigned flags = 0),
        pk::allocate_array(array, format, extent, flags, 1))
PK_CALL(MallocMipmappedArray,
        (GPU(MipmappedArray_t) *array, const GPU(ChannelFormatDesc) *format, GPU(Extent) extent, unsigned levels, unsigned flags = 0),
        pk::allocate_array(array, format, extent, flags, levels))
PK_CALL(GetMipmappedArrayLevel, (GPU(Array_t) *array, const GPU(MipmappedArray) *whole, unsigned level),
        pk::array_level(array, whole, level))
PK_CALL(FreeArray, (GPU(Array_t) array), array ? pk::destroy_array(array) : 0)
PK_CALL(FreeMipmappedArray, (GPU(MipmappedArray_t) array), array ? pk::destroy_array(array) : 0)

inline GPU(Error_t)
    GPU(ArrayGetInfo)(GPU(ChannelFormatDesc) *format, GPU(Extent) *extent, unsigned *flags, GPU(Array_const_t) array) {
    const pk::Image *image = pk::find_array(array);
    if (!image) return GPU(Error_t)(pk::fail(pk::invalid_value));
    if (format) *format = pk::channel_description<GPU(ChannelFormatDesc)>(image->format);
    if (extent) *extent = {image->extent[0], image->extent[1], image->extent[2]};
    if (flags) *flags = image->flags;
    return GPU(Success);
}
PK_CALL(GetChannelDesc, (GPU(ChannelFormatDesc) *format, GPU(Array_const_t) array), GPU(ArrayGetInfo)(format, nullptr, nullptr, array))

#define PK_ROWS size_t width, size_t height, GPU(MemcpyKind) kind
PK_CALL(MemcpyToArray, (GPU(Array_t) to, size_t x, size_t y, const void *from, size_t bytes, GPU(MemcpyKind) kind),
        pk::copy_run(pk::in_array(to, x, y), {from}, bytes, kind))
PK_CALL(MemcpyFromArray, (void *to, GPU(Array_const_t) from, size_t x, size_t y, size_t bytes, GPU(MemcpyKind) kind),
        pk::copy_run({to}, pk::in_array(from, x, y), bytes, kind))
PK_CALL(Memcpy2DToArray, (GPU(Array_t) to, size_t x, size_t y, const void *from, size_t pitch, PK_ROWS),
        pk::copy_window(pk::in_array(to, x, y), {from, pitch}, width, height, kind, nullptr, false))
PK_CALL(Memcpy2DToArrayAsync, (GPU(Array_t) to, size_t x, size_t y, const void *from, size_t pitch, PK_ROWS, PK_STREAM),
        pk::copy_window(pk::in_array(to, x, y), {from, pitch}, width, height, kind, stream, true))
PK_CALL(Memcpy2DFromArray, (void *to, size_t pitch, GPU(Array_const_t) from, size_t x, size_t y, PK_ROWS),
        pk::copy_window({to, pitch}, pk::in_array(from, x, y), width, height, kind, nullptr, false))
PK_CALL(Memcpy2DFromArrayAsync, (void *to, size_t pitch, GPU(Array_const_t) from, size_t x, size_t y, PK_ROWS, PK_STREAM),
        pk::copy_window({to, pitch}, pk::in_array(from, x, y), width, height, kind, stream, true))
PK_CALL(Memcpy2DArrayToArray,
        (GPU(Array_t) to, size_t to_x, size_t to_y, GPU(Array_const_t) from, size_t x, size_t y, PK_ROWS = GPU(MemcpyDeviceToDevice)),
        pk::copy_window(pk::in_array(to, to_x, to_y), pk::in_array(from, x, y), width, height, kind, nullptr, false))
#undef PK_ROWS

PK_CALL(CreateTextureObject, (GPU(TextureObject_t) *object, const GPU(ResourceDesc) *resource, const GPU(TextureDesc) *sampling, const void *),
        resource && sampling ? pk::create_texture_of(object, *resource, pk::sampler_of(*sampling)) : pk::fail(pk::invalid_value))
PK_CALL(CreateSurfaceObject, (GPU(SurfaceObject_t) *object, const GPU(ResourceDesc) *resource),
        resource && resource->resType == GPU(ResourceTypeArray) ? pk::create_texture_of(object, *resource, {}) : pk::fail(pk::invalid_value))
// An object stays usable, since programs destroy one as soon as they have launched its kernel.
PK_CALL(DestroyTextureObject, (GPU(TextureObject_t)), 0)
PK_CALL(DestroySurfaceObject, (GPU(SurfaceObject_t)), 0)

#ifdef __CUDA__
#include "pk/texture_functions.h"
// CUDA 12 has no references, so a program that has none may use the word `texture` for itself.
#ifdef PK_TEXTURE_REFERENCES
#include "pk/texture_references.h"
#endif
#endif
