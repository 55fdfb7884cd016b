// V_TRIG_PREOP_F64, by which AMD's math reduces a large angle: 53 bits of 2/pi, from where they matter for `x`.
#include <cmath>
#include <cstdint>
#include <cstring>

extern "C" double pk_part_of_two_over_pi(double x, int segment) {
    static constexpr uint64_t fraction[] = {
        0xA2F9836E4E441529, 0xFC2757D1F534DDC0, 0xDB6295993C439041, 0xFE5163ABDEBBC561, 0xB7246E3A424DD2E0,
        0x06492EEA09D1921C, 0xFE1DEB1CB129A73E, 0xE88235F52EBB4484, 0xE99C7026B45F7E41, 0x3991D639835339F4,
        0x9C845F8BBDF9283B, 0x1FF897FFDE05980F, 0xEF2F118B5A0A6D1F, 0x6D367ECF27CB09B7, 0x4F463F669E5FEA2D,
        0x7527BAC7EBE5F17B, 0x3D0739F78A5292EA, 0x6BFB5FB11F8D5D08, 0x56033046FC7B6BAB,
    };
    constexpr int known = 1201;
    uint64_t bits;
    std::memcpy(&bits, &x, sizeof x);
    const int exponent = bits >> 52 & 0x7ff, first = (segment & 31) * 53 + (exponent > 1077 ? exponent - 1077 : 0);
    uint64_t part = 0;
    for (int bit = first; bit < first + 53; ++bit)
        part = part << 1 | (bit < known && fraction[bit / 64] >> (63 - bit % 64) & 1);
    return std::ldexp(double(part), -53 - first + (exponent >= 1968 ? 128 : 0));
}
