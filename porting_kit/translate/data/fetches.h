// CUDA's texture functions, for both targets, over sampling.h.

//: tex1Dfetch
// The texel at an index, or zero outside the texture.
template <class Texel> PORTABLE Texel tex1Dfetch(const texture_object &from, int index) {
    const char *texel = from.texels.at(size_t(index) * from.texels.texel_bytes(), 0);
    return texel_of<Texel>([&](int channel) { return size_t(index) < from.texels.width ? channel_word(from, texel, channel) : 0; });
}
template <class Texel, class... At> PORTABLE void tex1Dfetch(Texel *result, const texture_object &from, At... at) { *result = tex1Dfetch<Texel>(from, at...); }  //? fetches-into
template <class Reference, class... At> PORTABLE typename Reference::result tex1Dfetch(const Reference &from, At... at) { return tex1Dfetch<typename Reference::result>(from.bound, at...); }  //? references

//: tex1D
// Samples a line of texels.
template <class Texel> PORTABLE Texel tex1D(const texture_object &from, float x) {
    return sample_texture<Texel, 1>(from, x, 0, 0, 0);  //? !mipmaps
    return sample_levels<Texel, 1>(from, x, 0, 0, 0, 0);  //? mipmaps
}
template <class Texel, class... At> PORTABLE void tex1D(Texel *result, const texture_object &from, At... at) { *result = tex1D<Texel>(from, at...); }  //? fetches-into
template <class Reference, class... At> PORTABLE typename Reference::result tex1D(const Reference &from, At... at) { return tex1D<typename Reference::result>(from.bound, at...); }  //? references

//: tex1DLod
// Samples a line of texels, at a level of detail.
template <class Texel> PORTABLE Texel tex1DLod(const texture_object &from, float x, float level) {
    return sample_levels<Texel, 1>(from, x, 0, 0, 0, level);
}
template <class Texel, class... At> PORTABLE void tex1DLod(Texel *result, const texture_object &from, At... at) { *result = tex1DLod<Texel>(from, at...); }  //? fetches-into

//: tex2D
// Samples a plane of texels.
template <class Texel> PORTABLE Texel tex2D(const texture_object &from, float x, float y) {
#if defined(__HIP_PLATFORM_AMD__) && !__HIP_NO_IMAGE_SUPPORT  //? units
    if (from.unit) {  //? units
        const uint4 words = tex2D<uint4>(from.unit, x, y);  //? units
        return texel_of<Texel>([&](int channel) -> unsigned { return channel == 0 ? words.x : channel == 1 ? words.y : channel == 2 ? words.z : words.w; });  //? units
    }  //? units
#endif  //? units
    return sample_texture<Texel, 2>(from, x, y, 0, 0);  //? !mipmaps
    return sample_levels<Texel, 2>(from, x, y, 0, 0, 0);  //? mipmaps
}
template <class Texel, class... At> PORTABLE void tex2D(Texel *result, const texture_object &from, At... at) { *result = tex2D<Texel>(from, at...); }  //? fetches-into
template <class Reference, class... At> PORTABLE typename Reference::result tex2D(const Reference &from, At... at) { return tex2D<typename Reference::result>(from.bound, at...); }  //? references

//: tex2DLod
// Samples a plane of texels, at a level of detail.
template <class Texel> PORTABLE Texel tex2DLod(const texture_object &from, float x, float y, float level) {
    return sample_levels<Texel, 2>(from, x, y, 0, 0, level);
}
template <class Texel, class... At> PORTABLE void tex2DLod(Texel *result, const texture_object &from, At... at) { *result = tex2DLod<Texel>(from, at...); }  //? fetches-into

//: tex3D
// Samples a volume of texels.
template <class Texel> PORTABLE Texel tex3D(const texture_object &from, float x, float y, float z) {
    return sample_texture<Texel, 3>(from, x, y, z, 0);  //? !mipmaps
    return sample_levels<Texel, 3>(from, x, y, z, 0, 0);  //? mipmaps
}
template <class Texel, class... At> PORTABLE void tex3D(Texel *result, const texture_object &from, At... at) { *result = tex3D<Texel>(from, at...); }  //? fetches-into
template <class Reference, class... At> PORTABLE typename Reference::result tex3D(const Reference &from, At... at) { return tex3D<typename Reference::result>(from.bound, at...); }  //? references

//: tex3DLod
// Samples a volume of texels, at a level of detail.
template <class Texel> PORTABLE Texel tex3DLod(const texture_object &from, float x, float y, float z, float level) {
    return sample_levels<Texel, 3>(from, x, y, z, 0, level);
}
template <class Texel, class... At> PORTABLE void tex3DLod(Texel *result, const texture_object &from, At... at) { *result = tex3DLod<Texel>(from, at...); }  //? fetches-into

//: tex1DLayered
// Samples one layer, which is a line.
template <class Texel> PORTABLE Texel tex1DLayered(const texture_object &from, float x, int layer) {
    return sample_texture<Texel, 1>(from, x, 0, 0, layer_slice(from, layer));  //? !mipmaps
    return sample_levels<Texel, 1>(from, x, 0, 0, layer_slice(from, layer), 0);  //? mipmaps
}
template <class Texel, class... At> PORTABLE void tex1DLayered(Texel *result, const texture_object &from, At... at) { *result = tex1DLayered<Texel>(from, at...); }  //? fetches-into
template <class Reference, class... At> PORTABLE typename Reference::result tex1DLayered(const Reference &from, At... at) { return tex1DLayered<typename Reference::result>(from.bound, at...); }  //? references

