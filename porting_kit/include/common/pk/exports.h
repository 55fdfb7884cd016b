// Gives a stand-in's function the symbol that AMD's header declares. The two take their arguments alike.
#pragma once

#include <type_traits>

template <auto &function, class = std::decay_t<decltype(function)>> struct Exported;
template <auto &function, class Result, class... Parameters> struct Exported<function, Result (*)(Parameters...)> {
    static Result call(Parameters... given) { return function(given...); }
};

#define PK_EXPORT_AS(symbol, name)                                               \
    extern "C" void *pk_find_##symbol() { return (void *)Exported<name>::call; } \
    extern "C" void pk_export_##symbol() __asm__(#symbol) __attribute__((ifunc("pk_find_" #symbol)));
#define PK_EXPORT(name) PK_EXPORT_AS(name, name)
