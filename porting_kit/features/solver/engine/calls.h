// Checks a solver's call, and gives its work to the stream.
#pragma once

#include <algorithm>
#include <climits>
#include <cstdint>
#include <vector>

#include "../../blas/engine/fortran.h"
#include "pk/blas_operands.h"
#include "pk/solver_work.h"
#include "solver_results.h"

namespace pk::solver {

using blas::Operand;

constexpr size_t one_letter = 1;  // Fortran passes the length of each text last

// LAPACK's routines by the type of their data.
template <class T> struct Lapack;
// clang-format off
#define PK_LAPACK_OF(T, p, ort, sym)                                                                       \
    template <> struct Lapack<T> {                                                                         \
        PK_NAMED(potrf, p##potrf) PK_NAMED(potrs, p##potrs) PK_NAMED(geqrf, p##geqrf) PK_NAMED(gesvd, p##gesvd) \
        PK_FROM(orgqr, p##ort##gqr) PK_FROM(ormqr, p##ort##mqr) PK_FROM(syevd, p##sym##evd)                \
    };
#define PK_FROM(ours, theirs) PK_NAMED(ours, theirs)
PK_LAPACK_OF(float, s, or, sy)
PK_LAPACK_OF(double, d, or, sy)
PK_LAPACK_OF(std::complex<float>, c, un, he)
PK_LAPACK_OF(std::complex<double>, z, un, he)
// clang-format on

inline bool is_one_of(char letter, const char *letters) {
    return letter && std::char_traits<char>::find(letters, __builtin_strlen(letters), letter);
}

// As LAPACK takes it.
inline record::DeviceMatrix narrowed(Matrix a) {
    return {a.type, const_cast<void *>(a.address), int(a.rows), int(a.columns), int(a.leading)};
}

Operand read(Matrix a, char triangle = 0);
Operand written(Matrix a, char triangle = 0);
inline Matrix column(int type, const void *address, long count) {
    return {type, address, count, 1, std::max(count, 1l)};
}

struct Call {
    const char *name;
    const Context *handle;
    int *info;
    bool is_valid = true;
    const void *room = nullptr;  // the workspace

    // Of a routine that takes a workspace.
    Call &with(Workspace workspace, Matrix a);

    // `work` is given a zero of the first operand's type, and returns LAPACK's `info`. `normalize` then brings its
    // results into normal form.
    template <class Work, class Normalize, class... Rest>
    Status operator()(Work work, Normalize normalize, Operand first, Rest... rest) {
        if (!handle) return no_handle;
        if (!accept({&first, &rest...})) return invalid;
        enqueue_call(name, handle->stream, true,
                     [=, name = name, info = info, room = room, rounding = RandomRounding()]() mutable {
                         note_use(room, 1, true);
                         {
                             const blas::Working working(name, {first, rest...}, rounding);
                             const int found =
                                 blas::computed_as(first.type, [&](auto zero) { return work(zero, rounding); });
                             if (info) *info = found;
                         }
                         normalize();
                     });
        return done;
    }

private:
    bool accept(std::initializer_list<Operand *> operands) const;
};

inline constexpr auto is_unique = [] {};

// Asks a routine how much workspace it wants, and then runs it with that. `routine` takes the array and its size.
template <class T, class Routine> void with_workspace(Routine routine) {
    T wanted = 1;
    int size = -1;
    routine(&wanted, &size);
    std::vector<T> room(size = std::max(1.0, 1.001 * std::real(wanted)));  // a float may have rounded it down
    routine(room.data(), &size);
}

}  // namespace pk::solver