//: tex1DLayeredLod
// Samples one layer, which is a line, at a level of detail.
template <class Texel> PORTABLE Texel tex1DLayeredLod(const texture_object &from, float x, int layer, float level) {
    return sample_levels<Texel, 1>(from, x, 0, 0, layer_slice(from, layer), level);
}
template <class Texel, class... At> PORTABLE void tex1DLayeredLod(Texel *result, const texture_object &from, At... at) { *result = tex1DLayeredLod<Texel>(from, at...); }  //? fetches-into

//: tex2DLayered
// Samples one layer, which is a plane.
template <class Texel> PORTABLE Texel tex2DLayered(const texture_object &from, float x, float y, int layer) {
    return sample_texture<Texel, 2>(from, x, y, 0, layer_slice(from, layer));  //? !mipmaps
    return sample_levels<Texel, 2>(from, x, y, 0, layer_slice(from, layer), 0);  //? mipmaps
}
template <class Texel, class... At> PORTABLE void tex2DLayered(Texel *result, const texture_object &from, At... at) { *result = tex2DLayered<Texel>(from, at...); }  //? fetches-into
template <class Reference, class... At> PORTABLE typename Reference::result tex2DLayered(const Reference &from, At... at) { return tex2DLayered<typename Reference::result>(from.bound, at...); }  //? references

//: tex2DLayeredLod
// Samples one layer, which is a plane, at a level of detail.
template <class Texel> PORTABLE Texel tex2DLayeredLod(const texture_object &from, float x, float y, int layer, float level) {
    return sample_levels<Texel, 2>(from, x, y, 0, layer_slice(from, layer), level);
}
template <class Texel, class... At> PORTABLE void tex2DLayeredLod(Texel *result, const texture_object &from, At... at) { *result = tex2DLayeredLod<Texel>(from, at...); }  //? fetches-into

//: texCubemap
// Samples a cube.
template <class Texel> PORTABLE Texel texCubemap(const texture_object &from, float x, float y, float z) {
    return sample_cube<Texel>(from, x, y, z, 0, 0);
}
template <class Texel, class... At> PORTABLE void texCubemap(Texel *result, const texture_object &from, At... at) { *result = texCubemap<Texel>(from, at...); }  //? fetches-into
template <class Reference, class... At> PORTABLE typename Reference::result texCubemap(const Reference &from, At... at) { return texCubemap<typename Reference::result>(from.bound, at...); }  //? references

//: texCubemapLod
// Samples a cube, at a level of detail.
template <class Texel> PORTABLE Texel texCubemapLod(const texture_object &from, float x, float y, float z, float level) {
    return sample_cube<Texel>(from, x, y, z, 0, level);
}
template <class Texel, class... At> PORTABLE void texCubemapLod(Texel *result, const texture_object &from, At... at) { *result = texCubemapLod<Texel>(from, at...); }  //? fetches-into

//: texCubemapLayered
// Samples one layer, which is a cube.
template <class Texel> PORTABLE Texel texCubemapLayered(const texture_object &from, float x, float y, float z, int layer) {
    return sample_cube<Texel>(from, x, y, z, layer, 0);
}
template <class Texel, class... At> PORTABLE void texCubemapLayered(Texel *result, const texture_object &from, At... at) { *result = texCubemapLayered<Texel>(from, at...); }  //? fetches-into
template <class Reference, class... At> PORTABLE typename Reference::result texCubemapLayered(const Reference &from, At... at) { return texCubemapLayered<typename Reference::result>(from.bound, at...); }  //? references

//: texCubemapLayeredLod
// Samples one layer, which is a cube, at a level of detail.
template <class Texel> PORTABLE Texel texCubemapLayeredLod(const texture_object &from, float x, float y, float z, int layer, float level) {
    return sample_cube<Texel>(from, x, y, z, layer, level);
}
template <class Texel, class... At> PORTABLE void texCubemapLayeredLod(Texel *result, const texture_object &from, At... at) { *result = texCubemapLayeredLod<Texel>(from, at...); }  //? fetches-into

//: tex2Dgather
// One channel of the four texels that a linear filter would blend, in CUDA's order.
template <class Texel> PORTABLE Texel tex2Dgather(const texture_object &from, float x, float y, int channel = 0) {
    const texel_pair across = locate_texels(from.how, 0, from.texels.size(0), x, true), down = locate_texels(from.how, 1, from.texels.size(1), y, true);
    return texel_of<Texel>([&](int corner) {
        return channel_word(from, texel_address(from.texels, across.index[corner == 1 || corner == 2], down.index[corner < 2], 0), channel);
    });
}
template <class Texel, class... At> PORTABLE void tex2Dgather(Texel *result, const texture_object &from, At... at) { *result = tex2Dgather<Texel>(from, at...); }  //? fetches-into
