// cuBLAS and hipBLAS on a BLAS for the CPU, by way of its Fortran interface, whose arguments are in the same order.
// LIB(name) and CONSTANT(name) add the library's prefix.
#pragma once

#include <initializer_list>
#include <type_traits>

#include "pk/library.h"

enum LIB(Operation_t) { CONSTANT(OP_N) = PK_FIRST(111), CONSTANT(OP_T), CONSTANT(OP_C) };
enum LIB(FillMode_t) { CONSTANT(FILL_MODE_LOWER) = PK_EITHER(0, 122), CONSTANT(FILL_MODE_UPPER) = PK_EITHER(1, 121) };
enum LIB(DiagType_t) { CONSTANT(DIAG_NON_UNIT) = PK_FIRST(131), CONSTANT(DIAG_UNIT) };
enum LIB(SideMode_t) { CONSTANT(SIDE_LEFT) = PK_FIRST(141), CONSTANT(SIDE_RIGHT) };
enum LIB(PointerMode_t) { CONSTANT(POINTER_MODE_HOST), CONSTANT(POINTER_MODE_DEVICE) };

struct LIB(Context) {
    pk::Stream *stream = nullptr;
    LIB(PointerMode_t) mode = CONSTANT(POINTER_MODE_HOST);
};
using LIB(Handle_t) = LIB(Context) *;

