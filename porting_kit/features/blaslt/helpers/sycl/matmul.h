// cuBLASLt's matmul on oneMKL's gemm.

//: lt_handle
// A matmul is given its stream, so its handle holds nothing.
using lt_handle = void *;

//: stream_holder stream_as_handle
// A captured call finds its stream in a handle. This makes one, for as long as the call takes.
struct stream_holder { stream_t stream; };
inline stream_holder *stream_as_handle(stream_t stream) {
    thread_local stream_holder holder;
    return &(holder = {stream});
}

//: lt_attribute attribute_op_a attribute_op_b attribute_pointer_mode attribute_epilogue attribute_bias attribute_bias_type attribute_aux attribute_aux_leading attribute_aux_stride attribute_type attribute_order attribute_rows attribute_columns attribute_leading attribute_batches attribute_stride attribute_workspace
// What can be set in a matmul's descriptors.
enum lt_attribute {
    attribute_op_a, attribute_op_b, attribute_pointer_mode, attribute_epilogue, attribute_bias, attribute_bias_type,
    attribute_aux, attribute_aux_leading, attribute_aux_stride, attribute_type, attribute_order, attribute_rows,
    attribute_columns, attribute_leading, attribute_batches, attribute_stride, attribute_workspace
};

//: lt_epilogue epilogue_none epilogue_relu epilogue_bias epilogue_relu_bias epilogue_gelu epilogue_gelu_bias epilogue_gelu_aux epilogue_gelu_aux_bias
// What follows a product. Each part has a bit. With `aux`, the activation's input is kept.
enum lt_epilogue {
    epilogue_none = 1, epilogue_relu = 2, epilogue_bias = 4, epilogue_relu_bias = 6, epilogue_gelu = 32, epilogue_gelu_bias = 36,
    epilogue_gelu_aux = 160, epilogue_gelu_aux_bias = 164
};

//: lt_order column_order row_order
// How a matrix lies in memory.
enum lt_order { column_order, row_order };

//: lt_layout lt_layout_t
// A matrix, or a batch of them that are `stride` elements apart.
struct lt_layout {
    data_type type;
    std::int64_t rows, columns, leading, stride = 0;
    lt_order order = column_order;
    int batches = 1;

    lt_layout() = default;
    lt_layout(data_type type, std::int64_t rows, std::int64_t columns, std::int64_t leading) : type(type), rows(rows), columns(columns), leading(leading) {}
    size_t place(size_t batch, size_t row, size_t column) const { return batch * stride + (order == row_order ? row * leading + column : column * leading + row); }
    template <class Use> void with_field(lt_attribute which, Use use) {
        switch (which) {
        case attribute_type: return use(type);
        case attribute_order: return use(order);
        case attribute_rows: return use(rows);
        case attribute_columns: return use(columns);
        case attribute_leading: return use(leading);
        case attribute_batches: return use(batches);
        default: return use(stride);
        }
    }
};
using lt_layout_t = lt_layout *;

//: lt_operation lt_operation_t
#include <oneapi/mkl/blas.hpp>
// All that a matmul does beside its matrices.
struct lt_operation {
    data_type sum_type, factor_type;
    oneapi::mkl::transpose op_a = oneapi::mkl::transpose::nontrans, op_b = op_a;
    pointer_mode mode = host_pointers;
    lt_epilogue epilogue = epilogue_none;
    int bias_type = -1;  // by default, the result's
    void *bias = nullptr, *aux = nullptr;
    std::int64_t aux_leading = 0, aux_stride = 0;

    template <class Use> void with_field(lt_attribute which, Use use) {
        switch (which) {
        case attribute_op_a: return use(op_a);
        case attribute_op_b: return use(op_b);
        case attribute_pointer_mode: return use(mode);
        case attribute_epilogue: return use(epilogue);
        case attribute_bias: return use(bias);
        case attribute_bias_type: return use(bias_type);
        case attribute_aux: return use(aux);
        case attribute_aux_leading: return use(aux_leading);
        default: return use(aux_stride);
        }
    }
};
using lt_operation_t = lt_operation *;

