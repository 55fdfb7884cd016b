// Texture sampling, as the "Texture Fetching" appendix of CUDA's programming guide gives it.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <deque>

#include "runtime.h"

namespace pk {
namespace {

enum Mode { wrap, clamp, mirror, border };
enum Kind { signed_kind, unsigned_kind, float_kind };

// Kernels run only while the host holds the runtime's lock, so they may read this without it.
std::deque<Texture> &textures() {
    static auto &all = *new std::deque<Texture>;
    return all;
}

const Texture &find(uint64_t handle) {
    if (handle - 1 >= textures().size()) pk_trap("a texture is read that was never created or bound");
    return textures()[handle - 1];
}

template <class T> double load(const char *at) {
    T value;
    std::memcpy(&value, at, sizeof value);
    return value;
}

double channel_at(const Texture &texture, const char *at) {
    const int bits = texture.bits;
    if (texture.kind == float_kind) return bits == 16 ? load<_Float16>(at) : load<float>(at);
    const bool is_signed = texture.kind == signed_kind;
    const double value = is_signed ? (bits == 8    ? load<int8_t>(at)
                                      : bits == 16 ? load<int16_t>(at)
                                                   : load<int32_t>(at))
                                   : (bits == 8    ? load<uint8_t>(at)
                                      : bits == 16 ? load<uint16_t>(at)
                                                   : load<uint32_t>(at));
    return texture.as_fraction ? std::max(-1.0f, float(value) / float((1ll << (bits - is_signed)) - 1)) : value;
}

// -1 stands for the border. Wrapping and mirroring need normalised coordinates.
long addressed(const Texture &texture, int axis, long index) {
    const long size = texture.size[axis], mode = texture.modes[axis];
    if (mode == border) return index >= 0 && index < size ? index : -1;
    if (mode == clamp || !texture.normalized) return std::clamp(index, 0l, size - 1);
    const long period = mode == wrap ? size : 2 * size, within = (index % period + period) % period;
    return within < size ? within : period - 1 - within;
}

double read(const Texture &texture, long x, long y, int channel) {
    if (x < 0 || y < 0) return texture.border[channel];
    return channel_at(texture,
                      texture.texels + y * texture.pitch + (x * texture.channels + channel) * (texture.bits / 8));
}

struct Taps {
    long low, high;
    float weight;
};

Taps taps(const Texture &texture, int axis, float coordinate) {
    if (texture.normalized) coordinate *= texture.size[axis];
    if (texture.interpolates) coordinate -= 0.5f;
    const float below = std::floor(std::clamp(coordinate == coordinate ? coordinate : 0.0f, -1e9f, 1e9f));
    // The hardware keeps eight bits of the fraction.
    const float weight = texture.interpolates ? std::rint((coordinate - below) * 256) / 256 : 0;
    return {addressed(texture, axis, long(below)), addressed(texture, axis, long(below) + 1), weight};
}

}  // namespace

int create_texture(unsigned long long *handle, const Texture &texture) {
    const auto lock = lock_runtime();
    if (!handle || is_plain_host_memory(texture.texels) || !texture.texels) return fail(invalid_value);
    textures().push_back(texture);
    *handle = textures().size();
    return success;
}

extern "C" void pk_fetch(uint64_t handle, int index, double *channels) {
    const Texture &texture = find(handle);
    for (int channel = 0; channel < 4; ++channel)
        channels[channel] =
            channel < texture.channels && index >= 0 && index < texture.size[0] ? read(texture, index, 0, channel) : 0;
}

extern "C" void pk_sample(uint64_t handle, int dimensions, float x, float y, double *channels) {
    const Texture &texture = find(handle);
    const Taps across = taps(texture, 0, x), down = dimensions == 2 ? taps(texture, 1, y) : Taps{0, 0, 0};
    std::fill_n(channels, 4, 0.0);
    for (int channel = 0; channel < texture.channels; ++channel) {
        const auto row = [&](long at) {
            return (1 - across.weight) * float(read(texture, across.low, at, channel)) +
                   across.weight * float(read(texture, across.high, at, channel));
        };
        channels[channel] = texture.interpolates ? (1 - down.weight) * row(down.low) + down.weight * row(down.high)
                                                 : read(texture, across.low, down.low, channel);
    }
}

// As AMD's texture units give it: each channel as the bits of a float or of an integer. No dimensions means an index.
extern "C" void pk_texel_words(uint64_t handle, int dimensions, uint32_t x, uint32_t y, uint32_t *words) {
    double channels[4];
    if (dimensions)
        pk_sample(handle, dimensions, __builtin_bit_cast(float, x), __builtin_bit_cast(float, y), channels);
    else
        pk_fetch(handle, x, channels);
    const bool is_real = find(handle).kind == float_kind || find(handle).as_fraction;
    for (const double channel : channels)
        *words++ = is_real ? __builtin_bit_cast(uint32_t, float(channel)) : int64_t(channel);
}

}  // namespace pk
