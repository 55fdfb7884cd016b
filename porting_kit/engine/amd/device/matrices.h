// The matrix instructions, with the layouts of AMD's Matrix Instruction Calculator. ../matrices.py instantiates them.
#pragma once

#include "engine.h"

template <class T, int length> using Vector = T __attribute__((ext_vector_type(length)));

// An operand's elements. `value` reads one from the low bits of a word.
struct Half {
    static constexpr int bits = 16, exponent = 0x7c00;
    OURS float value(u64 word) { return bits_as<_Float16>((unsigned short)word); }
    OURS u32 rounded(float sum) { return bits_as<unsigned short>(_Float16(sum)); }
};
struct Bfloat {
    static constexpr int bits = 16, exponent = 0x7f80;
    OURS float value(u64 word) { return bits_as<float>(u32(word) << 16); }
    OURS u32 rounded(float sum) {
        const u32 word = bits_as<u32>(sum);
        return sum != sum ? 0x7fff : (word + 0x7fff + (word >> 16 & 1)) >> 16;
    }
};
template <u32 kept> struct Float {
    static constexpr int bits = 32;
    OURS float value(u64 word) { return bits_as<float>(u32(word) & kept); }
};
using Single = Float<~0u>;
using Xf32 = Float<~0x1fffu>;
struct Double {
    static constexpr int bits = 64;
    OURS double value(u64 word) { return bits_as<double>(word); }
};
template <int width> struct Integer {
    static constexpr int bits = width;
    bool is_signed = true;
    DEVICE __attribute__((always_inline)) int value(u64 word) const {
        const int own = word & ((1 << bits) - 1);
        return own - (is_signed && own >> (bits - 1) ? 1 << bits : 0);
    }
};

OURS float multiply_add(float a, float b, float sum) { return __builtin_fmaf(a, b, sum); }
OURS double multiply_add(double a, double b, double sum) { return __builtin_fma(a, b, sum); }
OURS int multiply_add(int a, int b, int sum) { return u32(a * b) + sum; }

// One row of A or one column of B, or the part of it that one lane holds.
template <class Registers> struct Part {
    static constexpr int count = (sizeof(Registers) + 7) / 8;
    u64 words[count];

    template <class Format> DEVICE __attribute__((always_inline)) auto element(Format format, int index) const {
        return format.value(words[index * Format::bits / 64] >> index * Format::bits % 64);
    }
};

// What each of `lanes` holds. The instructions ignore the mask of active lanes, and read whatever an idle one has left.
template <class Registers, int count>
OURS void gather(Registers registers, const int (&lanes)[count], Part<Registers> (&parts)[count]) {
    Part<Registers> own = {};
    __builtin_memcpy(&own, &registers, sizeof registers);
    u64 needed = 0;
#pragma unroll
    for (int lane : lanes) needed |= 1ull << lane;
#pragma unroll
    for (int word = 0; word < own.count; ++word) {
        if (needed & ~pk_meet_active(0, own.words[word]))
            pk_trap("a matrix instruction reads lanes of its wavefront that are not active");
#pragma unroll
        for (int i = 0; i < count; ++i) parts[i].words[word] = pk_lane_value(lanes[i]);
    }
}

// gfx90a takes a subnormal operand of 16 bits for zero, and flushes the sums of such products too.
template <class Format, class Operand> OURS Operand as_mfma_reads(Operand operand, bool flushes) {
    if constexpr (Format::bits == 16) {
        // Four at a time in a word, since split loops cannot take a word apart as a vector.
        constexpr u64 each = 0x0001000100010001, signs = 0x8000 * each;
        Part<Operand> own = {};
        __builtin_memcpy(&own, &operand, sizeof operand);
#pragma unroll
        for (u64 &word : own.words) {
            const u64 are_normal = ((word & Format::exponent * each) + ~signs) & signs;
            word &= flushes ? signs | (are_normal - (are_normal >> 15)) : ~0ull;
        }
        __builtin_memcpy(&operand, &own, sizeof operand);
    }
    return operand;
}

// The lane whose part of B stands for that of `lane`, by the field BLGP.
OURS int broadcast_lane(int lane, int pattern) {
    if (pattern >= 4) return 16 * (pattern - 4) + lane % 16;
    return pattern == 1 ? lane % 32 : pattern == 2 ? lane | 32 : pattern == 3 ? (lane + 16) % 64 : lane;
}

