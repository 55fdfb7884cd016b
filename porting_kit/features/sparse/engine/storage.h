// Reads and writes a program's matrices. All work is done in double precision, so that it rounds less than any port.
#pragma once

#include <complex>
#include <memory>
#include <variant>
#include <vector>

#include "pk/library.h"
#include "pk/sparse_work.h"

namespace pk::sparse {

using Complex = std::complex<double>;
enum Type { real_32, real_64, complex_32 = 4, complex_64 };

inline size_t size_of(int type) { return type == real_32 ? 4 : type == complex_64 ? 16 : 8; }
inline double conjugate(double value) { return value; }
inline Complex conjugate(Complex value) { return std::conj(value); }

// Gives `work` a zero of the type that such values are computed in.
template <class Work> void computed_as(int type, Work work) { type >= complex_32 ? work(Complex()) : work(0.0); }

// An array of values. With random rounding, each is moved a little as it is read or written.
struct Values {
    void *address;
    int type;
    RandomRounding *rounding = nullptr;

    template <class T> T get(long at) const {
        if constexpr (std::is_class_v<T>)
            return {part(2 * at), part(2 * at + 1)};
        else
            return part(at);
    }
    void set(long at, double value) const {
        store(at, value);
        if (rounding && *rounding) store(at, part(at));
    }
    void set(long at, Complex value) const { set(2 * at, value.real()), set(2 * at + 1, value.imag()); }

private:
    bool is_double() const { return type == real_64 || type == complex_64; }
    void store(long at, double value) const {
        is_double() ? ((double *)address)[at] = value : ((float *)address)[at] = value;
    }
    double part(long at) const {
        const double value = is_double() ? ((double *)address)[at] : ((float *)address)[at];
        if (!rounding || !*rounding) return value;
        const size_t bytes = is_double() ? 8 : 4;
        return rounding->perturbed(value, is_double() ? 0x1p-52 : 0x1p-23, (char *)address + at * bytes, bytes);
    }
};

inline long get(Indices indices, long at) {
    return indices.type == index_64 ? ((long *)indices.address)[at] : ((int *)indices.address)[at];
}
inline void set(Indices indices, long at, long value) {
    indices.type == index_64 ? ((long *)indices.address)[at] = value : ((int *)indices.address)[at] = value;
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
    std::variant<std::vector<double>, std::vector<Complex>> values;
    bool is_upper;
};
struct Analysed {
    int operation = -1;  // that it was made for, as soon as the call is
    Triangle triangle;
    int zero_pivot = -1;
};
struct Analysis {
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
