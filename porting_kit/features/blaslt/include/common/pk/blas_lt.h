// The matmul of cuBLASLt and hipBLASLt. LIB(name) and CONSTANT(name) add the library's prefix.
#pragma once

#include "pk/blas_lt_work.h"
#include "pk/not_covered.h"

enum LIB(Epilogue_t) {
    CONSTANT(EPILOGUE_DEFAULT) = 1,
    CONSTANT(EPILOGUE_RELU) = 2,
    CONSTANT(EPILOGUE_BIAS) = 4,
    CONSTANT(EPILOGUE_RELU_BIAS) = 6,
    CONSTANT(EPILOGUE_GELU) = 32,
    CONSTANT(EPILOGUE_GELU_BIAS) = 36,
    CONSTANT(EPILOGUE_GELU_AUX) = 160,
    CONSTANT(EPILOGUE_GELU_AUX_BIAS) = 164
};
enum LIB(Order_t) { CONSTANT(ORDER_COL), CONSTANT(ORDER_ROW) };
enum LIB(PointerMode_t) { CONSTANT(POINTER_MODE_HOST), CONSTANT(POINTER_MODE_DEVICE) };
enum LIB(MatmulPreferenceAttributes_t) { CONSTANT(MATMUL_PREF_MAX_WORKSPACE_BYTES) = 1 };

struct LIB(Context) {
    const void *itself = this;  // which tells it from the handle of a plain BLAS
};
struct LIB(MatmulDescOpaque_t) : pk::blas_lt::Operation {};
struct LIB(MatrixLayoutOpaque_t) : pk::blas_lt::Layout {};
struct LIB(MatmulPreferenceOpaque_t) {
    uint64_t workspace_bytes;
};
struct LIB(MatmulHeuristicResult_t) {
    LIB(MatmulAlgo_t) algo;
    size_t workspaceSize;
    pk::blas::Status state;
    float wavesCount;
    int reserved[4];
};
using LIB(Handle_t) = LIB(Context) *;
using LIB(MatmulDesc_t) = LIB(MatmulDescOpaque_t) *;
using LIB(MatrixLayout_t) = LIB(MatrixLayoutOpaque_t) *;
using LIB(MatmulPreference_t) = LIB(MatmulPreferenceOpaque_t) *;

namespace pk::blas_lt {

constexpr int chosen_algorithm = 0x5a;
constexpr int as_it_is = PK_EITHER(CUBLAS_OP_N, HIPBLAS_OP_N);
constexpr blas::Status no_handle = PK_EITHER(CUBLAS_STATUS_NOT_INITIALIZED, HIPBLAS_STATUS_NOT_INITIALIZED);

inline blas::Status status_of(Outcome outcome) {
    return !outcome ? blas::done : outcome == invalid ? blas::invalid : blas::unsupported;
}
// cuBLASLt also takes cuBLAS's.
inline bool is_handle(LIB(Handle_t) handle) { return handle && PK_EITHER(true, handle->itself == handle); }

struct Field {
    void *address;
    size_t bytes;
    template <class T> Field(T *member) : address(member), bytes(sizeof(T)) {}
};
inline Field field_of(Operation &of, int attribute) {
    switch (attribute) {
        case CONSTANT(MATMUL_DESC_TRANSA): return &of.op_a;
        case CONSTANT(MATMUL_DESC_TRANSB): return &of.op_b;
        case CONSTANT(MATMUL_DESC_POINTER_MODE): return &of.on_device;
        case CONSTANT(MATMUL_DESC_EPILOGUE): return &of.epilogue;
        case CONSTANT(MATMUL_DESC_BIAS_POINTER): return &of.bias;
        case CONSTANT(MATMUL_DESC_BIAS_DATA_TYPE): return &of.bias_type;
        case CONSTANT(MATMUL_DESC_EPILOGUE_AUX_POINTER): return &of.input;
        case CONSTANT(MATMUL_DESC_EPILOGUE_AUX_LD): return &of.input_leading;
        case CONSTANT(MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE): return &of.input_stride;
        default: not_covered("a matmul", "this attribute");
    }
}
inline Field field_of(Layout &of, int attribute) {
    switch (attribute) {
        case CONSTANT(MATRIX_LAYOUT_TYPE): return &of.type;
        case CONSTANT(MATRIX_LAYOUT_ORDER): return &of.by_rows;
        case CONSTANT(MATRIX_LAYOUT_ROWS): return &of.rows;
        case CONSTANT(MATRIX_LAYOUT_COLS): return &of.columns;
        case CONSTANT(MATRIX_LAYOUT_LD): return &of.leading;
        case CONSTANT(MATRIX_LAYOUT_BATCH_COUNT): return &of.batches;
        case CONSTANT(MATRIX_LAYOUT_STRIDED_BATCH_OFFSET): return &of.stride;
        default: not_covered("a layout", "this attribute");
    }
}
inline Field field_of(LIB(MatmulPreferenceOpaque_t) &of, int attribute) {
    if (attribute != CONSTANT(MATMUL_PREF_MAX_WORKSPACE_BYTES)) not_covered("a preference", "this attribute");
    return &of.workspace_bytes;
}

inline blas::Status set_field(Field field, const void *value, size_t bytes) {
    if (!value || PK_EITHER(bytes != field.bytes, bytes < field.bytes))
        return note_refusal("blas::set_attribute"), blas::invalid;
    return __builtin_memcpy(field.address, value, field.bytes), blas::done;
}
// With no room given, it tells how much it needs.
inline blas::Status get_field(Field field, void *value, size_t bytes, size_t *written) {
    if (bytes ? !value || bytes < field.bytes : !written) return blas::invalid;
    if (written) *written = field.bytes;
    if (bytes) __builtin_memcpy(value, field.address, field.bytes);
    return blas::done;
}

inline Matmul matmul_of(const Operation &operation, const Layout &a, const Layout &b, const Layout &c,
                        const Layout &d) {
    return {operation, operation.op_a != as_it_is, operation.op_b != as_it_is, a, b, c, d};
}
inline bool has_operations(const Operation *of) {
    return of && unsigned(of->op_a - as_it_is) < 3 && unsigned(of->op_b - as_it_is) < 3;
}

}  // namespace pk::blas_lt

