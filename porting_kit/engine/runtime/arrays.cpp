// The arrays behind textures and surfaces. Each is one allocation of device memory, with no gaps between its rows.
#include <algorithm>
#include <cstring>

#include "pk/images.h"
#include "runtime.h"

namespace pk {
namespace {

constexpr int invalid_channels = 20;

// By the address of their first level.
std::map<const Image *, std::vector<Image>, std::less<>> &arrays() {
    static auto &all = *new std::map<const Image *, std::vector<Image>, std::less<>>;
    return all;
}

bool has_valid_extent(const Image &shape) {
    const auto [width, height, depth] = shape.extent;
    const bool is_layered = shape.flags & Image::layered;
    if (!width || shape.flags > (Image::layered | Image::for_surfaces | Image::cubemap | Image::for_gather))
        return false;
    if (shape.flags & Image::for_gather) return height && !depth;
    if (shape.flags & Image::cubemap) return width == height && (is_layered ? depth && depth % 6 == 0 : depth == 6);
    return is_layered ? depth : height || !depth;
}

// The levels end with a single texel, however many are asked for. Layers and faces are as many in each.
std::vector<Image> levels_of(Image shape) {
    const int axes = shape.flags & (Image::layered | Image::cubemap) ? 2 : 3;
    const unsigned wanted = shape.levels;
    std::vector<Image> levels;
    for (bool is_last = false; !is_last;) {
        shape.pitch = shape.extent[0] * shape.format.bytes(), shape.levels = 1;
        levels.push_back(shape);
        is_last = levels.size() >= wanted || *std::max_element(shape.extent, shape.extent + axes) == 1;
        for (int axis = 0; axis < axes; ++axis) shape.extent[axis] /= shape.extent[axis] > 1 ? 2 : 1;
    }
    levels.front().levels = levels.size();
    return levels;
}

size_t bytes_of(const Image &image) { return image.pitch * image.size(1) * image.size(2); }

// No pointer to the texels is ever declared or passed, so only this tells a comparison what they are.
void note_channel_type(const Image &image) {
    if (!record::recording()) return;
    const int bits = image.format.bits[0], kind = image.format.kind;
    const std::string integer = bits == 8 ? "char" : bits == 16 ? "short" : "int";
    const std::string name = kind == TexelFormat::float_kind      ? (bits == 16 ? "__half" : "float")
                             : kind == TexelFormat::unsigned_kind ? "unsigned " + integer
                                                                  : integer;
    record::Entry("type").number("allocation", record::place_of(image.texels)->allocation).text("name", name);
}

int give_handle(void *handle, const Image *image) { return std::memcpy(handle, &image, sizeof image), success; }

// Makes plain memory of a side that is an array. A `height` of 0 stands for a run of bytes.
int resolve(Window &side, size_t width, size_t height) {
    if (!side.is_array) return success;
    const Image *image = find_array(side.memory);
    if (!image) return fail(invalid_handle);
    const bool fits = height ? side.x + width <= image->pitch && side.y + height <= image->size(1)
                             : side.y * image->pitch + side.x + width <= image->pitch * image->size(1);
    side = {image->at(side.x, side.y, 0), image->pitch};
    return fits ? success : refuse_copy_outside_array();
}

}  // namespace

bool TexelFormat::is_valid() const {
    const bool is_known = kind == float_kind ? bits[0] == 16 || bits[0] == 32
                                             : kind < float_kind && (bits[0] == 8 || bits[0] == 16 || bits[0] == 32);
    const int channels = std::count(bits, bits + 4, bits[0]);
    return is_known && channels != 3 && std::all_of(bits + channels, bits + 4, [](int own) { return own == 0; });
}

// From MI300 on, AMD Instinct has none.
bool has_texture_units() { return !target() || target()->major != 9 || target()->minor < 4; }

int create_array(void *handle, Image shape) {
    const auto lock = lock_runtime();
    if (!handle || !has_valid_extent(shape)) return fail(invalid_value);
    if (!shape.format.is_valid()) return fail(dialect() == Dialect::cuda ? invalid_channels : invalid_value);
    std::vector<Image> levels = levels_of(shape);
    size_t bytes = 0;
    for (const Image &level : levels) bytes += bytes_of(level);
    char *texels;
    if (const int error = allocate(reinterpret_cast<void **>(&texels), bytes, Space::device)) return error;
    for (Image &level : levels) level.texels = texels, texels += bytes_of(level);
    const Image *first = levels.data();
    note_channel_type(*first);
    arrays()[first] = std::move(levels);
    return give_handle(handle, first);
}

int destroy_array(const void *array) {
    const auto lock = lock_runtime();
    const auto found = arrays().find(static_cast<const Image *>(array));
    if (found == arrays().end()) return fail(invalid_value);
    const int error = release(found->first->texels, false);
    arrays().erase(found);
    return error;
}

const Image *find_array(const void *array) {
    const auto lock = lock_runtime();
    const auto image = static_cast<const Image *>(array);
    const auto after = arrays().upper_bound(image);
    if (after == arrays().begin()) return nullptr;
    const auto &levels = std::prev(after)->second;
    return std::any_of(levels.begin(), levels.end(), [=](const Image &level) { return &level == image; }) ? image
                                                                                                          : nullptr;
}

int array_level(void *handle, const void *array, unsigned level) {
    const Image *first = find_array(array);
    return handle && first && level < first->levels ? give_handle(handle, first + level) : fail(invalid_value);
}

int refuse_copy_outside_array() { return refuse(invalid_value, "out-of-bounds", "a copy reaches outside its array"); }

int copy_window(Window to, Window from, size_t width, size_t height, int kind, Stream *stream, bool async) {
    for (Window *side : {&to, &from})
        if (const int error = height ? resolve(*side, width, height) : success) return error;
    return copy(const_cast<void *>(to.memory), from.memory, {width, height, to.pitch, from.pitch}, kind, stream, async);
}

int copy_run(Window to, Window from, size_t bytes, int kind) {
    for (Window *side : {&to, &from})
        if (const int error = resolve(*side, bytes, 0)) return error;
    return copy(const_cast<void *>(to.memory), from.memory, {bytes, 1, bytes, bytes}, kind, nullptr, false);
}

}  // namespace pk
