// ILU(0) and IC(0). Eigen's own incomplete factorizations reorder and fill in, so they give other factors.
#include "storage.h"

namespace pk::sparse {
namespace {

constexpr const char *call = "sparse::incomplete_factorization";

// Where each row has its diagonal, or -1.
std::vector<long> diagonals_of(const Pattern &pattern) {
    std::vector<long> found(pattern.rows, -1);
    for (long row = 0; row < pattern.rows; ++row)
        for (long at = pattern.offsets[row]; at < pattern.offsets[row + 1]; ++at)
            if (pattern.indices[at] == row) found[row] = at;
    return found;
}

// Row by row. A pivot that is zero or missing eliminates nothing. Returns the first such row, or -1.
template <class T> long factor_rows(Factorization kind, const Pattern &pattern, std::vector<T> &values) {
    const std::vector<long> &offsets = pattern.offsets, &indices = pattern.indices, diagonals = diagonals_of(pattern);
    const auto pivot_of = [&](long row) { return diagonals[row] < 0 ? T() : values[diagonals[row]]; };
    std::vector<long> in_row(pattern.rows, -1);  // by column
    long first_zero = -1;
    for (long row = 0; row < pattern.rows; ++row) {
        for (long at = offsets[row]; at < offsets[row + 1]; ++at) in_row[indices[at]] = at;
        decltype(std::abs(T())) squares = 0;
        for (long at = offsets[row]; at < offsets[row + 1] && indices[at] < row; ++at) {
            const long above = indices[at];
            if (pivot_of(above) == T()) continue;
            if (kind == incomplete_cholesky)
                for (long other = offsets[above]; other < diagonals[above]; ++other)
                    if (const long own = in_row[indices[other]]; own >= 0)
                        values[at] -= values[own] * conjugate(values[other]);
            squares += std::norm(values[at] /= pivot_of(above));
            if (kind == incomplete_lu)
                for (long other = diagonals[above] + 1; other < offsets[above + 1]; ++other)
                    if (const long own = in_row[indices[other]]; own >= 0) values[own] -= values[at] * values[other];
        }
        if (kind == incomplete_cholesky && diagonals[row] >= 0)
            values[diagonals[row]] = std::sqrt(std::max<double>(0, std::real(pivot_of(row)) - squares));
        if (first_zero < 0 && pivot_of(row) == T()) first_zero = row;
        for (long at = offsets[row]; at < offsets[row + 1]; ++at) in_row[indices[at]] = -1;
    }
    return first_zero;
}

Status accept(const Context *handle, const SparseMatrix &matrix, Analysis *analysis, void *workspace) {
    if (!handle) return no_handle;
    if (!analysis || check(matrix) || !has_workspace(call, workspace)) return refused(call);
    return require(call, matrix), done;
}

}  // namespace

Status analyse_pattern(const Context *handle, SparseMatrix matrix, Analysis *analysis, void *workspace) {
    if (const Status status = accept(handle, matrix, analysis, workspace)) return status;
    analysis->shared->operation = as_it_is;
    enqueue_call(call, handle->stream, true, [matrix, kept = analysis->shared] {
        const std::vector<long> diagonals = diagonals_of(pattern_of(call, matrix, false));
        kept->zero_pivot = -1;
        for (long row = matrix.rows - 1; row >= 0; --row)
            if (diagonals[row] < 0) kept->zero_pivot = row + matrix.base;
    });
    return done;
}

Status factor(const Context *handle, Factorization kind, SparseMatrix matrix, Analysis *analysis, void *workspace) {
    if (const Status status = accept(handle, matrix, analysis, workspace)) return status;
    if (analysis->shared->operation != as_it_is) return refused(call);
    enqueue_call(call, handle->stream, true, [=, kept = analysis->shared, rounding = RandomRounding()]() mutable {
        const Pattern pattern = pattern_of(call, matrix, false);
        computed_as(matrix.type, [&](auto zero) {
            const Values<decltype(zero)> stored{matrix.values, rounding};
            std::vector<decltype(zero)> values;
            for (const long source : pattern.sources) values.push_back(stored.get(source));
            const long first_zero = factor_rows(kind, pattern, values);
            kept->zero_pivot = first_zero < 0 ? -1 : first_zero + matrix.base;
            for (long row = 0; row < matrix.rows; ++row)
                for (long at = pattern.offsets[row]; at < pattern.offsets[row + 1]; ++at)
                    if (kind == incomplete_lu || pattern.indices[at] <= row)
                        stored.set(pattern.sources[at], values[at]);
        });
    });
    return done;
}

Status find_zero_pivot(const Context *handle, Analysis *analysis, int *position) {
    if (!handle) return no_handle;
    if (!analysis || !position) return refused(call);
    handle->on_device ? require(call, {position, index_32}, 1) : require_on_host(call, position);
    const LibraryCall blocking(call, handle->stream, true);
    return (*position = analysis->shared->zero_pivot) < 0 ? done : zero_pivot;
}

}  // namespace pk::sparse
