// cuBLAS on oneMKL.

//: HAS_BLAS
// Stands in for the guard of cuBLAS's header, which programs test.
#define HAS_BLAS

//: blas
#include <oneapi/mkl/blas.hpp>
// As in cuBLAS, a matrix lies column by column.
namespace blas = oneapi::mkl::blas::column_major;

//: blas_status blas_success
// With cuBLAS's numbers.
enum blas_status : int { blas_success };

//: BLAS_TRY
// Gives a call the status that cuBLAS would return.
#define BLAS_TRY(...) library_try<blas_status>(7, 15, 13, [&] { __VA_ARGS__; })

//: blas_status_text
// For a message.
inline const char *blas_status_text(blas_status status) { return status ? "the call failed" : "the operation completed successfully"; }

//: blas_context blas_handle
#include <oneapi/mkl/blas.hpp>
// What cuBLAS keeps in a handle. oneMKL takes the queue in each call.
struct blas_context {
    stream_t stream = nullptr;
    pointer_mode mode = host_pointers;
    sycl::queue &queue() const { return mkl_queue(stream); }
    template <class Type> oneapi::mkl::value_or_pointer<mkl_type<Type>> factor(const Type *address) const {
        if (mode == device_pointers) return for_mkl(address);
        return *for_mkl(address);
    }
};
using blas_handle = blas_context *;

//: destroy_blas
// As cublasDestroy does, this waits for all work. The handle's own stream may be gone by now.
inline void destroy_blas(blas_handle handle) { wait_for_all_queues(), delete handle; }

//: blas_result
#include <algorithm>
// oneMKL writes its results to device memory. In the host's pointer mode, this brings them back as the call ends.
template <class Type> class blas_result {
    blas_handle handle;
    Type *wanted;
    int count;
    std::remove_const_t<Type> *library_workspace = nullptr;

public:
    blas_result(blas_handle handle, Type *wanted, int count = 1) : handle(handle), wanted(wanted), count(count) {
        if (handle->mode == device_pointers) return;
        library_workspace = sycl::malloc_shared<std::remove_const_t<Type>>(count, q);
        std::copy_n(wanted, count, library_workspace);
    }
    ~blas_result() {
        if (!library_workspace) return;
        handle->queue().wait();
        if constexpr (!std::is_const_v<Type>) std::copy_n(library_workspace, count, wanted);
        sycl::free(library_workspace, q);
    }
    operator std::remove_const_t<Type> *() const {
        return library_workspace ? library_workspace : const_cast<std::remove_const_t<Type> *>(wanted);
    }
};

//: gemm_each
// oneMKL takes a batch as groups, each with its own sizes. This is one group.
template <class In, class Out, class Factor>
void gemm_each(blas_handle handle, oneapi::mkl::transpose op_a, oneapi::mkl::transpose op_b, std::int64_t m, std::int64_t n,
               std::int64_t k, const Factor *alpha, const In *const *a, std::int64_t lda, const In *const *b, std::int64_t ldb,
               const Factor *beta, Out *const *c, std::int64_t ldc, std::int64_t count) {
    blas::gemm_batch(handle->queue(), &op_a, &op_b, &m, &n, &k, for_mkl(alpha), (const mkl_type<In> **)a, &lda, (const mkl_type<In> **)b,
                     &ldb, for_mkl(beta), (mkl_type<Out> **)c, &ldc, 1, &count).wait();
}

//: trsm_each
// oneMKL takes a batch as groups, each with its own sizes. This is one group.
template <class Type>
void trsm_each(blas_handle handle, oneapi::mkl::side side, oneapi::mkl::uplo fill, oneapi::mkl::transpose op, oneapi::mkl::diag diag,
               std::int64_t m, std::int64_t n, const Type *alpha, const Type *const *a, std::int64_t lda, Type *const *b,
               std::int64_t ldb, std::int64_t count) {
    blas::trsm_batch(handle->queue(), &side, &fill, &op, &diag, &m, &n, for_mkl(alpha), (const mkl_type<Type> **)a, &lda,
                     (mkl_type<Type> **)b, &ldb, 1, &count).wait();
}

