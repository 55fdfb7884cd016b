// Samples a texture for a whole group of lanes. The common formats and modes go as vectors, to the bits that
// textures.cpp gives, and the rest goes there lane by lane.
#include <cstring>

#include "textures.h"

namespace pk {
namespace {

constexpr int at_once = 16;
template <class T> using Lanes = T __attribute__((ext_vector_type(at_once)));
using Floats = Lanes<float>;
using Integers = Lanes<int>;

#define IN_EACH_CLONE [[gnu::always_inline]] inline

struct Arguments {
    const float *at[3];
    unsigned *const *words;
    unsigned mask;
    int axes, channels;
};

IN_EACH_CLONE bool any(const Integers &tests) { return __builtin_reduce_or(tests); }

struct Taps {
    Integers offsets[2];  // in bytes
    Floats weight;        // of the second
};

// False if a lane needs more than clamping.
IN_EACH_CLONE bool find_taps(const Sampled &texture, int axis, const Arguments &given, const Integers &active,
                             Taps &taps) {
    const Sampler &sampler = texture.sampler;
    const Image &image = texture.levels[0];
    const int size = image.size(axis), mode = sampler.modes[axis];
    Floats at;
    std::memcpy(&at, given.at[axis], sizeof at);
    at = active ? at : Floats(0.5f);
    if (sampler.normalized && any(!(__builtin_elementwise_abs(at) < 2))) return false;
    if (sampler.normalized) at *= float(size);
    if (any(!(__builtin_elementwise_abs(at) < 1 << 22))) return false;
    // 128 is even, so taking it off after the rounding changes no tie.
    const Integers fixed = sampler.interpolates
                               ? __builtin_convertvector(__builtin_elementwise_rint(at * 256), Integers) - 128
                               : __builtin_convertvector(__builtin_elementwise_floor(at), Integers) * 256;
    const Integers first = fixed >> 8, second = first + ((fixed & 255) != 0 ? Integers(1) : Integers(0));
    const bool clamps = mode == clamp || (mode != border && !sampler.normalized);
    if (!clamps && any(active & (first < 0 | second >= size))) return false;
    const int step = axis == 0 ? texture.channels * texture.bits / 8 : image.pitch * (axis == 1 ? 1 : image.size(1));
    for (const int side : {0, 1}) {
        const Integers index = __builtin_elementwise_max(side ? second : first, Integers(0));
        taps.offsets[side] = __builtin_elementwise_min(index, Integers(size - 1)) * step;
    }
    return taps.weight = __builtin_convertvector(fixed & 255, Floats) * (1.0f / 256), true;
}

template <class T> IN_EACH_CLONE void gather(const char *start, const Integers &offsets, Integers &values) {
    // Volatile, or each offset would be taken out of its vector, which is slower.
    alignas(Integers) int spilled[at_once];
    std::memcpy(spilled, &offsets, sizeof offsets);
#pragma unroll
    for (int lane = 0; lane < at_once; ++lane) {
        T value;
        std::memcpy(&value, start + static_cast<volatile int &>(spilled[lane]), sizeof value);
        values[lane] = value;
    }
}

IN_EACH_CLONE void read(const Sampled &texture, int channel, const Integers &offsets, Integers &words) {
    const char *const start = texture.levels[0].texels + channel * texture.bits / 8;
    if (texture.bits == 32) return gather<int>(start, offsets, words);
    texture.bits == 8 ? gather<uint8_t>(start, offsets, words) : gather<uint16_t>(start, offsets, words);
    if (texture.is_real)
        words = __builtin_bit_cast(Integers, __builtin_convertvector(words, Floats) / float((1 << texture.bits) - 1));
}

template <int axes> IN_EACH_CLONE bool sample(const Sampled &texture, const Arguments &given) {
    const Integers active =
        (Integers(given.mask) >> Integers{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} & 1) != 0;
    Taps along[axes];
#pragma unroll
    for (int axis = 0; axis < axes; ++axis)
        if (!find_taps(texture, axis, given, active, along[axis])) return false;
    for (int channel = 0; channel < given.channels; ++channel) {
        Integers words = 0;
        Floats sums = -0.0f;
#pragma unroll
        for (int corner = 0; corner < 1 << axes; ++corner) {
            Integers offsets = 0;
            Floats weight = 1;
#pragma unroll
            for (int axis = 0; axis < axes; ++axis) {
                offsets += along[axis].offsets[corner >> axis & 1];
                weight *= corner >> axis & 1 ? along[axis].weight : 1 - along[axis].weight;
            }
            if (channel < texture.channels) read(texture, channel, offsets, words);
            if (!texture.sampler.interpolates) break;
            sums = weight != 0 ? __builtin_elementwise_fma(weight, __builtin_bit_cast(Floats, words), sums) : sums;
        }
        if (texture.sampler.interpolates) words = __builtin_bit_cast(Integers, sums);
        alignas(Integers) int results[at_once];
        std::memcpy(results, &words, sizeof words);
#pragma unroll
        for (int lane = 0; lane < at_once; ++lane)
            if (given.mask >> lane & 1) given.words[lane][channel] = results[lane];
    }
    return true;
}

IN_EACH_CLONE bool sample(const Sampled &texture, const Arguments &given) {
    return given.axes == 2   ? sample<2>(texture, given)
           : given.axes == 1 ? sample<1>(texture, given)
                             : sample<3>(texture, given);
}

[[gnu::target("avx512f,avx512dq,avx512vl,avx512bw,fma")]] bool with_avx512(const Sampled &texture,
                                                                           const Arguments &given) {
    return sample(texture, given);
}
[[gnu::target("avx2,fma")]] bool with_avx2(const Sampled &texture, const Arguments &given) {
    return sample(texture, given);
}
bool with_neither(const Sampled &, const Arguments &) { return false; }

bool is_plain(const Sampled &texture, int shape) {
    const Image &image = texture.levels[0];
    const bool is_unsigned = image.format.kind == TexelFormat::unsigned_kind && !texture.sampler.srgb;
    return shape <= in_volume && texture.levels.size() == 1 && !(image.flags & (Image::layered | Image::cubemap)) &&
           (texture.bits == 32 || is_unsigned) && image.extent[0] &&
           image.pitch * image.size(1) * image.size(2) < INT32_MAX;
}

}  // namespace

// As pk_texture_sample, with one element of each array for each lane. See ../split/lanes.py.
extern "C" void pk_texture_sample_lanes(uint64_t mask, unsigned long long handle, int shape, const float *x,
                                        const float *y, const float *z, const int *layer, const float *level,
                                        int channels, unsigned *const *words) {
    static const auto as_vectors = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw")
                                       ? with_avx512
                                   : __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? with_avx2
                                                                                                     : with_neither;
    const Sampled &texture = find_texture(handle);
    const bool may_be_vectors = is_plain(texture, shape);
    for (int first = 0; first < 64 && mask >> first; first += at_once) {
        const unsigned own = mask >> first & 0xffff;
        if (!own || (may_be_vectors &&
                     as_vectors(texture, {{x + first, y + first, z + first}, words + first, own, shape, channels})))
            continue;
        for (unsigned rest = own; rest; rest &= rest - 1) {
            const int lane = first + __builtin_ctz(rest);
            pk_texture_sample(no_site, handle, shape, x[lane], y[lane], z[lane], layer[lane], level[lane], channels,
                              words[lane]);
        }
    }
}

}  // namespace pk
