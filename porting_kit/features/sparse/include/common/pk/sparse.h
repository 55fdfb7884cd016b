// The types and descriptors of cuSPARSE and hipSPARSE. LIB(name) and CONSTANT(name) add the library's prefix.
#pragma once

#include <stdint.h>

#include "pk/sparse_work.h"

// clang-format off
enum LIB(Status_t) {
    CONSTANT(STATUS_SUCCESS), CONSTANT(STATUS_NOT_INITIALIZED), CONSTANT(STATUS_ALLOC_FAILED),
    CONSTANT(STATUS_INVALID_VALUE), CONSTANT(STATUS_ARCH_MISMATCH), CONSTANT(STATUS_MAPPING_ERROR),
    CONSTANT(STATUS_EXECUTION_FAILED), CONSTANT(STATUS_INTERNAL_ERROR), CONSTANT(STATUS_MATRIX_TYPE_NOT_SUPPORTED),
    CONSTANT(STATUS_ZERO_PIVOT), CONSTANT(STATUS_NOT_SUPPORTED), CONSTANT(STATUS_INSUFFICIENT_RESOURCES)
};
enum LIB(PointerMode_t) { CONSTANT(POINTER_MODE_HOST), CONSTANT(POINTER_MODE_DEVICE) };
enum LIB(Action_t) { CONSTANT(ACTION_SYMBOLIC), CONSTANT(ACTION_NUMERIC) };
enum LIB(MatrixType_t) {
    CONSTANT(MATRIX_TYPE_GENERAL), CONSTANT(MATRIX_TYPE_SYMMETRIC), CONSTANT(MATRIX_TYPE_HERMITIAN),
    CONSTANT(MATRIX_TYPE_TRIANGULAR)
};
enum LIB(FillMode_t) { CONSTANT(FILL_MODE_LOWER), CONSTANT(FILL_MODE_UPPER) };
enum LIB(DiagType_t) { CONSTANT(DIAG_TYPE_NON_UNIT), CONSTANT(DIAG_TYPE_UNIT) };
enum LIB(IndexBase_t) { CONSTANT(INDEX_BASE_ZERO), CONSTANT(INDEX_BASE_ONE) };
enum LIB(Operation_t) {
    CONSTANT(OPERATION_NON_TRANSPOSE), CONSTANT(OPERATION_TRANSPOSE), CONSTANT(OPERATION_CONJUGATE_TRANSPOSE)
};
enum LIB(SolvePolicy_t) { CONSTANT(SOLVE_POLICY_NO_LEVEL), CONSTANT(SOLVE_POLICY_USE_LEVEL) };
enum LIB(Format_t) { CONSTANT(FORMAT_CSR) = 1, CONSTANT(FORMAT_CSC), CONSTANT(FORMAT_COO) };
enum LIB(Order_t) { CONSTANT(ORDER_COL) = 1, CONSTANT(ORDER_ROW) };
enum LIB(IndexType_t) { CONSTANT(INDEX_32I) = 2, CONSTANT(INDEX_64I) };
enum LIB(SpMatAttribute_t) { CONSTANT(SPMAT_FILL_MODE), CONSTANT(SPMAT_DIAG_TYPE) };
enum LIB(SpMVAlg_t) {
    CONSTANT(SPMV_ALG_DEFAULT), CONSTANT(SPMV_COO_ALG1), CONSTANT(SPMV_CSR_ALG1), CONSTANT(SPMV_CSR_ALG2),
    CONSTANT(SPMV_COO_ALG2)
};
enum LIB(SpMMAlg_t) {
    CONSTANT(SPMM_ALG_DEFAULT), CONSTANT(SPMM_COO_ALG1), CONSTANT(SPMM_COO_ALG2), CONSTANT(SPMM_COO_ALG3),
    CONSTANT(SPMM_CSR_ALG1), CONSTANT(SPMM_COO_ALG4), CONSTANT(SPMM_CSR_ALG2), CONSTANT(SPMM_CSR_ALG3) = 12
};
enum LIB(SpSVAlg_t) { CONSTANT(SPSV_ALG_DEFAULT) };
enum LIB(SpSMAlg_t) { CONSTANT(SPSM_ALG_DEFAULT) };
enum LIB(SparseToDenseAlg_t) { CONSTANT(SPARSETODENSE_ALG_DEFAULT) };
enum LIB(DenseToSparseAlg_t) { CONSTANT(DENSETOSPARSE_ALG_DEFAULT) };
enum LIB(Csr2CscAlg_t) { CONSTANT(CSR2CSC_ALG_DEFAULT) = PK_EITHER(1, 0), CONSTANT(CSR2CSC_ALG1) = 1 };
// clang-format on

