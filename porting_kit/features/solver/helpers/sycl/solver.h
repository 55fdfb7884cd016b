// cuSOLVER's dense routines on oneMKL's LAPACK.

//: HAS_SOLVER
// Stands in for the guard of cuSOLVER's header, which programs test.
#define HAS_SOLVER

//: solver_status solver_success
// With cuSOLVER's numbers.
enum solver_status : int { solver_success };

//: SOLVER_TRY
// Gives a call the status that cuSOLVER would return.
#define SOLVER_TRY(...) library_try<solver_status>(3, 9, 6, [&] { __VA_ARGS__; })

//: solver_context solver_handle
#include <oneapi/mkl/lapack.hpp>
// What cuSOLVER keeps in a handle. oneMKL takes the queue in each call.
struct solver_context {
    stream_t stream = nullptr;
    sycl::queue &queue() const { return mkl_queue(stream); }
};
using solver_handle = solver_context *;

//: solver_options
// oneMKL's routines have no settings, so this stays null.
using solver_options = void *;

//: destroy_solver
// This waits for all work. The handle's own stream may be gone by now.
inline void destroy_solver(solver_handle handle) { wait_for_all_queues(), delete handle; }

//: lapack_call
#include <oneapi/mkl/lapack.hpp>
// Gives a routine its scratchpad. Where cuSOLVER sets `info`, oneMKL throws.
template <class Type, class Routine> void lapack_call(sycl::queue &queue, std::int64_t size, int *info, Routine routine) {
    int found = 0;
    try {
        const scratch<Type> room(queue, size);
        routine(room.get(), size).wait_and_throw();
    } catch (const oneapi::mkl::lapack::computation_error &error) {
        found = error.info();
    }
    library_launch(queue, 1, [=](size_t) { *info = found; });
}

//: lapack_getrf
// Factors a matrix into L and U. oneMKL's pivots have 64 bits. With none given, no rows are exchanged.
template <class Given, class Pivot = int>
void lapack_getrf(solver_handle handle, std::int64_t m, std::int64_t n, Given *a, std::int64_t lda, std::common_type_t<Pivot> *pivots, int *info) {
    namespace lapack = oneapi::mkl::lapack;
    using Type = mkl_type<Given>;
    sycl::queue &queue = handle->queue();
    const size_t steps = std::max<std::int64_t>(0, std::min(m, n));
    const scratch<std::int64_t> rows(queue, steps);
    const auto wanted = pivots ? lapack::getrf_scratchpad_size<Type>(queue, m, n, lda) : lapack::getrfnp_scratchpad_size<Type>(queue, m, n, lda);
    lapack_call<Type>(queue, wanted, info, [&](Type *room, std::int64_t size) {
        return pivots ? lapack::getrf(queue, m, n, for_mkl(a), lda, rows.get(), room, size) : lapack::getrfnp(queue, m, n, for_mkl(a), lda, room, size);
    });
    library_launch(queue, pivots ? steps : 0, [=, rows = rows.get()](size_t i) { pivots[i] = rows[i]; });
}

//: lapack_getrs
// Solves a system from its factors L and U.
template <class Given, class Pivot = int>
void lapack_getrs(solver_handle handle, oneapi::mkl::transpose op, std::int64_t n, std::int64_t sides, const Given *a, std::int64_t lda,
                  const std::common_type_t<Pivot> *pivots, Given *b, std::int64_t ldb, int *info) {
    namespace lapack = oneapi::mkl::lapack;
    using Type = mkl_type<Given>;
    sycl::queue &queue = handle->queue();
    const auto wanted = lapack::getrs_scratchpad_size<Type>(queue, op, n, sides, lda, ldb);
    const scratch<std::int64_t> rows(queue, n);
    library_launch(queue, n, [=, rows = rows.get()](size_t i) { rows[i] = pivots ? pivots[i] : i + 1; });
    queue.wait();
    lapack_call<Type>(queue, wanted, info, [&](Type *room, std::int64_t size) {
        return lapack::getrs(queue, op, n, sides, for_mkl(a), lda, rows.get(), for_mkl(b), ldb, room, size);
    });
}

//: lapack_potrf
// Cholesky's factorization.
template <class Given> void lapack_potrf(solver_handle handle, oneapi::mkl::uplo fill, std::int64_t n, Given *a, std::int64_t lda, int *info) {
    namespace lapack = oneapi::mkl::lapack;
    using Type = mkl_type<Given>;
    sycl::queue &queue = handle->queue();
    lapack_call<Type>(queue, lapack::potrf_scratchpad_size<Type>(queue, fill, n, lda), info,
                      [&](Type *room, std::int64_t size) { return lapack::potrf(queue, fill, n, for_mkl(a), lda, room, size); });
}

