// What a kernel asks of the host. See ../../runtime/printf.cpp.
#include "engine.h"

extern "C" {
DEVICE u64 pk_begin_message();
DEVICE void pk_append_word(u64 message, u64 word);
DEVICE u64 pk_print_message(u64 message);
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