//: lt_preference lt_preference_t
// oneMKL chooses its own algorithm, so this is only kept.
struct lt_preference {
    size_t workspace_bytes = 0;
    template <class Use> void with_field(lt_attribute, Use use) { use(workspace_bytes); }
};
using lt_preference_t = lt_preference *;

//: set_attribute
#include <cstring>
// oneMKL's enumerations have one byte, where CUDA's have four. A program may give either size.
template <class Descriptor> void set_attribute(Descriptor *of, lt_attribute which, const void *value, size_t bytes) {
    of->with_field(which, [&](auto &field) {
        if (bytes < sizeof field) throw oneapi::mkl::invalid_argument("blas", "an attribute's size");
        std::memcpy(&field, value, sizeof field);
    });
}

//: get_attribute
#include <cstring>
// With no room given, it tells how much it needs.
template <class Descriptor> void get_attribute(Descriptor *of, lt_attribute which, void *value, size_t bytes, size_t *written) {
    of->with_field(which, [&](auto &field) {
        if (bytes && bytes < sizeof field) throw oneapi::mkl::invalid_argument("blas", "an attribute's size");
        if (written) *written = sizeof field;
        if (bytes) std::memcpy(std::memset(value, 0, sizeof field == 1 ? bytes : 0), &field, sizeof field);
    });
}

//: lt_algorithm lt_heuristic
// oneMKL chooses its own algorithm, so a search finds just one.
struct lt_algorithm {};
struct lt_heuristic {
    lt_algorithm algo;
    size_t workspaceSize = 0;
    blas_status state = blas_success;
    float wavesCount = 1;
};

//: check_matmul
// cuBLASLt refuses matrices whose sizes do not fit.
inline void check_matmul(const lt_operation &how, const lt_layout &a, const lt_layout &b, const lt_layout &c, const lt_layout &d) {
    const bool flips_a = how.op_a != oneapi::mkl::transpose::nontrans, flips_b = how.op_b != oneapi::mkl::transpose::nontrans;
    bool fits = (flips_a ? a.columns : a.rows) == d.rows && (flips_b ? b.rows : b.columns) == d.columns &&
                (flips_a ? a.rows : a.columns) == (flips_b ? b.columns : b.rows) && c.rows == d.rows && c.columns == d.columns;
    for (const lt_layout &one : {a, b, c, d}) fits &= one.leading >= (one.order == row_order ? one.columns : one.rows) && one.batches == d.batches;
    if (!fits) throw oneapi::mkl::invalid_argument("blas", "a matmul's sizes");
    if (a.type != b.type || c.type != d.type || how.factor_type != how.sum_type) throw oneapi::mkl::unimplemented("blas", "a matmul of these types");
}

//: find_algorithm
// There is one, if the matrices fit.
inline void find_algorithm(lt_operation_t how, lt_layout_t a, lt_layout_t b, lt_layout_t c, lt_layout_t d, lt_heuristic *results, int *found) {
    *found = 0, check_matmul(*how, *a, *b, *c, *d);
    *results = {}, *found = 1;
}

