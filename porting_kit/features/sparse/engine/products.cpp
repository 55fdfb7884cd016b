// Products and triangular solves, by Eigen's sparse matrices.
#define NDEBUG  // Eigen's assertions double the time that this takes to compile
#include <Eigen/SparseCore>
#include <cstring>
#include <map>

#include "pk/not_covered.h"
#include "recorder.h"
#include "storage.h"

namespace pk::sparse {
namespace {

template <class T> using Column = Eigen::Matrix<T, Eigen::Dynamic, 1>;
template <class T> using Rows = Eigen::Map<const Eigen::SparseMatrix<T, Eigen::RowMajor, long>>;

template <class T> Rows<T> view(const Pattern &pattern, const std::vector<T> &values) {
    return {pattern.rows,           pattern.columns,        long(values.size()),
            pattern.offsets.data(), pattern.indices.data(), values.data()};
}

template <class T> T under(int operation, T value) { return operation == conjugated ? conjugate(value) : value; }

// One on the host is read as the call is made, and one on the device as its work runs.
class Factor {
public:
    Factor(const char *call, const Product &product, const void *given) {
        if (product.handle->on_device)
            require(call, on_device_ = given, product.type, 1);
        else
            require_on_host(call, given), std::memcpy(copy_, given, size_of(product.type));
    }
    template <class T> T get() const { return *(const T *)(on_device_ ? on_device_ : copy_); }

private:
    const void *on_device_ = nullptr;
    alignas(double) char copy_[sizeof(std::complex<double>)] = {};
};

template <class T>
Column<T> column_of(const DenseMatrix &matrix, int operation, long column, RandomRounding &rounding) {
    Column<T> made(operation ? matrix.columns : matrix.rows);
    for (long row = 0; row < made.size(); ++row) {
        const long at = operation ? place_in(matrix, column, row) : place_in(matrix, row, column);
        made[row] = under(operation, Values<T>{matrix.values, rounding}.get(at));
    }
    return made;
}

template <class T> void store(const DenseMatrix &matrix, long column, const Column<T> &from, RandomRounding &rounding) {
    for (long row = 0; row < from.size(); ++row)
        Values<T>{matrix.values, rounding}.set(place_in(matrix, row, column), from[row]);
}

// Eigen's solver wants sorted rows, each with its diagonal. What lies in the other triangle does not count.
template <class T>
Triangle triangle_of(const char *call, const SparseMatrix &a, int operation, RandomRounding &rounding) {
    const Pattern whole = pattern_of(call, a, operation);
    Triangle made{{whole.rows, whole.columns, {0}}, {}, bool(a.is_upper) != bool(operation)};
    std::vector<T> values;
    for (long row = 0; row < whole.rows; ++row) {
        std::map<long, T> sorted{{row, T(bool(a.has_unit_diagonal))}};
        for (long at = whole.offsets[row]; at < whole.offsets[row + 1]; ++at)
            if (const long column = whole.indices[at];
                column == row ? !a.has_unit_diagonal : made.is_upper == (column > row))
                sorted[column] += under(operation, Values<T>{a.values, rounding}.get(whole.sources[at]));
        for (const auto &[column, value] : sorted) made.pattern.indices.push_back(column), values.push_back(value);
        made.pattern.offsets.push_back(values.size());
    }
    return made.values = std::move(values), made;
}

const char *solver_name(const Product &product) { return product.of_vectors ? "sparse::trsv" : "sparse::trsm"; }

}  // namespace

Status check(const Product &product) {
    const auto &[handle, of_vectors, op_a, op_b, alpha, a, b, beta, c, type, has_wrong_algorithm] = product;
    if (!handle) return no_handle;
    if (!a || !b || !c || unsigned(op_a) > conjugated || unsigned(op_b) > conjugated) return invalid;
    const bool fits = (op_a ? a->columns : a->rows) == c->rows && (op_b ? b->rows : b->columns) == c->columns &&
                      (op_a ? a->rows : a->columns) == (op_b ? b->columns : b->rows);
    return fits && !has_wrong_algorithm ? done : invalid;
}

static Status accept(const char *call, const Product &product) {
    if (const Status status = product.alpha ? check(product) : invalid) return refused(call, status);
    if (product.a->type != product.type || product.b->type != product.type || product.c->type != product.type)
        not_covered(call, "operands of several types");
    return require(call, *product.a), require(call, *product.b), require(call, *product.c), done;
}

Status multiply(const Product &product, void *workspace) {
    const char *const call = product.of_vectors ? "sparse::gemv" : "sparse::gemm";
    if (const Status status = accept(call, product)) return status;
    if (!product.beta || !has_workspace(call, workspace)) return refused(call);
    const Factor alpha(call, product, product.alpha), beta(call, product, product.beta);
    const auto work = [=, a = *product.a, b = *product.b, c = *product.c, op_a = product.op_a, op_b = product.op_b,
                       rounding = RandomRounding()]() mutable {
        note_use(workspace, 1, true);
        const Pattern pattern = pattern_of(call, a, op_a);
        computed_as(a.type, [&](auto zero) {
            using T = decltype(zero);
            std::vector<T> values(pattern.sources.size());
            for (size_t at = 0; at < values.size(); ++at)
                values[at] = under(op_a, Values<T>{a.values, rounding}.get(pattern.sources[at]));
            for (long column = 0; column < c.columns; ++column) {
                Column<T> sum = view(pattern, values) * column_of<T>(b, op_b, column, rounding);
                sum *= alpha.get<T>();
                if (beta.get<T>() != zero) sum += beta.get<T>() * column_of<T>(c, as_it_is, column, rounding);
                store(c, column, sum, rounding);
            }
        });
    };
    return enqueue_call(call, product.handle->stream, false, work), done;
}

// As cuSPARSE does, it keeps the matrix as it is now.
Status analyse_triangle(const Product &product, Analysis *analysis, void *workspace) {
    const char *const call = solver_name(product);
    if (!product.handle) return no_handle;
    if (!product.a || !analysis || product.a->rows != product.a->columns || !has_workspace(call, workspace))
        return refused(call);
    if (product.a->format == csc) not_covered(call, "a matrix in CSC");
    require(call, *product.a);
    analysis->shared->operation = product.op_a;
    if (const auto place = record::place_of(workspace))
        analysis->workspace = workspace, analysis->allocation = place->allocation;
    const auto work = [call, a = *product.a, operation = product.op_a, kept = analysis->shared,
                       rounding = RandomRounding()]() mutable {
        computed_as(a.type,
                    [&](auto zero) { kept->triangle = triangle_of<decltype(zero)>(call, a, operation, rounding); });
    };
    return enqueue_call("sparse::analysis", product.handle->stream, true, work), done;
}

Status solve(const Product &product, Analysis *analysis) {
    const char *const call = solver_name(product);
    if (const Status status = accept(call, product)) return status;
    if (!analysis || analysis->shared->operation != product.op_a) return refused(call);
    if (const auto place = record::place_of(analysis->workspace);
        analysis->workspace && (!place || place->allocation != analysis->allocation))
        return refused(call);  // a GPU's library keeps its analysis there
    const auto work = [call, alpha = Factor(call, product, product.alpha), b = *product.b, c = *product.c,
                       op_b = product.op_b, kept = analysis->shared, rounding = RandomRounding()]() mutable {
        const Triangle &triangle = kept->triangle;
        computed_as(c.type, [&](auto zero) {
            using T = decltype(zero);
            const auto *values = std::any_cast<std::vector<T>>(&triangle.values);
            if (!values || triangle.pattern.offsets.size() != size_t(c.rows) + 1)
                return note_refusal(call);  // it was analysed for another matrix, or in a stream that has yet to run
            std::vector<Column<T>> sides;   // the solution may take their place
            for (long column = 0; column < c.columns; ++column)
                sides.push_back(column_of<T>(b, op_b, column, rounding));
            const Rows<T> rows = view(triangle.pattern, *values);
            for (long column = 0; column < c.columns; ++column) {
                Column<T> &side = sides[column];
                side *= alpha.get<T>();
                if (triangle.is_upper)
                    rows.template triangularView<Eigen::Upper>().solveInPlace(side);
                else
                    rows.template triangularView<Eigen::Lower>().solveInPlace(side);
                store(c, column, side, rounding);
            }
        });
    };
    return enqueue_call(call, product.handle->stream, false, work), done;
}

}  // namespace pk::sparse
