// The arguments of a call that has returned, and whose work is still to be done.
#pragma once

#include <initializer_list>

#include "pk/blas_work.h"
#include "pk/library.h"

namespace pk::blas {

// The elements of a column-major array that a routine uses. A vector is one row.
struct Shape {
    long rows = 1, columns = 1;
    int step = 1;
    bool is_valid = true;
    char triangle = 0;  // 'L' or 'U', if the rest is left alone
};

inline Shape vector(long n, int step) { return {1, n <= 0 ? 0 : step ? n : 1, step}; }

// `rows` and `columns` are those that it has after the operation.
inline Shape matrix(long rows, long columns, int leading, char op = 'N') {
    const long height = op == 'N' ? rows : columns, width = op == 'N' ? columns : rows;
    return {height, width, leading, op != '?' && height >= 0 && width >= 0 && leading >= height && leading > 0};
}

struct Operand : Typed {
    // `accept` makes a scalar one of the other kinds, by the pointer mode.
    enum Kind { array, table, scalar, value, host_result } kind;
    Shape shape;
    bool is_written = false, is_exact = false;  // random rounding leaves an exact one alone
    long stride = 0;
    alignas(16) char copy[5 * sizeof(double)] = {};  // of a value

    // In a batch, the address is that of a table of pointers, or of the first of arrays that are evenly spaced.
    Operand by_table() const {
        Operand batch = *this;
        return batch.kind = table, batch;
    }
    Operand by_stride(long elements) const {
        Operand batch = *this;
        return batch.stride = elements, batch;
    }
    // A value's address is within this one. Only running work may read a table, which earlier work may fill.
    Operand item(long index) const;
};

Operand input(const void *address, int type, Shape shape);
Operand output(const void *address, int type, Shape shape);  // all of which the routine writes
Operand factor(const void *address, int type, int count = 1);
Operand result(void *address, int type, int count = 1);
Operand value_of(const void *address, int type, int count = 1);

// shapes.cpp. The operands are in the order that Fortran takes them in, with letters as int_8.
void set_shapes(const char *routine, std::initializer_list<Operand *> operands);

// Checks a call as it is made, and copies the factors that are on the host. False if an argument is invalid.
bool accept(const char *name, bool host_mode, int count, std::initializer_list<Operand *> operands);

// Lives for the work on one item of a batch, and applies any random rounding ahead of that work and after it.
class Working {
public:
    Working(const char *name, std::initializer_list<Operand> operands, RandomRounding &rounding);
    Working(const Working &) = delete;
    ~Working();

private:
    const char *name_;
    class Perturbation *perturbation_;
};

}  // namespace pk::blas
