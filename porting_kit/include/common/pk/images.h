// The engine's arrays, textures and surfaces, beneath CUDA's and HIP's names. See engine/runtime/arrays.cpp and
// textures.cpp. CUDA and HIP number their flags and modes alike.
#pragma once

#include "pk/engine.h"

namespace pk {

struct TexelFormat {
    enum Kind { signed_kind, unsigned_kind, float_kind };
    int bits[4], kind;
    size_t bytes() const { return (bits[0] + bits[1] + bits[2] + bits[3]) / 8; }
    bool is_valid() const;
};

// Slices of rows of texels. A layer, or a face of a cube, is a slice. A dimension that it lacks is 0.
struct Image {
    enum Flag { layered = 1, for_surfaces = 2, cubemap = 4, for_gather = 8 };
    char *texels;
    TexelFormat format;
    size_t extent[3], pitch;
    unsigned flags = 0, levels = 1;  // a mipmap's smaller levels follow it in an array of these
    size_t size(int axis) const { return extent[axis] ? extent[axis] : 1; }
    char *at(size_t byte, size_t row, size_t slice) const { return texels + (slice * size(1) + row) * pitch + byte; }
};

struct Sampler {
    int modes[3];
    bool interpolates, as_fraction, normalized, srgb;
    float border[4];
    bool blends_levels;
    float level_bias, least_level, most_level;
};

bool has_texture_units();

// An array's handle is the address of its Image.
int create_array(void *handle, Image shape);
int destroy_array(const void *array);
const Image *find_array(const void *array);  // null unless it is live
int array_level(void *handle, const void *array, unsigned level);

// One side of a copy: plain memory, or a place in an array, whose x is in bytes.
struct Window {
    const void *memory;
    size_t pitch;
    bool is_array = false;
    size_t x = 0, y = 0;
};
inline Window in_array(const void *array, size_t x, size_t y) { return {array, 0, true, x, y}; }
int copy_window(Window to, Window from, size_t width, size_t height, int kind, Stream *stream, bool async);
// The older copies, whose bytes go on from one row to the next.
int copy_run(Window to, Window from, size_t bytes, int kind);
int refuse_copy_outside_array();

// Turns the arrays of a three-dimensional copy into pitched memory. Where there is one, a width counts its texels.
template <class Box> int resolve_arrays(Box &box) {
    size_t unit = 0;
    const auto resolve = [&](auto &array, auto &memory, auto &at) {
        if (!array) return 0;
        const Image *image = find_array(array);
        if (!image || memory.ptr || (unit && unit != image->format.bytes())) return fail(1);
        if (at.x + box.extent.width > image->size(0) || at.y + box.extent.height > image->size(1) ||
            at.z + box.extent.depth > image->size(2))
            return refuse_copy_outside_array();
        unit = image->format.bytes();
        array = nullptr, memory = {image->texels, image->pitch, image->size(0), image->size(1)}, at.x *= unit;
        return 0;
    };
    if (const int error = resolve(box.srcArray, box.srcPtr, box.srcPos)) return error;
    if (const int error = resolve(box.dstArray, box.dstPtr, box.dstPos)) return error;
    box.extent.width *= unit ? unit : 1;
    return 0;
}

// A surface is a texture whose sampler goes unused.
int create_sampled(unsigned long long *handle, const Image *image, const Sampler &sampler);

template <class Description> TexelFormat texel_format(const Description &given) {
    return {{given.x, given.y, given.z, given.w}, given.f};
}
template <class Description> Description channel_description(const TexelFormat &format) {
    return {format.bits[0], format.bits[1], format.bits[2], format.bits[3], decltype(Description::f)(format.kind)};
}

template <class Description> Sampler sampler_of(const Description &given) {
    const float *border = given.borderColor;
    return {{given.addressMode[0], given.addressMode[1], given.addressMode[2]},
            given.filterMode != 0,
            given.readMode != 0,
            given.normalizedCoords != 0,
            given.sRGB != 0,
            {border[0], border[1], border[2], border[3]},
            given.mipmapFilterMode != 0,
            given.mipmapLevelBias,
            given.minMipmapLevelClamp,
            given.maxMipmapLevelClamp};
}

inline Image linear_image(const void *memory, TexelFormat format, size_t bytes) {
    return {(char *)memory, format, {format.bytes() ? bytes / format.bytes() : 0}, bytes};
}

template <class Resource> int create_texture_of(unsigned long long *handle, const Resource &resource, Sampler sampler) {
    enum { of_array, of_mipmap, of_linear, of_pitched };
    if (int(resource.resType) == of_array) sampler.least_level = sampler.most_level = 0;
    if (int(resource.resType) <= of_mipmap)
        return create_sampled(handle, find_array(resource.res.array.array), sampler);
    const auto &linear = resource.res.linear;
    const auto &rows = resource.res.pitch2D;
    const Image image =
        int(resource.resType) == of_linear
            ? linear_image(linear.devPtr, texel_format(linear.desc), linear.sizeInBytes)
            : Image{(char *)rows.devPtr, texel_format(rows.desc), {rows.width, rows.height}, rows.pitchInBytes};
    sampler.interpolates &= int(resource.resType) != of_linear;
    return create_sampled(handle, &image, sampler);
}

}  // namespace pk