namespace pk::blas {

using Status = LIB(Status_t);
using Handle = LIB(Handle_t);
using Op = LIB(Operation_t);
using Fill = LIB(FillMode_t);
using Diag = LIB(DiagType_t);
using Side = LIB(SideMode_t);
constexpr Status done = CONSTANT(STATUS_SUCCESS), invalid = CONSTANT(STATUS_INVALID_VALUE);

// engine/libraries/blas.cpp
void start_threads();
bool take_objection();

// One that the pointer mode places on the host or on the device.
template <class T> struct Scalar {
    T *address;
    Scalar(T *address) : address(address) {}
};

// Each argument as Fortran takes it.
struct Passing {
    const char *name;
    Handle handle;
    const int *operator()(const int &number) const { return &number; }
    const char *operator()(Op op) const { return op == CONSTANT(OP_N) ? "N" : op == CONSTANT(OP_T) || op == CONSTANT(OP_C) ? "T" : "?"; }
    const char *operator()(Fill fill) const { return fill == CONSTANT(FILL_MODE_LOWER) ? "L" : "U"; }
    const char *operator()(Diag diag) const { return diag == CONSTANT(DIAG_UNIT) ? "U" : "N"; }
    const char *operator()(Side side) const { return side == CONSTANT(SIDE_LEFT) ? "L" : "R"; }
    template <class T> T *operator()(T *array) const {
        if (array) require_on_device(name, array, sizeof(T));
        return note_type(array, std::is_same_v<T, int> ? "int" : type_name<T>), array;
    }
    template <class T> T *operator()(Scalar<T> scalar) const {
        if (handle->mode == CONSTANT(POINTER_MODE_DEVICE)) return (*this)(scalar.address);
        return require_on_host(name, scalar.address), scalar.address;
    }
};

template <class Work> Status run(const char *name, Handle handle, Work work) {
    if (!handle) return CONSTANT(STATUS_NOT_INITIALIZED);
    const LibraryCall call(name, handle->stream);
    start_threads();
    work(Passing{name, handle});
    return take_objection() ? invalid : done;
}

template <class Result, class... Given> Result fortran(void (*routine)(), Given... given) {
    return reinterpret_cast<Result (*)(Given...)>(routine)(given...);
}

template <class... Parameters> struct Routine {
    const char *name;
    void (*routine)();
    Status operator()(Handle handle, Parameters... given) const {
        return run(name, handle, [&](Passing pass) { fortran<void>(routine, pass(given)...); });
    }
};

// One that Fortran returns the result of.
template <class Result, class... Parameters> struct Reduction {
    const char *name;
    void (*routine)();
    Status operator()(Handle handle, Parameters... given, Scalar<Result> result) const {
        return run(name, handle, [&](Passing pass) { *pass(result) = fortran<Result>(routine, pass(given)...); });
    }
};

template <class T, void (*gemm)(), void (*trmm)()> struct Extensions {
    using Factor = Scalar<const T>;

    static Status strided(Handle handle, Op op_a, Op op_b, int m, int n, int k, const T *alpha, const T *a, int lda,
                          long long step_a, const T *b, int ldb, long long step_b, const T *beta, T *c, int ldc,
                          long long step_c, int count) {
        return run("blas::gemm_batch", handle, [&](Passing) {
            for (int i = 0; i < count; ++i)
                product(handle, op_a, op_b, m, n, k, alpha, a + i * step_a, lda, b + i * step_b, ldb, beta, c + i * step_c, ldc);
        }, count);
    }

    static Status batched(Handle handle, Op op_a, Op op_b, int m, int n, int k, const T *alpha, const T *const *a, int lda,
                          const T *const *b, int ldb, const T *beta, T *const *c, int ldc, int count) {
        return run("blas::gemm_batch", handle, [&](Passing pass) {
            for (const void *table : {(const void *)a, (const void *)b, (const void *)c})
                require_on_device(pass.name, table, count * sizeof(T *)), note_type(table, "workspace");
            for (int i = 0; i < count; ++i) product(handle, op_a, op_b, m, n, k, alpha, a[i], lda, b[i], ldb, beta, c[i], ldc);
        }, count);
    }

    // Unlike Fortran's, it leaves `b` as it is.
    static Status triangular(Handle handle, Side side, Fill fill, Op op, Diag diag, int m, int n, const T *alpha, const T *a,
                             int lda, const T *b, int ldb, T *c, int ldc) {
        if (ldb < m || ldc < m) return invalid;
        return run("blas::trmm", handle, [&](Passing pass) {
            pass(b), pass(c);
            for (long column = 0; column < n; ++column)
                for (long row = 0; row < m; ++row) c[column * ldc + row] = b[column * ldb + row];
            fortran<void>(trmm, pass(side), pass(fill), pass(op), pass(diag), &m, &n, pass(Factor(alpha)), pass(a), &lda, c, &ldc);
        });
    }

    // An operand whose factor is 0 is not read.
    static Status sum(Handle handle, Op op_a, Op op_b, int m, int n, const T *alpha, const T *a, int lda, const T *beta,
                      const T *b, int ldb, T *c, int ldc) {
        const auto rows = [&](Op op) { return op == CONSTANT(OP_N) ? m : n; };
        if (m < 0 || n < 0 || lda < rows(op_a) || ldb < rows(op_b) || ldc < m) return invalid;
        return run("blas::omatadd", handle, [&](Passing pass) {
            pass(Factor(alpha)), pass(Factor(beta)), pass(a), pass(b), pass(c);
            for (long column = 0; column < n; ++column)
                for (long row = 0; row < m; ++row) {
                    const auto term = [&](T factor, const T *matrix, Op op, long ld) {
                        return factor == 0 ? 0 : factor * matrix[op == CONSTANT(OP_N) ? column * ld + row : row * ld + column];
                    };
                    c[column * ldc + row] = term(*alpha, a, op_a, lda) + term(*beta, b, op_b, ldb);
                }
        });
    }

private:
    template <class Work> static Status run(const char *name, Handle handle, Work work, int count = 0) {
        return count < 0 ? invalid : blas::run(name, handle, work);
    }
    static void product(Handle handle, Op op_a, Op op_b, int m, int n, int k, Factor alpha, const T *a, int lda, const T *b,
                        int ldb, Factor beta, T *c, int ldc) {
        const Passing pass{"blas::gemm_batch", handle};
        fortran<void>(gemm, pass(op_a), pass(op_b), &m, &n, &k, pass(alpha), pass(a), &lda, pass(b), &ldb, pass(beta), pass(c), &ldc);
    }
};

inline Status move(int rows, int columns, int size, const void *from, int from_ld, void *to, int to_ld, Stream *stream, bool async) {
    if (rows < 0 || columns < 0 || size <= 0 || from_ld <= 0 || to_ld <= 0) return invalid;
    // A dense one is one copy, as the port's may be.
    const bool dense = from_ld == rows && to_ld == rows;
    const size_t width = size_t(rows) * size, all = width * columns;
    const Rectangle shape = dense ? Rectangle{all, 1, all, all} : Rectangle{width, size_t(columns), size_t(to_ld) * size, size_t(from_ld) * size};
    constexpr int any_direction = 4;
    return copy(to, from, shape, any_direction, stream, async) ? CONSTANT(STATUS_MAPPING_ERROR) : done;
}

}  // namespace pk::blas

