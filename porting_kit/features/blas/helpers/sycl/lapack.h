// cuBLAS's batched solvers on oneMKL's LAPACK, which takes a batch as groups. Each is one group here.

//: wide_pivots
// oneMKL's pivots have 64 bits, and a table says where each matrix has its own. With none given, no rows are exchanged.
struct wide_pivots {
    scratch<std::int64_t> rows;
    scratch<std::int64_t *> table;
    wide_pivots(sycl::queue &queue, const int *given, size_t n, size_t count) : rows(queue, n * count), table(queue, count) {
        library_launch(queue, n * count, [=, rows = rows.get(), table = table.get()](size_t i) {
            rows[i] = given ? given[i] : i % n + 1;
            if (i % n == 0) table[i / n] = rows + i;
        });
        queue.wait();
    }
};

//: despite_singular
#include <oneapi/mkl/lapack.hpp>
// oneMKL throws if a matrix is singular. cuBLAS gives the place of the first zero on each diagonal.
template <class Type, class Work> void despite_singular(sycl::queue &queue, Type **a, int n, int lda, int *infos, size_t count, Work work) {
    try {
        work().wait_and_throw();
    } catch (const oneapi::mkl::computation_error &) {
    } catch (const oneapi::mkl::batch_error &) {
    }
    library_launch(queue, infos ? count : 0, [=](size_t i) {
        infos[i] = 0;
        for (int row = n; row > 0; --row)
            if (a[i][size_t(row - 1) * (lda + 1)] == Type()) infos[i] = row;
    });
}

//: getrf_each
// Factors each matrix into L and U.
template <class Given>
void getrf_each(blas_handle handle, std::int64_t n, Given *const *matrices, std::int64_t lda, int *pivots, int *infos, std::int64_t count) {
    using Type = mkl_type<Given>;
    namespace lapack = oneapi::mkl::lapack;
    sycl::queue &queue = handle->queue();
    const wide_pivots wide(queue, nullptr, n, count);
    const std::int64_t size = pivots ? lapack::getrf_batch_scratchpad_size<Type>(queue, &n, &n, &lda, 1, &count)
                                     : lapack::getrfnp_batch_scratchpad_size<Type>(queue, &n, &n, &lda, 1, &count);
    const scratch<Type> room(queue, size);
    Type **a = (Type **)matrices;
    despite_singular(queue, a, n, lda, infos, count, [&] {
        return pivots ? lapack::getrf_batch(queue, &n, &n, a, &lda, wide.table.get(), 1, &count, room.get(), size)
                      : lapack::getrfnp_batch(queue, &n, &n, a, &lda, 1, &count, room.get(), size);
    });
    library_launch(queue, pivots ? n * count : 0, [=, rows = wide.rows.get()](size_t i) { pivots[i] = rows[i]; });
}

//: getrs_each
#include <oneapi/mkl/lapack.hpp>
// Solves each system from its factors.
template <class Given>
void getrs_each(blas_handle handle, oneapi::mkl::transpose op, std::int64_t n, std::int64_t columns, const Given *const *a, std::int64_t lda,
                const int *pivots, Given *const *b, std::int64_t ldb, int *info, std::int64_t count) {
    using Type = mkl_type<Given>;
    sycl::queue &queue = handle->queue();
    const wide_pivots wide(queue, pivots, n, count);
    const std::int64_t size = oneapi::mkl::lapack::getrs_batch_scratchpad_size<Type>(queue, &op, &n, &columns, &lda, &ldb, 1, &count);
    const scratch<Type> room(queue, size);
    oneapi::mkl::lapack::getrs_batch(queue, &op, &n, &columns, (Type **)a, &lda, wide.table.get(), (Type **)b, &ldb, 1, &count, room.get(), size).wait();
    *info = 0;
}

//: getri_each
// Inverts each matrix from its factors, by solving for the identity.
template <class Given>
void getri_each(blas_handle handle, int n, const Given *const *a, int lda, const int *pivots, Given *const *c, int ldc, int *infos, int count) {
    using Type = mkl_type<Given>;
    library_launch(handle->queue(), size_t(count) * n * n, [=](size_t i) { for_mkl(c[i / n / n])[i / n % n * ldc + i % n] = Type(i / n % n == i % n); });
    despite_singular(handle->queue(), (Type **)a, n, lda, infos, count, [&] {
        int info;
        return getrs_each(handle, oneapi::mkl::transpose::nontrans, n, n, a, lda, pivots, c, ldc, &info, count), sycl::event();
    });
}

//: gels_each
// Fits each system by least squares.
template <class Given>
void gels_each(blas_handle handle, oneapi::mkl::transpose op, std::int64_t m, std::int64_t n, std::int64_t columns, Given *const *a,
               std::int64_t lda, Given *const *c, std::int64_t ldc, int *info, int *infos, std::int64_t count) {
    using Type = mkl_type<Given>;
    sycl::queue &queue = handle->queue();
    const std::int64_t size = oneapi::mkl::lapack::gels_batch_scratchpad_size<Type>(queue, &op, &m, &n, &columns, &lda, &ldc, 1, &count);
    const scratch<Type> room(queue, size);
    despite_singular(queue, (Type **)a, n, lda, infos, count, [&] {
        return oneapi::mkl::lapack::gels_batch(queue, &op, &m, &n, &columns, (Type **)a, &lda, (Type **)c, &ldc, 1, &count, room.get(), size);
    });
    *info = 0;
}
