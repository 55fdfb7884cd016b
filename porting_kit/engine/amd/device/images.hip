// AMD's image functions, over the engine's texture units. Cubemaps and mipmaps are left to AMD's own, which the engine
// refuses: AMD's runtime cannot make their arrays on Linux.
#include "../../../include/common/pk/texture_units.h"
#include "engine.h"

using namespace pk;
using Float2 = float __attribute__((ext_vector_type(2)));
using Float4 = float __attribute__((ext_vector_type(4)));
using Int2 = int __attribute__((ext_vector_type(2)));
using Int4 = int __attribute__((ext_vector_type(4)));
using Image = __attribute__((address_space(4))) u32 *;  // only ever a handle

OURS Float4 vector_of(const u32 *words) {
    return {bits_as<float>(words[0]), bits_as<float>(words[1]), bits_as<float>(words[2]), bits_as<float>(words[3])};
}

LIBRARY Float4 __ockl_image_load_1Db(Image image, int index) {
    u32 words[4];
    return pk_texture_fetch(no_site, u64(image), index, 4, words), vector_of(words);
}

OURS Float4 sampled(Image image, int shape, float x, float y, float z, int layer) {
    u32 words[4];
    return pk_texture_sample(no_site, u64(image), shape, x, y, z, layer, 0, 4, words), vector_of(words);
}
LIBRARY Float4 __ockl_image_sample_1D(Image image, Image, float x) { return sampled(image, in_line, x, 0, 0, 0); }
LIBRARY Float4 __ockl_image_sample_2D(Image image, Image, Float2 at) {
    return sampled(image, in_plane, at.x, at.y, 0, 0);
}
LIBRARY Float4 __ockl_image_sample_3D(Image image, Image, Float4 at) {
    return sampled(image, in_volume, at.x, at.y, at.z, 0);
}
LIBRARY Float4 __ockl_image_sample_1Da(Image image, Image, Float2 at) {
    return sampled(image, in_line | in_layers, at.x, 0, 0, at.y);
}
LIBRARY Float4 __ockl_image_sample_2Da(Image image, Image, Float4 at) {
    return sampled(image, in_plane | in_layers, at.x, at.y, 0, at.z);
}

#define GATHER(letter, channel)                                                                            \
    LIBRARY Float4 __ockl_image_gather4##letter##_2D(Image image, Image, Float2 at) {                      \
        u32 words[4];                                                                                      \
        return pk_texture_gather(no_site, u64(image), at.x, at.y, channel, true, words), vector_of(words); \
    }
GATHER(r, 0)
GATHER(g, 1)
GATHER(b, 2)
GATHER(a, 3)

// The header finds a texel's size from its channels' type and order, as HSA numbers them. It uses no more than that.
#define SURFACE(shape, Coordinates, ...)                                                                               \
    LIBRARY Float4 __ockl_image_load_##shape(Image image, Coordinates at) {                                            \
        u32 words[4];                                                                                                  \
        return pk_texel_read(no_site, u64(image), __VA_ARGS__, words), vector_of(words);                               \
    }                                                                                                                  \
    LIBRARY void __ockl_image_store_##shape(Image image, Coordinates at, Float4 value) {                               \
        const u32 words[] = {bits_as<u32>(float(value.x)), bits_as<u32>(float(value.y)), bits_as<u32>(float(value.z)), \
                             bits_as<u32>(float(value.w))};                                                            \
        pk_texel_write(no_site, u64(image), __VA_ARGS__, words);                                                       \
    }                                                                                                                  \
    LIBRARY int __ockl_image_channel_data_type_##shape(Image image) { return 11 + pk_channel_bits(u64(image)) / 16; }  \
    LIBRARY int __ockl_image_channel_order_##shape(Image image) {                                                      \
        const int count = pk_channel_count(u64(image));                                                                \
        return count == 1 ? 1 : count == 2 ? 3 : 8;                                                                    \
    }
SURFACE(1D, int, at, 0, 0)
SURFACE(2D, Int2, at.x, at.y, 0)
SURFACE(3D, Int4, at.x, at.y, at.z)
SURFACE(1Da, Int2, at.x, 0, at.y)
SURFACE(2Da, Int4, at.x, at.y, at.z)
