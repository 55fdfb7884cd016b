// Textures of one and two dimensions, under the prefix that GPU(name) adds: objects, and the older references.
#pragma once

#include <type_traits>

enum GPU(ChannelFormatKind) {
    GPU(ChannelFormatKindSigned),
    GPU(ChannelFormatKindUnsigned),
    GPU(ChannelFormatKindFloat)
};
enum GPU(ResourceType) { GPU(ResourceTypeArray), GPU(ResourceTypeLinear) = 2, GPU(ResourceTypePitch2D) };
enum GPU(TextureAddressMode) {
    GPU(AddressModeWrap),
    GPU(AddressModeClamp),
    GPU(AddressModeMirror),
    GPU(AddressModeBorder)
};
enum GPU(TextureFilterMode) { GPU(FilterModePoint), GPU(FilterModeLinear) };
enum GPU(TextureReadMode) { GPU(ReadModeElementType), GPU(ReadModeNormalizedFloat) };
constexpr int GPU(TextureType1D) = 1, GPU(TextureType2D) = 2, GPU(ArrayDefault) = 0;

struct GPU(ChannelFormatDesc) {
    int x, y, z, w;
    GPU(ChannelFormatKind) f;
};
struct GPU(Array) {
    char *texels;
    GPU(ChannelFormatDesc) format;
    size_t width, height, pitch;
};
using GPU(Array_t) = GPU(Array) *;
using GPU(TextureObject_t) = unsigned long long;

