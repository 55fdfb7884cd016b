// An accessor with no_init discards what its range held. A device mostly keeps that all the same, so here it is wiped.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

namespace pk::record {

// The start of the pinned DPC++'s AccessorImplHost, which no header declares.
struct Accessor {
    size_t offset[3], range[3], buffer_range[3];
    char *on_host;
    void *reserved;
    const size_t *offset_at, *range_at, *buffer_range_at;
    int mode;  // with no_init in it, unless another accessor of the command needs the contents
    void *buffer;
    unsigned dimensions, element_bytes;

    static const Accessor &with_range_at(const void *range) {
        return *reinterpret_cast<const Accessor *>(static_cast<const char *>(range) - offsetof(Accessor, range));
    }

    enum Mode { read = 1024, discard_write = 1027, discard_read_write = 1028 };
    using Rows = std::vector<std::pair<char *, size_t>>;

    bool is_recognised() const { return range_at == range; }
    bool is_ranged() const { return !std::equal(range, range + 3, buffer_range); }
    size_t buffer_bytes() const { return buffer_range[0] * buffer_range[1] * buffer_range[2] * element_bytes; }

    static bool holds(const Rows &rows, const char *byte) {
        const auto is_before = [&](const auto &row) { return row.first + row.second <= byte; };
        const auto row = std::partition_point(rows.begin(), rows.end(), is_before);
        return row != rows.end() && row->first <= byte;
    }

    Rows discarded(char *start) const {
        return is_recognised() && (mode == discard_write || mode == discard_read_write) ? rows_from(start) : Rows();
    }

    // The start and the bytes of each row of its range, if its buffer is at `start`.
    Rows rows_from(char *start) const {
        Rows rows;
        const size_t strides[3] = {buffer_range[1] * buffer_range[2], buffer_range[2], 1};
        // The axes after `last` are whole, so they join its rows.
        int last = 2;
        while (last && range[last] == buffer_range[last]) --last;
        const size_t first = offset[0] * strides[0] + offset[1] * strides[1] + offset[2];
        for (size_t i = 0; i < (last > 0 ? range[0] : 1); ++i)
            for (size_t j = 0; j < (last > 1 ? range[1] : 1); ++j)
                rows.emplace_back(start + (first + i * strides[0] + j * strides[1]) * element_bytes,
                                  range[last] * strides[last] * element_bytes);
        return rows;
    }
};

// The memory of the buffer that this thread has just made a kernel's argument. Its accessor's range comes next.
inline thread_local char *buffer_just_passed;

}  // namespace pk::record
