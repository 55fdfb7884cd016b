// The routines of cuSPARSE and hipSPARSE. Part of sparse.h.
#pragma once

namespace pk::sparse {

inline Result sized(Status status, size_t *bytes) { return status ? Result(status) : give(bytes, workspace_bytes()); }

inline SparseMatrix square_csr(int order, int count, LIB(MatDescr_t) how, const void *values, int type,
                               const int *offsets, const int *columns) {
    return {csr,       order, order, count, {(void *)offsets, index_32}, {(void *)columns, index_32}, (void *)values,
            how->base, type};
}
inline Status check(LIB(MatDescr_t) how) { return !how ? invalid : how->type ? wrong_matrix_type : done; }

}  // namespace pk::sparse

// clang-format off
#define PK_RETURN(...) using namespace pk::sparse; return Result(__VA_ARGS__)
#define PK_ANALYSIS(Type, Struct, create, destroy)                                         \
    using Type = struct Struct *;                                                          \
    PK_CALL_OF(create)(Type *of) { PK_THEN(*of = (Type)pk::sparse::new_analysis()); }      \
    PK_CALL_OF(destroy)(Type of) { return pk::sparse::release((pk::sparse::Analysis *)of), pk::sparse::give(); }
PK_ANALYSIS(LIB(SpSVDescr_t), LIB(SpSVDescr), SpSV_createDescr, SpSV_destroyDescr)
PK_ANALYSIS(LIB(SpSMDescr_t), LIB(SpSMDescr), SpSM_createDescr, SpSM_destroyDescr)
PK_ANALYSIS(csrilu02Info_t, csrilu02Info, CreateCsrilu02Info, DestroyCsrilu02Info)
PK_ANALYSIS(csric02Info_t, csric02Info, CreateCsric02Info, DestroyCsric02Info)

#define PK_OF_VECTORS(...)                                                                          \
    LIB(Handle_t) handle, LIB(Operation_t) op_a, const void *alpha, LIB(ConstSpMatDescr_t) a,       \
        LIB(ConstDnVecDescr_t) b, ##__VA_ARGS__, LIB(DnVecDescr_t) c, pk::sparse::Data type
#define PK_OF_MATRICES(...)                                                                         \
    LIB(Handle_t) handle, LIB(Operation_t) op_a, LIB(Operation_t) op_b, const void *alpha,          \
        LIB(ConstSpMatDescr_t) a, LIB(ConstDnMatDescr_t) b, ##__VA_ARGS__, LIB(DnMatDescr_t) c, pk::sparse::Data type
#define PK_PRODUCT(of_vectors, op_b, beta, ...) Product{handle, of_vectors, op_a, op_b, alpha, a, b, beta, c, type, __VA_ARGS__}

// rocSPARSE refuses one of COO's algorithms for a compressed matrix, and the other way round.
#define PK_IS_WRONG(alg) PK_EITHER(false, alg && a && pk::sparse::is_for_coo(alg) != (a->format == pk::sparse::coo))
namespace pk::sparse {
inline bool is_for_coo(LIB(SpMVAlg_t) alg) { return alg == CONSTANT(SPMV_COO_ALG1) || alg == CONSTANT(SPMV_COO_ALG2); }
inline bool is_for_coo(LIB(SpMMAlg_t) alg) { return alg <= CONSTANT(SPMM_COO_ALG3) || alg == CONSTANT(SPMM_COO_ALG4); }
}  // namespace pk::sparse