// CDNA. A wavefront multiplies as many blocks of `size` x `size` as its operands have room for.
template <int size, int depth, class Format, class Operand, class Sums>
OURS Sums mfma(Operand a, Operand b, Sums c, int cbsz, int abid, int blgp) {
    using Sum = decltype(Format().value(0));
    constexpr int held = 8 * sizeof(Operand) / Format::bits, parts = depth / held, blocks = 64 / parts / size;
    constexpr int results = sizeof(Sums) / sizeof(Sum), height = sizeof(Sum) == 8 ? 1 : 4;
    constexpr int of_block = size == 4 ? height : size * size / 64, own_blocks = results / of_block;
    constexpr int side_by_side = blocks / own_blocks;
    if (sizeof(Sum) == 8 && (cbsz | abid | blgp)) pk_trap("the engine has no modifiers for MFMA on doubles");

    const int column = pk_lane() % size, first_block = pk_lane() / size % side_by_side;
    const int band = pk_lane() / size / side_by_side;
    int of_a[results * parts], of_b[own_blocks * parts];
#pragma unroll
    for (int i = 0; i < results * parts; ++i) {
        const int result = i / parts % of_block, block = first_block + i / parts / of_block;
        const int row = (result / height * (64 / size) + band) * height + result % height;
        of_a[i] = (i % parts * blocks + (block >> cbsz << cbsz) + abid) * size + row;
    }
#pragma unroll
    for (int i = 0; i < own_blocks * parts; ++i)
        of_b[i] = broadcast_lane((i % parts * blocks + first_block + i / parts) * size + column, blgp);
    Part<Operand> rows[results * parts], columns[own_blocks * parts];
    const bool flushes = Format::bits == 16 && pk_is_gfx90a();
    gather(as_mfma_reads<Format>(a, flushes), of_a, rows), gather(as_mfma_reads<Format>(b, flushes), of_b, columns);

    Sum sums[results];
    __builtin_memcpy(sums, &c, sizeof c);
#pragma unroll
    for (int i = 0; i < results; ++i)
#pragma unroll
        for (int k = 0; k < depth; ++k)
            sums[i] = multiply_add(rows[i * parts + k / held].element(Format(), k % held),
                                   columns[i / of_block * parts + k / held].element(Format(), k % held), sums[i]);
#pragma unroll
    for (Sum &sum : sums)
        if (flushes && __builtin_fabsf(sum) < __FLT_MIN__) sum *= 0;
    return __builtin_bit_cast(Sums, sums);
}

template <class Operand> OURS void require_two_copies(Operand operand) {
    const int lanes[] = {pk_lane(), pk_lane() ^ 16};
    Part<Operand> copies[2];
    gather(operand, lanes, copies);
#pragma unroll
    for (int word = 0; word < copies[0].count; ++word)
        if (copies[0].words[word] != copies[1].words[word])
            pk_trap("on RDNA 3, lanes 16 to 31 must give WMMA the same operands as lanes 0 to 15");
}

// RDNA, with 32 lanes. In RDNA 3 a lane holds a whole row, and in RDNA 4 half of one.
template <class Format, class Operand, class Sum>
OURS void add_products(Format of_a, Operand a, Format of_b, Operand b, Sum (&sums)[8]) {
    constexpr int held = 8 * sizeof(Operand) / Format::bits, parts = 16 / held;
    if (parts == 1) require_two_copies(a), require_two_copies(b);
    const int half = pk_lane() / 16;
    int row_lanes[8 * parts], column_lanes[parts];
#pragma unroll
    for (int i = 0; i < 8 * parts; ++i) row_lanes[i] = parts == 1 ? 2 * i + half : 8 * half + i / 2 + 16 * (i % 2);
#pragma unroll
    for (int i = 0; i < parts; ++i) column_lanes[i] = pk_lane() % 16 + 16 * i;
    Part<Operand> rows[8 * parts], columns[parts];
    gather(a, row_lanes, rows), gather(b, column_lanes, columns);
#pragma unroll
    for (int i = 0; i < 8; ++i)
#pragma unroll
        for (int k = 0; k < 16; ++k)
            sums[i] = multiply_add(rows[i * parts + k / held].element(of_a, k % held),
                                   columns[k / held].element(of_b, k % held), sums[i]);
}

template <class Format, class Operand> OURS Vector<float, 8> wmma(Operand a, Operand b, Vector<float, 8> c) {
    float sums[8];
    __builtin_memcpy(sums, &c, sizeof c);
    add_products(Format(), a, Format(), b, sums);
    return __builtin_bit_cast(Vector<float, 8>, sums);
}

// In RDNA 3 each result takes the `upper` or lower half of a register. The other half is undefined unless it is `kept`.
template <class Format, bool kept, class Operand, class Sums>
OURS Sums narrow_wmma(Operand a, Operand b, Sums c, bool upper) {
    constexpr bool is_packed = sizeof(Sums) == 16;
    unsigned short halves[sizeof(Sums) / 2];
    __builtin_memcpy(halves, &c, sizeof c);
    float sums[8];
#pragma unroll
    for (int i = 0; i < 8; ++i)
        sums[i] = Format::value(is_packed ? halves[i] : upper ? halves[2 * i + 1] : halves[2 * i]);
    add_products(Format(), a, Format(), b, sums);
#pragma unroll
    for (int i = 0; i < sizeof(Sums) / 2; ++i)
        if (is_packed || i % 2 == upper)
            halves[i] = Format::rounded(sums[is_packed ? i : i / 2]);
        else if (!kept)
            halves[i] = pk_lane_value(-1);
    return __builtin_bit_cast(Sums, halves);
}

template <class Format, class Operand>
OURS Vector<int, 8> integer_wmma(bool a_signed, Operand a, bool b_signed, Operand b, Vector<int, 8> c, bool clamps) {
    int sums[8] = {};
    add_products(Format{a_signed}, a, Format{b_signed}, b, sums);
#pragma unroll
    for (int i = 0; i < 8; ++i) c[i] = clamps ? __builtin_elementwise_add_sat(sums[i], int(c[i])) : u32(sums[i]) + c[i];
    return c;
}
