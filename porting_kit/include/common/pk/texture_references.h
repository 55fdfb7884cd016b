// Textures at file scope, as CUDA had them before version 12. textures.h includes this.
#pragma once

// clang makes a device variable of each reference, and lowering keeps an object's handle in that.
template <class T, int shape = 1, GPU(TextureReadMode) mode = GPU(ReadModeElementType)>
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

#define PK_REFERENCE template <class T, int shape, GPU(TextureReadMode) mode>
#define PK_TEXTURE const texture<T, shape, mode> &reference
namespace pk {
PK_REFERENCE GPU(Error_t) bind(size_t *offset, PK_TEXTURE, const Image *image, bool may_filter = true) {
    const auto &modes = reference.addressMode;
    const Sampler sampler = {
        {modes[0], modes[1], modes[2]}, may_filter && reference.filterMode, mode != 0, reference.normalized != 0};
    GPU(TextureObject_t) object;
    if (offset) *offset = 0;
    const int error = create_sampled(&object, image, sampler);
    return GPU(Error_t)(error ? error : bind_texture(&reference, object));
}

PK_REFERENCE __device__ unsigned long long handle(texture<T, shape, mode> reference) {
    return *reinterpret_cast<unsigned long long *>(&reference);
}
template <class T, int count = channel_count<T>>
using Floats = std::conditional_t<count == 1, float, std::conditional_t<count == 2, float2, float4>>;
template <class T, GPU(TextureReadMode) mode>
using Read = std::conditional_t<mode == GPU(ReadModeElementType), T, Floats<T>>;
}  // namespace pk

PK_REFERENCE GPU(Error_t) GPU(BindTexture)(size_t *offset, PK_TEXTURE, const void *memory,
                                           const GPU(ChannelFormatDesc) &format, size_t bytes = UINT_MAX) {
    const pk::Image image = pk::linear_image(memory, pk::texel_format(format), bytes);
    return pk::bind(offset, reference, &image, false);
}
PK_REFERENCE GPU(Error_t) GPU(BindTexture)(size_t *offset, PK_TEXTURE, const void *memory, size_t bytes = UINT_MAX) {
    return GPU(BindTexture)(offset, reference, memory, reference.channelDesc, bytes);
}
PK_REFERENCE GPU(Error_t)
    GPU(BindTexture2D)(size_t *offset, PK_TEXTURE, const void *memory, const GPU(ChannelFormatDesc) &format,
                       size_t width, size_t height, size_t pitch) {
    const pk::Image image = {(char *)memory, pk::texel_format(format), {width, height}, pitch};
    return pk::bind(offset, reference, &image);
}
PK_REFERENCE GPU(Error_t)
    GPU(BindTextureToArray)(PK_TEXTURE, GPU(Array_const_t) array, const GPU(ChannelFormatDesc) & = {}) {
    return pk::bind(nullptr, reference, pk::find_array(array));
}
PK_REFERENCE GPU(Error_t) GPU(UnbindTexture)(PK_TEXTURE) { return GPU(Error_t)(pk::bind_texture(&reference, 0)); }

#define PK_BY_REFERENCE(name)                                                                 \
    template <class T, int shape, GPU(TextureReadMode) mode, class... Coordinates>            \
    __device__ pk::Read<T, mode> name(texture<T, shape, mode> reference, Coordinates... at) { \
        return name<pk::Read<T, mode>>(pk::handle(reference), at...);                         \
    }
PK_BY_REFERENCE(tex1Dfetch)
PK_BY_REFERENCE(tex1D)
PK_BY_REFERENCE(tex2D)
PK_BY_REFERENCE(tex3D)
PK_BY_REFERENCE(tex1DLayered)
PK_BY_REFERENCE(tex2DLayered)
PK_BY_REFERENCE(texCubemap)
PK_BY_REFERENCE(texCubemapLayered)

#undef PK_BY_REFERENCE
#undef PK_REFERENCE
#undef PK_TEXTURE