//: with_type
#include <oneapi/mkl/exceptions.hpp>
// Gives `work` a value of the floating-point type that is named.
template <class Work> void with_type(data_type type, Work work) {
    switch (type) {
    case real_16: return work(sycl::half());
    case brain_16: return work(oneapi::mkl::bfloat16());
    case real_32: return work(float());
    case real_64: return work(double());
    case complex_32: return work(std::complex<float>());
    case complex_64: return work(std::complex<double>());
    default: throw oneapi::mkl::unimplemented("blas", "a routine for these types");
    }
}

//: factor_as
// Reads a factor of the type that is named, from where the pointer mode has it.
template <class Wanted> Wanted factor_as(blas_handle handle, const void *address, data_type type) {
    const auto read = [&](auto value) {
        if (handle->mode == host_pointers) return *static_cast<const decltype(value) *>(address);
        blas_context on_host{handle->stream};
        handle->queue().memcpy(blas_result(&on_host, &value), address, sizeof value);
        return value;
    };
    if constexpr (std::is_class_v<Wanted> && sizeof(Wanted) > 4) return read(Wanted());
    else return type == real_64 ? read(0.0) : type == int_32 ? read(0) : type == real_16 ? float(read(sycl::half())) : read(0.0f);
}

//: with_product_types
// Gives `work` a value each of the types of a product's inputs, its result and its factors, as oneMKL has them.
template <class Work> void with_product_types(data_type a, data_type b, data_type c, Work work) {
    if (a == b && a == int_8 && c == int_32) return work(std::int8_t(), int(), float());
    if (a == b && a == int_8 && c == real_32) return work(std::int8_t(), float(), float());
    if (a == b && a == real_16 && c == real_32) return work(sycl::half(), float(), float());
    if (a == b && a == brain_16 && c == real_32) return work(oneapi::mkl::bfloat16(), float(), float());
    with_type(a == b && a == c ? a : int_8, [&](auto value) {
        work(value, value, std::conditional_t<std::is_same_v<decltype(value), oneapi::mkl::bfloat16>, float, decltype(value)>());
    });
}

//: gemm_of_types
// oneMKL picks a routine by its arguments' types, which cuBLAS is told as it runs.
inline void gemm_of_types(blas_handle handle, oneapi::mkl::transpose op_a, oneapi::mkl::transpose op_b, int m, int n, int k,
                          const void *alpha, const void *a, data_type a_type, int lda, const void *b, data_type b_type, int ldb,
                          const void *beta, void *c, data_type c_type, int ldc, data_type compute, int /* algorithm */) {
    with_product_types(a_type, b_type, c_type, [&](auto in, auto out, auto factor) {
        const auto x = factor_as<decltype(factor)>(handle, alpha, compute), y = factor_as<decltype(factor)>(handle, beta, compute);
        blas::gemm(handle->queue(), op_a, op_b, m, n, k, x, (decltype(in) *)a, lda, (decltype(in) *)b, ldb, y, (decltype(out) *)c, ldc);
    });
}

//: gemm_strided_of_types
// oneMKL picks a routine by its arguments' types, which cuBLAS is told as it runs.
inline void gemm_strided_of_types(blas_handle handle, oneapi::mkl::transpose op_a, oneapi::mkl::transpose op_b, int m, int n, int k,
                                  const void *alpha, const void *a, data_type a_type, int lda, std::int64_t step_a, const void *b,
                                  data_type b_type, int ldb, std::int64_t step_b, const void *beta, void *c, data_type c_type, int ldc,
                                  std::int64_t step_c, int count, data_type compute, int /* algorithm */) {
    with_product_types(a_type, b_type, c_type, [&](auto in, auto out, auto factor) {
        const auto x = factor_as<decltype(factor)>(handle, alpha, compute), y = factor_as<decltype(factor)>(handle, beta, compute);
        blas::gemm_batch(handle->queue(), op_a, op_b, m, n, k, x, (decltype(in) *)a, lda, step_a, (decltype(in) *)b, ldb, step_b, y,
                         (decltype(out) *)c, ldc, step_c, count);
    });
}

