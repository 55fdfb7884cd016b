// Sampling in software, for both targets, by the rules of CUDA's programming guide. See arrays.h.

//: texture_reference
// A texture at file scope. It lives in memory that both sides reach, where the host binds it and kernels read it.
template <class Texel, int = 1, @READING mode = @STORED> struct texture_reference {
    static constexpr int count = sizeof(Texel) / sizeof(typename channel_of<Texel>::type);
    using result = std::conditional_t<mode == @STORED, Texel, std::conditional_t<count == 1, float, std::conditional_t<count == 2, float2, float4>>>;
    int normalized = 0;
    @FILTERING filterMode = @POINT;
    @ADDRESSING addressMode[3] = {@CLAMP, @CLAMP, @CLAMP};
    @FORMAT channelDesc = format_of<Texel>();
    texture_object bound = 0;
    @STATUS bind(size_t *offset, texel_array texels) {
        if (offset) *offset = 0;
        return rebind(bound, texels, {{addressMode[0], addressMode[1], addressMode[2]}, filterMode, mode, 0, {}, normalized});
    }
    @STATUS bind(size_t *offset, const void *memory, @FORMAT format, size_t bytes = ~0u) { return bind(offset, linear_texels(memory, format, bytes)); }
    @STATUS bind(size_t *offset, const void *memory, size_t bytes = ~0u) { return bind(offset, memory, channelDesc, bytes); }
};

//: texel_of
// Makes a texel of a word for each channel, which holds an integer or the bits of a float.
template <class Texel, class Words> PORTABLE Texel texel_of(Words word) {
    using Channel = typename channel_of<Texel>::type;
    Channel channels[sizeof(Texel) / sizeof(Channel)];
    for (int c = 0; c < int(sizeof(Texel) / sizeof(Channel)); ++c)
        channels[c] = Channel(__builtin_bit_cast(std::conditional_t<std::is_integral_v<Channel>, unsigned, float>, word(c)));
    Texel texel;
    return __builtin_memcpy((void *)&texel, channels, sizeof texel), texel;
}

//: half_value
// The float that these sixteen bits stand for.
PORTABLE inline float half_value(unsigned bits) {
    const unsigned sign = bits >> 15 << 31, exponent = bits >> 10 & 31, fraction = bits & 1023;
    if (exponent == 0) return (sign ? -0x1p-24f : 0x1p-24f) * float(fraction);
    return __builtin_bit_cast(float, sign | (exponent == 31 ? 255 : exponent + 112) << 23 | fraction << 13);
}

//: channel_word
// One channel of a texel, as an integer or the bits of a float. A null texel is the border.
PORTABLE inline unsigned channel_word(const texture_object &from, const char *texel, int channel) {
    const int bits = from.texels.desc.x;
    const bool holds_floats = from.texels.desc.f == @FLOAT, as_fraction = from.how.readMode != @STORED && bits < 32;
    const auto word = [](float value) { return __builtin_bit_cast(unsigned, value); };
    if (channel * bits >= 8 * from.texels.texel_bytes()) return 0;
    if (!texel) return holds_floats || as_fraction ? word(from.how.borderColor[channel]) : unsigned((long long)from.how.borderColor[channel]);
    if (bits == 32) return reinterpret_cast<const unsigned *>(texel)[channel];
    int value = bits == 8 ? (unsigned char)texel[channel] : reinterpret_cast<const unsigned short *>(texel)[channel];
    if (holds_floats) return word(half_value(value));  //? half-texels
    const int most = (1 << (bits - (from.texels.desc.f == @SIGNED))) - 1;
    if (value > most) value -= 1 << bits;
    if (!as_fraction) return value;
    const float fraction = value < -most ? -1.0f : float(value) / float(most);
    if (from.how.sRGB && most == 255 && channel < 3)  //? sRGB
        return word(fraction > 0.04045f ? @MATH::pow((fraction + 0.055f) / 1.055f, 2.4f) : fraction / 12.92f);  //? sRGB
    return word(fraction);
}

//: texel_pair locate_texels texel_address
#include <cmath>
// The two texels on either side of a coordinate, and the weight of the second. A negative index stands for the border.
struct texel_pair { int index[2]; float weight; };
PORTABLE inline texel_pair locate_texels(const @SAMPLER &how, int axis, int size, float at, bool between) {
    const @ADDRESSING mode = how.addressMode[axis];
    const bool repeats = how.normalizedCoords && mode != @CLAMP && mode != @BORDER;
    if (repeats) at -= 2 * @MATH::trunc(at / 2);
    if (how.normalizedCoords) at *= float(size);
    at = at == at ? @MATH::fmin(@MATH::fmax(at, -4e6f), 4e6f) : 0.0f;
    const int fixed = between ? int(@MATH::rint(at * 256)) - 128 : int(@MATH::floor(at)) * 256;  // NVIDIA's units keep eight bits of a fraction
    const auto inside = [&](int index) {
        if (unsigned(index) < unsigned(size)) return index;
        if (!repeats) return mode == @BORDER ? -1 : index < 0 ? 0 : size - 1;
        const int within = (index + 4 * size) % (2 * size);
        return within < size ? within : mode == @WRAP ? within - size : 2 * size - 1 - within;
    };
    return {{inside(fixed >> 8), inside((fixed >> 8) + 1)}, float(fixed & 255) / 256};
}
PORTABLE inline const char *texel_address(const texel_array &texels, int x, int y, int z) {
    return (x | y | z) < 0 ? nullptr : texels.at(size_t(x) * texels.texel_bytes(), y, z);
}

