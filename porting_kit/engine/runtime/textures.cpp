// The texture units: sampling, as the "Texture Fetching" appendix of CUDA's programming guide gives it, and surfaces.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <deque>

#include "textures.h"

// In ../checker/texels.cpp. Only a program with the checker has it, and only there do calls have sites.
extern "C" [[gnu::weak]] void *pk_texel_access(char *address, const char *texels, size_t size, const void *written,
                                               uint32_t site);

namespace pk {
namespace {

constexpr int invalid_filter = 26;
constexpr uint64_t first_handle = 0x1e87'0000'0000'0000;  // by which recording/journal.py knows a table of them
using Words = std::array<uint32_t, 4>;
using Place = std::array<long, 3>;  // -1 on any axis stands for the border

// Kernels run only while the host holds the runtime's lock, so they may read this without it.
std::deque<Sampled> &textures() {
    static auto &all = *new std::deque<Sampled>;
    return all;
}

float real(uint32_t word) { return __builtin_bit_cast(float, word); }
uint32_t word_of(float value) { return __builtin_bit_cast(uint32_t, value); }

char *checked(int site, const Image &image, char *address, size_t bytes, const void *written = nullptr) {
    return site == no_site ? address
                           : static_cast<char *>(pk_texel_access(address, image.texels, bytes, written, site));
}

template <class T> T load(const char *at) {
    T value;
    std::memcpy(&value, at, sizeof value);
    return value;
}

float from_srgb(float value) { return value <= 0.04045f ? value / 12.92f : std::pow((value + 0.055f) / 1.055f, 2.4f); }

uint32_t decoded(const Sampled &texture, const char *texel, int channel) {
    const int bits = texture.bits, kind = texture.levels[0].format.kind;
    const char *at = texel + channel * bits / 8;
    if (bits == 32) return load<uint32_t>(at);
    if (kind == TexelFormat::float_kind) return word_of(load<_Float16>(at));
    const bool is_signed = kind == TexelFormat::signed_kind;
    const int value = bits == 8 ? (is_signed ? load<int8_t>(at) : load<uint8_t>(at))
                                : (is_signed ? load<int16_t>(at) : load<uint16_t>(at));
    if (!texture.is_real) return value;
    const float fraction = std::max(-1.0f, float(value) / float((1 << (bits - is_signed)) - 1));
    return word_of(texture.sampler.srgb && bits == 8 && !is_signed && channel < 3 ? from_srgb(fraction) : fraction);
}

// Channels from `first` up to `end`. Those that the format lacks are 0.
Words read(int site, const Sampled &texture, const Image &image, Place at, int first, int end) {
    Words words{};
    if (at[0] < 0 || at[1] < 0 || at[2] < 0) {
        for (int channel = first; channel < std::min(end, texture.channels); ++channel) {
            const float colour = texture.sampler.border[channel];
            words[channel] = texture.is_real ? word_of(colour) : int64_t(colour);
        }
        return words;
    }
    const int step = texture.bits / 8, count = std::min(end, texture.channels) - first;
    char *const start = image.at((at[0] * texture.channels + first) * step, at[1], at[2]);
    const char *const texel = count > 0 ? checked(site, image, start, count * step) - first * step : nullptr;
    for (int channel = first; channel < first + count; ++channel) words[channel] = decoded(texture, texel, channel);
    return words;
}

// Wrapping and mirroring need normalised coordinates.
long addressed(const Sampler &sampler, long size, int axis, long index) {
    const int mode = sampler.modes[axis];
    if (index >= 0 && index < size) return index;
    if (mode == border) return -1;
    if (mode == clamp || !sampler.normalized) return std::clamp(index, 0l, size - 1);
    const long period = mode == wrap ? size : 2 * size, within = (index % period + period) % period;
    return within < size ? within : period - 1 - within;
}

struct Taps {
    long index[2];
    float weight;  // of the second
};

float in_texels(const Sampler &sampler, const Image &image, int axis, float coordinate) {
    const bool repeats = sampler.modes[axis] == wrap || sampler.modes[axis] == mirror;
    if (!sampler.normalized) return coordinate;
    return (repeats && std::abs(coordinate) >= 2 ? std::fmod(coordinate, 2.0f) : coordinate) * image.size(axis);
}

// Between two texels, the hardware keeps eight bits of the coordinate's fraction.
Taps taps(const Sampler &sampler, const Image &image, int axis, float coordinate, bool between) {
    const double finite = std::clamp(coordinate == coordinate ? coordinate : 0.0f, -1e9f, 1e9f);
    const long fixed = between ? std::lrint((finite - 0.5) * 256) : long(std::floor(finite)) * 256;
    const long size = image.size(axis), below = fixed >> 8;
    return {{addressed(sampler, size, axis, below), addressed(sampler, size, axis, below + 1)}, (fixed & 255) / 256.0f};
}

// Turns a direction into normalised coordinates on a face, and returns that face.
int onto_face(float *at) {
    const float x = at[0], y = at[1], z = at[2];
    const int axis = std::abs(z) >= std::abs(x) && std::abs(z) >= std::abs(y) ? 2 : std::abs(y) >= std::abs(x);
    const int face = 2 * axis + (at[axis] < 0);
    const float major = std::abs(at[axis]), s[] = {-z, z, x, x, x, -x}, t[] = {-y, -y, z, -z, -y, -y};
    at[0] = (s[face] / major + 1) / 2, at[1] = (t[face] / major + 1) / 2;
    return face;
}

struct Request {
    int site, axes, channels;
    float at[3];
    long slice;
};

// A texel with no weight is not read.
Words filtered(const Sampled &texture, const Image &image, const Request &request) {
    const Sampler &sampler = texture.sampler;
    Taps along[3] = {{}, {}, {{request.slice}}};
    for (int axis = 0; axis < request.axes; ++axis)
        along[axis] =
            taps(sampler, image, axis, in_texels(sampler, image, axis, request.at[axis]), sampler.interpolates);
    if (!sampler.interpolates)
        return read(request.site, texture, image, {along[0].index[0], along[1].index[0], along[2].index[0]}, 0,
                    request.channels);
    float sums[4] = {-0.0f, -0.0f, -0.0f, -0.0f};
    for (int corner = 0; corner < 1 << request.axes; ++corner) {
        Place at;
        float weight = 1;
        for (int axis = 0; axis < 3; ++axis) {
            const bool is_second = corner >> axis & 1;
            at[axis] = along[axis].index[is_second], weight *= is_second ? along[axis].weight : 1 - along[axis].weight;
        }
        if (weight == 0) continue;
        const Words words = read(request.site, texture, image, at, 0, request.channels);
        for (int channel = 0; channel < request.channels; ++channel)
            sums[channel] = std::fma(weight, real(words[channel]), sums[channel]);
    }
    return __builtin_bit_cast(Words, sums);
}

Words at_level(const Sampled &texture, const Request &request, float wanted) {
    const Sampler &sampler = texture.sampler;
    const float limited = std::fmin(std::fmax(wanted + sampler.level_bias, sampler.least_level), sampler.most_level);
    const long fixed = std::lrint(std::clamp<float>(limited, 0, texture.levels.size() - 1) * 256);
    if (!sampler.blends_levels || !texture.is_real)
        return filtered(texture, texture.levels[(fixed + 128) >> 8], request);
    Words words = filtered(texture, texture.levels[fixed >> 8], request);
    if (const float weight = (fixed & 255) / 256.0f) {
        const Words smaller = filtered(texture, texture.levels[(fixed >> 8) + 1], request);
        for (int channel = 0; channel < request.channels; ++channel)
            words[channel] = word_of(std::fma(weight, real(smaller[channel]), (1 - weight) * real(words[channel])));
    }
    return words;
}

void require_shape(const Image &image, int shape) {
    const bool wants_layers = (shape & in_layers) == in_layers, wants_cube = (shape & on_cube) == on_cube;
    if ((wants_layers || wants_cube || shape == in_volume) &&
        (wants_layers != bool(image.flags & Image::layered) || wants_cube != bool(image.flags & Image::cubemap)))
        pk_trap("a texture fetch's type (layered, cubemap or 3D) does not match its array's");
}

// Null if the access is to be ignored.
char *in_surface(const Image &image, Place at, int mode, int bytes) {
    if (at[0] % bytes) pk_trap("a surface's x, which counts bytes, is not a multiple of the element size");
    const Place last = {(long(image.pitch) / bytes - 1) * bytes, long(image.size(1)) - 1, long(image.size(2)) - 1};
    for (int axis = 0; axis < 3; ++axis) {
        if (at[axis] >= 0 && at[axis] <= last[axis]) continue;
        if (mode == trap_outside) pk_trap("a surface is used outside its array");
        if (mode == zero_outside || last[axis] < 0) return nullptr;
        at[axis] = std::clamp(at[axis], 0l, last[axis]);
    }
    return image.at(at[0], at[1], at[2]);
}

// AMD's units convert a word to the format: a float is rounded to a half, and an integer saturates.
uint32_t encoded(const TexelFormat &format, uint32_t word) {
    const int bits = format.bits[0];
    if (bits == 32) return word;
    if (format.kind == TexelFormat::float_kind) return __builtin_bit_cast(uint16_t, _Float16(real(word)));
    if (format.kind == TexelFormat::unsigned_kind) return std::min(word, (1u << bits) - 1);
    return std::clamp(int(word), -(1 << (bits - 1)), (1 << (bits - 1)) - 1);
}

}  // namespace

const Sampled &find_texture(uint64_t handle) {
    if (handle - first_handle >= textures().size())
        pk_trap("a texture or a surface is used that was never created or bound");
    return textures()[handle - first_handle];
}

int create_sampled(unsigned long long *handle, const Image *image, const Sampler &sampler) {
    const auto lock = lock_runtime();
    if (!handle || !image || !image->format.is_valid() || !image->texels || is_plain_host_memory(image->texels))
        return fail(invalid_value);
    const int bits = image->format.bits[0];
    const bool is_real = image->format.kind == TexelFormat::float_kind || (sampler.as_fraction && bits < 32);
    if (sampler.interpolates && !is_real && dialect() == Dialect::cuda) return fail(invalid_filter);
    Sampled &made = textures().emplace_back(
        Sampled{{image, image + image->levels}, sampler, int(8 * image->format.bytes() / bits), bits, is_real});
    made.sampler.interpolates &= is_real;
    made.sampler.normalized |= image->flags & Image::cubemap;
    *handle = first_handle + textures().size() - 1;
    return success;
}

extern "C" {

void pk_texture_fetch(int site, unsigned long long handle, int index, int channels, unsigned *words) {
    const Sampled &texture = find_texture(handle);
    const Image &image = texture.levels[0];
    const Words texel = size_t(index) < image.extent[0] ? read(site, texture, image, {index}, 0, channels) : Words{};
    std::copy_n(texel.begin(), channels, words);
}

void pk_texture_sample(int site, unsigned long long handle, int shape, float x, float y, float z, int layer,
                       float level, int channels, unsigned *words) {
    const Sampled &texture = find_texture(handle);
    const Image &image = texture.levels[0];
    require_shape(image, shape);
    Request request = {site, shape & 3, channels, {x, y, z}};
    const int faces = (shape & on_cube) == on_cube ? 6 : 1;
    request.slice = faces * std::clamp<long>(layer, 0, image.size(2) / faces - 1);
    if (faces > 1) request.slice += onto_face(request.at), request.axes = 2;
    const Words texel =
        texture.levels.size() > 1 ? at_level(texture, request, level) : filtered(texture, image, request);
    std::copy_n(texel.begin(), channels, words);
}

// The four texels that a linear filter would blend, anticlockwise from the one with the lesser x and the greater y.
void pk_texture_gather(int site, unsigned long long handle, float x, float y, int channel, bool snaps,
                       unsigned *words) {
    const Sampled &texture = find_texture(handle);
    const Image &image = texture.levels[0];
    const auto along = [&](int axis, float coordinate) {
        coordinate = in_texels(texture.sampler, image, axis, coordinate);
        return taps(texture.sampler, image, axis,
                    snaps && !texture.sampler.interpolates ? std::floor(coordinate) : coordinate, true);
    };
    const Taps across = along(0, x), down = along(1, y);
    for (const auto [i, j] : {std::pair(0, 1), {1, 1}, {1, 0}, {0, 0}})
        *words++ =
            read(site, texture, image, {across.index[i], down.index[j]}, channel & 3, (channel & 3) + 1)[channel & 3];
}

void pk_surface_read(int site, unsigned long long handle, int x, int y, int z, int mode, int bytes, void *value) {
    const Image &image = find_texture(handle).levels[0];
    char *const at = in_surface(image, {x, y, z}, mode, bytes);
    at ? std::memcpy(value, checked(site, image, at, bytes), bytes) : std::memset(value, 0, bytes);
}

void pk_surface_write(int site, unsigned long long handle, int x, int y, int z, int mode, int bytes,
                      const void *value) {
    const Image &image = find_texture(handle).levels[0];
    if (char *const at = in_surface(image, {x, y, z}, mode, bytes))
        std::memcpy(checked(site, image, at, bytes, value), value, bytes);
}

void pk_texel_read(int site, unsigned long long handle, int x, int y, int z, unsigned *words) {
    const Sampled &surface = find_texture(handle);
    const Image &image = surface.levels[0];
    const long bytes = image.format.bytes();
    const bool is_inside = in_surface(image, {x * bytes, y, z}, zero_outside, bytes);
    std::copy_n((is_inside ? read(site, surface, image, {x, y, z}, 0, 4) : Words{}).begin(), 4, words);
}

void pk_texel_write(int site, unsigned long long handle, int x, int y, int z, const unsigned *words) {
    const Sampled &surface = find_texture(handle);
    const Image &image = surface.levels[0];
    const long bytes = image.format.bytes(), step = surface.bits / 8;
    char texel[sizeof(Words)];
    for (int channel = 0; channel < surface.channels; ++channel) {
        const uint32_t stored = encoded(image.format, words[channel]);
        std::memcpy(texel + channel * step, &stored, step);
    }
    if (char *const at = in_surface(image, {x * bytes, y, z}, zero_outside, bytes))
        std::memcpy(checked(site, image, at, bytes, texel), texel, bytes);
}

int pk_channel_count(unsigned long long handle) { return find_texture(handle).channels; }
int pk_channel_bits(unsigned long long handle) { return find_texture(handle).bits; }
}

}  // namespace pk