//: lapack_potrs
// Solves a system from its Cholesky factor.
template <class Given>
void lapack_potrs(solver_handle handle, oneapi::mkl::uplo fill, std::int64_t n, std::int64_t sides, const Given *a, std::int64_t lda, Given *b,
                  std::int64_t ldb, int *info) {
    namespace lapack = oneapi::mkl::lapack;
    using Type = mkl_type<Given>;
    sycl::queue &queue = handle->queue();
    lapack_call<Type>(queue, lapack::potrs_scratchpad_size<Type>(queue, fill, n, sides, lda, ldb), info, [&](Type *room, std::int64_t size) {
        return lapack::potrs(queue, fill, n, sides, for_mkl(a), lda, for_mkl(b), ldb, room, size);
    });
}

//: lapack_geqrf
// Factors a matrix into R and the reflectors that make Q.
template <class Given> void lapack_geqrf(solver_handle handle, std::int64_t m, std::int64_t n, Given *a, std::int64_t lda, Given *tau, int *info) {
    namespace lapack = oneapi::mkl::lapack;
    using Type = mkl_type<Given>;
    sycl::queue &queue = handle->queue();
    lapack_call<Type>(queue, lapack::geqrf_scratchpad_size<Type>(queue, m, n, lda), info,
                      [&](Type *room, std::int64_t size) { return lapack::geqrf(queue, m, n, for_mkl(a), lda, for_mkl(tau), room, size); });
}

//: lapack_orgqr
// Forms Q from its reflectors.
template <class Given> void lapack_orgqr(solver_handle handle, int m, int n, int k, Given *a, int lda, const Given *tau, int *info) {
    namespace lapack = oneapi::mkl::lapack;
    using Type = mkl_type<Given>;
    sycl::queue &queue = handle->queue();
    lapack_call<Type>(queue, lapack::orgqr_scratchpad_size<Type>(queue, m, n, k, lda), info,
                      [&](Type *room, std::int64_t size) { return lapack::orgqr(queue, m, n, k, for_mkl(a), lda, for_mkl(tau), room, size); });
}

//: lapack_ungqr
// Forms Q from its reflectors.
template <class Given> void lapack_ungqr(solver_handle handle, int m, int n, int k, Given *a, int lda, const Given *tau, int *info) {
    namespace lapack = oneapi::mkl::lapack;
    using Type = mkl_type<Given>;
    sycl::queue &queue = handle->queue();
    lapack_call<Type>(queue, lapack::ungqr_scratchpad_size<Type>(queue, m, n, k, lda), info,
                      [&](Type *room, std::int64_t size) { return lapack::ungqr(queue, m, n, k, for_mkl(a), lda, for_mkl(tau), room, size); });
}

//: lapack_ormqr
// Multiplies by Q, from its reflectors.
template <class Given>
void lapack_ormqr(solver_handle handle, oneapi::mkl::side side, oneapi::mkl::transpose op, int m, int n, int k, const Given *a, int lda,
                  const Given *tau, Given *c, int ldc, int *info) {
    namespace lapack = oneapi::mkl::lapack;
    using Type = mkl_type<Given>;
    sycl::queue &queue = handle->queue();
    lapack_call<Type>(queue, lapack::ormqr_scratchpad_size<Type>(queue, side, op, m, n, k, lda, ldc), info, [&](Type *room, std::int64_t size) {
        return lapack::ormqr(queue, side, op, m, n, k, for_mkl(a), lda, for_mkl(tau), for_mkl(c), ldc, room, size);
    });
}

//: lapack_unmqr
// Multiplies by Q, from its reflectors.
template <class Given>
void lapack_unmqr(solver_handle handle, oneapi::mkl::side side, oneapi::mkl::transpose op, int m, int n, int k, const Given *a, int lda,
                  const Given *tau, Given *c, int ldc, int *info) {
    namespace lapack = oneapi::mkl::lapack;
    using Type = mkl_type<Given>;
    sycl::queue &queue = handle->queue();
    lapack_call<Type>(queue, lapack::unmqr_scratchpad_size<Type>(queue, side, op, m, n, k, lda, ldc), info, [&](Type *room, std::int64_t size) {
        return lapack::unmqr(queue, side, op, m, n, k, for_mkl(a), lda, for_mkl(tau), for_mkl(c), ldc, room, size);
    });
}

//: lapack_syevd
// The eigenvalues of a symmetric matrix in rising order, and any eigenvectors in its place.
template <class Given, class Real>
void lapack_syevd(solver_handle handle, oneapi::mkl::job job, oneapi::mkl::uplo fill, int n, Given *a, int lda, Real *values, int *info) {
    namespace lapack = oneapi::mkl::lapack;
    using Type = mkl_type<Given>;
    sycl::queue &queue = handle->queue();
    lapack_call<Type>(queue, lapack::syevd_scratchpad_size<Type>(queue, job, fill, n, lda), info,
                      [&](Type *room, std::int64_t size) { return lapack::syevd(queue, job, fill, n, for_mkl(a), lda, values, room, size); });
}

//: lapack_heevd
// The eigenvalues of a Hermitian matrix in rising order, and any eigenvectors in its place.
template <class Given, class Real>
void lapack_heevd(solver_handle handle, oneapi::mkl::job job, oneapi::mkl::uplo fill, int n, Given *a, int lda, Real *values, int *info) {
    namespace lapack = oneapi::mkl::lapack;
    using Type = mkl_type<Given>;
    sycl::queue &queue = handle->queue();
    lapack_call<Type>(queue, lapack::heevd_scratchpad_size<Type>(queue, job, fill, n, lda), info,
                      [&](Type *room, std::int64_t size) { return lapack::heevd(queue, job, fill, n, for_mkl(a), lda, values, room, size); });
}