#define PK_MULTIPLY(Name, PARAMETERS, of_vectors, op_b)                                                     \
    PK_CALL_OF(Name##_bufferSize)(PARAMETERS(const void *beta), LIB(Name##Alg_t) alg, size_t *bytes) {          \
        PK_RETURN(sized(check(PK_PRODUCT(of_vectors, op_b, beta, PK_IS_WRONG(alg))), bytes));                                 \
    }                                                                                                       \
    PK_CALL_OF(Name##_preprocess)(PARAMETERS(const void *beta), LIB(Name##Alg_t) alg, void *) {                 \
        PK_RETURN(check(PK_PRODUCT(of_vectors, op_b, beta, PK_IS_WRONG(alg))));                                               \
    }                                                                                                       \
    PK_CALL_OF(Name)(PARAMETERS(const void *beta), LIB(Name##Alg_t) alg, void *workspace) {                     \
        PK_RETURN(multiply(PK_PRODUCT(of_vectors, op_b, beta, PK_IS_WRONG(alg)), workspace));                                 \
    }
PK_MULTIPLY(SpMV, PK_OF_VECTORS, true, as_it_is)
PK_MULTIPLY(SpMM, PK_OF_MATRICES, false, op_b)

#define PK_SOLVE(Name, PARAMETERS, of_vectors, op_b, ...)                                                     \
    PK_CALL_OF(Name##_bufferSize)(PARAMETERS(), LIB(Name##Alg_t), LIB(Name##Descr_t), size_t *bytes) {        \
        using namespace pk::sparse;                                                                           \
        return sized(handle ? done : no_handle, bytes);                                                       \
    }                                                                                                         \
    PK_CALL_OF(Name##_analysis)(PARAMETERS(), LIB(Name##Alg_t), LIB(Name##Descr_t) kept, void *workspace) {   \
        PK_RETURN(analyse_triangle(PK_PRODUCT(of_vectors, op_b, nullptr), (Analysis *)kept, workspace));      \
    }                                                                                                         \
    PK_CALL_OF(Name##_solve)(PARAMETERS(), LIB(Name##Alg_t), LIB(Name##Descr_t) kept, ##__VA_ARGS__) {        \
        PK_RETURN(solve(PK_PRODUCT(of_vectors, op_b, nullptr), (Analysis *)kept));                            \
    }
PK_SOLVE(SpSV, PK_OF_VECTORS, true, as_it_is)
#ifdef HIPSPARSE_H
PK_SOLVE(SpSM, PK_OF_MATRICES, false, op_b, void *)
#else
PK_SOLVE(SpSM, PK_OF_MATRICES, false, op_b)
#endif

#define PK_TO_DENSE LIB(Handle_t) handle, LIB(ConstSpMatDescr_t) from, LIB(DnMatDescr_t) to, LIB(SparseToDenseAlg_t)
#define PK_TO_SPARSE LIB(Handle_t) handle, LIB(ConstDnMatDescr_t) from, LIB(SpMatDescr_t) to, LIB(DenseToSparseAlg_t)
PK_CALL_OF(SparseToDense_bufferSize)(PK_TO_DENSE, size_t *bytes) { PK_RETURN(sized(handle ? done : no_handle, bytes)); }
PK_CALL_OF(SparseToDense)(PK_TO_DENSE, void *) { PK_RETURN(to_dense(handle, from, to)); }
PK_CALL_OF(DenseToSparse_bufferSize)(PK_TO_SPARSE, size_t *bytes) { PK_RETURN(sized(handle ? done : no_handle, bytes)); }
PK_CALL_OF(DenseToSparse_analysis)(PK_TO_SPARSE, void *) { PK_RETURN(count_nonzeros(handle, from, to)); }
PK_CALL_OF(DenseToSparse_convert)(PK_TO_SPARSE, void *) { PK_RETURN(to_sparse(handle, from, to)); }

PK_CALL_OF(Xcoo2csr)(LIB(Handle_t) handle, const int *rows, int count, int height, int *offsets, LIB(IndexBase_t) base) {
    PK_RETURN(compress_rows(handle, rows, count, height, offsets, base));
}
PK_CALL_OF(Xcsr2coo)(LIB(Handle_t) handle, const int *offsets, int count, int height, int *rows, LIB(IndexBase_t) base) {
    PK_RETURN(expand_rows(handle, offsets, count, height, rows, base));
}
#define PK_TO_CSC                                                                                                    \
    LIB(Handle_t) handle, int rows, int columns, int count, const void *values, const int *offsets, const int *indices, \
        void *new_values, int *new_offsets, int *new_indices, pk::sparse::Data type, LIB(Action_t) action,          \
        LIB(IndexBase_t) base, LIB(Csr2CscAlg_t)
PK_CALL_OF(Csr2cscEx2_bufferSize)(PK_TO_CSC, size_t *bytes) { PK_RETURN(sized(handle ? done : no_handle, bytes)); }
PK_CALL_OF(Csr2cscEx2)(PK_TO_CSC, void *workspace) {
    PK_RETURN(to_csc(handle,
        {csr, rows, columns, count, {(void *)offsets, index_32}, {(void *)indices, index_32}, (void *)values, base, type},
        {csc, rows, columns, count, {new_offsets, index_32}, {new_indices, index_32}, new_values, base, type},
        action, workspace));
}

#define PK_SQUARE(Value, name)                                                                            \
    LIB(Handle_t) handle, int order, int count, LIB(MatDescr_t) how, Value *values, const int *offsets,   \
        const int *columns, name##Info_t kept
#define PK_AS_MATRIX(type) square_csr(order, count, how, values, type, offsets, columns)
#define PK_FACTOR_AS(P, Value, type, name, kind)                                                          \
    PK_CALL_OF(P##name##_bufferSize)(PK_SQUARE(Value, name), int *bytes) {                                \
        PK_RETURN(check(how) ? Result(check(how)) : give(bytes, workspace_bytes()));                      \
    }                                                                                                     \
    PK_CALL_OF(P##name##_analysis)(PK_SQUARE(const Value, name), LIB(SolvePolicy_t), void *workspace) {   \
        PK_RETURN(check(how) ? check(how) : analyse_pattern(handle, PK_AS_MATRIX(type), (Analysis *)kept, workspace)); \
    }                                                                                                     \
    PK_CALL_OF(P##name)(PK_SQUARE(Value, name), LIB(SolvePolicy_t), void *workspace) {                    \
        PK_RETURN(check(how) ? check(how) : factor(handle, kind, PK_AS_MATRIX(type), (Analysis *)kept, workspace)); \
    }
#define PK_FACTOR(name, kind)                                                                             \
    PK_FACTOR_AS(S, float, PK_EITHER(CUDA_R_32F, HIP_R_32F), name, kind)                                  \
    PK_FACTOR_AS(D, double, PK_EITHER(CUDA_R_64F, HIP_R_64F), name, kind)                                 \
    PK_FACTOR_AS(C, float2, PK_EITHER(CUDA_C_32F, HIP_C_32F), name, kind)                                 \
    PK_FACTOR_AS(Z, double2, PK_EITHER(CUDA_C_64F, HIP_C_64F), name, kind)                                \
    PK_CALL_OF(X##name##_zeroPivot)(LIB(Handle_t) handle, name##Info_t kept, int *position) {             \
        PK_RETURN(find_zero_pivot(handle, (Analysis *)kept, position));                                   \
    }
PK_FACTOR(csrilu02, incomplete_lu)
PK_FACTOR(csric02, incomplete_cholesky)
// clang-format on