struct LIB(Context) : pk::sparse::Context {};
struct LIB(SpMatDescr) : pk::sparse::SparseMatrix {};
struct LIB(DnVecDescr) : pk::sparse::DenseMatrix {};
struct LIB(DnMatDescr) : pk::sparse::DenseMatrix {};
struct LIB(MatDescr) {
    LIB(MatrixType_t) type;
    LIB(FillMode_t) fill;
    LIB(DiagType_t) diagonal;
    LIB(IndexBase_t) base;
};
using LIB(Handle_t) = LIB(Context) *;
using LIB(MatDescr_t) = LIB(MatDescr) *;

namespace pk::sparse {

using Result = LIB(Status_t);
using Handle = LIB(Handle_t);
using Data = PK_DATA_TYPE;

template <class Descriptor, class Matrix> Result create(Descriptor **made, Matrix matrix) {
    const Status status = made ? check(matrix) : invalid;
    return Result(status ? status : (*made = new Descriptor{matrix}, done));
}

// Gives a value to each pointer, which come in pairs with their values.
inline Result give() { return Result(done); }
template <class To, class Value, class... Rest> Result give(To *to, Value value, Rest... rest) {
    return to ? (*to = To(value), give(rest...)) : Result(invalid);
}

}  // namespace pk::sparse

#define PK_CALL_OF(name) inline pk::sparse::Result LIB(name)
// For a call that has only to reach into `of`.
#define PK_THEN(...) return of ? (__VA_ARGS__, pk::sparse::give()) : CONSTANT(STATUS_INVALID_VALUE)
#define PK_GIVE(...) return of ? pk::sparse::give(__VA_ARGS__) : CONSTANT(STATUS_INVALID_VALUE)

// clang-format off
inline const char *LIB(GetErrorString)(LIB(Status_t) status) { return status ? "the call failed" : "success"; }
PK_CALL_OF(Create)(LIB(Handle_t) *of) { PK_THEN(*of = new LIB(Context)()); }
PK_CALL_OF(Destroy)(LIB(Handle_t) of) { PK_THEN(pk::wait_for_device(), delete of); }
PK_CALL_OF(SetStream)(LIB(Handle_t) of, pk::Stream *stream) { PK_THEN(of->stream = stream); }
PK_CALL_OF(GetStream)(LIB(Handle_t) of, pk::Stream **stream) { PK_GIVE(stream, of->stream); }
PK_CALL_OF(SetPointerMode)(LIB(Handle_t) of, LIB(PointerMode_t) mode) { PK_THEN(of->on_device = mode); }
PK_CALL_OF(GetPointerMode)(LIB(Handle_t) of, LIB(PointerMode_t) *mode) { PK_GIVE(mode, of->on_device); }

