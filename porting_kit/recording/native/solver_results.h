// What one solver may give otherwise than another. The engine's stand-ins call these, and wrapped_solver_call.h does
// for a real library. They change only a run that is recorded.
#pragma once

#include <stddef.h>

namespace pk {
namespace record {

// Column-major, in device memory. `type` is a cudaDataType: real or complex, of single or double precision.
struct DeviceMatrix {
    int type;
    void *address;
    int rows, columns, leading;
};

// normal_forms.cpp. Each is for after the routine, and replaces its result by another that it might have given.
bool normalizes();
void normalize_lu(DeviceMatrix factors, void *pivots, size_t pivot_bytes);
void normalize_cholesky(DeviceMatrix factor, bool is_lower);
void normalize_eigenvectors(DeviceMatrix a, bool is_lower, bool has_vectors, const void *values);
// A job is LAPACK's: 'A', 'S', 'O' or 'N'.
struct SingularVectors {
    char job;
    void *address;
    int leading;
};
void normalize_svd(DeviceMatrix a, const void *values, SingularVectors u, SingularVectors v, bool v_is_adjoint);

// workspaces.cpp. A size that a library asks for is a figure of the device, so a run with another device gets another.
size_t workspace_size(size_t count, size_t element_bytes);
// So is a figure of its work, such as the sweeps of a Jacobi method.
double figure_of_library(double value);
// What a real library leaves in its workspace is not compared, if that has an allocation to itself.
void note_workspace(const void *address, size_t bytes_given = 0);

}  // namespace record
}  // namespace pk
