// The dense routines of cuSOLVER and hipSOLVER. LIB(name) and CONSTANT(name) add the library's prefix.
#pragma once

#include <stdint.h>

#include "pk/solver_work.h"

enum LIB(EigMode_t) { CONSTANT(EIG_MODE_NOVECTOR) = PK_EITHER(0, 201), CONSTANT(EIG_MODE_VECTOR) };
enum LIB(AlgMode_t) { CONSTANT(ALG_0) = PK_EITHER(0, 231), CONSTANT(ALG_1) };
enum LIB(DnFunction_t) { PK_EITHER(CUSOLVERDN_GETRF, HIPSOLVERDN_GETRF) };

// LAPACK works to full precision, and has one algorithm, so the last three keep nothing.
struct LIB(DnContext) : pk::solver::Context {};
struct LIB(DnParams) {};
struct syevjInfo {};
struct gesvdjInfo {};
using LIB(DnHandle_t) = LIB(DnContext) *;
using LIB(DnParams_t) = LIB(DnParams) *;

namespace pk::solver {

using Result = LIB(Status_t);

inline char letter(blas::Op op) { return *blas::letter(op); }
inline char letter(blas::Side side) {
    return side == PK_EITHER(CUBLAS_SIDE_LEFT, HIPBLAS_SIDE_LEFT)     ? 'L'
           : side == PK_EITHER(CUBLAS_SIDE_RIGHT, HIPBLAS_SIDE_RIGHT) ? 'R'
                                                                      : '?';
}
inline char letter(blas::Fill fill) {
    return fill == PK_EITHER(CUBLAS_FILL_MODE_LOWER, HIPBLAS_FILL_MODE_LOWER)   ? 'L'
           : fill == PK_EITHER(CUBLAS_FILL_MODE_UPPER, HIPBLAS_FILL_MODE_UPPER) ? 'U'
                                                                                : '?';
}
inline char letter(LIB(EigMode_t) job, char of_vectors = 'V') {
    return job == CONSTANT(EIG_MODE_VECTOR) ? of_vectors : job == CONSTANT(EIG_MODE_NOVECTOR) ? 'N' : '?';
}

template <class Count> Status sized(const Context *handle, long rows, size_t element_bytes, Count *count) {
    return !handle ? no_handle : rows < 0 || !count ? invalid : (*count = workspace_count(rows, element_bytes), done);
}

}  // namespace pk::solver

// clang-format off
#define PK_CALL_OF(name) inline LIB(Status_t) LIB(Dn##name)
#define PK_RESULT(...) using namespace pk::solver; return Result(__VA_ARGS__)
#define PK_THEN(...) PK_RESULT(of ? (__VA_ARGS__, done) : no_handle)
#define PK_HANDLE LIB(DnHandle_t) handle

PK_CALL_OF(Create)(LIB(DnHandle_t) *of) { PK_THEN(*of = new LIB(DnContext)()); }
PK_CALL_OF(Destroy)(LIB(DnHandle_t) of) { PK_THEN(pk::wait_for_device(), delete of); }
PK_CALL_OF(SetStream)(LIB(DnHandle_t) of, pk::Stream *stream) { PK_THEN(of->stream = stream); }
PK_CALL_OF(GetStream)(LIB(DnHandle_t) of, pk::Stream **stream) { PK_THEN(*stream = of->stream); }
PK_CALL_OF(CreateParams)(LIB(DnParams_t) *of) { PK_THEN(*of = new LIB(DnParams)); }
PK_CALL_OF(DestroyParams)(LIB(DnParams_t) of) { PK_THEN(delete of); }
PK_CALL_OF(SetAdvOptions)(LIB(DnParams_t) of, LIB(DnFunction_t), LIB(AlgMode_t)) { PK_THEN(0); }

