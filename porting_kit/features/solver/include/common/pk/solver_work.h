// What features/solver/engine does for cuSOLVER and hipSOLVER, over LAPACK. Letters are LAPACK's.
#pragma once

#include "pk/engine.h"

namespace pk::solver {

// Both libraries number these alike.
enum Status { done, no_handle, invalid = 3 };

struct Context {
    Stream *stream = nullptr;
};

// Column-major. `type` is a cudaDataType.
struct Matrix {
    int type;
    const void *address;
    long rows, columns, leading;
};

// `count` is in the matrix's elements, or in bytes for the 64-bit interface. Negative if the routine is not told.
struct Workspace {
    void *address;
    long count;
    bool in_bytes = false;
};

struct Pivots {
    const void *address;  // null if no rows are exchanged
    bool is_wide;
};

// What a routine asks for, by the rows of its matrix.
long workspace_count(long rows, size_t element_bytes);
// A Jacobi method's sweeps or residual, which differ from one library to the next.
double figure_of_library(double own);

Status getrf(const Context *handle, Matrix a, Pivots pivots, Workspace workspace, int *info);
Status getrs(const Context *handle, char op, Matrix a, Pivots pivots, Matrix b, int *info);
Status potrf(const Context *handle, char fill, Matrix a, Workspace workspace, int *info);
Status potrs(const Context *handle, char fill, Matrix a, Matrix b, int *info);
Status geqrf(const Context *handle, Matrix a, void *tau, Workspace workspace, int *info);
Status orgqr(const Context *handle, Matrix a, long reflectors, const void *tau, Workspace workspace, int *info);
Status ormqr(const Context *handle, char side, char op, Matrix a, const void *tau, Matrix c, Workspace workspace,
             int *info);
Status syevd(const Context *handle, char job, char fill, Matrix a, void *values, Workspace workspace, int *info);

struct Vectors {
    char job;
    void *address;
    int leading;
};
// gesvd gives the conjugate transpose of V, and gesvdj V itself.
Status gesvd(const Context *handle, Matrix a, void *values, Vectors u, Vectors v, bool v_is_adjoint,
             Workspace workspace, int *info);

}  // namespace pk::solver
