// What textures.cpp and texture_lanes.cpp share.
#pragma once

#define PK_TEXTURE_UNIT
#include "pk/images.h"
#include "pk/texture_units.h"
#include "runtime.h"

namespace pk {

enum AddressMode { wrap, clamp, mirror, border };

struct Sampled {
    std::vector<Image> levels;
    Sampler sampler;
    int channels, bits;
    bool is_real;  // whether its words are floats
};
const Sampled &find_texture(uint64_t handle);

}  // namespace pk