//: lt_matmul_as
// oneMKL multiplies into a matrix of sums. A kernel then scales those, applies the epilogue and rounds once.
template <class In, class Sum, class Out>
void lt_matmul_as(sycl::queue &queue, lt_operation how, Sum alpha, const void *a, lt_layout of_a, const void *b, lt_layout of_b, Sum beta,
                  const void *c, lt_layout of_c, void *d, lt_layout of_d) {
    using oneapi::mkl::transpose;
    using Factor = std::conditional_t<std::is_integral_v<Sum>, float, Sum>;
    const auto op = [](transpose given, lt_order order) { return (given != transpose::nontrans) != (order == row_order) ? transpose::trans : transpose::nontrans; };
    const std::int64_t m = of_d.rows, n = of_d.columns, k = how.op_a == transpose::nontrans ? of_a.columns : of_a.rows;
    const auto multiply = [&](Factor of_product, Factor of_old, Sum *into, std::int64_t leading, std::int64_t stride) {
        for (int i = 0; i < of_d.batches; ++i)
            blas::gemm(queue, op(how.op_a, of_a.order), op(how.op_b, of_b.order), m, n, k, of_product, (const In *)a + i * of_a.stride, of_a.leading,
                       (const In *)b + i * of_b.stride, of_b.leading, of_old, into + i * stride, leading);
    };
    const bool in_place = beta == 0 || (c == d && of_c.order == column_order && of_c.leading == of_d.leading && of_c.stride == of_d.stride);
    if (!m || !n) return;
    if (std::is_same_v<Out, Factor> && how.epilogue == epilogue_none && of_d.order == column_order && in_place)
        return multiply(alpha, beta, (Sum *)d, of_d.leading, of_d.stride);
    const scratch<Sum> room(queue, m * n * of_d.batches);
    multiply(1, 0, room.get(), m, m * n);
    library_launch(queue, m * n * of_d.batches, [=, sums = room.get()](size_t i) {
        const size_t row = i % m, column = i / m % n, batch = i / m / n;
        Sum x = alpha == 0 ? 0 : alpha * sums[i];
        if (beta != 0) x += beta * Sum(((const Out *)c)[of_c.place(batch, row, column)]);
        if constexpr (!std::is_integral_v<Sum>) {
            if (how.epilogue & epilogue_bias) x += how.bias_type == real_32 ? ((float *)how.bias)[row] : Sum(((Out *)how.bias)[row]);
            if ((how.epilogue & epilogue_gelu_aux) == epilogue_gelu_aux) ((Out *)how.aux)[batch * how.aux_stride + column * how.aux_leading + row] = x;
            if (how.epilogue & epilogue_relu && x < 0) x = 0;
            // The approximation by tanh, as in cuBLASLt: (1 + tanh u) / 2 is 1 / (1 + exp(-2u)), which does not cancel.
            if (how.epilogue & epilogue_gelu) x /= 1 + sycl::exp(Sum(-1.5957691216057308) * (x + Sum(0.044715) * x * x * x));
        }
        ((Out *)d)[of_d.place(batch, row, column)] = x;
    });
}

//: lt_matmul
// d = epilogue(alpha op(a) op(b) + beta c). oneMKL picks a routine by its arguments' types, which cuBLASLt is told as it runs.
inline void lt_matmul(lt_operation_t how, const void *alpha, const void *a, lt_layout_t of_a, const void *b, lt_layout_t of_b, const void *beta,
                      const void *c, lt_layout_t of_c, void *d, lt_layout_t of_d, stream_t stream) {
    using bfloat = oneapi::mkl::bfloat16;
    check_matmul(*how, *of_a, *of_b, *of_c, *of_d);
    sycl::queue &queue = mkl_queue(stream);
    const auto run = [&](auto in, auto sum, auto out) {
        const auto factor = [&](const void *address) -> decltype(sum) {
            if (how->factor_type == real_16) return value_at<sycl::half>(queue, how->mode, address);
            return value_at<decltype(sum)>(queue, how->mode, address);
        };
        lt_matmul_as<decltype(in), decltype(sum), decltype(out)>(queue, *how, factor(alpha), a, *of_a, b, *of_b, factor(beta), c, *of_c, d, *of_d);
    };
    const bool has_bias_type = how->bias_type < 0 || how->bias_type == real_32 || how->bias_type == of_d->type;
    const auto are = [&](data_type in, data_type out) { return has_bias_type && of_a->type == in && of_d->type == out; };
    if (are(real_32, real_32)) return run(float(), float(), float());
    if (are(real_64, real_64)) return run(double(), double(), double());
    if (are(real_16, real_16)) return run(sycl::half(), float(), sycl::half());
    if (are(real_16, real_32)) return run(sycl::half(), float(), float());
    if (are(brain_16, brain_16)) return run(bfloat(), float(), bfloat());
    if (are(brain_16, real_32)) return run(bfloat(), float(), float());
    if (are(int_8, real_32)) return run(std::int8_t(), float(), float());
    if (are(int_8, int_32)) return run(std::int8_t(), int(), int());
    throw oneapi::mkl::unimplemented("blas", "a matmul of these types");
}
