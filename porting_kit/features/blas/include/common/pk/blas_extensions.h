// What cuBLAS adds to a BLAS: batches, mixed types and some of LAPACK. Part of blas.h.
#pragma once

namespace pk::blas {

using Data = PK_DATA_TYPE;
using Algorithm = LIB(GemmAlgo_t);
constexpr Status unsupported = CONSTANT(STATUS_NOT_SUPPORTED);

// hipBLAS's tables and pivots are less const than cuBLAS's.
#ifdef CUBLAS_API_H_
template <class T> using Read = const T;
template <class T> using Table = T *const *;
#else
template <class T> using Read = T;
template <class T> using Table = T **;
#endif

// It decides the type of a product's factors.
struct Compute {
    int given;
    constexpr Compute(LIB(ComputeType_t) given) : given(given) {}
#ifdef CUBLAS_API_H_
    constexpr Compute(Data type) : given(~type) {}  // as before CUDA 11
#endif

    // Negative if there is no such product.
    constexpr int type() const {
#ifdef PK_REFUSES_AS_AMD
        if (given != HIPBLAS_COMPUTE_16F && given != HIPBLAS_COMPUTE_32F && given != HIPBLAS_COMPUTE_64F &&
            given != HIPBLAS_COMPUTE_32I)
            return -1;
#endif
        return given < 0                                                                   ? ~given
               : given <= CONSTANT(COMPUTE_16F_PEDANTIC)                                   ? real_16
               : given == CONSTANT(COMPUTE_32I) || given == CONSTANT(COMPUTE_32I_PEDANTIC) ? int_32
               : given == CONSTANT(COMPUTE_64F) || given == CONSTANT(COMPUTE_64F_PEDANTIC) ? real_64
                                                                                           : real_32;
    }
};

struct Product {
    Op op_a, op_b;
    int m, n, k;
    const void *alpha, *beta;
    int a_type, b_type, c_type, lda, ldb, ldc, factor_type;

