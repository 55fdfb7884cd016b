// cuSPARSE's products and triangular solves on oneMKL.

//: mkl_sparse_matrix
#include <optional>
// oneMKL's handle of a matrix. All of its routines take CSR as it is, so anything else is copied into that form.
struct mkl_sparse_matrix {
    sycl::queue queue;
    std::optional<scratch<std::int64_t>> offsets, indices;
    std::optional<scratch<char>> values;
    oneapi::mkl::sparse::matrix_handle_t handle = nullptr;
    sycl::event last_use;

    explicit mkl_sparse_matrix(sycl::queue &queue) : queue(queue) { oneapi::mkl::sparse::init_matrix_handle(&handle); }
    ~mkl_sparse_matrix() { oneapi::mkl::sparse::release_matrix_handle(queue, &handle, {last_use}); }

    template <class Type> void view(const sparse_matrix &a, oneapi::mkl::transpose op) {
        if (a.format != csr_format || op != oneapi::mkl::transpose::nontrans || a.outer.width != a.inner.width || !a.count) return copy<Type>(a, op);
        const auto set = [&](auto *outer) {
            last_use = oneapi::mkl::sparse::set_csr_data(queue, handle, a.rows, a.columns, a.count, oneapi::mkl::index_base(a.base), outer,
                                                         (decltype(outer))a.inner.data, (Type *)a.values);
        };
        a.outer.width == index_64 ? set((std::int64_t *)a.outer.data) : set((int *)a.outer.data);
    }

    // Of op(a), with sorted rows and indices from zero.
    template <class Type> void copy(sparse_matrix a, oneapi::mkl::transpose op) {
        namespace sparse = oneapi::mkl::sparse;
        const bool flipped = op != oneapi::mkl::transpose::nontrans;
        const std::int64_t height = flipped ? a.columns : a.rows, width = flipped ? a.rows : a.columns;
        const auto zero = oneapi::mkl::index_base::zero;
        offsets.emplace(queue, height + 1), indices.emplace(queue, a.count), values.emplace(queue, a.count * sizeof(Type));
        library_launch(queue, height + 1, [starts = offsets->get()](size_t i) { starts[i] = 0; });
        const scratch<std::int64_t> rows(queue, a.count), columns(queue, a.count);
        const scratch<Type> entries(queue, a.count);
        library_launch(queue, a.count, [=, rows = rows.get(), columns = columns.get(), entries = entries.get()](size_t i) {
            const auto place = a.row_and_column(i);
            rows[i] = flipped ? place.second : place.first, columns[i] = flipped ? place.first : place.second;
            entries[i] = a.values ? conjugated_if(op, ((Type *)a.values)[i]) : Type();
        });
        queue.wait();
        const auto set = [&] { sparse::set_csr_data(queue, handle, height, width, a.count, zero, offsets->get(), indices->get(), (Type *)values->get()).wait(); };
        set();
        if (!a.count) return;
        mkl_sparse_matrix unsorted(queue);
        sparse::set_coo_data(queue, unsorted.handle, height, width, a.count, zero, rows.get(), columns.get(), entries.get()).wait();
        const auto method = sparse::omatconvert_alg::default_alg;
        sparse::omatconvert_descr_t conversion = nullptr;
        std::int64_t bytes = 0, count = 0;
        sparse::init_omatconvert_descr(queue, &conversion);
        sparse::omatconvert_buffer_size(queue, unsorted.handle, handle, method, conversion, bytes);
        const scratch<char> room(queue, bytes);
        sparse::omatconvert_analyze(queue, unsorted.handle, handle, method, conversion, room.get()).wait();
        sparse::omatconvert_get_nnz(queue, unsorted.handle, handle, method, conversion, count);
        set();
        sparse::omatconvert(queue, unsorted.handle, handle, method, conversion).wait();
        sparse::release_omatconvert_descr(queue, conversion).wait();
        sparse::sort_matrix(queue, handle).wait();
    }
};

//: check_operands
// cuSPARSE refuses operands whose sizes do not fit.
inline void check_operands(oneapi::mkl::transpose op_a, oneapi::mkl::transpose op_b, const sparse_matrix &a, const dense_matrix &b,
                           const dense_matrix &c, data_type type) {
    const bool flips_a = op_a != oneapi::mkl::transpose::nontrans, flips_b = op_b != oneapi::mkl::transpose::nontrans;
    if ((flips_a ? a.columns : a.rows) != c.rows || (flips_b ? b.rows : b.columns) != c.columns ||
        (flips_a ? a.rows : a.columns) != (flips_b ? b.columns : b.rows))
        throw oneapi::mkl::invalid_argument("sparse", "the operands' sizes");
    if (a.type != type || b.type != type || c.type != type) throw oneapi::mkl::unimplemented("sparse", "operands of several types");
}