//: gemm_each_of_types
// oneMKL picks a routine by its arguments' types, which cuBLAS is told as it runs.
inline void gemm_each_of_types(blas_handle handle, oneapi::mkl::transpose op_a, oneapi::mkl::transpose op_b, int m, int n, int k,
                               const void *alpha, const void *const *a, data_type a_type, int lda, const void *const *b, data_type b_type,
                               int ldb, const void *beta, void *const *c, data_type c_type, int ldc, int count, data_type compute,
                               int /* algorithm */) {
    with_product_types(a_type, b_type, c_type, [&](auto in, auto out, auto factor) {
        const auto x = factor_as<decltype(factor)>(handle, alpha, compute), y = factor_as<decltype(factor)>(handle, beta, compute);
        gemm_each(handle, op_a, op_b, m, n, k, &x, (decltype(in) **)a, lda, (decltype(in) **)b, ldb, &y, (decltype(out) **)c, ldc, count);
    });
}

//: dot_of_types
// oneMKL picks a routine by its arguments' types, which cuBLAS is told as it runs.
template <bool conjugated>
void dot_of_types(blas_handle handle, int n, const void *x, data_type type, int x_step, const void *y, data_type y_type, int y_step,
                  void *result, data_type result_type, data_type) {
    with_type(y_type == type && result_type == type ? type : int_8, [&](auto value) {
        using Type = decltype(value);
        const blas_result<Type> sum(handle, (Type *)result);
        if constexpr (!std::is_class_v<Type> || sizeof(Type) == 2) blas::dot(handle->queue(), n, (Type *)x, x_step, (Type *)y, y_step, sum);
        else if constexpr (conjugated) blas::dotc(handle->queue(), n, (Type *)x, x_step, (Type *)y, y_step, sum);
        else blas::dotu(handle->queue(), n, (Type *)x, x_step, (Type *)y, y_step, sum);
    });
}

//: nrm2_of_types
// oneMKL picks a routine by its arguments' types, which cuBLAS is told as it runs.
inline void nrm2_of_types(blas_handle handle, int n, const void *x, data_type type, int step, void *result, data_type, data_type) {
    with_type(type, [&](auto value) {
        using Type = decltype(value);
        if constexpr (sizeof(Type) == 2) blas::nrm2(handle->queue(), n, (Type *)x, step, blas_result(handle, (Type *)result));
        else blas::nrm2(handle->queue(), n, (Type *)x, step, blas_result(handle, (decltype(std::abs(value)) *)result));
    });
}

//: axpy_of_types
// oneMKL picks a routine by its arguments' types, which cuBLAS is told as it runs.
inline void axpy_of_types(blas_handle handle, int n, const void *alpha, data_type alpha_type, const void *x, data_type type, int x_step,
                          void *y, data_type y_type, int y_step, data_type) {
    with_type(y_type == type ? type : int_8, [&](auto value) {
        using Type = decltype(value);
        blas::axpy(handle->queue(), n, factor_as<Type>(handle, alpha, alpha_type), (Type *)x, x_step, (Type *)y, y_step);
    });
}

//: scal_of_types
// oneMKL picks a routine by its arguments' types, which cuBLAS is told as it runs.
inline void scal_of_types(blas_handle handle, int n, const void *alpha, data_type alpha_type, void *x, data_type type, int step, data_type) {
    with_type(type, [&](auto value) {
        using Type = decltype(value);
        blas::scal(handle->queue(), n, oneapi::mkl::value_or_pointer<Type>(factor_as<Type>(handle, alpha, alpha_type)), (Type *)x, step);
    });
}

//: copy_matrix
// Copies columns, which lie a leading dimension apart.
inline void copy_matrix(size_t rows, size_t columns, size_t size, const void *from, size_t from_ld, void *to, size_t to_ld,
                        stream_t stream = nullptr) {
    if (from_ld == rows && to_ld == rows) return queue_of(stream).memcpy(to, from, rows * columns * size).wait();
    copy_rows(queue_of(stream), to, to_ld * size, from, from_ld * size, rows * size, columns);
}

//: copy_vector
// A vector with a stride is a matrix of one row.
inline void copy_vector(size_t count, size_t size, const void *from, size_t from_step, void *to, size_t to_step, stream_t stream = nullptr) {
    copy_matrix(1, count, size, from, from_step, to, to_step, stream);
}
