// Eigenvalues and singular values.
#include <limits>

#include "calls.h"

namespace pk::solver {
namespace {

template <class T> T &at(record::DeviceMatrix a, long row, long column) {
    return ((T *)a.address)[column * a.leading + row];
}

// These routines' errors are relative to the whole matrix, so random rounding must also move its zeros.
template <class T> void perturb_normwise(record::DeviceMatrix a, char triangle, RandomRounding &rounding) {
    using Real = decltype(std::abs(T()));
    const auto for_each = [&](auto visit) {
        for (long column = 0; rounding && column < a.columns; ++column)
            for (long row = triangle == 'L' ? column : 0; row < (triangle == 'U' ? column + 1 : a.rows); ++row)
                visit(at<T>(a, row, column));
    };
    Real peak = 0;
    for_each([&](T value) { peak = std::max(peak, std::abs(value)); });
    const double size = 4 * std::numeric_limits<Real>::epsilon() * peak / std::sqrt(std::max(a.rows, a.columns));
    for_each([&](T &value) { value += Real(size * rounding.uniform()); });
}

Matrix matrix_of(Matrix a, Vectors side, long length, bool adjoint) {
    const long count = side.job == 'A' ? length : std::min(a.rows, a.columns);
    if (side.job == 'N' || side.job == 'O') return {a.type, a.address, 1, 1, 1};  // not used
    return {a.type, side.address, adjoint ? count : length, adjoint ? length : count, side.leading};
}

}  // namespace

Status syevd(const Context *handle, char job, char fill, Matrix a, void *values, Workspace workspace, int *info) {
    const auto work = [=, a = narrowed(a)](auto zero, RandomRounding &rounding) {
        using T = decltype(zero);
        perturb_normwise<T>(a, fill, rounding);
        const long n = a.rows;
        int found, reals_size = job == 'V' ? 1 + 5 * n + 2 * n * n : n + 1, integers_size = 3 + 5 * n;
        std::vector<decltype(std::abs(zero))> reals(std::is_class_v<T> ? reals_size : 0);
        std::vector<int> integers(integers_size);
        with_workspace<T>([&](void *room, int *size) {
            const auto call = [&](auto... rest) {
                blas::call(Lapack<T>::syevd, &job, &fill, &a.rows, a.address, &a.leading, values, room, size, rest...,
                           integers.data(), &integers_size, &found, one_letter, one_letter);
            };
            std::is_class_v<T> ? call(reals.data(), &reals_size) : call();
        });
        return found;
    };
    const auto normalize = [=] { record::normalize_eigenvectors(narrowed(a), fill == 'L', job == 'V', values); };
    Call call{"lapack::syevd", handle, info, is_one_of(job, "NV") && is_one_of(fill, "LU")};
    return call.with(workspace, a)(work, normalize, written(a, job == 'V' ? 0 : fill),
                                   written(column(blas::real_part_of(a.type), values, a.rows)));
}

Status gesvd(const Context *handle, Matrix a, void *values, Vectors u, Vectors v, bool v_is_adjoint,
             Workspace workspace, int *info) {
    const Matrix left = matrix_of(a, u, a.rows, false), right = matrix_of(a, v, a.columns, v_is_adjoint);
    const auto work = [=, a = narrowed(a), left = narrowed(left), right = narrowed(right)](auto zero,
                                                                                           RandomRounding &rounding) {
        using T = decltype(zero);
        perturb_normwise<T>(a, 0, rounding);
        const bool turns = !v_is_adjoint && v.job != 'N';
        std::vector<T> turned(turns ? long(right.rows) * right.columns : 0);
        const auto adjoint =
            turns ? record::DeviceMatrix{a.type, turned.data(), right.columns, right.rows, std::max(right.columns, 1)}
                  : right;
        std::vector<decltype(std::abs(zero))> reals(5 * std::min(a.rows, a.columns) + 1);
        int found;
        with_workspace<T>([&](void *room, int *size) {
            const auto call = [&](auto... rest) {
                blas::call(Lapack<T>::gesvd, &u.job, &v.job, &a.rows, &a.columns, a.address, &a.leading, values,
                           left.address, &left.leading, adjoint.address, &adjoint.leading, room, size, rest..., &found,
                           one_letter, one_letter);
            };
            std::is_class_v<T> ? call(reals.data()) : call();
        });
        for (long column = 0; turns && column < right.columns; ++column)
            for (long row = 0; row < right.rows; ++row) {
                T &value = at<T>(right, row, column) = at<T>(adjoint, column, row);
                if constexpr (std::is_class_v<T>) value = std::conj(value);
            }
        return found;
    };
    const auto normalize = [=] {
        record::normalize_svd(narrowed(a), values, {u.job, u.address, u.leading}, {v.job, v.address, v.leading},
                              v_is_adjoint);
    };
    Call call{"lapack::gesvd", handle, info,
              is_one_of(u.job, "ASON") && is_one_of(v.job, u.job == 'O' ? "ASN" : "ASON")};
    const Matrix singular = column(blas::real_part_of(a.type), values, std::min(a.rows, a.columns));
    return call.with(workspace, a)(work, normalize, written(a), written(singular), written(left), written(right));
}

}  // namespace pk::solver
