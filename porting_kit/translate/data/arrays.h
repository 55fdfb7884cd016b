// Arrays and texture objects, for both targets. They are plain memory and plain structs, since SYCL's images are not on
// every device and AMD Instinct MI300 has no texture units. translate/textures.py gives each @WORD its value.

//: channel_of
// The type of one channel of a texel.
#include <type_traits>
template <class Texel, class = void> struct channel_of { using type = Texel; };
template <class Texel> struct channel_of<Texel, std::void_t<decltype(Texel::x)>> { using type = decltype(Texel::x); };

//: format_of
// The bits in each channel of a texel, and what they hold.
constexpr @FORMAT format_of(int x, int y, int z, int w, @KIND kind) { return {x, y, z, w, kind}; }
template <class Texel, class Channel = typename channel_of<Texel>::type> constexpr @FORMAT format_of() {
    constexpr int bits = 8 * sizeof(Channel), count = sizeof(Texel) / sizeof(Channel);
    constexpr auto kind = std::is_floating_point_v<Channel> ? @FLOAT : std::is_unsigned_v<Channel> ? @UNSIGNED : @SIGNED;
    return {bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 3 ? bits : 0, kind};
}

//: texel_array texel_array_t
// Slices of rows of texels, in plain device memory. A layer, or a face of a cube, is a slice.
struct texel_array {
    void *devPtr;
    @FORMAT desc;
    size_t width, height, pitchInBytes, depth;
    unsigned flags, levels;
    @BOTH int texel_bytes() const { return (desc.x + desc.y + desc.z + desc.w) / 8; }
    @BOTH int size(int axis) const { return int(axis == 0 ? width : axis == 1 ? height + !height : depth + !depth); }
    @BOTH size_t bytes() const { return pitchInBytes * size(1) * size(2); }
    @BOTH char *at(size_t byte, size_t row, size_t slice = 0) const {
        return static_cast<char *>(devPtr) + (slice * size(1) + row) * pitchInBytes + byte;
    }
    // Each level of a mipmap follows the one before it, and is half as large.  //? mipmaps
    @BOTH texel_array level(int number) const {  //? mipmaps
        texel_array own = *this;  //? mipmaps
        for (; number > 0; --number) {  //? mipmaps
            own.devPtr = own.at(own.bytes(), 0);  //? mipmaps
            own.width >>= own.width > 1, own.height >>= own.height > 1;  //? mipmaps
            own.depth >>= own.depth > 1 && !(flags & (@LAYERED | @CUBEMAP));  //? mipmaps
            own.pitchInBytes = own.width * texel_bytes();  //? mipmaps
        }  //? mipmaps
        return own;  //? mipmaps
    }  //? mipmaps
};
using texel_array_t = texel_array *;

//: texel_array_view
// An array that is only read.
using texel_array_view = const texel_array *;

//: new_array array_bytes
// An array that has no memory yet, and how much it needs.
inline texel_array *new_array(const @FORMAT &format, @EXTENT extent, unsigned flags, unsigned levels) {
    texel_array array{nullptr, format, extent.width, extent.height, 0, extent.depth, flags, 1};
    array.pitchInBytes = extent.width * array.texel_bytes();
    const size_t halved = extent.width | extent.height | (flags & (@LAYERED | @CUBEMAP) ? 0 : extent.depth);  //? mipmaps
    while (array.levels < levels && halved >> array.levels) ++array.levels;  //? mipmaps
    return new texel_array[array.levels]{array};
}
inline size_t array_bytes(const texel_array *array) { return array->bytes(); }  //? !mipmaps
inline size_t array_bytes(const texel_array *array) {  //? mipmaps
    size_t bytes = 0;  //? mipmaps
    for (unsigned number = 0; number < array->levels; ++number) bytes += array->level(number).bytes();  //? mipmaps
    return bytes;  //? mipmaps
}  //? mipmaps

//: array_level
// One level of a mipmap, as an array that lives as long as the mipmap does.
inline @STATUS array_level(texel_array **array, texel_array *mipmap, unsigned number) {
    if (number >= mipmap->levels) return @INVALID;
    mipmap[number] = mipmap->level(number), *array = mipmap + number;
    return @SUCCESS;
}

//: describe_array
// What an array was made with.
inline @STATUS describe_array(@FORMAT *format, @EXTENT *extent, unsigned *flags, const texel_array *array) {
    if (format) *format = array->desc;
    if (extent) *extent = {array->width, array->height, array->depth};
    if (flags) *flags = array->flags;
    return @SUCCESS;
}

