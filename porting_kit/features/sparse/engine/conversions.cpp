// From one format to another. Values are moved as they are, bit for bit.
#include <algorithm>
#include <cstring>

#include "pk/not_covered.h"
#include "storage.h"

namespace pk::sparse {
namespace {

constexpr const char *call = "sparse::convert";

void move_value(int type, void *to, long to_place, const void *from, long from_place) {
    const size_t size = size_of(type);
    std::memcpy((char *)to + to_place * size, (const char *)from + from_place * size, size);
}

Status accept(const Context *handle, const SparseMatrix *sparse, const DenseMatrix *dense) {
    if (!handle) return no_handle;
    if (!sparse || !dense || sparse->rows != dense->rows || sparse->columns != dense->columns) return refused(call);
    if (sparse->type != dense->type) not_covered(call, "operands of several types");
    return require(call, *dense), done;
}

// Writes any offsets, and with `entries` the rest. Returns how many values are not zero.
long compress(const DenseMatrix &from, const SparseMatrix &to, bool entries) {
    const bool has_offsets = to.format != coo && to.outer.address;
    long count = 0;
    for (long line = 0; line < lines_of(to); ++line) {
        if (has_offsets) set(to.outer, line, count + to.base);
        for (long index = 0; index < (to.format == csc ? to.rows : to.columns); ++index) {
            const long at = to.format == csc ? place_in(from, index, line) : place_in(from, line, index);
            bool is_zero;
            computed_as(from.type, [&](auto zero) { is_zero = ((decltype(zero) *)from.values)[at] == zero; });
            if (is_zero) continue;
            if (entries && count >= to.count) index_out_of_range(call, from.values);
            if (entries && to.format == coo) set(to.outer, count, line + to.base);
            if (entries) set(to.inner, count, index + to.base), move_value(to.type, to.values, count, from.values, at);
            ++count;
        }
    }
    if (has_offsets) set(to.outer, lines_of(to), count + to.base);
    return count;
}

}  // namespace

Status to_dense(const Context *handle, const SparseMatrix *from, const DenseMatrix *to) {
    if (const Status status = accept(handle, from, to)) return status;
    require(call, *from);
    enqueue_call(call, handle->stream, true, [from = *from, to = *to] {
        const Pattern pattern = pattern_of(call, from, false);
        const std::complex<double> zero = 0;
        for (long row = 0; row < to.rows; ++row) {
            for (long column = 0; column < to.columns; ++column)
                move_value(to.type, to.values, place_in(to, row, column), &zero, 0);
            for (long at = pattern.offsets[row]; at < pattern.offsets[row + 1]; ++at)
                move_value(to.type, to.values, place_in(to, row, pattern.indices[at]), from.values,
                           pattern.sources[at]);
        }
    });
    return done;
}

Status count_nonzeros(const Context *handle, const DenseMatrix *from, SparseMatrix *to) {
    if (const Status status = accept(handle, to, from)) return status;
    if (to->format != coo && to->outer.address) require(call, to->outer, lines_of(*to) + 1);
    const LibraryCall blocking(call, handle->stream, true);
    return to->count = compress(*from, *to, false), done;
}

Status to_sparse(const Context *handle, const DenseMatrix *from, const SparseMatrix *to) {
    if (const Status status = accept(handle, to, from)) return status;
    require(call, *to);
    return enqueue_call(call, handle->stream, true, [from = *from, to = *to] { compress(from, to, true); }), done;
}

Status compress_rows(const Context *handle, const int *rows, int count, int height, int *offsets, int base) {
    if (!handle) return no_handle;
    if (count < 0 || height < 0) return refused(call);
    require(call, {(void *)rows, index_32}, count), require(call, {offsets, index_32}, height + 1);
    enqueue_call(call, handle->stream, true, [=] {
        // It takes the rows to be sorted, as cuSPARSE does.
        for (int row = 0, at = 0; row <= height; offsets[row++] = at + base)
            while (at < count && rows[at] - base < row) ++at;
    });
    return done;
}

Status expand_rows(const Context *handle, const int *offsets, int count, int height, int *rows, int base) {
    if (!handle) return no_handle;
    if (count < 0 || height < 0) return refused(call);
    require(call, {(void *)offsets, index_32}, height + 1), require(call, {rows, index_32}, count);
    enqueue_call(call, handle->stream, true, [=] {
        for (int row = 0; row < height; ++row) {
            const int first = offsets[row] - base, end = offsets[row + 1] - base;
            if (first < 0 || end < first || end > count) index_out_of_range(call, offsets);
            std::fill(rows + first, rows + end, row + base);
        }
    });
    return done;
}

Status to_csc(const Context *handle, SparseMatrix from, SparseMatrix to, bool with_values, void *workspace) {
    if (!handle) return no_handle;
    if (check(from) || !has_workspace(call, workspace)) return refused(call);
    require(call, from, with_values), require(call, to, with_values), require(call, to.outer, to.columns + 1);
    enqueue_call(call, handle->stream, true, [=] {
        const Pattern pattern = pattern_of(call, from, true);
        for (long column = 0; column <= to.columns; ++column) set(to.outer, column, pattern.offsets[column] + to.base);
        for (size_t at = 0; at < pattern.indices.size(); ++at) {
            set(to.inner, at, pattern.indices[at] + to.base);
            if (with_values) move_value(to.type, to.values, at, from.values, pattern.sources[at]);
        }
    });
    return done;
}

}  // namespace pk::sparse