    // `place` gives one product's three matrices.
    template <class Place> Status run(const char *name, Handle handle, int count, Place place) const {
        const bool widens = c_type == real_32 ? size_of(a_type) <= 2 : c_type == int_32 && a_type == int_8;
        if (factor_type < 0 || !name_of(a_type) || a_type != b_type ||
            !(widens || (a_type == c_type && a_type != int_8)))
            return unsupported;
        const int of_factors = c_type == complex_32 || c_type == complex_64 ? c_type : factor_type;
        return count < 0 ? invalid
                         : blas::run(
                               name, handle,
                               [&](Passing pass) {
                                   for (int i = 0; i < count; ++i)
                                       place(pass, i, [&](const void *a, const void *b, const void *c) {
                                           gemm(pass(op_a), pass(op_b), m, n, k, pass.scalar(alpha, of_factors),
                                                pass.array(a, a_type, lda), pass.array(b, b_type, ldb),
                                                pass.scalar(beta, of_factors), pass.array(c, c_type, ldc));
                                       });
                               });
    }
    Status once(Handle handle, const void *a, const void *b, void *c) const {
        return run("blas::gemm", handle, 1, [&](Passing, int, auto multiply) { multiply(a, b, c); });
    }
    Status each(Handle handle, const void *const *a, const void *const *b, void *const *c, int count) const {
        return run("blas::gemm_batch", handle, count, [&](Passing pass, int i, auto multiply) {
            multiply(pass.table(a, count)[i], pass.table(b, count)[i], pass.table(c, count)[i]);
        });
    }
    Status strided(Handle handle, const void *a, long step_a, const void *b, long step_b, void *c, long step_c,
                   int count) const {
        return run("blas::gemm_batch", handle, count, [&](Passing, long i, auto multiply) {
            multiply((char *)a + i * step_a * size_of(a_type), (char *)b + i * step_b * size_of(b_type),
                     (char *)c + i * step_c * size_of(c_type));
        });
    }
};

#define PK_SHAPE Handle handle, Op op_a, Op op_b, int m, int n, int k
#define PK_OF_ONE_TYPE \
    Product { op_a, op_b, m, n, k, alpha, beta, type_of<T>, type_of<T>, type_of<T>, lda, ldb, ldc, type_of<T> }
#define PK_OF_TYPES \
    Product { op_a, op_b, m, n, k, alpha, beta, int(a_type), int(b_type), int(c_type), lda, ldb, ldc, compute.type() }

template <class T>
Status gemm_once(PK_SHAPE, const T *alpha, const T *a, int lda, const T *b, int ldb, const T *beta, T *c, int ldc) {
    return PK_OF_ONE_TYPE.once(handle, a, b, c);
}
template <class T>
Status gemm_each(PK_SHAPE, const T *alpha, const T *const *a, int lda, const T *const *b, int ldb, const T *beta,
                 T *const *c, int ldc, int count) {
    return PK_OF_ONE_TYPE.each(handle, (void **)a, (void **)b, (void **)c, count);
}
template <class T>
Status gemm_strided(PK_SHAPE, const T *alpha, const T *a, int lda, long long step_a, const T *b, int ldb,
                    long long step_b, const T *beta, T *c, int ldc, long long step_c, int count) {
    return PK_OF_ONE_TYPE.strided(handle, a, step_a, b, step_b, c, step_c, count);
}
inline Status gemm_of_types(PK_SHAPE, const void *alpha, const void *a, Data a_type, int lda, const void *b,
                            Data b_type, int ldb, const void *beta, void *c, Data c_type, int ldc, Compute compute,
                            Algorithm) {
    return PK_OF_TYPES.once(handle, a, b, c);
}
inline Status gemm_each_of_types(PK_SHAPE, const void *alpha, Table<const void> a, Data a_type, int lda,
                                 Table<const void> b, Data b_type, int ldb, const void *beta, Table<void> c,
                                 Data c_type, int ldc, int count, Compute compute, Algorithm) {
    return PK_OF_TYPES.each(handle, a, b, c, count);
}
inline Status gemm_strided_of_types(PK_SHAPE, const void *alpha, const void *a, Data a_type, int lda, long long step_a,
                                    const void *b, Data b_type, int ldb, long long step_b, const void *beta, void *c,
                                    Data c_type, int ldc, long long step_c, int count, Compute compute, Algorithm) {
    return PK_OF_TYPES.strided(handle, a, step_a, b, step_b, c, step_c, count);
}

inline bool is_floating(int type) { return name_of(type) && type != int_8 && type != int_32; }
inline int real_part_of(int type) { return type == complex_32 ? real_32 : type == complex_64 ? real_64 : type; }

template <bool conjugate>
Status dot_of_types(Handle handle, int n, const void *x, Data type, int x_step, const void *y, Data y_type, int y_step,
                    void *result, Data result_type, Data) {
    if (!is_floating(type) || y_type != type || result_type != type) return unsupported;
    return run(real_part_of(type) == type ? "blas::dot"
               : conjugate                ? "blas::dotc"
                                          : "blas::dotu",
               handle, [&](Passing pass) {
                   dot(conjugate, n, pass.array(x, type, x_step), pass.array(y, type, y_step),
                       pass.scalar(result, type));
               });
}
inline Status nrm2_of_types(Handle handle, int n, const void *x, Data type, int step, void *result, Data result_type,
                            Data) {
    if (!is_floating(type) || real_part_of(result_type) != real_part_of(type)) return unsupported;
    return run("blas::nrm2", handle,
               [&](Passing pass) { nrm2(n, pass.array(x, type, step), pass.scalar(result, real_part_of(type))); });
}
inline Status axpy_of_types(Handle handle, int n, const void *alpha, Data alpha_type, const void *x, Data type,
                            int x_step, void *y, Data y_type, int y_step, Data) {
    if (!is_floating(type) || !is_floating(alpha_type) || y_type != type) return unsupported;
    return run("blas::axpy", handle, [&](Passing pass) {
        axpy(n, pass.scalar(alpha, alpha_type), pass.array(x, type, x_step), pass.array(y, type, y_step));
    });
}
inline Status scal_of_types(Handle handle, int n, const void *alpha, Data alpha_type, void *x, Data type, int step,
                            Data) {
    if (!is_floating(type) || !is_floating(alpha_type)) return unsupported;
    return run("blas::scal", handle,
               [&](Passing pass) { scal(n, pass.scalar(alpha, alpha_type), pass.array(x, type, step)); });
}

// Unlike Fortran's, it leaves `b` as it is.
template <class T, void (*trmm)()>
Status trmm_into(Handle handle, Side side, Fill fill, Op op, Diag diag, int m, int n, const T *alpha, const T *a,
                 int lda, const T *b, int ldb, T *c, int ldc) {
    if (ldb < m || ldc < m) return invalid;
    return run("blas::trmm", handle, [&](Passing pass) {
        pass(b), pass(c);
        for (long column = 0; column < n; ++column)
            for (long row = 0; row < m; ++row) c[column * ldc + row] = b[column * ldb + row];
        fortran<void>(trmm, pass(side), pass(fill), pass(op), pass(diag), &m, &n, pass(Scalar(alpha)), pass(a), &lda, c,
                      &ldc);
    });
}

template <class T, void (*trsm)()>
Status trsm_each(Handle handle, Side side, Fill fill, Op op, Diag diag, int m, int n, const T *alpha, const T *const *a,
                 int lda, T *const *b, int ldb, int count) {
    return count < 0 ? invalid
                     : run(
                           "blas::trsm_batch", handle,
                           [&](Passing pass) {
                               for (int i = 0; i < count; ++i)
                                   fortran<void>(trsm, pass(side), pass(fill), pass(op), pass(diag), &m, &n,
                                                 pass(Scalar(alpha)), pass(pass.table(a, count)[i]), &lda,
                                                 pass(pass.table(b, count)[i]), &ldb);
                           });
}

#define PK_ARRAY(address, step) pass.array(address, type_of<T>, step)
#define PK_OF_BATCH(addresses, step) PK_ARRAY(pass.table(addresses, count)[i], step)

template <class T>
Status add_matrices(Handle handle, Op op_a, Op op_b, int m, int n, const T *alpha, const T *a, int lda, const T *beta,
                    const T *b, int ldb, T *c, int ldc) {
    return run("blas::omatadd", handle, [&](Passing pass) {
        geam(pass(op_a), pass(op_b), m, n, pass.scalar(alpha, type_of<T>), PK_ARRAY(a, lda),
             pass.scalar(beta, type_of<T>), PK_ARRAY(b, ldb), PK_ARRAY(c, ldc));
    });
}
template <class T>
Status scale_matrix(Handle handle, Side side, int m, int n, const T *a, int lda, const T *x, int step, T *c, int ldc) {
    return run("blas::dgmm", handle, [&](Passing pass) {
        dgmm(side == CONSTANT(SIDE_LEFT), m, n, PK_ARRAY(a, lda), PK_ARRAY(x, step), PK_ARRAY(c, ldc));
    });
}

// `solve` gives one system's `info`.
template <class Solve> Status solve_each(const char *name, Handle handle, int count, int *infos, Solve solve) {
    return count < 0 ? invalid
                     : run(
                           name, handle,
                           [&](Passing pass) {
                               for (long i = 0; i < count; ++i)
                                   if (const int info = solve(pass, i); infos) *pass(infos + i) = info;
                           },
                           true);
}
template <class T> Status getrf_each(Handle handle, int n, T *const *a, int lda, int *pivots, int *infos, int count) {
    return solve_each("lapack::getrf_batch", handle, count, infos, [&](Passing pass, long i) {
        return getrf(n, PK_OF_BATCH(a, lda), pivots ? pass(pivots + i * n) : nullptr);
    });
}
template <class T>
Status getrs_each(Handle handle, Op op, int n, int columns, Read<T> *const *a, int lda, const int *pivots, T *const *b,
                  int ldb, int *info, int count) {
    *info = 0;
    return solve_each("lapack::getrs_batch", handle, count, nullptr, [&](Passing pass, long i) {
        return getrs(pass(op), n, columns, PK_OF_BATCH(a, lda), pivots ? pass(pivots + i * n) : nullptr,
                     PK_OF_BATCH(b, ldb)),
               0;
    });
}
template <class T>
Status getri_each(Handle handle, int n, Read<T> *const *a, int lda, Read<int> *pivots, T *const *c, int ldc, int *infos,
                  int count) {
    return solve_each("lapack::getri_batch", handle, count, infos, [&](Passing pass, long i) {
        return getri(n, PK_OF_BATCH(a, lda), pivots ? pass(pivots + i * n) : nullptr, PK_OF_BATCH(c, ldc));
    });
}
template <class T>
Status gels_each(Handle handle, Op op, int m, int n, int columns, T *const *a, int lda, T *const *c, int ldc, int *info,
                 int *infos, int count) {
    if (op != CONSTANT(OP_N) || m < n) return unsupported;
    *info = 0;
    return solve_each("lapack::gels_batch", handle, count, infos, [&](Passing pass, long i) {
        return gels(m, n, columns, PK_OF_BATCH(a, lda), PK_OF_BATCH(c, ldc));
    });
}

}  // namespace pk::blas