struct GPU(ResourceDesc) {
    GPU(ResourceType) resType;
    union {
        struct {
            GPU(Array_t) array;
        } array;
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
};

namespace pk {
template <class T, class = void> struct Channel {
    using type = T;
};
template <class T> struct Channel<T, std::void_t<decltype(T::x)>> {
    using type = decltype(T::x);
};
inline size_t texel_bytes(const GPU(ChannelFormatDesc) &format) {
    return (format.x + format.y + format.z + format.w) / 8;
}
}  // namespace pk

inline GPU(ChannelFormatDesc) GPU(CreateChannelDesc)(int x, int y, int z, int w, GPU(ChannelFormatKind) kind) {
    return {x, y, z, w, kind};
}
template <class T> GPU(ChannelFormatDesc) GPU(CreateChannelDesc)() {
    using Channel = typename pk::Channel<T>::type;
    constexpr int bits = 8 * sizeof(Channel), count = sizeof(T) / sizeof(Channel);
    const int kind = std::is_floating_point_v<Channel> ? 2 : std::is_unsigned_v<Channel>;
    return {bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 3 ? bits : 0, GPU(ChannelFormatKind)(kind)};
}

inline GPU(Error_t) GPU(MallocArray)(GPU(Array_t) *array, const GPU(ChannelFormatDesc) *format, size_t width,
                                     size_t height = 0, unsigned = 0) {
    *array = new GPU(Array){nullptr, *format, width, height ? height : 1, width * pk::texel_bytes(*format)};
    return GPU(Malloc)(&(*array)->texels, (*array)->pitch * (*array)->height);
}
inline GPU(Error_t) GPU(FreeArray)(GPU(Array_t) array) {
    const GPU(Error_t) error = GPU(Free)(array ? array->texels : nullptr);
    delete array;
    return error;
}
PK_CALL(MemcpyToArray, (GPU(Array_t) to, size_t x, size_t y, const void *from, size_t bytes, GPU(MemcpyKind) kind),
        GPU(Memcpy)(to->texels + y * to->pitch + x, from, bytes, kind))
PK_CALL(Memcpy2DToArray,
        (GPU(Array_t) to, size_t x, size_t y, const void *from, size_t pitch, size_t width, size_t height,
         GPU(MemcpyKind) kind),
        GPU(Memcpy2D)(to->texels + y * to->pitch + x, to->pitch, from, pitch, width, height, kind))

PK_CALL(Memcpy2DFromArray,
        (void *to, size_t pitch, GPU(Array_t) from, size_t x, size_t y, size_t width, size_t height, GPU(MemcpyKind) kind),
        GPU(Memcpy2D)(to, pitch, from->texels + y * from->pitch + x, from->pitch, width, height, kind))

inline GPU(Error_t) GPU(CreateTextureObject)(GPU(TextureObject_t) *object, const GPU(ResourceDesc) *resource,
                                             const GPU(TextureDesc) *sampling, const void *) {
    const auto &pitched = resource->res.pitch2D;  // `linear` begins in the same way
    GPU(Array)
    view = {static_cast<char *>(pitched.devPtr), pitched.desc, pitched.width, pitched.height, pitched.pitchInBytes};
    if (resource->resType == GPU(ResourceTypeArray)) view = *resource->res.array.array;
    const int bits = view.format.x, channels = bits ? 8 * pk::texel_bytes(view.format) / bits : 0;
    if (channels == 0 || channels == 3) return GPU(Error_t)(pk::fail(pk::invalid_value));
    if (resource->resType == GPU(ResourceTypeLinear))
        view.width = resource->res.linear.sizeInBytes / pk::texel_bytes(view.format), view.height = 1;
    const float *border = sampling->borderColor;
    const pk::Texture texture = {view.texels,
                                 {long(view.width), long(view.height)},
                                 view.pitch,
                                 channels,
                                 bits,
                                 view.format.f,
                                 {sampling->addressMode[0], sampling->addressMode[1]},
                                 sampling->filterMode != 0,
                                 sampling->readMode != 0,
                                 sampling->normalizedCoords != 0,
                                 {border[0], border[1], border[2], border[3]}};
    return GPU(Error_t)(pk::create_texture(object, texture));
}
PK_CALL(DestroyTextureObject, (GPU(TextureObject_t)), 0)

// CUDA 12 has no references, so a program that has none may use the word `texture` for itself.
#if defined(__CUDA__) && defined(PK_TEXTURE_REFERENCES)
// clang makes a device variable of each reference, and lowering keeps an object's handle in that.
template <class T, int dimensions = 1, GPU(TextureReadMode) mode = GPU(ReadModeElementType)>
struct __attribute__((device_builtin_texture_type)) texture {
    int normalized;
    GPU(TextureFilterMode) filterMode;
    GPU(TextureAddressMode) addressMode[3];
    GPU(ChannelFormatDesc) channelDesc;
#if !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__)
    __host__ texture()
        : normalized(0),
          filterMode(),
          addressMode{GPU(AddressModeClamp), GPU(AddressModeClamp), GPU(AddressModeClamp)},
          channelDesc(GPU(CreateChannelDesc) < T>()) {}
#endif
};

#define PK_REFERENCE template <class T, int dimensions, GPU(TextureReadMode) mode>
#define PK_TEXTURE const texture<T, dimensions, mode> &reference
namespace pk {
PK_REFERENCE GPU(Error_t) bind(size_t *offset, PK_TEXTURE, GPU(ResourceType) kind, GPU(Array) view) {
    GPU(ResourceDesc) resource = {kind};
    resource.res.pitch2D = {view.texels, view.format, view.width, view.height, view.pitch};
    const GPU(TextureDesc) sampling = {
        {reference.addressMode[0], reference.addressMode[1]}, reference.filterMode, mode, 0, {}, reference.normalized};
    GPU(TextureObject_t) object;
    if (offset) *offset = 0;
    const GPU(Error_t) error = GPU(CreateTextureObject)(&object, &resource, &sampling, nullptr);
    return error ? error : GPU(Error_t)(bind_texture(&reference, object));
}
}  // namespace pk

PK_REFERENCE GPU(Error_t) GPU(BindTexture)(size_t *offset, PK_TEXTURE, const void *memory,
                                           const GPU(ChannelFormatDesc) &format, size_t bytes = UINT_MAX) {
    return pk::bind(offset, reference, GPU(ResourceTypeLinear), {(char *)memory, format, bytes});
}
PK_REFERENCE GPU(Error_t) GPU(BindTexture)(size_t *offset, PK_TEXTURE, const void *memory, size_t bytes = UINT_MAX) {
    return GPU(BindTexture)(offset, reference, memory, reference.channelDesc, bytes);
}
PK_REFERENCE GPU(Error_t)
    GPU(BindTexture2D)(size_t *offset, PK_TEXTURE, const void *memory, const GPU(ChannelFormatDesc) &format,
                       size_t width, size_t height, size_t pitch) {
    return pk::bind(offset, reference, GPU(ResourceTypePitch2D), {(char *)memory, format, width, height, pitch});
}
PK_REFERENCE GPU(Error_t) GPU(BindTextureToArray)(PK_TEXTURE, GPU(Array_t) array, const GPU(ChannelFormatDesc) & = {}) {
    return pk::bind(nullptr, reference, GPU(ResourceTypePitch2D), *array);
}
PK_REFERENCE GPU(Error_t) GPU(UnbindTexture)(PK_TEXTURE) { return GPU(Error_t)(pk::bind_texture(&reference, 0)); }
#endif

#ifdef __CUDA__
// engine/runtime/textures.cpp does the sampling. A double holds any channel exactly.
extern "C" __device__ void pk_fetch(unsigned long long object, int index, double *channels);
extern "C" __device__ void pk_sample(unsigned long long object, int dimensions, float x, float y, double *channels);

namespace pk {
template <class T> __device__ T texel(const double *channels) {
    typename Channel<T>::type values[sizeof(T) / sizeof(typename Channel<T>::type)];
    for (auto &value : values) value = *channels++;
    return __builtin_bit_cast(T, values);
}
template <class T, int count = sizeof(T) / sizeof(typename Channel<T>::type)>
using Floats = std::conditional_t<count == 1, float, std::conditional_t<count == 2, float2, float4>>;
template <class T, GPU(TextureReadMode) mode>
using Read = std::conditional_t<mode == GPU(ReadModeElementType), T, Floats<T>>;
}  // namespace pk

template <class T> __device__ T tex1Dfetch(GPU(TextureObject_t) object, int index) {
    double channels[4];
    return pk_fetch(object, index, channels), pk::texel<T>(channels);
}
template <class T> __device__ T tex1D(GPU(TextureObject_t) object, float x) {
    double channels[4];
    return pk_sample(object, 1, x, 0, channels), pk::texel<T>(channels);
}
template <class T> __device__ T tex2D(GPU(TextureObject_t) object, float x, float y) {
    double channels[4];
    return pk_sample(object, 2, x, y, channels), pk::texel<T>(channels);
}
#endif

#ifdef PK_REFERENCE
namespace pk {
PK_REFERENCE __device__ unsigned long long handle(texture<T, dimensions, mode> reference) {
    return *reinterpret_cast<unsigned long long *>(&reference);
}
}  // namespace pk
PK_REFERENCE __device__ pk::Read<T, mode> tex1Dfetch(texture<T, dimensions, mode> reference, int index) {
    return tex1Dfetch<pk::Read<T, mode>>(pk::handle(reference), index);
}
PK_REFERENCE __device__ pk::Read<T, mode> tex1D(texture<T, dimensions, mode> reference, float x) {
    return tex1D<pk::Read<T, mode>>(pk::handle(reference), x);
}
PK_REFERENCE __device__ pk::Read<T, mode> tex2D(texture<T, dimensions, mode> reference, float x, float y) {
    return tex2D<pk::Read<T, mode>>(pk::handle(reference), x, y);
}
#undef PK_REFERENCE
#undef PK_TEXTURE
#endif
