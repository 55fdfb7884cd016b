// Textures, sampled in software: SYCL's images take only four channels, and many devices have none.

//: channel_kind signed_channels unsigned_channels float_channels channel_format channel_of format_of
// The bits in each channel of a texel.
enum channel_kind { signed_channels, unsigned_channels, float_channels };
struct channel_format {
    int x, y, z, w;
    channel_kind f;
    size_t bytes() const { return (x + y + z + w) / 8; }
};
template <class Texel, class = void> struct channel_of { using type = Texel; };
template <class Texel> struct channel_of<Texel, std::void_t<decltype(Texel::x)>> { using type = decltype(Texel::x); };
inline channel_format format_of(int x, int y, int z, int w, channel_kind kind) { return {x, y, z, w, kind}; }
template <class Texel, class Channel = typename channel_of<Texel>::type> channel_format format_of() {
    constexpr int bits = 8 * sizeof(Channel), count = sizeof(Texel) / sizeof(Channel);
    const channel_kind kind = std::is_floating_point_v<Channel> ? float_channels : channel_kind(std::is_unsigned_v<Channel>);
    return {bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 3 ? bits : 0, kind};
}

//: texel_array texel_array_t
// Rows of texels in device memory.
struct texel_array {
    void *devPtr;
    channel_format desc;
    size_t width, height, pitchInBytes;
    char *at(size_t byte, size_t row) const { return static_cast<char *>(devPtr) + row * pitchInBytes + byte; }
};
using texel_array_t = texel_array *;

//: allocate_array
// An array is plain device memory here.
inline texel_array *allocate_array(const channel_format *format, size_t width, size_t height = 0, unsigned = 0) {
    const size_t pitch = width * format->bytes(), rows = height ? height : 1;
    return new texel_array{sycl::malloc_device(pitch * rows, q), *format, width, rows, pitch};  //? !checks-status
    return new texel_array{checked_malloc_device(pitch * rows, q), *format, width, rows, pitch};  //? checks-status
}

//: free_array
// Frees an array's texels, once nothing can be reading them.
inline void free_array(texel_array *array) {
    if (array) wait_and_free(array->devPtr);
    delete array;
}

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
};

//: resource_desc resource_kind array_resource linear_resource pitched_resource
// The memory that a texture reads.
enum resource_kind { array_resource, linear_resource = 2, pitched_resource };
struct resource_desc {
    resource_kind resType;
    union {
        struct { texel_array *array; } array;
        struct { void *devPtr; channel_format desc; size_t sizeInBytes; } linear;
        texel_array pitch2D;
    } res;
};

//: texture_object
// A texture that is sampled in software, by CUDA's rules. Kernels take it by value.
struct texture_object {
    texel_array texels{};
    sampler_desc how{};
    texture_object(std::nullptr_t = nullptr) {}
    texture_object(int) {}
    texture_object(long) {}
    texture_object(texel_array texels, sampler_desc how) : texels(texels), how(how) {}
    // A negative index stands for the border.
    template <class Result> Result read(long x, long y, int channel) const {
        if (x < 0 || y < 0) return Result(how.borderColor[channel]);
        const int bits = texels.desc.x;
        if (channel * bits >= 8 * int(texels.desc.bytes())) return 0;
        const void *at = texels.at(x * texels.desc.bytes() + channel * bits / 8, y);
        if (texels.desc.f == float_channels) return Result(bits == 16 ? float(*(const sycl::half *)at) : *(const float *)at);
        const bool is_signed = texels.desc.f == signed_channels;
        const int64_t raw = bits == 8 ? *(const uint8_t *)at : bits == 16 ? *(const uint16_t *)at : *(const uint32_t *)at;
        const int64_t value = is_signed && raw >> (bits - 1) ? raw - (int64_t(1) << bits) : raw;
        if (how.readMode == read_as_stored) return Result(value);
        return Result(sycl::fmax(-1.0f, float(value) / float((int64_t(1) << (bits - is_signed)) - 1)));
    }
    long address(int axis, long index) const {
        const long size = axis ? texels.height : texels.width, mode = how.addressMode[axis];
        if (mode == border_address) return index < size ? index : -1;
        if (mode == clamp_address || !how.normalizedCoords) return index < 0 ? 0 : index < size ? index : size - 1;
        const long period = mode == wrap_address ? size : 2 * size, within = (index % period + period) % period;
        return within < size ? within : period - 1 - within;
    }
    struct taps { long low, high; float weight; };
    taps locate(int axis, float at) const {
        if (how.normalizedCoords) at *= axis ? texels.height : texels.width;
        if (how.filterMode == linear_filter) at -= 0.5f;
        const float below = sycl::floor(sycl::clamp(at == at ? at : 0.0f, -1e9f, 1e9f));
        // NVIDIA's hardware keeps eight bits of the fraction.
        return {address(axis, long(below)), address(axis, long(below) + 1), sycl::rint((at - below) * 256) / 256};
    }
    template <class Texel> Texel sample(taps across, taps down, bool blend) const {
        using Channel = typename channel_of<Texel>::type;
        struct { Channel channels[sizeof(Texel) / sizeof(Channel)]; } result;
        for (int c = 0; c < int(sizeof(Texel) / sizeof(Channel)); ++c) {
            const auto row = [&](long y) {
                return (1 - across.weight) * read<float>(across.low, y, c) + across.weight * read<float>(across.high, y, c);
            };
            result.channels[c] = blend ? Channel((1 - down.weight) * row(down.low) + down.weight * row(down.high))
                                       : read<Channel>(across.low, down.low, c);
        }
        return sycl::bit_cast<Texel>(result);
    }
};

