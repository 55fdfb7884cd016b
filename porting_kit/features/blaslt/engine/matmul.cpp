// A matmul is OpenBLAS's gemm into a wide matrix, and then the epilogue, which rounds once.
#include <algorithm>
#include <climits>
#include <cmath>
#include <vector>

#include "pk/blas_lt_work.h"
#include "pk/blas_operands.h"
#include "pk/not_covered.h"
#include "recorder.h"

namespace pk::blas_lt {
namespace {

using blas::Operand;

constexpr const char *call = "blas::matmul";

// As it lies in memory, taken as column-major.
blas::Shape shape_of(const Layout &layout) {
    return blas::matrix(layout.rows, layout.columns, layout.leading, layout.by_rows ? 'T' : 'N');
}
long place_in(const Layout &layout, long row, long column) {
    return layout.by_rows ? row * layout.leading + column : column * layout.leading + row;
}

bool has_types(const Matmul &matmul) {
    using namespace blas;
    const int in = matmul.a.type, out = matmul.d.type, sums = matmul.operation.sum_type,
              factors = matmul.operation.factor_type;
    for (const int type : {in, out})
        if (!name_of(type) || real_part_of(type) != type || out == int_8) not_covered(call, "these types");
    if (in != matmul.b.type || out != matmul.c.type || factors != sums) return false;
    if (sums != real_32) return out == sums && in == (sums == int_32 ? int_8 : sums);
    return in != real_64 && in != int_32 && (out == real_32 || out == in);
}

void require(const Operand &operand, long batches) {
    const blas::Shape &shape = operand.shape;
    const long span = shape.rows && shape.columns
                          ? (batches - 1) * operand.stride + (shape.columns - 1) * shape.step + shape.rows
                          : 0;
    require_on_device(call, operand.address, span * blas::size_of(operand.type));
}

// Far below zero, 1 + tanh cancels. So random rounding adds `error` to it.
double activated(int epilogue, double x, double error) {
    if (epilogue & gelu) return 0.5 * x * (1 + error + std::tanh(std::sqrt(2 / M_PI) * (x + 0.044715 * x * x * x)));
    return epilogue & relu && x < 0 ? 0 : x;
}

void multiply_one(const Matmul &matmul, Operand alpha, Operand a, Operand b, Operand beta, Operand c, Operand d,
                  Operand biases, Operand inputs, RandomRounding &rounding) {
    const int epilogue = matmul.operation.epilogue,
              wide = d.type == blas::real_64 || d.type == blas::int_32 ? blas::real_64 : blas::real_32;
    const long m = matmul.d.rows, n = matmul.d.columns, k = matmul.flips_a ? matmul.a.rows : matmul.a.columns;
    std::vector<char> sums(m * n * blas::size_of(wide));
    const double one = 1, zero = 0, of_sum = blas::read(alpha.type, alpha.address, 0),
                 of_c = blas::read(beta.type, beta.address, 0);
    blas::gemm(matmul.flips_a != bool(matmul.a.by_rows) ? "T" : "N",
               matmul.flips_b != bool(matmul.b.by_rows) ? "T" : "N", m, n, k, {&one, blas::real_64}, a, b,
               {&zero, blas::real_64}, {sums.data(), wide, int(std::max(m, 1l))});
    if (of_c != 0) require(c, 1);
    for (long column = 0; column < n; ++column)
        for (long row = 0; row < m; ++row) {
            double value = of_sum == 0 ? 0 : of_sum * blas::read(wide, sums.data(), column * m + row);
            if (of_c != 0) value += of_c * blas::read(c.type, c.address, place_in(matmul.c, row, column));
            if (epilogue & bias) value += blas::read(biases.type, biases.address, row);
            if (epilogue & keeps_input)
                blas::write(inputs.type, const_cast<void *>(inputs.address), column * inputs.step + row, value);
            const double error = rounding ? rounding.uniform() * (wide == blas::real_64 ? 0x1p-51 : 0x1p-22) : 0;
            blas::write(d.type, const_cast<void *>(d.address), place_in(matmul.d, row, column),
                        activated(epilogue, value, error));
        }
}

}  // namespace

void note_demands(const Matmul &matmul) {
    const auto &[operation, flips_a, flips_b, a, b, c, d] = matmul;
    if (a.by_rows || b.by_rows || c.by_rows || d.by_rows || operation.on_device || operation.sum_type == blas::real_16)
        record::observe("needs-newer-rocm");
}

Outcome check(const Matmul &matmul) {
    const auto &[operation, flips_a, flips_b, a, b, c, d] = matmul;
    for (const Layout &layout : {a, b, c, d}) {
        if (unsigned(layout.by_rows) > 1) not_covered(call, "a tiled order");
        if (std::max({layout.rows, layout.columns, layout.leading}) > INT_MAX)
            not_covered(call, "sizes of more than 31 bits");
        if (!shape_of(layout).is_valid || layout.batches != d.batches || layout.batches < 1 || layout.stride < 0)
            return invalid;
    }
    const bool fits = (flips_a ? a.columns : a.rows) == d.rows && (flips_b ? b.rows : b.columns) == d.columns &&
                      (flips_a ? a.rows : a.columns) == (flips_b ? b.columns : b.rows) && c.rows == d.rows &&
                      c.columns == d.columns;
    if (!fits) return invalid;
    const int activation = operation.epilogue & ~bias;
    if (operation.epilogue != plain && operation.epilogue != bias && activation != relu &&
        (activation & ~keeps_input) != gelu)
        not_covered(call, "this epilogue");
    if (d.by_rows && operation.epilogue & (bias | keeps_input))
        not_covered(call, "a bias or an auxiliary output for a row-major result");
    return has_types(matmul) && (d.type != blas::int_32 || operation.epilogue == plain) ? done : unsupported;
}

Outcome multiply(const Matmul &matmul, const Arrays &arrays, void *workspace, size_t workspace_bytes, Stream *stream) {
    if (const Outcome outcome = check(matmul)) return note_refusal(call), outcome;
    const Operation &operation = matmul.operation;
    const auto matrix = [](const void *address, const Layout &layout) {
        return blas::input(address, layout.type, shape_of(layout)).by_stride(layout.stride);
    };
    Operand alpha = blas::factor(arrays.alpha, operation.factor_type),
            beta = blas::factor(arrays.beta, operation.factor_type);
    Operand a = matrix(arrays.a, matmul.a), b = matrix(arrays.b, matmul.b), c = matrix(arrays.c, matmul.c),
            d = matrix(arrays.d, matmul.d);
    // One that the epilogue does not use is null.
    Operand biases = blas::input(nullptr, d.type, {}), inputs = biases;
    if (operation.epilogue & bias)
        biases = blas::input(operation.bias, operation.bias_type < 0 ? d.type : operation.bias_type,
                             blas::vector(matmul.d.rows, 1));
    if (operation.epilogue & keeps_input)
        inputs = matrix(operation.input, {d.type, 0, matmul.d.rows, matmul.d.columns, operation.input_leading, 1,
                                          operation.input_stride});
    d.is_written = inputs.is_written = true;
    if (!blas::is_floating(biases.type) && operation.epilogue & bias) return note_refusal(call), unsupported;
    if (!blas::accept(call, !operation.on_device, matmul.d.batches, {&alpha, &a, &b, &beta, &c, &d, &biases, &inputs}))
        return invalid;
    for (const Operand &operand : {a, b, d}) require(operand, matmul.d.batches);
    if (operation.epilogue & bias) require(biases, 1);
    if (operation.epilogue & keeps_input) require(inputs, matmul.d.batches);
    if (workspace) require_on_device(call, workspace, workspace_bytes);
    enqueue_call(call, stream, true, [=, rounding = RandomRounding()]() mutable {
        note_use(workspace, workspace_bytes, true);
        for (long i = 0; i < matmul.d.batches; ++i) {
            const blas::Working working(call, {a.item(i), b.item(i), c.item(i), d.item(i), biases, inputs.item(i)},
                                        rounding);
            multiply_one(matmul, alpha.item(0), a.item(i), b.item(i), beta.item(0), c.item(i), d.item(i), biases,
                         inputs.item(i), rounding);
        }
    });
    return done;
}

}  // namespace pk::blas_lt
