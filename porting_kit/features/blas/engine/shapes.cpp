// The shapes of the arrays that each of the BLAS's routines takes. OpenBLAS checks its arguments only as it works,
// which is too late for a call's status.
#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

#include "pk/blas_operands.h"

namespace pk::blas {
namespace {

// A routine's arguments, each sort in its order.
struct Arguments {
    std::string letters;
    std::vector<long> sizes;
    std::vector<Operand *> arrays;  // an array's step is the number that follows it

    explicit Arguments(std::initializer_list<Operand *> operands) {
        bool follows_array = false;
        for (Operand *operand : operands) {
            const bool is_array = operand->kind == Operand::array || operand->kind == Operand::table;
            if (is_array) arrays.push_back(operand);
            if (operand->kind == Operand::value && operand->type == int_8) letters += *operand->copy;
            if (operand->kind == Operand::value && operand->type == int_32) {
                int number;
                std::memcpy(&number, operand->copy, sizeof number);
                follows_array ? void(arrays.back()->step = number) : sizes.push_back(number);
            }
            follows_array = is_array;
        }
    }

    // Above level 1, a negative length and a stride of 0 are errors.
    void vector(size_t index, long n) {
        arrays[index]->shape = blas::vector(n, arrays[index]->step);
        require(n >= 0 && arrays[index]->step);
    }
    void matrix(size_t index, long rows, long columns, char op = 'N') {
        arrays[index]->shape = blas::matrix(rows, columns, arrays[index]->step, op);
    }
    void packed(size_t index, long n) { vector(index, n * (n + 1) / 2); }
    void triangle(size_t index, long n) { matrix(index, n, n), arrays[index]->shape.triangle = letters[0]; }
    void vectors(long n) {
        for (size_t index = 0; index < arrays.size(); ++index) vector(index, n);
    }
    void require(bool condition) { is_valid &= condition; }

    bool is_valid = true;
};

void shape(std::string_view routine, Arguments &given) {
    const auto is = [&](auto... names) { return ((routine == names) || ...); };
    const auto &[letters, sizes, arrays, is_valid] = given;
    const size_t last = arrays.size() - 1;
    if (is("gemv", "gbmv")) {
        const long m = sizes[0], n = sizes[1];
        given.matrix(0, is("gbmv") ? sizes[2] + sizes[3] + 1 : m, n);
        given.vector(1, letters[0] == 'N' ? n : m), given.vector(2, letters[0] == 'N' ? m : n);
    } else if (is("symv", "hemv", "trmv", "trsv")) {
        given.vectors(sizes[0]), given.matrix(0, sizes[0], sizes[0]);
    } else if (is("sbmv", "hbmv", "tbmv", "tbsv")) {
        given.vectors(sizes[0]), given.matrix(0, sizes[1] + 1, sizes[0]);
    } else if (is("spmv", "hpmv", "tpmv", "tpsv")) {
        given.vectors(sizes[0]), given.packed(0, sizes[0]);
    } else if (is("syr", "her", "syr2", "her2")) {
        given.vectors(sizes[0]), given.triangle(last, sizes[0]);
    } else if (is("spr", "hpr", "spr2", "hpr2")) {
        given.vectors(sizes[0]), given.packed(last, sizes[0]);
    } else if (is("ger", "geru", "gerc")) {
        given.vector(0, sizes[0]), given.vector(1, sizes[1]), given.matrix(2, sizes[0], sizes[1]);
    } else if (is("gemm")) {
        const long m = sizes[0], n = sizes[1], k = sizes[2];
        given.matrix(0, m, k, letters[0]), given.matrix(1, k, n, letters[1]), given.matrix(2, m, n);
    } else if (is("symm", "hemm", "trsm")) {
        const long order = sizes[letters[0] == 'L' ? 0 : 1];
        given.matrix(0, order, order);
        for (size_t index = 1; index <= last; ++index) given.matrix(index, sizes[0], sizes[1]);
    } else if (is("syrk", "syr2k", "herk", "her2k")) {
        for (size_t index = 0; index < last; ++index) given.matrix(index, sizes[0], sizes[1], letters[1]);
        given.triangle(last, sizes[0]);
        const bool is_complex = real_part_of(arrays[0]->type) != arrays[0]->type;
        given.require(!is_complex || letters[1] != (is("herk", "her2k") ? 'T' : 'C'));
    } else {
        // Level 1 refuses nothing.
        for (Operand *array : arrays) array->shape = vector(is("scal") && array->step <= 0 ? 0 : sizes[0], array->step);
        return;
    }
    given.require(letters.find('?') == letters.npos && *std::min_element(sizes.begin(), sizes.end()) >= 0);
    arrays[0]->shape.is_valid &= is_valid;
}

}  // namespace

void set_shapes(const char *routine, std::initializer_list<Operand *> operands) {
    Arguments given(operands);
    shape(std::strrchr(routine, ':') + 1, given);
}

}  // namespace pk::blas