//: make_texture
// A texture over an array, a stretch of memory, or padded rows.
inline texture_object make_texture(const resource_desc *resource, const sampler_desc *how) {
    if (resource->resType == array_resource) return {*resource->res.array.array, *how};
    if (resource->resType == pitched_resource) return {resource->res.pitch2D, *how};
    const auto &linear = resource->res.linear;
    return {{linear.devPtr, linear.desc, linear.sizeInBytes / linear.desc.bytes(), 1, 0}, *how};
}

//: texture_reference
// A texture at file scope. It lives in shared memory, where the host binds it and kernels read it.
template <class Texel, int = 1, read_mode mode = read_as_stored> struct texture_reference {
    static constexpr int count = sizeof(Texel) / sizeof(typename channel_of<Texel>::type);
    using result = std::conditional_t<mode == read_as_stored, Texel, std::conditional_t<count == 1, float, std::conditional_t<count == 2, float2, float4>>>;
    int normalized = 0;
    filter_mode filterMode = point_filter;
    address_mode addressMode[3] = {clamp_address, clamp_address, clamp_address};
    channel_format channelDesc = format_of<Texel>();
    texture_object bound;
    void bind(size_t *offset, texel_array texels) {
        q.wait();  //? !has-streams
        wait_for_all_queues();  //? has-streams
        if (offset) *offset = 0;
        bound = {texels, {{addressMode[0], addressMode[1]}, filterMode, mode, 0, {}, normalized}};
    }
    void bind(size_t *offset, void *memory, channel_format format, size_t bytes = UINT32_MAX) {
        bind(offset, {memory, format, bytes / format.bytes(), 1, 0});
    }
    void bind(size_t *offset, void *memory, size_t bytes = UINT32_MAX) { bind(offset, memory, channelDesc, bytes); }
};

//: tex1Dfetch
// The texel at an index, or zero outside the texture.
template <class Texel> Texel tex1Dfetch(const texture_object &from, int index) {
    return size_t(index) < from.texels.width ? from.sample<Texel>({index}, {}, false) : Texel{};
}
template <class Reference> typename Reference::result tex1Dfetch(const Reference &from, int index) { return tex1Dfetch<typename Reference::result>(from.bound, index); }  //? texture

//: tex1D
// Samples a texture at a coordinate.
template <class Texel> Texel tex1D(const texture_object &from, float x) {
    return from.sample<Texel>(from.locate(0, x), {}, from.how.filterMode == linear_filter);
}
template <class Reference> typename Reference::result tex1D(const Reference &from, float x) { return tex1D<typename Reference::result>(from.bound, x); }  //? texture

//: tex2D
// Samples a texture at two coordinates.
template <class Texel> Texel tex2D(const texture_object &from, float x, float y) {
    return from.sample<Texel>(from.locate(0, x), from.locate(1, y), from.how.filterMode == linear_filter);
}
template <class Reference> typename Reference::result tex2D(const Reference &from, float x, float y) { return tex2D<typename Reference::result>(from.bound, x, y); }  //? texture