//: lapack_gesvd
// The singular value decomposition. A job is one of LAPACK's letters.
template <class Given, class Real>
void lapack_gesvd(solver_handle handle, char left, char right, int m, int n, Given *a, int lda, Real *values, std::common_type_t<Given> *u,
                  int ldu, std::common_type_t<Given> *vt, int ldvt, int *info) {
    namespace lapack = oneapi::mkl::lapack;
    using Type = mkl_type<Given>;
    sycl::queue &queue = handle->queue();
    const auto job = [](char letter) {
        using oneapi::mkl::jobsvd;
        return letter == 'A' ? jobsvd::A : letter == 'S' ? jobsvd::S : letter == 'O' ? jobsvd::O : jobsvd::N;
    };
    ldu = std::max(ldu, 1), ldvt = std::max(ldvt, 1);
    const auto wanted = lapack::gesvd_scratchpad_size<Type>(queue, job(left), job(right), m, n, lda, ldu, ldvt);
    lapack_call<Type>(queue, wanted, info, [&](Type *room, std::int64_t size) {
        return lapack::gesvd(queue, job(left), job(right), m, n, for_mkl(a), lda, values, for_mkl(u), ldu, for_mkl(vt), ldvt, room, size);
    });
}

//: lapack_gesvdj
// As cuSOLVER's Jacobi method does, this gives V itself. oneMKL gives its conjugate transpose.
template <class Given, class Real>
void lapack_gesvdj(solver_handle handle, oneapi::mkl::job job, bool economy, int m, int n, Given *a, int lda, Real *values,
                   std::common_type_t<Given> *u, int ldu, std::common_type_t<Given> *v, int ldv, int *info) {
    const char letter = job == oneapi::mkl::job::novec ? 'N' : economy ? 'S' : 'A';
    const size_t count = letter == 'N' ? 0 : economy ? std::min(m, n) : n;
    const scratch<Given> room(handle->queue(), count * n);
    lapack_gesvd(handle, letter, letter, m, n, a, lda, values, u, ldu, room.get(), count, info);
    library_launch(handle->queue(), count * n, [=, vt = for_mkl(room.get())](size_t i) {
        for_mkl(v)[i % count * ldv + i / count] = conjugated_if(oneapi::mkl::transpose::conjtrans, vt[i]);
    });
}

//: getrf_of_type
// oneMKL picks a routine by its arguments' types, which cuSOLVER is told as it runs.
inline void getrf_of_type(solver_handle handle, std::int64_t m, std::int64_t n, data_type type, void *a, std::int64_t lda, std::int64_t *pivots, int *info) {
    with_wide_type(type, [&](auto zero) { lapack_getrf<decltype(zero), std::int64_t>(handle, m, n, (decltype(zero) *)a, lda, pivots, info); });
}

//: getrs_of_type
// oneMKL picks a routine by its arguments' types, which cuSOLVER is told as it runs.
inline void getrs_of_type(solver_handle handle, oneapi::mkl::transpose op, std::int64_t n, std::int64_t sides, data_type type, const void *a,
                          std::int64_t lda, const std::int64_t *pivots, void *b, std::int64_t ldb, int *info) {
    with_wide_type(type, [&](auto zero) { lapack_getrs<decltype(zero), std::int64_t>(handle, op, n, sides, (decltype(zero) *)a, lda, pivots, (decltype(zero) *)b, ldb, info); });
}

//: potrf_of_type
// oneMKL picks a routine by its arguments' types, which cuSOLVER is told as it runs.
inline void potrf_of_type(solver_handle handle, oneapi::mkl::uplo fill, std::int64_t n, data_type type, void *a, std::int64_t lda, int *info) {
    with_wide_type(type, [&](auto zero) { lapack_potrf(handle, fill, n, (decltype(zero) *)a, lda, info); });
}

//: potrs_of_type
// oneMKL picks a routine by its arguments' types, which cuSOLVER is told as it runs.
inline void potrs_of_type(solver_handle handle, oneapi::mkl::uplo fill, std::int64_t n, std::int64_t sides, data_type type, const void *a,
                          std::int64_t lda, void *b, std::int64_t ldb, int *info) {
    with_wide_type(type, [&](auto zero) { lapack_potrs(handle, fill, n, sides, (decltype(zero) *)a, lda, (decltype(zero) *)b, ldb, info); });
}

//: geqrf_of_type
// oneMKL picks a routine by its arguments' types, which cuSOLVER is told as it runs.
inline void geqrf_of_type(solver_handle handle, std::int64_t m, std::int64_t n, data_type type, void *a, std::int64_t lda, void *tau, int *info) {
    with_wide_type(type, [&](auto zero) { lapack_geqrf(handle, m, n, (decltype(zero) *)a, lda, (decltype(zero) *)tau, info); });
}
