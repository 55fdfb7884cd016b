// Reads and writes a program's matrices.
#pragma once

#include <any>
#include <complex>
#include <limits>
#include <memory>
#include <vector>

#include "pk/library.h"
#include "pk/sparse_work.h"

namespace pk::sparse {

enum Type { real_32, real_64, complex_32 = 4, complex_64 };

inline size_t size_of(int type) { return type == real_32 ? 4 : type == complex_64 ? 16 : 8; }
template <class Real> Real conjugate(Real value) { return value; }
template <class Real> std::complex<Real> conjugate(std::complex<Real> value) { return std::conj(value); }

// Gives `work` a zero of that type.
template <class Work> void computed_as(int type, Work work) {
    if (type == complex_32) return work(std::complex<float>());
    if (type == complex_64) return work(std::complex<double>());
    type == real_64 ? work(0.0) : work(0.0f);
}

template <class T> T &element(const void *array, long at, bool is_written) {
    T *const address = static_cast<T *>(const_cast<void *>(array)) + at;
    return note_use(address, sizeof(T), is_written), *address;
}

// An array of values. With random rounding, each is moved a little as it is read or written.
template <class T> struct Values {
    const void *address;
    RandomRounding &rounding;

    T get(long at) const { return rounding ? moved(element<T>(address, at, false)) : element<T>(address, at, false); }
    void set(long at, T value) const { element<T>(address, at, true) = rounding ? moved(value) : value; }

private:
    template <class Real> Real moved(Real value) const {
        return rounding.perturbed(value, std::numeric_limits<Real>::epsilon(), &value, sizeof value);
    }
    template <class Real> T moved(std::complex<Real> value) const { return {moved(value.real()), moved(value.imag())}; }
};

inline long get(Indices indices, long at) {
    return indices.type == index_64 ? element<long>(indices.address, at, false)
                                    : element<int>(indices.address, at, false);
}
inline void set(Indices indices, long at, long value) {
    indices.type == index_64 ? element<long>(indices.address, at, true) = value
                             : element<int>(indices.address, at, true) = value;
}
inline long place_in(const DenseMatrix &matrix, long row, long column) {
    return matrix.order == by_rows ? row * matrix.leading + column : column * matrix.leading + row;
}
inline long lines_of(const SparseMatrix &matrix) { return matrix.format == csc ? matrix.columns : matrix.rows; }

// A matrix by rows, from zero. `sources` say where each entry is in the program's arrays.
struct Pattern {
    long rows, columns;
    std::vector<long> offsets, indices, sources;
};
// Of the matrix or its transpose. It ends the program if an index is out of range.
Pattern pattern_of(const char *call, const SparseMatrix &matrix, bool transpose);
[[noreturn]] void index_out_of_range(const char *call, const void *indices);

struct Triangle {
    Pattern pattern;
    std::any values;  // a vector of the matrix's type
    bool is_upper;
};
struct Analysed {
    int operation = -1;  // that it was made for, as soon as the call is
    Triangle triangle;
    int zero_pivot = -1;
};
struct Analysis {
    const void *workspace = nullptr;  // which must last until the solves are over
    size_t allocation = 0;
    std::shared_ptr<Analysed> shared = std::make_shared<Analysed>();
};

// As a call is made. Each ends the program unless a kernel could use the array, and says what it holds.
void require(const char *call, Indices indices, long count);
void require(const char *call, const void *values, int type, long count);
void require(const char *call, const SparseMatrix &matrix, bool with_values = true);
void require(const char *call, const DenseMatrix &matrix);
bool has_workspace(const char *call, const void *workspace);
Status refused(const char *call, Status status = invalid);

}  // namespace pk::sparse