//: right_operand
#include <optional>
// oneMKL takes op(b) only as it is, laid out as the result c is, and apart from that. Any other is copied.
template <class Type> struct right_operand : dense_matrix {
    std::optional<scratch<Type>> room;
    right_operand(sycl::queue &queue, oneapi::mkl::transpose op, dense_matrix b, const dense_matrix &c) : dense_matrix(b) {
        const bool flipped = op != oneapi::mkl::transpose::nontrans;
        if ((b.by_rows() != flipped) == c.by_rows() && op != oneapi::mkl::transpose::conjtrans && b.values != c.values) return;
        if (flipped) std::swap(rows, columns);
        values = room.emplace(queue, rows * columns).get(), order = c.order, leading = by_rows() ? columns : rows;
        library_launch(queue, rows * columns, [=, to = dense_matrix(*this)](size_t i) {
            const std::int64_t row = i % to.rows, column = i / to.rows;
            to.at<Type>(row, column) = conjugated_if(op, flipped ? b.at<Type>(column, row) : b.at<Type>(row, column));
        });
        queue.wait();
    }
};

//: spmv
// y = alpha op(a) x + beta y
inline void spmv(sparse_handle handle, oneapi::mkl::transpose op, const void *alpha, const_sparse_matrix_t a, const_dense_vector_t x,
                 const void *beta, dense_vector_t y, data_type type) {
    const auto plain = oneapi::mkl::transpose::nontrans;
    check_operands(op, plain, *a, *x, *y, type);
    if (y->rows) with_wide_type(type, [&](auto zero) {
        using Type = decltype(zero);
        sycl::queue &queue = handle->queue();
        mkl_sparse_matrix matrix(queue);
        matrix.view<Type>(*a, op);
        matrix.last_use = oneapi::mkl::sparse::gemv(queue, plain, value_at<Type>(queue, handle->mode, alpha), matrix.handle, (Type *)x->values,
                                                    value_at<Type>(queue, handle->mode, beta), (Type *)y->values, {matrix.last_use});
    });
}

//: spmm
// c = alpha op(a) op(b) + beta c
inline void spmm(sparse_handle handle, oneapi::mkl::transpose op_a, oneapi::mkl::transpose op_b, const void *alpha, const_sparse_matrix_t a,
                 const_dense_matrix_t b, const void *beta, dense_matrix_t c, data_type type) {
    check_operands(op_a, op_b, *a, *b, *c, type);
    if (c->rows && c->columns) with_wide_type(type, [&](auto zero) {
        using Type = decltype(zero);
        const auto plain = oneapi::mkl::transpose::nontrans;
        sycl::queue &queue = handle->queue();
        const right_operand<Type> right(queue, op_b, *b, *c);
        mkl_sparse_matrix matrix(queue);
        matrix.view<Type>(*a, op_a);
        matrix.last_use = oneapi::mkl::sparse::gemm(queue, c->order, plain, plain, value_at<Type>(queue, handle->mode, alpha), matrix.handle,
                                                    (Type *)right.values, c->columns, right.leading, value_at<Type>(queue, handle->mode, beta),
                                                    (Type *)c->values, c->leading, {matrix.last_use});
    });
}

//: triangular_solver triangular_solver_t
#include <optional>
// What an analysis keeps for the solves that follow it.
struct triangular_solver {
    std::optional<mkl_sparse_matrix> matrix;
    oneapi::mkl::transpose op;
    oneapi::mkl::uplo fill;
    oneapi::mkl::diag diagonal;

    void analyse(sparse_handle handle, oneapi::mkl::transpose operation, const_sparse_matrix_t a) {
        using oneapi::mkl::uplo;
        const auto plain = oneapi::mkl::transpose::nontrans;
        if (a->rows != a->columns) throw oneapi::mkl::invalid_argument("sparse", "a triangle that is not square");
        op = operation, diagonal = a->diagonal, fill = (a->fill == uplo::lower) == (op == plain) ? uplo::lower : uplo::upper;
        matrix.emplace(handle->queue());
        with_wide_type(a->type, [&](auto zero) { matrix->copy<decltype(zero)>(*a, op); });
        oneapi::mkl::sparse::optimize_trsv(matrix->queue, fill, plain, diagonal, matrix->handle).wait();
    }

    // op(a) c = alpha op(b)
    template <class Dense>
    void solve(sparse_handle handle, oneapi::mkl::transpose op_a, oneapi::mkl::transpose op_b, const void *alpha, const_sparse_matrix_t a,
               const dense_matrix *b, Dense *c, data_type type) {
        check_operands(op_a, op_b, *a, *b, *c, type);
        if (!matrix || op_a != op) throw oneapi::mkl::invalid_argument("sparse", "a solve with no analysis");
        with_wide_type(type, [&](auto zero) {
            using Type = decltype(zero);
            const auto plain = oneapi::mkl::transpose::nontrans;
            sycl::queue &queue = handle->queue();
            const Type factor = value_at<Type>(queue, handle->mode, alpha);
            const right_operand<Type> right(queue, op_b, *b, *c);
            if constexpr (std::is_same_v<Dense, dense_matrix>)
                matrix->last_use = oneapi::mkl::sparse::trsm(queue, c->order, plain, plain, fill, diagonal, factor, matrix->handle, (Type *)right.values,
                                                             c->columns, right.leading, (Type *)c->values, c->leading);
            else matrix->last_use = oneapi::mkl::sparse::trsv(queue, fill, plain, diagonal, factor, matrix->handle, (Type *)right.values, (Type *)c->values);
        });
    }
    ~triangular_solver() { if (matrix) matrix->last_use.wait(); }
};
using triangular_solver_t = triangular_solver *;
