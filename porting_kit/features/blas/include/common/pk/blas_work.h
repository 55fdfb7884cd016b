// What a BLAS has no one routine for. features/blas/engine makes each from OpenBLAS's, for data of any type.
#pragma once

#include <stddef.h>

namespace pk::blas {

// As CUDA and HIP both number them.
enum Type {
    real_32 = 0,
    real_64 = 1,
    real_16 = 2,
    int_8 = 3,
    complex_32 = 4,
    complex_64 = 5,
    int_32 = 10,
    brain_16 = 14
};

// `step` is a vector's stride, or a matrix's leading dimension.
struct Typed {
    const void *address;
    int type, step = 1;
};

// Null for a type that no routine takes.
const char *name_of(int type);
int size_of(int type);
inline bool is_floating(int type) { return name_of(type) && type != int_8 && type != int_32; }
inline int real_part_of(int type) { return type == complex_32 ? real_32 : type == complex_64 ? real_64 : type; }

// threads.cpp
void choose_threads(long elements);  // for a call whose operands have that many
void object();
bool take_objection();

// mixed.cpp. These count in real numbers, of which a complex one has two.
double read(int type, const void *values, size_t at);
void write(int type, void *values, size_t at, double value);

// An operation is "N", "T" or "C". Narrow types are computed in a wider one, and rounded once.
void gemm(const char *op_a, const char *op_b, int m, int n, int k, Typed alpha, Typed a, Typed b, Typed beta, Typed c);
void dot(bool conjugate, int n, Typed x, Typed y, Typed result);
void nrm2(int n, Typed x, Typed result);
void axpy(int n, Typed alpha, Typed x, Typed y);
void scal(int n, Typed alpha, Typed x);

// matrices.cpp. With no pivots, no rows are exchanged. Each int is LAPACK's `info`.
void geam(const char *op_a, const char *op_b, int m, int n, Typed alpha, Typed a, Typed beta, Typed b, Typed c);
void dgmm(bool left, int m, int n, Typed a, Typed x, Typed c);
int getrf(int m, int n, Typed a, int *pivots);
void getrs(const char *op, int n, int columns, Typed a, const int *pivots, Typed b);
int getri(int n, Typed a, const int *pivots, Typed inverse);
int gels(int m, int n, int columns, Typed a, Typed b);

}  // namespace pk::blas
