// How kernels read textures, and read and write surfaces. textures.h includes this.
#pragma once

#include "pk/texture_units.h"

namespace pk {
template <class T> __device__ T texel(const unsigned *words) {
    using Own = typename Channel<T>::type;
    static_assert(std::is_arithmetic_v<Own> && sizeof(Own) <= 4 && channel_count<T> <= 4,
                  "a texel has up to four channels, each a float or an integer of up to 32 bits");
    Own values[channel_count<T>];
#pragma unroll
    for (int channel = 0; channel < channel_count<T>; ++channel)
        values[channel] = __builtin_bit_cast(std::conditional_t<std::is_integral_v<Own>, int, float>, words[channel]);
    return __builtin_bit_cast(T, values);
}

template <class T>
__device__ T sampled(unsigned long long object, int shape, float x, float y, float z, int layer, float level) {
    unsigned words[4];
    pk_texture_sample(no_site, object, shape, x, y, z, layer, level, channel_count<T>, words);
    return texel<T>(words);
}

template <class T> __device__ T loaded(unsigned long long object, int x, int y, int z, int mode) {
    T value;
    pk_surface_read(no_site, object, x, y, z, mode, sizeof value, &value);
    return value;
}
}  // namespace pk

#define PK_ITEMS(...) __VA_ARGS__
// Each gives its result as a value, or through a pointer.
#define PK_FETCH(name, parameters, arguments, ...)                                                         \
    template <class T> __device__ T name(GPU(TextureObject_t) object, PK_ITEMS parameters) { __VA_ARGS__ } \
    template <class T> __device__ void name(T *result, GPU(TextureObject_t) object, PK_ITEMS parameters) { \
        *result = name<T>(object, PK_ITEMS arguments);                                                     \
    }
#define PK_SAMPLE(name, shape, parameters, arguments, ...)                                       \
    PK_FETCH(name, parameters, arguments, return pk::sampled<T>(object, shape, __VA_ARGS__, 0);) \
    PK_FETCH(name##Lod, (PK_ITEMS parameters, float level), (PK_ITEMS arguments, level),         \
             return pk::sampled<T>(object, shape, __VA_ARGS__, level);)

// clang-format off
PK_FETCH(tex1Dfetch, (int index), (index),
         unsigned words[4];
         return pk_texture_fetch(pk::no_site, object, index, pk::channel_count<T>, words), pk::texel<T>(words);)
PK_SAMPLE(tex1D, GPU(TextureType1D), (float x), (x), x, 0, 0, 0)
PK_SAMPLE(tex2D, GPU(TextureType2D), (float x, float y), (x, y), x, y, 0, 0)
PK_SAMPLE(tex3D, GPU(TextureType3D), (float x, float y, float z), (x, y, z), x, y, z, 0)
PK_SAMPLE(tex1DLayered, GPU(TextureType1DLayered), (float x, int layer), (x, layer), x, 0, 0, layer)
PK_SAMPLE(tex2DLayered, GPU(TextureType2DLayered), (float x, float y, int layer), (x, y, layer), x, y, 0, layer)
PK_SAMPLE(texCubemap, GPU(TextureTypeCubemap), (float x, float y, float z), (x, y, z), x, y, z, 0)
PK_SAMPLE(texCubemapLayered, GPU(TextureTypeCubemapLayered), (float x, float y, float z, int layer), (x, y, z, layer), x, y, z, layer)
PK_FETCH(tex2Dgather, (float x, float y, int channel = 0), (x, y, channel),
         unsigned words[4];
         return pk_texture_gather(pk::no_site, object, x, y, channel, false, words), pk::texel<T>(words);)
// clang-format on

#define PK_BOUNDARY GPU(SurfaceBoundaryMode) mode = GPU(BoundaryModeTrap)
#define PK_SURFACE(name, parameters, ...)                                                                       \
    template <class T>                                                                                          \
    __device__ void name##read(T *result, GPU(SurfaceObject_t) object, PK_ITEMS parameters, PK_BOUNDARY) {      \
        *result = pk::loaded<T>(object, __VA_ARGS__, mode);                                                     \
    }                                                                                                           \
    template <class T> __device__ T name##read(GPU(SurfaceObject_t) object, PK_ITEMS parameters, PK_BOUNDARY) { \
        return pk::loaded<T>(object, __VA_ARGS__, mode);                                                        \
    }                                                                                                           \
    template <class T>                                                                                          \
    __device__ void name##write(T value, GPU(SurfaceObject_t) object, PK_ITEMS parameters, PK_BOUNDARY) {       \
        pk_surface_write(pk::no_site, object, __VA_ARGS__, mode, sizeof(T), &value);                            \
    }
PK_SURFACE(surf1D, (int x), x, 0, 0)
PK_SURFACE(surf2D, (int x, int y), x, y, 0)
PK_SURFACE(surf3D, (int x, int y, int z), x, y, z)
PK_SURFACE(surf1DLayered, (int x, int layer), x, 0, layer)
PK_SURFACE(surf2DLayered, (int x, int y, int layer), x, y, layer)
PK_SURFACE(surfCubemap, (int x, int y, int face), x, y, face)
PK_SURFACE(surfCubemapLayered, (int x, int y, int layer_and_face), x, y, layer_and_face)

#undef PK_ITEMS
#undef PK_FETCH
#undef PK_SAMPLE
#undef PK_BOUNDARY
#undef PK_SURFACE
