// Helpers that both targets share. PORTABLE stands for what makes a function callable in a kernel.

//: combine_plus
// An operation for a tile's reduction or scan.
template <class Type> struct combine_plus { PORTABLE Type operator()(Type a, Type b) const { return a + b; } };

//: combine_less
// An operation for a tile's reduction or scan.
template <class Type> struct combine_less { PORTABLE Type operator()(Type a, Type b) const { return b < a ? b : a; } };

//: combine_greater
// An operation for a tile's reduction or scan.
template <class Type> struct combine_greater { PORTABLE Type operator()(Type a, Type b) const { return a < b ? b : a; } };

//: combine_bit_and
// An operation for a tile's reduction or scan.
template <class Type> struct combine_bit_and { PORTABLE Type operator()(Type a, Type b) const { return a & b; } };

//: combine_bit_or
// An operation for a tile's reduction or scan.
template <class Type> struct combine_bit_or { PORTABLE Type operator()(Type a, Type b) const { return a | b; } };

//: combine_bit_xor
// An operation for a tile's reduction or scan.
template <class Type> struct combine_bit_xor { PORTABLE Type operator()(Type a, Type b) const { return a ^ b; } };

//: tile_memory
// Older NVIDIA GPUs need room for tiles of several warps. The port's tiles have their own.
template <unsigned = 1024> struct tile_memory {};

//: shuffle_in_tile
// ROCm's tiles shuffle only numbers, so a struct goes word by word.
template <class Tile, class Type> PORTABLE Type shuffle_in_tile(const Tile &tile, Type value, int lane) {
    return shuffle_words(value, lane, [&](int word, int from) { return tile.shfl(word, from); });
}

//: scan_tile
// Combines a lane's value with those of the lanes before it.
template <class Tile, class Type, class Operation = combine_plus<Type>>
PORTABLE Type scan_tile(const Tile &tile, Type value, Operation operation = {}) {
    for (unsigned step = 1; step < tile.size(); step *= 2) {  //? !lane-sets
    for (unsigned step = 1; step < warp_lanes || step < tile.size(); step *= 2) {  // as often in each group of a sub-group  //? lane-sets
        const Type before = @SHUFFLEvalue, (tile.thread_rank() - step) % tile.size());
        if (tile.thread_rank() >= step) value = operation(before, value);
    }
    return value;
}

//: reduce_tile
#include <type_traits>  //? uneven-groups
// Combines the values of a tile's lanes, and gives each of them the result.
template <class Tile, class Type, class Operation> PORTABLE Type reduce_tile(const Tile &tile, Type value, Operation operation) {
    // A group of any size has no pairs for a butterfly.  //? uneven-groups
    if constexpr (std::is_same_v<Tile, @UNEVEN>) return @SHUFFLEscan_tile(tile, value, operation), tile.size() - 1);  //? uneven-groups
    for (unsigned bit = tile.size() / 2; bit; bit /= 2) value = operation(value, @SHUFFLEvalue, tile.thread_rank() ^ bit));
    return value;
}

//: scan_tile_before
// Combines the values of the lanes before this one.
template <class Tile, class Type, class... Operation> PORTABLE Type scan_tile_before(const Tile &tile, Type value, Operation... operation) {
    const Type before = @SHUFFLEscan_tile(tile, value, operation...), (tile.thread_rank() - 1) % tile.size());
    return tile.thread_rank() ? before : Type{};
}

//: cache_window stream_attribute
// Which memory the cache should keep. Nothing reads it.
struct cache_window {
    void *base_ptr;
    size_t num_bytes;
    float hitRatio;
    int hitProp, missProp;
};
union stream_attribute { cache_window accessPolicyWindow; };

//: trace_attributes
// What the program would tell NVIDIA's profiler. Nothing reads it.
struct trace_attributes {
    unsigned version, size, category, colorType, color, messageType;
    struct { const char *ascii; } message;
};

//: infinity_sign
// 1 or -1 for an infinity, and otherwise 0.
PORTABLE inline int infinity_sign(float value) { return (value == __builtin_inff()) - (value == -__builtin_inff()); }

//: by_parts
// Applies an operation to each byte or each half of two words.
template <class Part, class Operation> PORTABLE unsigned by_parts(unsigned x, unsigned y, Operation operation) {
    unsigned word = 0;
    for (unsigned bits = 8 * sizeof(Part), shift = 0; shift < 32; shift += bits)
        word |= (unsigned(operation(Part(x >> shift), Part(y >> shift))) & ((1u << bits) - 1)) << shift;
    return word;
}

//: clamped
// The nearest value that a byte or a half of a word can hold.
template <class Part> PORTABLE int clamped(int value) {
    constexpr int least = Part(-1) < 0 ? -(1 << (8 * sizeof(Part) - 1)) : 0, most = least + (1 << 8 * sizeof(Part)) - 1;
    return value < least ? least : value > most ? most : value;
}

//: distance_by_parts
// Adds up how far apart the bytes or the halves of two words are.
template <class Part> PORTABLE unsigned distance_by_parts(unsigned x, unsigned y) {
    unsigned sum = 0;
    for (unsigned shift = 0; shift < 32; shift += 8 * sizeof(Part)) {
        const int a = Part(x >> shift), b = Part(y >> shift);
        sum += a > b ? a - b : b - a;
    }
    return sum;
}

//: unfused_sum
// Rounded by itself, and never fused with a multiply.
template <class Real> PORTABLE Real unfused_sum(Real a, Real b) {
#pragma clang fp contract(off)
    return a + b;
}

//: unfused_difference
// Rounded by itself, and never fused with a multiply.
template <class Real> PORTABLE Real unfused_difference(Real a, Real b) {
#pragma clang fp contract(off)
    return a - b;
}

//: unfused_product
// Rounded by itself, and never fused with an add.
template <class Real> PORTABLE Real unfused_product(Real a, Real b) {
#pragma clang fp contract(off)
    return a * b;
}

//: EXIT_ON_ERROR
#include <cstdlib>
// Ends the program if a call fails.
#define EXIT_ON_ERROR(...) if (__VA_ARGS__) { std::exit(1); }

//: COMPILER_MAJOR COMPILER_MINOR COMPILER_BUILD
// The version of nvcc whose branches this port takes.
#define COMPILER_MAJOR 12
#define COMPILER_MINOR 0
#define COMPILER_BUILD 0
