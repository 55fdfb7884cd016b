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

    Operand left(const void *a) const { return input(a, a_type, matrix(m, k, lda, *letter(op_a))); }
    Operand right(const void *b) const { return input(b, b_type, matrix(k, n, ldb, *letter(op_b))); }
    Operand product(const void *c) const { return output(c, c_type, matrix(m, n, ldc)); }

    Status run(Call call, Operand a, Operand b, Operand c) const {
        const bool widens = c_type == real_32 ? size_of(a_type) <= 2 : c_type == int_32 && a_type == int_8;
        if (factor_type < 0 || !name_of(a_type) || a_type != b_type ||
            !(widens || (a_type == c_type && a_type != int_8)))
            return unsupported;
        const int of_factors = c_type == complex_32 || c_type == complex_64 ? c_type : factor_type;
        return call([op_a = op_a, op_b = op_b, m = m, n = n,
                     k = k](auto... given) { gemm(letter(op_a), letter(op_b), m, n, k, given...); },
                    factor(alpha, of_factors), a, b, factor(beta, of_factors), c);
    }
    Status once(Handle handle, const void *a, const void *b, void *c) const {
        return run({"blas::gemm", handle}, left(a), right(b), product(c));
    }
    Status each(Handle handle, const void *const *a, const void *const *b, void *const *c, int count) const {
        return run({"blas::gemm_batch", handle, count}, left(a).by_table(), right(b).by_table(), product(c).by_table());
    }
    Status strided(Handle handle, const void *a, long step_a, const void *b, long step_b, void *c, long step_c,
                   int count) const {
        return run({"blas::gemm_batch", handle, count}, left(a).by_stride(step_a), right(b).by_stride(step_b),
                   product(c).by_stride(step_c));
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

template <bool conjugate>
Status dot_of_types(Handle handle, int n, const void *x, Data type, int x_step, const void *y, Data y_type, int y_step,
                    void *sum, Data sum_type, Data) {
    if (!is_floating(type) || y_type != type || sum_type != type) return unsupported;
    const char *name = real_part_of(type) == type ? "blas::dot" : conjugate ? "blas::dotc" : "blas::dotu";
    return Call{name, handle}([=](auto... given) { dot(conjugate, n, given...); }, input(x, type, vector(n, x_step)),
                              input(y, type, vector(n, y_step)), result(sum, type));
}
inline Status nrm2_of_types(Handle handle, int n, const void *x, Data type, int step, void *norm, Data norm_type,
                            Data) {
    if (!is_floating(type) || real_part_of(norm_type) != real_part_of(type)) return unsupported;
    return Call{"blas::nrm2", handle}([=](auto... given) { nrm2(n, given...); }, input(x, type, vector(n, step)),
                                      result(norm, real_part_of(type)));
}
inline Status axpy_of_types(Handle handle, int n, const void *alpha, Data alpha_type, const void *x, Data type,
                            int x_step, void *y, Data y_type, int y_step, Data) {
    if (!is_floating(type) || !is_floating(alpha_type) || y_type != type) return unsupported;
    return Call{"blas::axpy", handle}([=](auto... given) { axpy(n, given...); }, factor(alpha, alpha_type),
                                      input(x, type, vector(n, x_step)), output(y, type, vector(n, y_step)));
}
inline Status scal_of_types(Handle handle, int n, const void *alpha, Data alpha_type, void *x, Data type, int step,
                            Data) {
    if (!is_floating(type) || !is_floating(alpha_type)) return unsupported;
    return Call{"blas::scal", handle}([=](auto... given) { scal(n, given...); }, factor(alpha, alpha_type),
                                      output(x, type, vector(step > 0 ? n : 0, step)));
}

// Unlike Fortran's, it leaves `b` as it is.
template <class T, void (*trmm)()>
Status trmm_into(Handle handle, Side side, Fill fill, Op op, Diag diag, int m, int n, const T *alpha, const T *a,
                 int lda, const T *b, int ldb, T *c, int ldc) {
    const auto multiply = [=](Typed scale, Typed triangle, Typed, Typed, auto... letters) {
        for (long column = 0; column < n; ++column)
            for (long row = 0; row < m; ++row) c[column * ldc + row] = b[column * ldb + row];
        fortran<void>(trmm, letters.address..., &m, &n, scale.address, triangle.address, &lda, c, &ldc);
    };
    const int order = side == CONSTANT(SIDE_LEFT) ? m : n;
    return Call{"blas::trmm", handle}(multiply, factor(alpha, type_of<T>),
                                      operand(a, matrix(order, order, lda, *letter(op))), operand(b, matrix(m, n, ldb)),
                                      operand(c, matrix(m, n, ldc)), operand(side), operand(fill), operand(op),
                                      operand(diag));
}

template <class T> Operand inputs(const T *const *table, Shape shape = {}) {
    return input(table, type_of<T>, shape).by_table();
}
template <class T> Operand outputs(T *const *table, Shape shape = {}) {
    return output(table, type_of<T>, shape).by_table();
}

template <class T, void (*trsm)()>
Status trsm_each(Handle handle, Side side, Fill fill, Op op, Diag diag, int m, int n, const T *alpha, const T *const *a,
                 int lda, T *const *b, int ldb, int count) {
    return Call{"blas::trsm_batch", handle, count}.as_in(
        "blas::trsm", CallsFortran{trsm}, operand(side), operand(fill), operand(op), operand(diag), operand(m),
        operand(n), factor(alpha, type_of<T>), inputs(a), operand(lda), outputs(b), operand(ldb));
}

template <class T>
Status add_matrices(Handle handle, Op op_a, Op op_b, int m, int n, const T *alpha, const T *a, int lda, const T *beta,
                    const T *b, int ldb, T *c, int ldc) {
    return Call{"blas::omatadd", handle}([=](auto... given) { geam(letter(op_a), letter(op_b), m, n, given...); },
                                         factor(alpha, type_of<T>), operand(a, matrix(m, n, lda, *letter(op_a))),
                                         factor(beta, type_of<T>), operand(b, matrix(m, n, ldb, *letter(op_b))),
                                         operand(c, matrix(m, n, ldc)));
}
template <class T>
Status scale_matrix(Handle handle, Side side, int m, int n, const T *a, int lda, const T *x, int step, T *c, int ldc) {
    const bool left = side == CONSTANT(SIDE_LEFT);
    return Call{"blas::dgmm", handle}([=](auto... given) { dgmm(left, m, n, given...); }, operand(a, matrix(m, n, lda)),
                                      operand(x, vector(left ? m : n, step)), operand(c, matrix(m, n, ldc)));
}

// Each system has its own pivots, and its own `info`. A caller may do without either.
inline Operand integers(const int *values, int each) { return output(values, int_32, vector(each, 1)).by_stride(each); }
inline void set_info(Typed info, int value) {
    if (info.address) *(int *)info.address = value;
}

template <class T> Status getrf_each(Handle handle, int n, T *const *a, int lda, int *pivots, int *infos, int count) {
    return Call{"lapack::getrf_batch", handle, count, true}(
        [=](Typed system, Typed rows, Typed info) { set_info(info, getrf(n, n, system, (int *)rows.address)); },
        outputs(a, matrix(n, n, lda)), integers(pivots, n), integers(infos, 1));
}
template <class T>
Status getrs_each(Handle handle, Op op, int n, int columns, Read<T> *const *a, int lda, const int *pivots, T *const *b,
                  int ldb, int *info, int count) {
    *info = 0;
    return Call{"lapack::getrs_batch", handle, count, true}(
        [=](Typed system, Typed rows, Typed sides) {
            getrs(letter(op), n, columns, system, (int *)rows.address, sides);
        },
        inputs<T>(a, matrix(n, n, lda, *letter(op))), integers(pivots, n), outputs(b, matrix(n, columns, ldb)));
}
template <class T>
Status getri_each(Handle handle, int n, Read<T> *const *a, int lda, Read<int> *pivots, T *const *c, int ldc, int *infos,
                  int count) {
    return Call{"lapack::getri_batch", handle, count, true}(
        [=](Typed system, Typed rows, Typed inverse, Typed info) {
            set_info(info, getri(n, system, (int *)rows.address, inverse));
        },
        inputs<T>(a, matrix(n, n, lda)), integers(pivots, n), outputs(c, matrix(n, n, ldc)), integers(infos, 1));
}
template <class T>
Status gels_each(Handle handle, Op op, int m, int n, int columns, T *const *a, int lda, T *const *c, int ldc, int *info,
                 int *infos, int count) {
    if (op != CONSTANT(OP_N) || m < n) return unsupported;
    *info = 0;
    return Call{"lapack::gels_batch", handle, count, true}(
        [=](Typed system, Typed sides, Typed info) { set_info(info, gels(m, n, columns, system, sides)); },
        outputs(a, matrix(m, n, lda)), outputs(c, matrix(m, columns, ldc)), integers(infos, 1));
}

}  // namespace pk::blas