//: sample_texture
// Samples one slice along its first `axes`, or a whole volume. Only floats are blended.
template <class Texel, int axes> PORTABLE Texel sample_texture(const texture_object &from, float x, float y, float z, int slice) {
    const bool blends = from.how.filterMode != @POINT && std::is_floating_point_v<typename channel_of<Texel>::type>;
    const float at[] = {x, y, z};
    texel_pair pairs[] = {{}, {}, {{slice}}};
    for (int axis = 0; axis < axes; ++axis) pairs[axis] = locate_texels(from.how, axis, from.texels.size(axis), at[axis], blends);
    return texel_of<Texel>([&](int channel) {
        float sum = -0.0f;
        for (int corner = 0; corner < 1 << axes; ++corner) {
            const int i = corner & 1, j = corner >> 1 & 1, k = corner >> 2;
            const auto share = [&](int axis, int side) { return side ? pairs[axis].weight : 1 - pairs[axis].weight; };
            const float weight = share(0, i) * share(1, j) * share(2, k);
            if (weight == 0) continue;
            const unsigned word = channel_word(from, texel_address(from.texels, pairs[0].index[i], pairs[1].index[j], pairs[2].index[k]), channel);
            if (!blends) return word;
            sum = @MATH::fma(weight, __builtin_bit_cast(float, word), sum);
        }
        return __builtin_bit_cast(unsigned, sum);
    });
}

//: sample_levels
// Samples the nearest level of a mipmap, or blends the two on either side.
template <class Texel, int axes> PORTABLE Texel sample_levels(const texture_object &from, float x, float y, float z, int slice, float level) {
    return sample_texture<Texel, axes>(from, x, y, z, slice);  //? !mipmaps
    const auto &how = from.how;  //? mipmaps
    level = @MATH::fmin(@MATH::fmax(level + how.mipmapLevelBias, how.minMipmapLevelClamp), how.maxMipmapLevelClamp);  //? mipmaps
    const int fixed = int(@MATH::rint(@MATH::fmax(@MATH::fmin(level, from.texels.levels - 1.0f), 0.0f) * 256));  //? mipmaps
    const bool blends = how.mipmapFilterMode != @POINT && std::is_floating_point_v<typename channel_of<Texel>::type> && fixed % 256;  //? mipmaps
    Texel found[2];  //? mipmaps
    for (int step = 0; step <= blends; ++step) {  //? mipmaps
        texture_object one = from;  //? mipmaps
        one.texels = from.texels.level(blends ? fixed / 256 + step : (fixed + 128) / 256);  //? mipmaps
        found[step] = sample_texture<Texel, axes>(one, x, y, z, slice);  //? mipmaps
    }  //? mipmaps
    if (!blends) return found[0];  //? mipmaps
    return texel_of<Texel>([&, weight = float(fixed % 256) / 256](int channel) {  //? mipmaps
        const auto of = [&](int step) { return float(reinterpret_cast<typename channel_of<Texel>::type *>(found + step)[channel]); };  //? mipmaps
        return __builtin_bit_cast(unsigned, @MATH::fma(weight, of(1), (1 - weight) * of(0)));  //? mipmaps
    });  //? mipmaps
}

//: layer_slice
// The first slice of a layer, or of the nearest one that there is.
PORTABLE inline int layer_slice(const texture_object &from, int layer, int faces = 1) {
    const int last = from.texels.size(2) / faces - 1;
    return faces * (layer < 0 ? 0 : layer < last ? layer : last);
}

//: sample_cube
// Samples the face that a direction points at.
template <class Texel> PORTABLE Texel sample_cube(texture_object from, float x, float y, float z, int layer, float level) {
    const float along_x = @MATH::fabs(x), along_y = @MATH::fabs(y), along_z = @MATH::fabs(z);
    struct { int face; float major, s, t; } on = {x < 0, along_x, x < 0 ? z : -z, -y};
    if (along_y >= on.major) on = {2 + (y < 0), along_y, x, y < 0 ? -z : z};
    if (along_z >= on.major) on = {4 + (z < 0), along_z, z < 0 ? -x : x, -y};
    from.how.normalizedCoords = 1;
    return sample_levels<Texel, 2>(from, (on.s / on.major + 1) / 2, (on.t / on.major + 1) / 2, 0, layer_slice(from, layer, 6) + on.face, level);
}
