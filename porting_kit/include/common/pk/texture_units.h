// What kernels ask of engine/runtime/textures.cpp. A channel comes as a word: the bits of a float or of an integer.
#pragma once

#ifndef PK_TEXTURE_UNIT
#define PK_TEXTURE_UNIT __attribute__((device))
#endif

namespace pk {
// The checked build gives each call a site of its own in place of this; see engine/instrumentation.py.
constexpr int no_site = -1;
// A fetch's coordinates. CUDA's cudaTextureType constants have these values.
enum TextureShape { in_line = 1, in_plane = 2, in_volume = 3, on_cube = 0x0C, in_layers = 0xF0 };
enum BoundaryMode { zero_outside, clamp_outside, trap_outside };
}  // namespace pk

extern "C" {
PK_TEXTURE_UNIT void pk_texture_fetch(int site, unsigned long long texture, int index, int channels, unsigned *words);
PK_TEXTURE_UNIT void pk_texture_sample(int site, unsigned long long texture, int shape, float x, float y, float z,
                                       int layer, float level, int channels, unsigned *words);
// With `snaps`, as AMD's library does it: under a point filter the coordinates are first rounded down.
PK_TEXTURE_UNIT void pk_texture_gather(int site, unsigned long long texture, float x, float y, int channel, bool snaps,
                                       unsigned *words);

// As NVIDIA's GPUs use a surface: x counts bytes, and nothing is converted.
PK_TEXTURE_UNIT void pk_surface_read(int site, unsigned long long surface, int x, int y, int z, int mode, int bytes,
                                     void *value);
PK_TEXTURE_UNIT void pk_surface_write(int site, unsigned long long surface, int x, int y, int z, int mode, int bytes,
                                      const void *value);
// As AMD's do: x counts texels, each of which is four words.
PK_TEXTURE_UNIT void pk_texel_read(int site, unsigned long long surface, int x, int y, int z, unsigned *words);
PK_TEXTURE_UNIT void pk_texel_write(int site, unsigned long long surface, int x, int y, int z, const unsigned *words);
PK_TEXTURE_UNIT int pk_channel_count(unsigned long long surface);
PK_TEXTURE_UNIT int pk_channel_bits(unsigned long long surface);
}
