// What features/sparse/engine does for cuSPARSE and hipSPARSE, which number all of these alike.
#pragma once

#include "pk/engine.h"

namespace pk::sparse {

enum Status { done, no_handle, invalid = 3, wrong_matrix_type = 8, zero_pivot, unsupported };
enum Format { csr = 1, csc, coo };
enum IndexType { index_32 = 2, index_64 };
enum Order { by_columns = 1, by_rows };
enum Operation { as_it_is, transposed, conjugated };

struct Context {
    Stream *stream = nullptr;
    int on_device = 0;  // the pointer mode
};

struct Indices {
    void *address;
    int type;
};

// `outer` has the offsets of a compressed matrix, or the rows of one in COO.
struct SparseMatrix {
    int format;
    long rows, columns, count;
    Indices outer, inner;
    void *values;
    int base, type;
    int is_upper = 0, has_unit_diagonal = 0;
};

// A vector is one column.
struct DenseMatrix {
    long rows, columns, leading;
    void *values;
    int type, order;
};

// What an analysis keeps for later calls. Work that has been given to a stream keeps its share.
struct Analysis;
Analysis *new_analysis();
void release(Analysis *analysis);

size_t workspace_bytes();
Status check(const SparseMatrix &matrix);
Status check(const DenseMatrix &matrix);

// c = alpha op(a) op(b) + beta c, or for a solve, op(a) c = alpha op(b).
struct Product {
    const Context *handle;
    bool of_vectors;
    int op_a, op_b;
    const void *alpha;
    const SparseMatrix *a;
    const DenseMatrix *b;
    const void *beta;
    const DenseMatrix *c;
    int type;
    bool has_wrong_algorithm = false;
};

// products.cpp
Status check(const Product &product);
Status multiply(const Product &product, void *workspace);
Status analyse_triangle(const Product &product, Analysis *analysis, void *workspace);
Status solve(const Product &product, Analysis *analysis);

// conversions.cpp
Status to_dense(const Context *handle, const SparseMatrix *from, const DenseMatrix *to);
Status count_nonzeros(const Context *handle, const DenseMatrix *from, SparseMatrix *to);
Status to_sparse(const Context *handle, const DenseMatrix *from, const SparseMatrix *to);
Status compress_rows(const Context *handle, const int *rows, int count, int height, int *offsets, int base);
Status expand_rows(const Context *handle, const int *offsets, int count, int height, int *rows, int base);
Status to_csc(const Context *handle, SparseMatrix from, SparseMatrix to, bool with_values, void *workspace);

// preconditioners.cpp. An incomplete factorization with no fill-in, in place.
enum Factorization { incomplete_lu, incomplete_cholesky };
Status analyse_pattern(const Context *handle, SparseMatrix matrix, Analysis *analysis, void *workspace);
Status factor(const Context *handle, Factorization kind, SparseMatrix matrix, Analysis *analysis, void *workspace);
Status find_zero_pivot(const Context *handle, Analysis *analysis, int *position);

}  // namespace pk::sparse
