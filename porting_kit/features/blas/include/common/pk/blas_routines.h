// The routines that a BLAS has, each in its precisions. Part of blas.h.
#pragma once

#define PK_FORTRAN(name) extern "C" void pk_##name() __asm__(#name "_");
#define PK_RENAMED(ours, theirs, name, ...) \
    PK_FORTRAN(theirs) constexpr pk::blas::Routine<__VA_ARGS__> LIB(ours){"blas::" #name, pk_##theirs};
#define PK_ROUTINE(P, p, name, ...) PK_RENAMED(P##name, p##name, name, __VA_ARGS__)
#define PK_REDUCTION(ours, theirs, name, ...) \
    PK_FORTRAN(theirs) constexpr pk::blas::Reduction<__VA_ARGS__> LIB(ours){"blas::" #name, pk_##theirs};
#define PK_EXTENSION(P, name, ...) constexpr auto LIB(P##name) = pk::blas::__VA_ARGS__;
#define PK_OF_ANY_TYPE(name, ...) PK_EXTENSION(, name, __VA_ARGS__)

#define PK_OP pk::blas::Op
#define PK_FILL pk::blas::Fill
#define PK_TRIANGLE PK_FILL, PK_OP, pk::blas::Diag
#define PK_FACTOR(T) pk::blas::Scalar<const T>
#define PK_RESULT(T) pk::blas::Scalar<T>
#define PK_GIVENS(T) pk::blas::Scalar<T, 5>  // a modified rotation: a flag, and its matrix
#define PK_IN(T) const T *, int
#define PK_OUT(T) T *, int

// `Norm` and `norm` begin the names of those with a real result. `Y`, `B` and `K` are the symmetric or Hermitian forms:
// plain, banded and packed.
#define PK_ROUTINES(P, p, T, Real, Norm, norm, Y, B, K)                                                            \
    PK_REDUCTION(I##p##amax, i##p##amax, iamax, int, int, PK_IN(T))                                                \
    PK_REDUCTION(I##p##amin, i##p##amin, iamin, int, int, PK_IN(T))                                                \
    PK_REDUCTION(Norm##asum, norm##asum, asum, Real, int, PK_IN(T))                                                \
    PK_REDUCTION(Norm##nrm2, norm##nrm2, nrm2, Real, int, PK_IN(T))                                                \
    PK_ROUTINE(P, p, axpy, int, PK_FACTOR(T), PK_IN(T), PK_OUT(T))                                                 \
    PK_ROUTINE(P, p, copy, int, PK_IN(T), PK_OUT(T))                                                               \
    PK_ROUTINE(P, p, scal, int, PK_FACTOR(T), PK_OUT(T))                                                           \
    PK_ROUTINE(P, p, swap, int, PK_OUT(T), PK_OUT(T))                                                              \
    PK_ROUTINE(P, p, gemv, PK_OP, int, int, PK_FACTOR(T), PK_IN(T), PK_IN(T), PK_FACTOR(T), PK_OUT(T))             \
    PK_ROUTINE(P, p, gbmv, PK_OP, int, int, int, int, PK_FACTOR(T), PK_IN(T), PK_IN(T), PK_FACTOR(T), PK_OUT(T))   \
    PK_ROUTINE(P, p, Y##mv, PK_FILL, int, PK_FACTOR(T), PK_IN(T), PK_IN(T), PK_FACTOR(T), PK_OUT(T))               \
    PK_ROUTINE(P, p, B##mv, PK_FILL, int, int, PK_FACTOR(T), PK_IN(T), PK_IN(T), PK_FACTOR(T), PK_OUT(T))          \
    PK_ROUTINE(P, p, K##mv, PK_FILL, int, PK_FACTOR(T), const T *, PK_IN(T), PK_FACTOR(T), PK_OUT(T))              \
    PK_ROUTINE(P, p, Y##r, PK_FILL, int, PK_FACTOR(Real), PK_IN(T), PK_OUT(T))                                     \
    PK_ROUTINE(P, p, Y##r2, PK_FILL, int, PK_FACTOR(T), PK_IN(T), PK_IN(T), PK_OUT(T))                             \
    PK_ROUTINE(P, p, K##r, PK_FILL, int, PK_FACTOR(Real), PK_IN(T), T *)                                           \
    PK_ROUTINE(P, p, K##r2, PK_FILL, int, PK_FACTOR(T), PK_IN(T), PK_IN(T), T *)                                   \
    PK_ROUTINE(P, p, trmv, PK_TRIANGLE, int, PK_IN(T), PK_OUT(T))                                                  \
    PK_ROUTINE(P, p, trsv, PK_TRIANGLE, int, PK_IN(T), PK_OUT(T))                                                  \
    PK_ROUTINE(P, p, tbmv, PK_TRIANGLE, int, int, PK_IN(T), PK_OUT(T))                                             \
    PK_ROUTINE(P, p, tbsv, PK_TRIANGLE, int, int, PK_IN(T), PK_OUT(T))                                             \
    PK_ROUTINE(P, p, tpmv, PK_TRIANGLE, int, const T *, PK_OUT(T))                                                 \
    PK_ROUTINE(P, p, tpsv, PK_TRIANGLE, int, const T *, PK_OUT(T))                                                 \
    PK_ROUTINE(P, p, gemm, PK_OP, PK_OP, int, int, int, PK_FACTOR(T), PK_IN(T), PK_IN(T), PK_FACTOR(T), PK_OUT(T)) \
    PK_ROUTINE(P, p, symm, pk::blas::Side, PK_FILL, int, int, PK_FACTOR(T), PK_IN(T), PK_IN(T), PK_FACTOR(T),      \
               PK_OUT(T))                                                                                          \
    PK_ROUTINE(P, p, syrk, PK_FILL, PK_OP, int, int, PK_FACTOR(T), PK_IN(T), PK_FACTOR(T), PK_OUT(T))              \
    PK_ROUTINE(P, p, syr2k, PK_FILL, PK_OP, int, int, PK_FACTOR(T), PK_IN(T), PK_IN(T), PK_FACTOR(T), PK_OUT(T))   \
    PK_ROUTINE(P, p, trsm, pk::blas::Side, PK_TRIANGLE, int, int, PK_FACTOR(T), PK_IN(T), PK_OUT(T))               \
    PK_FORTRAN(p##trmm)                                                                                            \
    PK_EXTENSION(P, trmm, trmm_into<T, pk_##p##trmm>)                                                              \
    PK_EXTENSION(P, trsmBatched, trsm_each<T, pk_##p##trsm>)                                                       \
    PK_EXTENSION(P, gemmBatched, gemm_each<T>)                                                                     \
    PK_EXTENSION(P, gemmStridedBatched, gemm_strided<T>)                                                           \
    PK_EXTENSION(P, geam, add_matrices<T>)                                                                         \
    PK_EXTENSION(P, dgmm, scale_matrix<T>)                                                                         \
    PK_EXTENSION(P, getrfBatched, getrf_each<T>)                                                                   \
    PK_EXTENSION(P, getrsBatched, getrs_each<T>)                                                                   \
    PK_EXTENSION(P, getriBatched, getri_each<T>)                                                                   \
    PK_EXTENSION(P, gelsBatched, gels_each<T>)

#define PK_REAL_ROUTINES(P, p, T)                                                                 \
    PK_ROUTINES(P, p, T, T, P, p, sy, sb, sp)                                                     \
    PK_REDUCTION(P##dot, p##dot, dot, T, int, PK_IN(T), PK_IN(T))                                 \
    PK_ROUTINE(P, p, rot, int, PK_OUT(T), PK_OUT(T), PK_FACTOR(T), PK_FACTOR(T))                  \
    PK_ROUTINE(P, p, rotg, PK_RESULT(T), PK_RESULT(T), PK_RESULT(T), PK_RESULT(T))                \
    PK_ROUTINE(P, p, rotm, int, PK_OUT(T), PK_OUT(T), PK_GIVENS(const T))                         \
    PK_ROUTINE(P, p, rotmg, PK_RESULT(T), PK_RESULT(T), PK_RESULT(T), PK_FACTOR(T), PK_GIVENS(T)) \
    PK_ROUTINE(P, p, ger, int, int, PK_FACTOR(T), PK_IN(T), PK_IN(T), PK_OUT(T))

#define PK_COMPLEX_ROUTINES(P, p, T, Real, R, r)                                                              \
    PK_ROUTINES(P, p, T, Real, R##p, r##p, he, hb, hp)                                                        \
    PK_REDUCTION(P##dotu, p##dotu, dotu, T, int, PK_IN(T), PK_IN(T))                                          \
    PK_REDUCTION(P##dotc, p##dotc, dotc, T, int, PK_IN(T), PK_IN(T))                                          \
    PK_RENAMED(P##r##scal, p##r##scal, scal, int, PK_FACTOR(Real), PK_OUT(T))                                 \
    PK_ROUTINE(P, p, geru, int, int, PK_FACTOR(T), PK_IN(T), PK_IN(T), PK_OUT(T))                             \
    PK_ROUTINE(P, p, gerc, int, int, PK_FACTOR(T), PK_IN(T), PK_IN(T), PK_OUT(T))                             \
    PK_ROUTINE(P, p, hemm, pk::blas::Side, PK_FILL, int, int, PK_FACTOR(T), PK_IN(T), PK_IN(T), PK_FACTOR(T), \
               PK_OUT(T))                                                                                     \
    PK_ROUTINE(P, p, herk, PK_FILL, PK_OP, int, int, PK_FACTOR(Real), PK_IN(T), PK_FACTOR(Real), PK_OUT(T))   \
    PK_ROUTINE(P, p, her2k, PK_FILL, PK_OP, int, int, PK_FACTOR(T), PK_IN(T), PK_IN(T), PK_FACTOR(Real), PK_OUT(T))

#define PK_ALL_ROUTINES                                         \
    PK_REAL_ROUTINES(S, s, float)                               \
    PK_REAL_ROUTINES(D, d, double)                              \
    PK_COMPLEX_ROUTINES(C, c, float2, float, S, s)              \
    PK_COMPLEX_ROUTINES(Z, z, double2, double, D, d)            \
    PK_EXTENSION(H, gemm, gemm_once<__half>)                    \
    PK_EXTENSION(H, gemmBatched, gemm_each<__half>)             \
    PK_EXTENSION(H, gemmStridedBatched, gemm_strided<__half>)   \
    PK_OF_ANY_TYPE(GemmEx, gemm_of_types)                       \
    PK_OF_ANY_TYPE(GemmBatchedEx, gemm_each_of_types)           \
    PK_OF_ANY_TYPE(GemmStridedBatchedEx, gemm_strided_of_types) \
    PK_OF_ANY_TYPE(DotEx, dot_of_types<false>)                  \
    PK_OF_ANY_TYPE(DotcEx, dot_of_types<true>)                  \
    PK_OF_ANY_TYPE(Nrm2Ex, nrm2_of_types)                       \
    PK_OF_ANY_TYPE(AxpyEx, axpy_of_types)                       \
    PK_OF_ANY_TYPE(ScalEx, scal_of_types)
PK_ALL_ROUTINES
