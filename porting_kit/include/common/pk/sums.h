// Reductions and scans that round about as little as a GPU's. One float after another would stall at 2^24.
#pragma once

#include <math.h>

#include <optional>

namespace pk {

template <class T, class In, class Op> T tree(In in, size_t count, Op &op) {
    if (count > 4) return op(tree<T>(in, count / 2, op), tree<T>(in + count / 2, count - count / 2, op));
    T total = in[0];
    for (size_t i = 1; i < count; ++i) total = op(total, T(in[i]));
    return total;
}

// Each block's running total is added to the total of those before it. `out` may be `in`.
template <class T, class In, class Out, class Op>
Out scan(In in, size_t count, Out out, Op op, std::optional<T> before, bool inclusive) {
    const size_t block = sqrt(double(count)) + 1;
    std::optional<T> total = before, within;
    for (size_t i = 0; i < count; ++i, ++in, ++out) {
        const T value = *in;
        if (!inclusive) *out = *total;
        if (i % block == 0) before = total, within.reset();
        within = within ? T(op(*within, value)) : value;
        total = before ? T(op(*before, *within)) : *within;
        if (inclusive) *out = *total;
    }
    return out;
}

}  // namespace pk