//: array_copy
// A three-dimensional copy, either side of which may be an array.
struct array_copy {
    texel_array *srcArray;
    @POSITION srcPos;
    @PITCHED srcPtr;
    texel_array *dstArray;
    @POSITION dstPos;
    @PITCHED dstPtr;
    @EXTENT extent;
    @DIRECTION kind;
};

//: as_pitched
// The same copy, with each array as pitched memory. An array's positions, and a width beside one, count texels.
inline @BOX *as_pitched(const array_copy *copy, @BOX &&plain = {}) {
    plain.srcPos = copy->srcPos, plain.srcPtr = copy->srcPtr, plain.dstPos = copy->dstPos, plain.dstPtr = copy->dstPtr;
    plain.extent = copy->extent, plain.kind = copy->kind;
    const auto resolve = [&](const texel_array *array, @PITCHED &memory, @POSITION &at) {
        if (!array) return;
        memory = {array->devPtr, array->pitchInBytes, array->pitchInBytes, size_t(array->size(1))};
        at.x *= array->texel_bytes(), plain.extent.width = copy->extent.width * array->texel_bytes();
    };
    resolve(copy->srcArray, plain.srcPtr, plain.srcPos), resolve(copy->dstArray, plain.dstPtr, plain.dstPos);
    return &plain;
}

//: resource_desc
// The memory that a texture or a surface uses.
struct resource_desc {
    @RESOURCE resType;
    union {
        struct { texel_array *array; } array;
        struct { texel_array *mipmap; } mipmap;  //? mipmaps
        struct { void *devPtr; @FORMAT desc; size_t sizeInBytes; } linear;
        struct { void *devPtr; @FORMAT desc; size_t width, height, pitchInBytes; } pitch2D;
    } res;
};

//: linear_texels
// A stretch of memory as one row of texels.
inline texel_array linear_texels(const void *memory, @FORMAT format, size_t bytes) {
    return {const_cast<void *>(memory), format, 8 * bytes / (format.x + format.y + format.z + format.w), 0, bytes, 0, 0, 1};
}

//: pitched_texels
// Padded rows of texels.
inline texel_array pitched_texels(const void *memory, @FORMAT format, size_t width, size_t height, size_t pitch) {
    return {const_cast<void *>(memory), format, width, height, pitch, 0, 0, 1};
}

//: texels_of
// The texels of an array, of a stretch of memory, or of padded rows.
inline texel_array texels_of(const resource_desc &resource) {
    const auto &linear = resource.res.linear;
    const auto &rows = resource.res.pitch2D;
    if (resource.resType == @LINEAR) return linear_texels(linear.devPtr, linear.desc, linear.sizeInBytes);
    if (resource.resType == @ROWS) return pitched_texels(rows.devPtr, rows.desc, rows.width, rows.height, rows.pitchInBytes);
    if (resource.resType == @MIPMAP) return *resource.res.mipmap.mipmap;  //? mipmaps
    texel_array texels = *resource.res.array.array;  //? mipmaps
    return texels.levels = 1, texels;  //? mipmaps
    return *resource.res.array.array;  //? !mipmaps
}

//: texture_object
// A texture: its texels, and how they are read. Kernels take it by value. As with a handle, 0 stands for none.
struct texture_object {
    texel_array texels;
    @SAMPLER how;
    hipTextureObject_t unit;  // HIP's own over the same memory, if the texture units can do the work  //? units
    texture_object() = default;
    @BOTH constexpr texture_object(long) : texels(), how() {}  //? !units
    @BOTH constexpr texture_object(long) : texels(), how(), unit() {}  //? units
    texture_object(texel_array texels, @SAMPLER how) : texels(texels), how(how) {}  //? !units
    texture_object(texel_array texels, @SAMPLER how) : texels(texels), how(how), unit() {}  //? units
    @BOTH explicit operator bool() const { return texels.devPtr; }
    @BOTH bool operator==(const texture_object &other) const { return texels.devPtr == other.texels.devPtr; }
    @BOTH bool operator!=(const texture_object &other) const { return !(*this == other); }
};

//: surface_object
// A surface is an array that kernels read and write. They take it by value. As with a handle, 0 stands for none.
struct surface_object {
    texel_array texels;
    surface_object() = default;
    @BOTH constexpr surface_object(long) : texels() {}
    explicit surface_object(const resource_desc *resource) : texels(*resource->res.array.array) {}
    @BOTH explicit operator bool() const { return texels.devPtr; }
    @BOTH bool operator==(const surface_object &other) const { return texels.devPtr == other.texels.devPtr; }
    @BOTH bool operator!=(const surface_object &other) const { return !(*this == other); }
};
