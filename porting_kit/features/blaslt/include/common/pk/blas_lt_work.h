// What features/blaslt/engine does for cuBLASLt and hipBLASLt.
#pragma once

#include "pk/engine.h"

namespace pk::blas_lt {

// An epilogue is a sum of these.
enum Epilogue { plain = 1, relu = 2, bias = 4, gelu = 32, keeps_input = 128 };

struct Layout {
    int type, by_rows;
    long rows, columns, leading;
    int batches = 1;
    long stride = 0;
};

struct Operation {
    int op_a, op_b;  // as the library numbers them
    int sum_type, factor_type;
    int on_device = 0;  // the pointer mode
    int epilogue = plain;
    const void *bias = nullptr;
    int bias_type = -1;     // by default, the result's
    void *input = nullptr;  // of the activation, to be kept
    long input_leading = 0, input_stride = 0;
};

// d = epilogue(alpha op(a) op(b) + beta c)
struct Matmul {
    Operation operation;
    bool flips_a, flips_b;
    Layout a, b, c, d;
};
struct Arrays {
    const void *alpha, *a, *b, *beta, *c;
    void *d;
};

enum Outcome { done, invalid, unsupported };
Outcome check(const Matmul &matmul);
Outcome multiply(const Matmul &matmul, const Arrays &arrays, void *workspace, size_t workspace_bytes, Stream *stream);
// For hipBLASLt. Notes a call that ROCm 6 cannot make.
void note_demands(const Matmul &matmul);

}  // namespace pk::blas_lt
