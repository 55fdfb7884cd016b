// Where the threads of a tile of several warps meet, each with a value. The waiting is the caller's; see pk/groups.h.
#include <array>
#include <cstring>

#include "threads.h"

namespace pk {
namespace {

constexpr size_t most_bytes = 32;

// The values of one meeting stay while the next one gathers.
struct Tile {
    unsigned meetings = 0, arrived = 0;
    std::vector<std::array<char, most_bytes>> values[2];
};

Tile &own_tile(unsigned count) {
    return of_this_block<std::map<std::pair<unsigned, unsigned>, Tile>>()[{count, rank_in_block() / count}];
}

}  // namespace

extern "C" {

// Returns the number of the meeting.
unsigned pk_tile_arrive(unsigned count, const void *value, unsigned bytes) {
    if (pk_block_size.x * pk_block_size.y * pk_block_size.z % count)
        pk_trap("a block is divided into tiles of several warps, and its size is not a multiple of theirs");
    Tile &tile = own_tile(count);
    const unsigned meeting = tile.meetings;
    auto &values = tile.values[meeting % 2];
    values.resize(count);
    std::memcpy(values[rank_in_block() % count].data(), value, bytes);
    if (block_observer) block_observer->arrive(&values);
    if (++tile.arrived == count) tile.arrived = 0, ++tile.meetings;
    return meeting;
}

int pk_tile_has_met(unsigned count, unsigned meeting) {
    const Tile &tile = own_tile(count);
    if (tile.meetings != meeting && block_observer) block_observer->depart(&tile.values[meeting % 2]);
    return tile.meetings != meeting;
}

void pk_tile_value(unsigned count, unsigned meeting, unsigned rank, void *value, unsigned bytes) {
    std::memcpy(value, own_tile(count).values[meeting % 2][rank % count].data(), bytes);
}
}

}  // namespace pk