// clang-format off
#define PK_CALL_OF(name) inline pk::blas::Status LIB(name)
#define PK_THEN(...) return of ? (__VA_ARGS__, pk::blas::done) : pk::blas::invalid
#define PK_ATTRIBUTES(Name, Attribute)                                                                                 \
    PK_CALL_OF(Name##Destroy)(LIB(Name##_t) of) { return delete of, pk::blas::done; }                                  \
    PK_CALL_OF(Name##SetAttribute)(LIB(Name##_t) of, LIB(Attribute) which, const void *value, size_t bytes) {          \
        return of ? pk::blas_lt::set_field(pk::blas_lt::field_of(*of, which), value, bytes) : pk::blas::invalid;       \
    }                                                                                                                  \
    PK_CALL_OF(Name##GetAttribute)(LIB(Name##_t) of, LIB(Attribute) which, void *value, size_t bytes, size_t *written) { \
        return of ? pk::blas_lt::get_field(pk::blas_lt::field_of(*of, which), value, bytes, written) : pk::blas::invalid; \
    }
PK_ATTRIBUTES(MatmulDesc, MatmulDescAttributes_t)
PK_ATTRIBUTES(MatrixLayout, MatrixLayoutAttribute_t)
PK_ATTRIBUTES(MatmulPreference, MatmulPreferenceAttributes_t)

PK_CALL_OF(Create)(LIB(Handle_t) *of) { PK_THEN(*of = new LIB(Context)); }
PK_CALL_OF(Destroy)(LIB(Handle_t) of) { PK_THEN(pk::wait_for_device(), delete of); }
PK_CALL_OF(MatmulPreferenceCreate)(LIB(MatmulPreference_t) *of) { PK_THEN(*of = new LIB(MatmulPreferenceOpaque_t)()); }
PK_CALL_OF(MatmulDescCreate)(LIB(MatmulDesc_t) *of, PK_EITHER(cublasComputeType_t, hipblasComputeType_t) compute, pk::blas::Data of_factors) {
    using namespace pk::blas_lt;
    PK_THEN(*of = new LIB(MatmulDescOpaque_t){{as_it_is, as_it_is, pk::blas::Compute(compute).type(), of_factors}});
}
PK_CALL_OF(MatrixLayoutCreate)(LIB(MatrixLayout_t) *of, pk::blas::Data type, uint64_t rows, uint64_t columns, int64_t leading) {
    PK_THEN(*of = new LIB(MatrixLayoutOpaque_t){{type, 0, long(rows), long(columns), leading}});
}

// It has one algorithm, which needs no workspace.
PK_CALL_OF(MatmulAlgoGetHeuristic)(LIB(Handle_t) handle, LIB(MatmulDesc_t) operation, LIB(MatrixLayout_t) a, LIB(MatrixLayout_t) b,
                                   LIB(MatrixLayout_t) c, LIB(MatrixLayout_t) d, LIB(MatmulPreference_t) preference, int wanted,
                                   LIB(MatmulHeuristicResult_t) *results, int *found) {
    using namespace pk::blas_lt;
    if (!is_handle(handle)) return no_handle;
    if (!has_operations(operation) || !a || !b || !c || !d || !preference || wanted <= 0 || !results || !found) return pk::blas::invalid;
    const Outcome outcome = check(matmul_of(*operation, *a, *b, *c, *d));
    if ((*found = !outcome)) results[0] = {{{chosen_algorithm}}, 0, pk::blas::done, 1};
    return status_of(outcome);
}
PK_CALL_OF(Matmul)(LIB(Handle_t) handle, LIB(MatmulDesc_t) operation, const void *alpha, const void *a, LIB(MatrixLayout_t) of_a,
                   const void *b, LIB(MatrixLayout_t) of_b, const void *beta, const void *c, LIB(MatrixLayout_t) of_c, void *d,
                   LIB(MatrixLayout_t) of_d, const LIB(MatmulAlgo_t) *algorithm, void *workspace, size_t workspace_bytes,
                   pk::Stream *stream) {
    using namespace pk::blas_lt;
    if (!is_handle(handle)) return no_handle;
    if (!has_operations(operation) || !of_a || !of_b || !of_c || !of_d || PK_EITHER(false, !c) ||
        (algorithm && algorithm->data[0] != chosen_algorithm))
        return pk::note_refusal("blas::matmul"), pk::blas::invalid;
    const Matmul matmul = matmul_of(*operation, *of_a, *of_b, *of_c, *of_d);
    PK_EITHER(, note_demands(matmul));
    return status_of(multiply(matmul, {alpha, a, b, beta, c, d}, workspace, workspace_bytes, stream));
}
// clang-format on

#undef PK_CALL_OF
#undef PK_THEN
#undef LIB
#undef CONSTANT
#undef PK_EITHER
