// cuBLAS's own additions to the BLAS: sums and scalings of matrices, and some of LAPACK.
#include <algorithm>
#include <numeric>
#include <vector>

#include "fortran.h"

namespace pk::blas {
namespace {

constexpr size_t one_letter = 1;  // Fortran passes the length of each text last

template <class T> T &at(Typed matrix, long row, long column) {
    return ((T *)matrix.address)[column * matrix.step + row];
}

template <class T> T under(const char *op, Typed matrix, long row, long column) {
    const T value = *op == 'N' ? at<T>(matrix, row, column) : at<T>(matrix, column, row);
    if constexpr (std::is_class_v<T>)
        return *op == 'C' ? std::conj(value) : value;
    else
        return value;
}

template <class Value> void set_each(int m, int n, Typed matrix, Value value) {
    computed_as(matrix.type, [&](auto zero) {
        for (long column = 0; column < n; ++column)
            for (long row = 0; row < m; ++row) at<decltype(zero)>(matrix, row, column) = value(zero, row, column);
    });
}

int first_zero_pivot(int n, Typed a) {
    return computed_as(a.type, [&](auto zero) {
        for (int i = 0; i < n; ++i)
            if (at<decltype(zero)>(a, i, i) == zero) return i + 1;
        return 0;
    });
}

}  // namespace

// An operand whose factor is 0 is not read.
void geam(const char *op_a, const char *op_b, int m, int n, Typed alpha, Typed a, Typed beta, Typed b, Typed c) {
    set_each(m, n, c, [&](auto zero, long row, long column) {
        using T = decltype(zero);
        const auto term = [&](T factor, const char *op, Typed matrix) {
            return factor == zero ? zero : factor * under<T>(op, matrix, row, column);
        };
        return term(at<T>(alpha, 0, 0), op_a, a) + term(at<T>(beta, 0, 0), op_b, b);
    });
}

void dgmm(bool left, int m, int n, Typed a, Typed x, Typed c) {
    const long first = x.step < 0 ? ((left ? m : n) - 1l) * -x.step : 0;
    set_each(m, n, c, [&](auto zero, long row, long column) {
        return at<decltype(zero)>(a, row, column) * at<decltype(zero)>(x, first, left ? row : column);
    });
}

int getrf(int m, int n, Typed a, int *pivots) {
    computed_as(a.type, [&](auto zero) {
        using T = decltype(zero);
        int info, one = 1;
        if (pivots) return call(Routines<T>::getrf, &m, &n, a.address, &a.step, pivots, &info);
        // LAPACK always exchanges rows.
        for (int i = 0; i < std::min(m - 1, n) && at<T>(a, i, i) != zero; ++i) {
            const int below = m - 1 - i, right = n - 1 - i;
            const T inverse = T(1) / at<T>(a, i, i), minus = -1;
            call(Routines<T>::scal, &below, &inverse, &at<T>(a, i + 1, i), &one);
            call(Routines<T>::ger, &below, &right, &minus, &at<T>(a, i + 1, i), &one, &at<T>(a, i, i + 1), &a.step,
                 &at<T>(a, i + 1, i + 1), &a.step);
        }
    });
    return first_zero_pivot(std::min(m, n), a);
}

void getrs(const char *op, int n, int columns, Typed a, const int *pivots, Typed b) {
    std::vector<int> in_order(std::max(n, 0));
    std::iota(in_order.begin(), in_order.end(), 1);
    computed_as(a.type, [&](auto zero) {
        int info;
        call(Routines<decltype(zero)>::getrs, op, &n, &columns, a.address, &a.step, pivots ? pivots : in_order.data(),
             b.address, &b.step, &info, one_letter);
    });
}

int getri(int n, Typed a, const int *pivots, Typed inverse) {
    set_each(n, n, inverse, [](auto zero, long row, long column) { return decltype(zero)(row == column); });
    return getrs("N", n, n, a, pivots, inverse), first_zero_pivot(n, a);
}

int gels(int m, int n, int columns, Typed a, Typed b) {
    return computed_as(a.type, [&](auto zero) {
        int info, room = 64 * std::max({1, n, columns}) + n;
        std::vector<decltype(zero)> work(room);
        call(Routines<decltype(zero)>::gels, "N", &m, &n, &columns, a.address, &a.step, b.address, &b.step, work.data(),
             &room, &info, one_letter);
        return info;
    });
}

}  // namespace pk::blas