PK_CALL_OF(CreateMatDescr)(LIB(MatDescr_t) *of) { PK_THEN(*of = new LIB(MatDescr)()); }
PK_CALL_OF(DestroyMatDescr)(LIB(MatDescr_t) of) { return delete of, pk::sparse::give(); }
#define PK_PROPERTY(Name, Type, member)                                                          \
    PK_CALL_OF(SetMat##Name)(LIB(MatDescr_t) of, LIB(Type) value) { PK_THEN(of->member = value); } \
    inline LIB(Type) LIB(GetMat##Name)(LIB(MatDescr_t) of) { return of ? of->member : LIB(Type)(); }
PK_PROPERTY(Type, MatrixType_t, type)
PK_PROPERTY(FillMode, FillMode_t, fill)
PK_PROPERTY(DiagType, DiagType_t, diagonal)
PK_PROPERTY(IndexBase, IndexBase_t, base)

#define PK_COMPRESSED(Name, format, Const, qualifier)                                                               \
    PK_CALL_OF(Create##Const##Name)(LIB(Const##SpMatDescr_t) *made, int64_t rows, int64_t columns, int64_t count,   \
                                    qualifier void *offsets, qualifier void *indices, qualifier void *values,       \
                                    LIB(IndexType_t) offset_type, LIB(IndexType_t) index_type,                      \
                                    LIB(IndexBase_t) base, pk::sparse::Data type) {                                 \
        return pk::sparse::create(made, pk::sparse::SparseMatrix{pk::sparse::format, rows, columns, count,          \
            {(void *)offsets, offset_type}, {(void *)indices, index_type}, (void *)values, base, type});            \
    }
#define PK_DESCRIPTORS(Const, qualifier)                                                                            \
    using LIB(Const##SpMatDescr_t) = qualifier LIB(SpMatDescr) *;                                                   \
    using LIB(Const##DnVecDescr_t) = qualifier LIB(DnVecDescr) *;                                                   \
    using LIB(Const##DnMatDescr_t) = qualifier LIB(DnMatDescr) *;                                                   \
    PK_COMPRESSED(Csr, csr, Const, qualifier)                                                                       \
    PK_COMPRESSED(Csc, csc, Const, qualifier)                                                                       \
    PK_CALL_OF(Create##Const##Coo)(LIB(Const##SpMatDescr_t) *made, int64_t rows, int64_t columns, int64_t count,    \
                                   qualifier void *row_indices, qualifier void *column_indices,                     \
                                   qualifier void *values, LIB(IndexType_t) index_type, LIB(IndexBase_t) base,      \
                                   pk::sparse::Data type) {                                                         \
        return pk::sparse::create(made, pk::sparse::SparseMatrix{pk::sparse::coo, rows, columns, count,             \
            {(void *)row_indices, index_type}, {(void *)column_indices, index_type}, (void *)values, base, type});  \
    }                                                                                                               \
    PK_CALL_OF(Create##Const##DnVec)(LIB(Const##DnVecDescr_t) *made, int64_t size, qualifier void *values,          \
                                     pk::sparse::Data type) {                                                       \
        return pk::sparse::create(made, pk::sparse::DenseMatrix{size, 1, size, (void *)values, type,                \
                                                                pk::sparse::by_columns});                           \
    }                                                                                                               \
    PK_CALL_OF(Create##Const##DnMat)(LIB(Const##DnMatDescr_t) *made, int64_t rows, int64_t columns,                 \
                                     int64_t leading, qualifier void *values, pk::sparse::Data type,                \
                                     LIB(Order_t) order) {                                                          \
        return pk::sparse::create(made, pk::sparse::DenseMatrix{rows, columns, leading, (void *)values, type, order}); \
    }
PK_DESCRIPTORS(, )
PK_DESCRIPTORS(Const, const)

#define PK_POINTERS(Name)                                                                              \
    PK_CALL_OF(Name##SetPointers)(LIB(SpMatDescr_t) of, void *outer, void *inner, void *values) {      \
        PK_THEN(of->outer.address = outer, of->inner.address = inner, of->values = values);            \
    }
PK_POINTERS(Csr) PK_POINTERS(Csc) PK_POINTERS(Coo)
#define PK_VALUES(Name)                                                                                         \
    PK_CALL_OF(Destroy##Name)(LIB(Const##Name##Descr_t) of) { PK_THEN(delete of); }                             \
    PK_CALL_OF(Name##SetValues)(LIB(Name##Descr_t) of, void *values) { PK_THEN(of->values = values); }          \
    PK_CALL_OF(Name##GetValues)(LIB(Name##Descr_t) of, void **values) { PK_GIVE(values, of->values); }
PK_VALUES(SpMat) PK_VALUES(DnVec) PK_VALUES(DnMat)

PK_CALL_OF(SpMatGetSize)(LIB(ConstSpMatDescr_t) of, int64_t *rows, int64_t *columns, int64_t *count) {
    PK_GIVE(rows, of->rows, columns, of->columns, count, of->count);
}
PK_CALL_OF(SpMatGetFormat)(LIB(ConstSpMatDescr_t) of, LIB(Format_t) *format) { PK_GIVE(format, of->format); }
PK_CALL_OF(SpMatGetIndexBase)(LIB(ConstSpMatDescr_t) of, LIB(IndexBase_t) *base) { PK_GIVE(base, of->base); }
PK_CALL_OF(SpMatSetAttribute)(LIB(SpMatDescr_t) of, LIB(SpMatAttribute_t) which, PK_EITHER(, const) void *value, size_t bytes) {
    if (!value || bytes != sizeof(int)) return CONSTANT(STATUS_INVALID_VALUE);
    PK_THEN((which == CONSTANT(SPMAT_FILL_MODE) ? of->is_upper : of->has_unit_diagonal) = *(const int *)value);
}
PK_CALL_OF(SpMatGetAttribute)(LIB(ConstSpMatDescr_t) of, LIB(SpMatAttribute_t) which, void *value, size_t bytes) {
    if (bytes != sizeof(int)) return CONSTANT(STATUS_INVALID_VALUE);
    PK_GIVE((int *)value, which == CONSTANT(SPMAT_FILL_MODE) ? of->is_upper : of->has_unit_diagonal);
}
// clang-format on

#include "pk/sparse_routines.h"

#undef PK_CALL_OF
#undef PK_THEN
#undef PK_GIVE
#undef PK_PROPERTY
#undef PK_COMPRESSED
#undef PK_DESCRIPTORS
#undef PK_POINTERS
#undef PK_VALUES
#undef LIB
#undef CONSTANT
#undef PK_EITHER
