// A solver is free to choose each eigenvector's sign, the basis of a repeated eigenvalue, and which of two equal pivots
// to take. A recorded run remakes those choices by one rule, so that all that follows from them can be compared. It
// starts from the library's own result, so a wrong call stays wrong.
#include <algorithm>
#include <complex>
#include <numeric>

#include "recorder.h"
#include "solver_results.h"

namespace pk::record {
namespace {

using Complex = std::complex<double>;
constexpr int real_64 = 1, complex_32 = 4;

bool is_double(int type) { return type & real_64; }
double epsilon_of(int type) { return is_double(type) ? 0x1p-52 : 0x1p-23; }
double conjugate(double value) { return value; }
Complex conjugate(Complex value) { return std::conj(value); }
// LAPACK's measure of a pivot.
double magnitude(Complex value) { return std::abs(value.real()) + std::abs(value.imag()); }

template <class Work> void in_double_precision(int type, Work work) { type &complex_32 ? work(Complex()) : work(0.0); }

// The host's copy of a matrix, or of its conjugate transpose. It is empty if the matrix leaves its allocation.
template <class T> class Copy {
public:
    long rows = 0, columns = 0;

    explicit Copy(DeviceMatrix of, bool adjoint = false) : of_(of), adjoint_(adjoint) {
        if (of.rows <= 0 || of.columns <= 0 || of.leading < of.rows) return;
        const size_t bytes = ((of.columns - 1l) * of.leading + of.rows) * parts * (is_double(of.type) ? 8 : 4);
        if (const auto place = place_of(of.address); !place || place->bytes_left < bytes) return;
        rows = adjoint ? of.columns : of.rows, columns = adjoint ? of.rows : of.columns;
        bytes_.resize(bytes), values_.resize(rows * columns);
        copy_memory(bytes_.data(), of.address, bytes);
        for_each_part([](double &own, auto &stored, int sign) { own = sign * stored; });
    }
    T &operator()(long row, long column) { return values_[column * rows + row]; }
    void store() {
        if (!rows) return;
        copy_memory(bytes_.data(), of_.address, bytes_.size());  // what lies between its columns may have changed
        for_each_part([](double &own, auto &stored, int sign) { stored = sign * own + 0.0; });
        copy_memory(of_.address, bytes_.data(), bytes_.size());
    }
    template <class Where> void clear(Where where) {
        for (long column = 0; column < columns; ++column)
            for (long row = 0; row < rows; ++row)
                if (where(row, column)) (*this)(row, column) = 0;
        store();
    }

private:
    static constexpr int parts = sizeof(T) / sizeof(double);

    template <class Visit> void for_each_part(Visit visit) {
        for (long column = 0; column < columns; ++column)
            for (long row = 0; row < rows; ++row)
                for (int part = 0; part < parts; ++part) {
                    double &own = reinterpret_cast<double *>(&(*this)(row, column))[part];
                    const long at = (adjoint_ ? row * of_.leading + column : column * of_.leading + row) * parts + part;
                    const int sign = adjoint_ && part ? -1 : 1;
                    is_double(of_.type) ? visit(own, ((double *)bytes_.data())[at], sign)
                                        : visit(own, ((float *)bytes_.data())[at], sign);
                }
    }

    DeviceMatrix of_;
    bool adjoint_;
    std::vector<char> bytes_;
    std::vector<T> values_;
};

// The elements of fixed vectors with no pattern, which no program's vectors are orthogonal to. A rule such as "the
// largest element is positive" would meet ties in any matrix with a symmetry.
double fixed_element(uint64_t row, uint64_t column) {
    uint64_t bits = (row + 1) * 0x9e3779b97f4a7c15 + (column + 1) * 0xc2b2ae3d27d4eb4f;
    for (int round = 0; round < 2; ++round) bits = (bits ^ bits >> 31) * 0xbf58476d1ce4e5b9;
    return (bits >> 11) * 0x1p-52 - 1;
}

struct Columns {
    long first, count;
};

// The unitary matrix that takes these columns to the basis that depends only on their span: the projections of the
// fixed vectors, made orthonormal in order. For one column it is a sign, or a phase.
template <class T> std::vector<T> normalizing_rotation(Copy<T> &basis, Columns own) {
    const long count = own.count;
    std::vector<T> rotation(count * count);
    std::vector<double> fixed(basis.rows);
    for (long column = 0; column < count; ++column) {
        T *const made = &rotation[column * count];
        for (long row = 0; row < basis.rows; ++row) fixed[row] = fixed_element(row, column);
        for (long i = 0; i < count; ++i)
            made[i] = conjugate(std::inner_product(fixed.begin(), fixed.end(), &basis(0, own.first + i), T()));
        for (long pass = 0; pass < 2 * column; ++pass) {  // Gram-Schmidt, twice over
            const T *const earlier = &rotation[pass % column * count];
            T overlap = 0;
            for (long i = 0; i < count; ++i) overlap += conjugate(earlier[i]) * made[i];
            for (long i = 0; i < count; ++i) made[i] -= overlap * earlier[i];
        }
        double squares = 0;
        for (long i = 0; i < count; ++i) squares += std::norm(made[i]);
        if (!(squares > 0 && std::isfinite(squares))) return {};
        for (long i = 0; i < count; ++i) made[i] /= std::sqrt(squares);
    }
    return rotation;
}

template <class T> void rotate(Copy<T> &basis, Columns own, const std::vector<T> &rotation) {
    if (rotation.empty() || own.first + own.count > basis.columns) return;
    std::vector<T> made(basis.rows * own.count);
    for (long column = 0; column < own.count; ++column)
        for (long i = 0; i < own.count; ++i) {
            const T factor = rotation[column * own.count + i], *const from = &basis(0, own.first + i);
            for (long row = 0; row < basis.rows; ++row) made[column * basis.rows + row] += from[row] * factor;
        }
    std::copy(made.begin(), made.end(), &basis(0, own.first));
}

// The runs of sorted values that differ by no more than a solver's rounding. `then_zero` adds a 0 at the end.
std::vector<Columns> clusters(int type, const void *values, int count, bool then_zero) {
    Copy<double> given({type & real_64, const_cast<void *>(values), count, 1, count});
    if (!given.rows) return {};
    const auto at = [&](long i) { return i < count ? given(i, 0) : 0.0; };
    const double rounding = 32 * epsilon_of(type) * std::max(std::abs(at(0)), std::abs(at(count - 1)));
    std::vector<Columns> found;
    for (long i = 0; i < count + then_zero; ++i)
        i &&std::abs(at(i) - at(i - 1)) <= rounding ? void(++found.back().count) : found.push_back({i, 1});
    return found;
}

// Of the rows from `step` on, the first whose pivot is as large as any, within rounding.
template <class Size> long first_largest(long step, long rows, int type, Size size_at) {
    double largest = 0;
    for (long row = step; row < rows; ++row) largest = std::max(largest, size_at(row));
    long first = -1;
    for (long row = rows - 1; row >= step; --row)
        if (size_at(row) >= largest * (1 - 256 * epsilon_of(type))) {
            if (first >= 0) observe("free-choice");
            first = row;
        }
    return first;
}

// Multiplies the factors out, and factors that again. False if a pivot is then zero.
template <class T> bool factor_again(Copy<T> &a, int type, const std::vector<long> &place, std::vector<long> &pivots) {
    const long steps = pivots.size();
    for (long column = a.columns - 1; column >= 0; --column) {
        std::vector<T> sums(a.rows);
        std::vector<double> sizes(a.rows);
        for (long step = 0; step <= std::min(column, steps - 1); ++step)
            for (long row = step; row < a.rows; ++row) {
                const T term = (row == step ? T(1) : a(row, step)) * a(step, column);
                sums[row] += term, sizes[row] += magnitude(term);
            }
        for (long row = 0; row < a.rows; ++row)  // a zero must come back as one
            a(row, column) = magnitude(sums[place[row]]) > epsilon_of(type) * sizes[place[row]] ? sums[place[row]] : 0;
    }
    for (long step = 0; step < steps; ++step) {
        pivots[step] = first_largest(step, a.rows, type, [&](long row) { return magnitude(a(row, step)); });
        if (pivots[step] < 0 || a(pivots[step], step) == T()) return false;
        for (long column = 0; column < a.columns; ++column) std::swap(a(step, column), a(pivots[step], column));
        for (long row = step + 1; row < a.rows; ++row) a(row, step) /= a(step, step);
        for (long column = step + 1; column < a.columns; ++column)
            for (long row = step + 1; row < a.rows; ++row) a(row, column) -= a(row, step) * a(step, column);
    }
    return true;
}

// False if the library kept to the rule already, or the matrix is singular.
template <class T> bool choose_pivots(Copy<T> &a, int type, std::vector<long> &pivots) {
    const long steps = pivots.size();
    std::vector<long> order(a.rows), place(a.rows);  // where each of the matrix's rows is in the factors
    std::iota(order.begin(), order.end(), 0);
    for (long step = 0; step < steps; ++step) {
        if (pivots[step] < step || pivots[step] >= a.rows || !(magnitude(a(step, step)) > 0)) return false;
        std::swap(order[step], order[pivots[step]]);
    }
    for (long row = 0; row < a.rows; ++row) place[order[row]] = row;
    order = place;
    for (long step = 0; step < steps; std::swap(order[step], order[pivots[step]]), ++step) {
        const auto size_at = [&](long row) {
            return magnitude((order[row] == step ? T(1) : a(order[row], step)) * a(step, step));
        };
        if (first_largest(step, a.rows, type, size_at) != pivots[step]) return factor_again(a, type, place, pivots);
    }
    return false;
}

}  // namespace

bool normalizes() { return recording(); }

void normalize_lu(DeviceMatrix factors, void *pivots, size_t pivot_bytes) {
    const long steps = std::min(factors.rows, factors.columns);
    const auto place = normalizes() && steps > 0 ? place_of(pivots) : std::nullopt;
    if (!place || place->bytes_left < steps * pivot_bytes) return;
    observe("normal-form");
    std::vector<int> words(steps * pivot_bytes / sizeof(int));  // a wide pivot's upper half is zero
    copy_memory(words.data(), pivots, steps * pivot_bytes);
    std::vector<long> rows(steps);
    for (long step = 0; step < steps; ++step) rows[step] = words[step * pivot_bytes / sizeof(int)] - 1;
    in_double_precision(factors.type, [&](auto zero) {
        Copy<decltype(zero)> a(factors);
        if (!a.rows || !choose_pivots(a, factors.type, rows)) return;
        for (long step = 0; step < steps; ++step) words[step * pivot_bytes / sizeof(int)] = rows[step] + 1;
        a.store(), copy_memory(pivots, words.data(), steps * pivot_bytes);
    });
}

// Where it fails, each library leaves something else in the rest of the triangle.
void normalize_cholesky(DeviceMatrix factor, bool is_lower) {
    if (!normalizes()) return;
    in_double_precision(factor.type, [&](auto zero) {
        Copy<decltype(zero)> a(factor);
        long done = 0;
        while (done < a.rows && std::real(a(done, done)) > 0) ++done;
        if (done == a.rows) return;
        a.clear([&](long row, long column) {
            return is_lower ? row >= std::max(column, done) : column >= std::max(row, done);
        });
    });
}

void normalize_eigenvectors(DeviceMatrix a, bool is_lower, bool has_vectors, const void *values) {
    if (!normalizes()) return;
    observe("normal-form");
    in_double_precision(a.type, [&](auto zero) {
        Copy<decltype(zero)> vectors(a);
        if (!has_vectors)
            return vectors.clear([&](long row, long column) { return is_lower ? row >= column : row <= column; });
        if (!vectors.rows) return;
        observe("free-choice");
        for (const Columns own : clusters(a.type, values, a.rows, false))
            rotate(vectors, own, normalizing_rotation(vectors, own));
        vectors.store();
    });
}

void normalize_svd(DeviceMatrix a, const void *values, SingularVectors u, SingularVectors v, bool v_is_adjoint) {
    if (!normalizes()) return;
    observe("normal-form");
    const int least = std::min(a.rows, a.columns);
    const auto matrix_of = [&](SingularVectors side, int length, bool adjoint) {
        const int count = side.job == 'A' ? length : side.job == 'N' ? 0 : least;
        if (side.job == 'O') side.address = a.address, side.leading = a.leading;
        return DeviceMatrix{a.type, side.address, adjoint ? count : length, adjoint ? length : count, side.leading};
    };
    in_double_precision(a.type, [&](auto zero) {
        using Matrix = Copy<decltype(zero)>;
        Matrix left(matrix_of(u, a.rows, false)), right(matrix_of(v, a.columns, v_is_adjoint), v_is_adjoint);
        if (left.rows || right.rows) observe("free-choice");
        for (const Columns own : clusters(a.type, values, least, true)) {
            if (own.first + own.count > least) {  // the two null spaces, which do not turn together
                for (Matrix *side : {&left, &right})
                    if (const Columns rest{own.first, side->columns - own.first}; rest.count > 0)
                        rotate(*side, rest, normalizing_rotation(*side, rest));
            } else if (left.rows || right.rows) {
                const auto rotation = normalizing_rotation(left.rows ? left : right, own);
                rotate(left, own, rotation), rotate(right, own, rotation);
            }
        }
        Matrix(a).clear([](long, long) { return true; });  // the routine has destroyed it
        left.store(), right.store();
    });
}

}  // namespace pk::record
