// LU, Cholesky and QR.
#include "calls.h"

namespace pk::solver {
namespace {

blas::Typed typed(Matrix a) { return {a.address, a.type, int(a.leading)}; }

void require(const char *call, Pivots pivots, long count) {
    if (!pivots.address || count < 0) return;
    require_on_device(call, pivots.address, count * (pivots.is_wide ? 8 : 4));
    note_type(pivots.address, pivots.is_wide ? "long" : "int");
}

}  // namespace

Status getrf(const Context *handle, Matrix a, Pivots pivots, Workspace workspace, int *info) {
    const long steps = std::min(a.rows, a.columns);
    require("lapack::getrf", pivots, steps);
    const auto work = [=](auto, RandomRounding &) {
        std::vector<int> rows(steps + 1);
        const int found = blas::getrf(a.rows, a.columns, typed(a), pivots.address ? rows.data() : nullptr);
        if (pivots.address && pivots.is_wide) std::copy_n(rows.begin(), steps, (long *)pivots.address);
        if (pivots.address && !pivots.is_wide) std::copy_n(rows.begin(), steps, (int *)pivots.address);
        return found;
    };
    const auto normalize = [=] {
        record::normalize_lu(narrowed(a), const_cast<void *>(pivots.address), pivots.is_wide ? 8 : 4);
    };
    return Call{"lapack::getrf", handle, info}.with(workspace, a)(work, normalize, written(a));
}

Status getrs(const Context *handle, char op, Matrix a, Pivots pivots, Matrix b, int *info) {
    const char *const name = "lapack::getrs";
    require(name, pivots, a.rows);
    const auto work = [=](auto, RandomRounding &) {
        std::vector<int> rows(a.rows);
        for (long step = 0; pivots.address && step < a.rows; ++step) {
            const long row = pivots.is_wide ? ((long *)pivots.address)[step] : ((int *)pivots.address)[step];
            if (row < 1 || row > a.rows) require_on_device("lapack::getrs, by a pivot,", b.address, SIZE_MAX);
            rows[step] = row;
        }
        return blas::getrs(&op, a.rows, b.columns, typed(a), pivots.address ? rows.data() : nullptr, typed(b)), 0;
    };
    return Call{name, handle, info, is_one_of(op, "NTC") && a.type == b.type}(work, is_unique, read(a), written(b));
}

Status potrf(const Context *handle, char fill, Matrix a, Workspace workspace, int *info) {
    const auto work = [fill, a = narrowed(a)](auto zero, RandomRounding &) {
        int found;
        return blas::call(Lapack<decltype(zero)>::potrf, &fill, &a.rows, a.address, &a.leading, &found, one_letter),
               found;
    };
    const auto normalize = [=] { record::normalize_cholesky(narrowed(a), fill == 'L'); };
    return Call{"lapack::potrf", handle, info, is_one_of(fill, "LU")}.with(workspace, a)(work, normalize,
                                                                                         written(a, fill));
}

Status potrs(const Context *handle, char fill, Matrix a, Matrix b, int *info) {
    const auto work = [fill, a = narrowed(a), b = narrowed(b)](auto zero, RandomRounding &) {
        int found;
        blas::call(Lapack<decltype(zero)>::potrs, &fill, &a.rows, &b.columns, a.address, &a.leading, b.address,
                   &b.leading, &found, one_letter);
        return found;
    };
    return Call{"lapack::potrs", handle, info, is_one_of(fill, "LU") && a.type == b.type}(work, is_unique,
                                                                                          read(a, fill), written(b));
}

Status geqrf(const Context *handle, Matrix a, void *tau, Workspace workspace, int *info) {
    const auto work = [tau, a = narrowed(a)](auto zero, RandomRounding &) {
        int found;
        with_workspace<decltype(zero)>([&](void *room, int *size) {
            blas::call(Lapack<decltype(zero)>::geqrf, &a.rows, &a.columns, a.address, &a.leading, tau, room, size,
                       &found);
        });
        return found;
    };
    const Matrix scalars = column(a.type, tau, std::min(a.rows, a.columns));
    return Call{"lapack::geqrf", handle, info}.with(workspace, a)(work, is_unique, written(a), written(scalars));
}

Status orgqr(const Context *handle, Matrix a, long reflectors, const void *tau, Workspace workspace, int *info) {
    const auto work = [tau, k = int(reflectors), a = narrowed(a)](auto zero, RandomRounding &) {
        int found;
        with_workspace<decltype(zero)>([&](void *room, int *size) {
            blas::call(Lapack<decltype(zero)>::orgqr, &a.rows, &a.columns, &k, a.address, &a.leading, tau, room, size,
                       &found);
        });
        return found;
    };
    Call call{"lapack::orgqr", handle, info, reflectors <= a.columns && a.columns <= a.rows};
    return call.with(workspace, a)(work, is_unique, written(a), read(column(a.type, tau, reflectors)));
}

Status ormqr(const Context *handle, char side, char op, Matrix a, const void *tau, Matrix c, Workspace workspace,
             int *info) {
    const auto work = [=, a = narrowed(a), c = narrowed(c)](auto zero, RandomRounding &) {
        int found;
        with_workspace<decltype(zero)>([&](void *room, int *size) {
            blas::call(Lapack<decltype(zero)>::ormqr, &side, &op, &c.rows, &c.columns, &a.columns, a.address,
                       &a.leading, tau, c.address, &c.leading, room, size, &found, one_letter, one_letter);
        });
        return found;
    };
    const bool is_real = blas::real_part_of(a.type) == a.type;
    Call call{"lapack::ormqr", handle, info,
              is_one_of(side, "LR") && is_one_of(op, is_real ? "NT" : "NC") && a.columns <= a.rows};
    return call.with(workspace, a)(work, is_unique, read(a), read(column(a.type, tau, a.columns)), written(c));
}

}  // namespace pk::solver