#define PK_JACOBI(Name, name)                                                                                    \
    PK_CALL_OF(Create##Name##Info)(name##Info **of) { PK_THEN(*of = new name##Info); }                           \
    PK_CALL_OF(Destroy##Name##Info)(name##Info *of) { PK_THEN(delete of); }                                      \
    PK_CALL_OF(X##name##SetTolerance)(name##Info *of, double) { PK_THEN(0); }                                    \
    PK_CALL_OF(X##name##SetMaxSweeps)(name##Info *of, int) { PK_THEN(0); }                                       \
    PK_CALL_OF(X##name##SetSortEig)(name##Info *of, int) { PK_THEN(0); }                                         \
    PK_CALL_OF(X##name##GetSweeps)(PK_HANDLE, name##Info *of, int *sweeps) { PK_THEN(*sweeps = figure_of_library(1)); } \
    PK_CALL_OF(X##name##GetResidual)(PK_HANDLE, name##Info *of, double *norm) { PK_THEN(*norm = figure_of_library(0)); }
PK_JACOBI(Syevj, syevj)
PK_JACOBI(Gesvdj, gesvdj)

#define PK_MATRIX(values, rows, columns, leading) Matrix{pk::blas::type_of<Value>, values, rows, columns, leading}
#define PK_WORK(T) T *work, int room, int *info
#define PK_QUERY(T, name, rows, ...) \
    PK_CALL_OF(name##_bufferSize)(PK_HANDLE, __VA_ARGS__) { PK_RESULT(sized(handle, rows, sizeof(T), count)); }
#define PK_BODY(T, ...) { using Value = T; PK_RESULT(__VA_ARGS__); }
#define PK_EIGEN(T, Real, name, ...)                                                                                    \
    PK_QUERY(T, name, n, LIB(EigMode_t), pk::blas::Fill, int n, const T *, int, const Real *, int *count, ##__VA_ARGS__) \
    PK_CALL_OF(name)(PK_HANDLE, LIB(EigMode_t) job, pk::blas::Fill fill, int n, T *a, int lda, Real *values,            \
                     PK_WORK(T), ##__VA_ARGS__)                                                                         \
        PK_BODY(T, syevd(handle, letter(job), letter(fill), PK_MATRIX(a, n, n, lda), values, {work, room}, info))

// `ort` and `sym` begin the names of the orthogonal and symmetric routines, which are others for complex numbers.
#define PK_SOLVERS(P, T, Real, ort, sym)                                                                                \
    PK_QUERY(T, P##getrf, m, int m, int, T *, int, int *count)                                                          \
    PK_CALL_OF(P##getrf)(PK_HANDLE, int m, int n, T *a, int lda, T *work, int *pivots, int *info)                       \
        PK_BODY(T, getrf(handle, PK_MATRIX(a, m, n, lda), {pivots, false}, {work, -1}, info))                           \
    PK_CALL_OF(P##getrs)(PK_HANDLE, pk::blas::Op op, int n, int sides, const T *a, int lda, const int *pivots, T *b,    \
                         int ldb, int *info)                                                                            \
        PK_BODY(T, getrs(handle, letter(op), PK_MATRIX(a, n, n, lda), {pivots, false}, PK_MATRIX(b, n, sides, ldb), info)) \
    PK_QUERY(T, P##potrf, n, pk::blas::Fill, int n, T *, int, int *count)                                               \
    PK_CALL_OF(P##potrf)(PK_HANDLE, pk::blas::Fill fill, int n, T *a, int lda, PK_WORK(T))                              \
        PK_BODY(T, potrf(handle, letter(fill), PK_MATRIX(a, n, n, lda), {work, room}, info))                            \
    PK_CALL_OF(P##potrs)(PK_HANDLE, pk::blas::Fill fill, int n, int sides, const T *a, int lda, T *b, int ldb, int *info) \
        PK_BODY(T, potrs(handle, letter(fill), PK_MATRIX(a, n, n, lda), PK_MATRIX(b, n, sides, ldb), info))             \
    PK_QUERY(T, P##geqrf, m, int m, int, T *, int, int *count)                                                          \
    PK_CALL_OF(P##geqrf)(PK_HANDLE, int m, int n, T *a, int lda, T *tau, PK_WORK(T))                                    \
        PK_BODY(T, geqrf(handle, PK_MATRIX(a, m, n, lda), tau, {work, room}, info))                                     \
    PK_QUERY(T, P##ort##gqr, m, int m, int, int, const T *, int, const T *, int *count)                                 \
    PK_CALL_OF(P##ort##gqr)(PK_HANDLE, int m, int n, int k, T *a, int lda, const T *tau, PK_WORK(T))                    \
        PK_BODY(T, orgqr(handle, PK_MATRIX(a, m, n, lda), k, tau, {work, room}, info))                                  \
    PK_QUERY(T, P##ort##mqr, letter(side) == 'L' ? m : n, pk::blas::Side side, pk::blas::Op, int m, int n, int,         \
             const T *, int, const T *, const T *, int, int *count)                                                     \
    PK_CALL_OF(P##ort##mqr)(PK_HANDLE, pk::blas::Side side, pk::blas::Op op, int m, int n, int k, const T *a, int lda,  \
                            const T *tau, T *c, int ldc, PK_WORK(T))                                                    \
        PK_BODY(T, ormqr(handle, letter(side), letter(op), PK_MATRIX(a, letter(side) == 'L' ? m : n, k, lda), tau,      \
                         PK_MATRIX(c, m, n, ldc), {work, room}, info))                                                  \
    PK_EIGEN(T, Real, P##sym##evd)                                                                                      \
    PK_EIGEN(T, Real, P##sym##evj, syevjInfo *)                                                                         \
    PK_QUERY(T, P##gesvd, m, int m, int, int *count)                                                                    \
    PK_CALL_OF(P##gesvd)(PK_HANDLE, signed char job_u, signed char job_v, int m, int n, T *a, int lda, Real *values,    \
                         T *u, int ldu, T *v, int ldv, T *work, int room, Real *, int *info)                            \
        PK_BODY(T, PK_EITHER(m < n, false) ? invalid : gesvd(handle, PK_MATRIX(a, m, n, lda), values,                   \
                   {char(job_u), u, ldu}, {char(job_v), v, ldv}, true, {work, room}, info))                             \
    PK_QUERY(T, P##gesvdj, m, LIB(EigMode_t), int, int m, int, const T *, int, const Real *, const T *, int, const T *, \
             int, int *count, gesvdjInfo *)                                                                             \
    PK_CALL_OF(P##gesvdj)(PK_HANDLE, LIB(EigMode_t) job, int economy, int m, int n, T *a, int lda, Real *values, T *u,  \
                          int ldu, T *v, int ldv, PK_WORK(T), gesvdjInfo *)                                             \
        PK_BODY(T, gesvd(handle, PK_MATRIX(a, m, n, lda), values, {letter(job, economy ? 'S' : 'A'), u, ldu},           \
                         {letter(job, economy ? 'S' : 'A'), v, ldv}, false, {work, room}, info))
PK_SOLVERS(S, float, float, or, sy)
PK_SOLVERS(D, double, double, or, sy)
PK_SOLVERS(C, float2, float, un, he)
PK_SOLVERS(Z, double2, double, un, he)

// The 64-bit interface, which is told its types. It needs no workspace on the host here.
#define PK_OF_ANY PK_HANDLE, LIB(DnParams_t)
#define PK_TYPED(Pointee, name) pk::blas::Data name##_type, Pointee *name, int64_t ld##name
#define PK_BYTES pk::blas::Data compute, void *work, size_t room, void *, size_t, int *info
PK_CALL_OF(Xgetrf_bufferSize)(PK_OF_ANY, int64_t m, int64_t, PK_TYPED(const void, a), pk::blas::Data, size_t *bytes, size_t *on_host) {
    PK_RESULT(on_host ? (*on_host = 0, sized(handle, m, 1, bytes)) : invalid);
}
PK_CALL_OF(Xgetrf)(PK_OF_ANY, int64_t m, int64_t n, PK_TYPED(void, a), int64_t *pivots, PK_BYTES) {
    PK_RESULT(compute != a_type ? invalid : getrf(handle, {a_type, a, m, n, lda}, {pivots, true}, {work, long(room), true}, info));
}
PK_CALL_OF(Xgetrs)(PK_OF_ANY, pk::blas::Op op, int64_t n, int64_t sides, PK_TYPED(const void, a), const int64_t *pivots,
                   PK_TYPED(void, b), int *info) {
    PK_RESULT(getrs(handle, letter(op), {a_type, a, n, n, lda}, {pivots, true}, {b_type, b, n, sides, ldb}, info));
}
PK_CALL_OF(Xpotrf_bufferSize)(PK_OF_ANY, pk::blas::Fill, int64_t n, PK_TYPED(const void, a), pk::blas::Data, size_t *bytes, size_t *on_host) {
    PK_RESULT(on_host ? (*on_host = 0, sized(handle, n, 1, bytes)) : invalid);
}
PK_CALL_OF(Xpotrf)(PK_OF_ANY, pk::blas::Fill fill, int64_t n, PK_TYPED(void, a), PK_BYTES) {
    PK_RESULT(compute != a_type ? invalid : potrf(handle, letter(fill), {a_type, a, n, n, lda}, {work, long(room), true}, info));
}
PK_CALL_OF(Xpotrs)(PK_OF_ANY, pk::blas::Fill fill, int64_t n, int64_t sides, PK_TYPED(const void, a), PK_TYPED(void, b), int *info) {
    PK_RESULT(potrs(handle, letter(fill), {a_type, a, n, n, lda}, {b_type, b, n, sides, ldb}, info));
}
PK_CALL_OF(Xgeqrf_bufferSize)(PK_OF_ANY, int64_t m, int64_t, PK_TYPED(const void, a), pk::blas::Data, const void *,
                              pk::blas::Data, size_t *bytes, size_t *on_host) {
    PK_RESULT(on_host ? (*on_host = 0, sized(handle, m, 1, bytes)) : invalid);
}
PK_CALL_OF(Xgeqrf)(PK_OF_ANY, int64_t m, int64_t n, PK_TYPED(void, a), pk::blas::Data tau_type, void *tau, PK_BYTES) {
    PK_RESULT(compute != a_type || tau_type != a_type ? invalid : geqrf(handle, {a_type, a, m, n, lda}, tau, {work, long(room), true}, info));
}
// clang-format on

#undef PK_CALL_OF
#undef PK_THEN
#undef LIB
#undef CONSTANT
#undef PK_EITHER
