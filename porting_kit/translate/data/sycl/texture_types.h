// The descriptors of textures, which HIP has itself. ../arrays.h follows this.

//: channel_format channel_kind signed_channels unsigned_channels float_channels no_channels
// The bits in each channel of a texel.
enum channel_kind { signed_channels, unsigned_channels, float_channels, no_channels };
struct channel_format {
    int x, y, z, w;
    channel_kind f;
};

//: layered_array surface_array cubemap_array gather_array
// What an array is made for.
constexpr int layered_array = 1, surface_array = 2, cubemap_array = 4, gather_array = 8;

//: sampler_desc address_mode wrap_address clamp_address mirror_address border_address filter_mode point_filter linear_filter read_mode read_as_stored read_as_fraction
// How a texture is read between its texels, and outside them.
enum address_mode { wrap_address, clamp_address, mirror_address, border_address };
enum filter_mode { point_filter, linear_filter };
enum read_mode { read_as_stored, read_as_fraction };
struct sampler_desc {
    address_mode addressMode[3];
    filter_mode filterMode;
    read_mode readMode;
    int sRGB;
    float borderColor[4];
    int normalizedCoords;
    unsigned maxAnisotropy;  //? level-settings
    filter_mode mipmapFilterMode;  //? level-settings
    float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;  //? level-settings
};

//: resource_kind array_resource mipmap_resource linear_resource pitched_resource
// The kinds of memory that a texture may read.
enum resource_kind { array_resource, mipmap_resource, linear_resource, pitched_resource };

//: boundary_mode zero_boundary clamp_boundary trap_boundary
// What becomes of an access outside a surface.
enum boundary_mode { zero_boundary, clamp_boundary, trap_boundary };