#define PK_FORTRAN(name) extern "C" void pk_##name() __asm__(#name "_");
#define PK_ROUTINE(P, p, name, ...) \
    PK_FORTRAN(p##name) inline constexpr pk::blas::Routine<__VA_ARGS__> LIB(P##name){"blas::" #name, pk_##p##name};
#define PK_REDUCTION(ours, theirs, name, ...) \
    PK_FORTRAN(theirs) inline constexpr pk::blas::Reduction<__VA_ARGS__> LIB(ours){"blas::" #name, pk_##theirs};

#define PK_OP pk::blas::Op
#define PK_FILL pk::blas::Fill
#define PK_TRIANGLE PK_FILL, PK_OP, pk::blas::Diag
#define PK_FACTOR(T) pk::blas::Scalar<const T>
#define PK_RESULT(T) pk::blas::Scalar<T>
#define PK_IN(T) const T *, int
#define PK_OUT(T) T *, int
#define PK_ROUTINES(P, p, T)                                                                              \
    PK_REDUCTION(I##p##amax, i##p##amax, iamax, int, int, PK_IN(T))                                          \
    PK_REDUCTION(I##p##amin, i##p##amin, iamin, int, int, PK_IN(T))                                          \
    PK_REDUCTION(P##asum, p##asum, asum, T, int, PK_IN(T))                                                   \
    PK_REDUCTION(P##nrm2, p##nrm2, nrm2, T, int, PK_IN(T))                                                   \
    PK_REDUCTION(P##dot, p##dot, dot, T, int, PK_IN(T), PK_IN(T))                                               \
    PK_ROUTINE(P, p, axpy, int, PK_FACTOR(T), PK_IN(T), PK_OUT(T))                                                 \
    PK_ROUTINE(P, p, copy, int, PK_IN(T), PK_OUT(T))                                                            \
    PK_ROUTINE(P, p, scal, int, PK_FACTOR(T), PK_OUT(T))                                                        \
    PK_ROUTINE(P, p, swap, int, PK_OUT(T), PK_OUT(T))                                                           \
    PK_ROUTINE(P, p, rot, int, PK_OUT(T), PK_OUT(T), PK_FACTOR(T), PK_FACTOR(T))                                      \
    PK_ROUTINE(P, p, rotg, PK_RESULT(T), PK_RESULT(T), PK_RESULT(T), PK_RESULT(T))                                    \
    PK_ROUTINE(P, p, rotm, int, PK_OUT(T), PK_OUT(T), PK_FACTOR(T))                                                \
    PK_ROUTINE(P, p, gemv, PK_OP, int, int, PK_FACTOR(T), PK_IN(T), PK_IN(T), PK_FACTOR(T), PK_OUT(T))                      \
    PK_ROUTINE(P, p, gbmv, PK_OP, int, int, int, int, PK_FACTOR(T), PK_IN(T), PK_IN(T), PK_FACTOR(T), PK_OUT(T))            \
    PK_ROUTINE(P, p, ger, int, int, PK_FACTOR(T), PK_IN(T), PK_IN(T), PK_OUT(T))                                      \
    PK_ROUTINE(P, p, symv, PK_FILL, int, PK_FACTOR(T), PK_IN(T), PK_IN(T), PK_FACTOR(T), PK_OUT(T))                         \
    PK_ROUTINE(P, p, sbmv, PK_FILL, int, int, PK_FACTOR(T), PK_IN(T), PK_IN(T), PK_FACTOR(T), PK_OUT(T))                    \
    PK_ROUTINE(P, p, spmv, PK_FILL, int, PK_FACTOR(T), const T *, PK_IN(T), PK_FACTOR(T), PK_OUT(T))                     \
    PK_ROUTINE(P, p, syr, PK_FILL, int, PK_FACTOR(T), PK_IN(T), PK_OUT(T))                                            \
    PK_ROUTINE(P, p, syr2, PK_FILL, int, PK_FACTOR(T), PK_IN(T), PK_IN(T), PK_OUT(T))                                    \
    PK_ROUTINE(P, p, spr, PK_FILL, int, PK_FACTOR(T), PK_IN(T), T *)                                               \
    PK_ROUTINE(P, p, spr2, PK_FILL, int, PK_FACTOR(T), PK_IN(T), PK_IN(T), T *)                                       \
    PK_ROUTINE(P, p, trmv, PK_TRIANGLE, int, PK_IN(T), PK_OUT(T))                                                  \
    PK_ROUTINE(P, p, trsv, PK_TRIANGLE, int, PK_IN(T), PK_OUT(T))                                                  \
    PK_ROUTINE(P, p, tbmv, PK_TRIANGLE, int, int, PK_IN(T), PK_OUT(T))                                             \
    PK_ROUTINE(P, p, tbsv, PK_TRIANGLE, int, int, PK_IN(T), PK_OUT(T))                                             \
    PK_ROUTINE(P, p, tpmv, PK_TRIANGLE, int, const T *, PK_OUT(T))                                              \
    PK_ROUTINE(P, p, tpsv, PK_TRIANGLE, int, const T *, PK_OUT(T))                                              \
    PK_ROUTINE(P, p, gemm, PK_OP, PK_OP, int, int, int, PK_FACTOR(T), PK_IN(T), PK_IN(T), PK_FACTOR(T), PK_OUT(T))             \
    PK_ROUTINE(P, p, symm, pk::blas::Side, PK_FILL, int, int, PK_FACTOR(T), PK_IN(T), PK_IN(T), PK_FACTOR(T), PK_OUT(T))    \
    PK_ROUTINE(P, p, syrk, PK_FILL, PK_OP, int, int, PK_FACTOR(T), PK_IN(T), PK_FACTOR(T), PK_OUT(T))                       \
    PK_ROUTINE(P, p, syr2k, PK_FILL, PK_OP, int, int, PK_FACTOR(T), PK_IN(T), PK_IN(T), PK_FACTOR(T), PK_OUT(T))               \
    PK_ROUTINE(P, p, trsm, pk::blas::Side, PK_TRIANGLE, int, int, PK_FACTOR(T), PK_IN(T), PK_OUT(T))                  \
    PK_FORTRAN(p##trmm)                                                                                   \
    using pk_##p##extensions = pk::blas::Extensions<T, pk_##p##gemm, pk_##p##trmm>;                       \
    inline constexpr auto LIB(P##gemmStridedBatched) = pk_##p##extensions::strided;                       \
    inline constexpr auto LIB(P##gemmBatched) = pk_##p##extensions::batched;                              \
    inline constexpr auto LIB(P##trmm) = pk_##p##extensions::triangular;                                  \
    inline constexpr auto LIB(P##geam) = pk_##p##extensions::sum;
PK_ROUTINES(S, s, float)
PK_ROUTINES(D, d, double)

#define PK_SETTING(name, parameter, action) \
    inline pk::blas::Status LIB(name)(pk::blas::Handle handle, parameter) { return handle ? (action, pk::blas::done) : CONSTANT(STATUS_NOT_INITIALIZED); }
PK_SETTING(SetStream, pk::Stream *stream, handle->stream = stream)
PK_SETTING(GetStream, pk::Stream **stream, *stream = handle->stream)
PK_SETTING(SetPointerMode, LIB(PointerMode_t) mode, handle->mode = mode)
PK_SETTING(GetPointerMode, LIB(PointerMode_t) *mode, *mode = handle->mode)
PK_SETTING(SetMathMode, LIB(Math_t), 0)
inline pk::blas::Status LIB(Create)(pk::blas::Handle *handle) { return *handle = new LIB(Context), pk::blas::done; }
inline pk::blas::Status LIB(Destroy)(pk::blas::Handle handle) { return pk::wait_for_device(), delete handle, pk::blas::done; }

#define PK_MOVES(Verb, Async, stream, async, ...)                                                                              \
    inline pk::blas::Status LIB(Verb##Matrix##Async)(int rows, int columns, int size, const void *from, int from_ld, void *to, \
                                                     int to_ld, ##__VA_ARGS__) {                                               \
        return pk::blas::move(rows, columns, size, from, from_ld, to, to_ld, stream, async);                                   \
    }                                                                                                                          \
    inline pk::blas::Status LIB(Verb##Vector##Async)(int n, int size, const void *from, int from_step, void *to, int to_step,  \
                                                     ##__VA_ARGS__) {                                                          \
        return pk::blas::move(1, n, size, from, from_step, to, to_step, stream, async);                                        \
    }
PK_MOVES(Set, , nullptr, false)
PK_MOVES(Get, , nullptr, false)
PK_MOVES(Set, Async, stream, true, pk::Stream *stream)
PK_MOVES(Get, Async, stream, true, pk::Stream *stream)

#undef LIB
#undef CONSTANT
#undef PK_EITHER
#undef PK_FIRST
