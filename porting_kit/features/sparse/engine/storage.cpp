// Checks a call's matrices, and finds their entries.
#include "storage.h"

#include <cstdint>
#include <numeric>
#include <string>

#include "pk/not_covered.h"
#include "solver_results.h"

namespace pk::sparse {
namespace {

// The stand-in uses none of it. It asks for some so that a port which drops its workspace fails, as on a GPU.
constexpr size_t least_workspace = 16;

bool is_index_type(Indices indices) { return indices.type == index_32 || indices.type == index_64; }

// Gives `visit` each entry's row and column, and its place in the program's arrays.
template <class Visit> void for_each_entry(const char *call, const SparseMatrix &matrix, Visit visit) {
    const auto checked = [&](long line, long at) {
        const long index = get(matrix.inner, at) - matrix.base;
        const long row = matrix.format == csc ? index : line, column = matrix.format == csc ? line : index;
        if (row < 0 || row >= matrix.rows || column < 0 || column >= matrix.columns)
            index_out_of_range(call, matrix.inner.address);
        visit(row, column, at);
    };
    if (matrix.format == coo)
        for (long at = 0; at < matrix.count; ++at) checked(get(matrix.outer, at) - matrix.base, at);
    for (long line = 0; matrix.format != coo && matrix.count && line < lines_of(matrix); ++line) {
        const long first = get(matrix.outer, line) - matrix.base, end = get(matrix.outer, line + 1) - matrix.base;
        if (first < 0 || end < first || end > matrix.count) index_out_of_range(call, matrix.outer.address);
        for (long at = first; at < end; ++at) checked(line, at);
    }
}

}  // namespace

Analysis *new_analysis() { return new Analysis; }
void release(Analysis *analysis) { delete analysis; }

size_t workspace_bytes() { return record::workspace_size(least_workspace, 1); }

bool has_workspace(const char *call, const void *workspace) {
    if (workspace) require_on_device(call, workspace, least_workspace);
    return workspace;
}

Status refused(const char *call, Status status) { return note_refusal(call), status; }

Status check(const SparseMatrix &matrix) {
    const bool is_valid = matrix.rows >= 0 && matrix.columns >= 0 && matrix.count >= 0 &&
                          (matrix.base == 0 || matrix.base == 1) && is_index_type(matrix.outer) &&
                          is_index_type(matrix.inner);
    return is_valid ? done : refused("sparse::create");
}

Status check(const DenseMatrix &matrix) {
    const long least = matrix.order == by_rows ? matrix.columns : matrix.rows;
    const bool is_valid = matrix.rows >= 0 && matrix.columns >= 0 && matrix.leading >= least &&
                          (matrix.order == by_rows || matrix.order == by_columns);
    return is_valid ? done : refused("sparse::create");
}

void require(const char *call, Indices indices, long count) {
    require_on_device(call, indices.address, count * (indices.type == index_64 ? 8 : 4));
    note_type(indices.address, indices.type == index_64 ? "long" : "int");
}

void require(const char *call, const void *values, int type, long count) {
    const char *const names[] = {"float", "double", nullptr, nullptr, "complex float", "complex double"};
    if (type < 0 || type > complex_64 || !names[type]) not_covered(call, "integers or 16-bit floats as values");
    require_on_device(call, values, count * size_of(type)), note_type(values, names[type]);
}

void require(const char *call, const SparseMatrix &matrix, bool with_values) {
    require(call, matrix.outer, matrix.format == coo ? matrix.count : matrix.count ? lines_of(matrix) + 1 : 0);
    require(call, matrix.inner, matrix.count);
    if (with_values) require(call, matrix.values, matrix.type, matrix.count);
}

void require(const char *call, const DenseMatrix &matrix) {
    const bool is_empty = !matrix.rows || !matrix.columns;
    require(call, matrix.values, matrix.type, is_empty ? 0 : place_in(matrix, matrix.rows - 1, matrix.columns - 1) + 1);
}

void index_out_of_range(const char *call, const void *indices) {
    require_on_device((call + std::string(", by an index of its sparse matrix,")).c_str(), indices, SIZE_MAX);
    std::abort();
}

Pattern pattern_of(const char *call, const SparseMatrix &matrix, bool transpose) {
    Pattern made{transpose ? matrix.columns : matrix.rows, transpose ? matrix.rows : matrix.columns};
    made.offsets.resize(made.rows + 1);
    if (matrix.format == csr && !transpose) {  // its entries come in order, so one pass will do
        made.indices.reserve(matrix.count), made.sources.reserve(matrix.count);
        for_each_entry(call, matrix, [&](long row, long column, long at) {
            ++made.offsets[row + 1], made.indices.push_back(column), made.sources.push_back(at);
        });
        std::partial_sum(made.offsets.begin(), made.offsets.end(), made.offsets.begin());
        return made;
    }
    for_each_entry(call, matrix, [&](long row, long column, long) { ++made.offsets[(transpose ? column : row) + 1]; });
    std::partial_sum(made.offsets.begin(), made.offsets.end(), made.offsets.begin());
    made.indices.resize(made.offsets.back()), made.sources.resize(made.offsets.back());
    std::vector<long> next = made.offsets;
    for_each_entry(call, matrix, [&](long row, long column, long at) {
        const long place = next[transpose ? column : row]++;
        made.indices[place] = transpose ? row : column, made.sources[place] = at;
    });
    return made;
}

}  // namespace pk::sparse
