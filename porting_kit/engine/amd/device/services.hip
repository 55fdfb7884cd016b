// What a kernel asks of the host or of the texture units. See ../../runtime/printf.cpp and textures.cpp.
#include "engine.h"

using Float2 = float __attribute__((ext_vector_type(2)));
using Float4 = float __attribute__((ext_vector_type(4)));
using Image = __attribute__((address_space(4))) u32 *;  // only ever a handle

extern "C" {
DEVICE u64 pk_begin_message();
DEVICE void pk_append_word(u64 message, u64 word);
DEVICE u64 pk_print_message(u64 message);
DEVICE void pk_texel_words(u64 handle, int dimensions, u32 x, u32 y, void *words);
}

LIBRARY u64 __ockl_printf_begin(u64) { return pk_begin_message(); }
LIBRARY u64 __ockl_printf_append_string_n(u64 message, const char *text, u64, u32 is_last) {
    pk_append_word(message, u64(text));
    return is_last ? pk_print_message(message) : message;
}
// clang passes one argument in each call.
LIBRARY u64 __ockl_printf_append_args(u64 message, u32, u64 word, u64, u64, u64, u64, u64, u64, u32 is_last) {
    pk_append_word(message, word);
    return is_last ? pk_print_message(message) : message;
}

OURS Float4 texel(Image image, int dimensions, u32 x, u32 y) {
    float words[4];
    pk_texel_words(u64(image), dimensions, x, y, words);
    return {words[0], words[1], words[2], words[3]};
}
LIBRARY Float4 __ockl_image_load_1Db(Image image, int index) { return texel(image, 0, index, 0); }
LIBRARY Float4 __ockl_image_sample_1D(Image image, Image, float x) { return texel(image, 1, bits_as<u32>(x), 0); }
LIBRARY Float4 __ockl_image_sample_2D(Image image, Image, Float2 at) {
    return texel(image, 2, bits_as<u32>(float(at.x)), bits_as<u32>(float(at.y)));
}
