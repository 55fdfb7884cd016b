// cuSPARSE's handle and descriptors.

//: HAS_SPARSE
// Stands in for a macro of cuSPARSE's header, which programs test.
#define HAS_SPARSE

//: sparse_status sparse_success
// With cuSPARSE's numbers.
enum sparse_status : int { sparse_success };

//: SPARSE_TRY
// Gives a call the status that cuSPARSE would return.
#define SPARSE_TRY(...) library_try<sparse_status>(3, 10, 6, [&] { __VA_ARGS__; })

//: sparse_status_text
// For a message.
inline const char *sparse_status_text(sparse_status status) { return status ? "the call failed" : "success"; }

//: sparse_context sparse_handle
#include <oneapi/mkl/spblas.hpp>
// What cuSPARSE keeps in a handle. oneMKL takes the queue in each call.
struct sparse_context {
    stream_t stream = nullptr;
    pointer_mode mode = host_pointers;
    sycl::queue &queue() const { return mkl_queue(stream); }
};
using sparse_handle = sparse_context *;

//: destroy_sparse
// This waits for all work. The handle's own stream may be gone by now.
inline void destroy_sparse(sparse_handle handle) { wait_for_all_queues(), delete handle; }

//: index_base base_zero base_one
// The number of a sparse matrix's first row and column.
enum index_base { base_zero, base_one };

//: index_width index_32 index_64
// The bits in an index.
enum index_width { index_32 = 2, index_64 };

//: sparse_format csr_format csc_format coo_format
// How a sparse matrix is stored.
enum sparse_format { csr_format = 1, csc_format, coo_format };

//: matrix_properties matrix_properties_t
#include <oneapi/mkl/spblas.hpp>
// What cuSPARSE's older routines are told of a matrix.
struct matrix_properties {
    int kind = 0;
    oneapi::mkl::uplo fill = oneapi::mkl::uplo::lower;
    oneapi::mkl::diag diagonal = oneapi::mkl::diag::nonunit;
    index_base base = base_zero;
};
using matrix_properties_t = matrix_properties *;

//: index_array
// Indices whose width is known only as the program runs.
struct index_array {
    void *data;
    index_width width;
    std::int64_t operator[](size_t at) const { return width == index_64 ? ((std::int64_t *)data)[at] : ((int *)data)[at]; }
    void set(size_t at, std::int64_t value) const { width == index_64 ? ((std::int64_t *)data)[at] = value : ((int *)data)[at] = value; }
    // How many of the first `count` are less than `value`. They must be sorted.
    std::int64_t count_below(std::int64_t count, std::int64_t value) const {
        std::int64_t low = 0;
        for (std::int64_t high = count; low < high;) {
            const std::int64_t middle = (low + high) / 2;
            (*this)[middle] < value ? low = middle + 1 : high = middle;
        }
        return low;
    }
};

//: sparse_matrix sparse_matrix_t const_sparse_matrix_t
#include <oneapi/mkl/spblas.hpp>
// A program may change the arrays between calls, which oneMKL's own handle forbids. `outer` has the offsets, or COO's rows.
struct sparse_matrix {
    sparse_format format;
    std::int64_t rows, columns, count;
    index_array outer, inner;
    void *values;
    index_base base;
    data_type type;
    oneapi::mkl::uplo fill = oneapi::mkl::uplo::lower;
    oneapi::mkl::diag diagonal = oneapi::mkl::diag::nonunit;

    std::int64_t lines() const { return format == csc_format ? columns : rows; }
    std::pair<std::int64_t, std::int64_t> row_and_column(std::int64_t entry) const {
        const std::int64_t line = format == coo_format ? outer[entry] - base : outer.count_below(lines(), entry + base + 1) - 1;
        return format == csc_format ? std::pair(inner[entry] - base, line) : std::pair(line, inner[entry] - base);
    }
    void set_arrays(void *new_outer, void *new_inner, void *new_values) { outer.data = new_outer, inner.data = new_inner, values = new_values; }
    void get_size(std::int64_t *height, std::int64_t *width, std::int64_t *entries) const { *height = rows, *width = columns, *entries = count; }
};
using sparse_matrix_t = sparse_matrix *;
using const_sparse_matrix_t = const sparse_matrix *;

//: new_sparse_matrix
// Describes arrays that stay the program's own.
inline sparse_matrix_t new_sparse_matrix(sparse_format format, std::int64_t rows, std::int64_t columns, std::int64_t count, const void *outer,
                                         const void *inner, const void *values, index_width outer_width, index_width inner_width,
                                         index_base base, data_type type) {
    if (rows < 0 || columns < 0 || count < 0) throw oneapi::mkl::invalid_argument("sparse", "a matrix's size");
    return new sparse_matrix{format, rows, columns, count, {(void *)outer, outer_width}, {(void *)inner, inner_width}, (void *)values, base, type};
}

//: new_coo_matrix
// Its rows and columns have one width.
inline sparse_matrix_t new_coo_matrix(std::int64_t rows, std::int64_t columns, std::int64_t count, const void *row_indices,
                                      const void *column_indices, const void *values, index_width width, index_base base, data_type type) {
    return new_sparse_matrix(coo_format, rows, columns, count, row_indices, column_indices, values, width, width, base, type);
}

//: triangle_attribute fill_attribute diagonal_attribute set_triangle get_triangle
// Which part of a matrix a triangular solve reads.
enum triangle_attribute { fill_attribute, diagonal_attribute };
inline void set_triangle(sparse_matrix_t matrix, triangle_attribute which, const void *value) {
    if (which == fill_attribute) matrix->fill = *(const oneapi::mkl::uplo *)value;
    else matrix->diagonal = *(const oneapi::mkl::diag *)value;
}
inline void get_triangle(const_sparse_matrix_t matrix, triangle_attribute which, void *value) {
    if (which == fill_attribute) *(oneapi::mkl::uplo *)value = matrix->fill;
    else *(oneapi::mkl::diag *)value = matrix->diagonal;
}

//: dense_matrix dense_matrix_t const_dense_matrix_t
#include <oneapi/mkl/spblas.hpp>
// A dense operand of a sparse routine.
struct dense_matrix {
    std::int64_t rows, columns, leading;
    void *values;
    data_type type;
    oneapi::mkl::layout order;

    bool by_rows() const { return order == oneapi::mkl::layout::row_major; }
    template <class Type> Type &at(std::int64_t row, std::int64_t column) const {
        return ((Type *)values)[by_rows() ? row * leading + column : column * leading + row];
    }
};
using dense_matrix_t = dense_matrix *;
using const_dense_matrix_t = const dense_matrix *;

//: new_dense_matrix
// Describes an array that stays the program's own.
inline dense_matrix_t new_dense_matrix(std::int64_t rows, std::int64_t columns, std::int64_t leading, const void *values, data_type type,
                                       oneapi::mkl::layout order) {
    const dense_matrix made{rows, columns, leading, (void *)values, type, order};
    if (rows < 0 || columns < 0 || leading < (made.by_rows() ? columns : rows)) throw oneapi::mkl::invalid_argument("sparse", "a matrix's size");
    return new dense_matrix(made);
}

//: dense_vector dense_vector_t const_dense_vector_t new_dense_vector
// A matrix of one column.
struct dense_vector : dense_matrix {};
using dense_vector_t = dense_vector *;
using const_dense_vector_t = const dense_vector *;
inline dense_vector_t new_dense_vector(std::int64_t size, const void *values, data_type type) {
    return new dense_vector{{size, 1, size, (void *)values, type, oneapi::mkl::layout::col_major}};
}
