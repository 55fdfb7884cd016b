// The routines that are told their types as they run.
#include <cstdlib>
#include <cstring>
#include <vector>

#include "fortran.h"

namespace pk::blas {
namespace {

template <class T>
constexpr int type_of = std::is_floating_point_v<T> ? (sizeof(T) == 4 ? real_32 : real_64)
                        : sizeof(T) == 8            ? complex_32
                                                    : complex_64;

// The data as T: itself, or else a copy. What changes in a copy is rounded back as this ends.
template <class T> class As {
public:
    As(Typed data, long count = 1) : data_(data) {
        for (long at = 0; data.type != type_of<T> && at < count; ++at)
            copy_.push_back(T(read(data.type, data.address, at)));
        original_ = copy_;
    }
    ~As() {
        for (size_t at = 0; at < copy_.size(); ++at)
            if (std::memcmp(&copy_[at], &original_[at], sizeof(T)))
                write(data_.type, const_cast<void *>(data_.address), at, std::real(copy_[at]));
    }
    T *operator&() { return data_.type == type_of<T> ? (T *)data_.address : copy_.data(); }

private:
    Typed data_;
    std::vector<T> copy_, original_;
};

long span(int n, Typed vector) { return n > 0 ? (n - 1l) * std::abs(vector.step) + 1 : 0; }

long span(const char *op, int rows, int columns, Typed matrix) {
    if (*op != 'N') std::swap(rows, columns);
    return rows > 0 && columns > 0 && matrix.step >= rows ? (columns - 1l) * matrix.step + rows : 0;
}

}  // namespace

double read(int type, const void *values, size_t at) {
    switch (type) {
        case real_16: return static_cast<const _Float16 *>(values)[at];
        case brain_16:
            return __builtin_bit_cast(float, unsigned(static_cast<const unsigned short *>(values)[at]) << 16);
        case int_8: return static_cast<const signed char *>(values)[at];
        case int_32: return static_cast<const int *>(values)[at];
        case real_32: return static_cast<const float *>(values)[at];
        default: return static_cast<const double *>(values)[at];
    }
}

void write(int type, void *values, size_t at, double value) {
    const unsigned bits = __builtin_bit_cast(unsigned, float(value));
    switch (type) {
        case real_16: static_cast<_Float16 *>(values)[at] = value; break;
        case brain_16:
            static_cast<unsigned short *>(values)[at] =
                value != value ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
            break;
        case int_32: static_cast<int *>(values)[at] = value; break;
        case real_32: static_cast<float *>(values)[at] = value; break;
        case real_64: static_cast<double *>(values)[at] = value; break;
        default: object();
    }
}

const char *name_of(int type) {
    switch (type) {
        case real_32: return "float";
        case real_64: return "double";
        case complex_32: return "complex float";
        case complex_64: return "complex double";
        case real_16: return "__half";
        case brain_16: return "__nv_bfloat16";
        case int_8: return "signed char";
        case int_32: return "int";
        default: return nullptr;
    }
}

int size_of(int type) {
    return type == int_8                           ? 1
           : type == real_16 || type == brain_16   ? 2
           : type == complex_64                    ? 16
           : type == real_64 || type == complex_32 ? 8
                                                   : 4;
}

void gemm(const char *op_a, const char *op_b, int m, int n, int k, Typed alpha, Typed a, Typed b, Typed beta, Typed c) {
    computed_as(c.type, [&](auto zero) {
        using T = decltype(zero);
        As<T> left(a, span(op_a, m, k, a)), right(b, span(op_b, k, n, b)), product(c, span("N", m, n, c)),
            of_product(alpha), of_old(beta);
        call(Routines<T>::gemm, op_a, op_b, &m, &n, &k, &of_product, &left, &a.step, &right, &b.step, &of_old, &product,
             &c.step);
    });
}

void dot(bool conjugate, int n, Typed x, Typed y, Typed result) {
    computed_as(x.type, [&](auto zero) {
        using T = decltype(zero);
        As<T> left(x, span(n, x)), right(y, span(n, y)), sum(result);
        *&sum = call<T>(conjugate ? Routines<T>::dotc : Routines<T>::dotu, &n, &left, &x.step, &right, &y.step);
    });
}

void nrm2(int n, Typed x, Typed result) {
    computed_as(x.type, [&](auto zero) {
        using Real = decltype(std::abs(zero));
        As<decltype(zero)> values(x, span(n, x));
        As<Real> norm(result);
        *&norm = call<Real>(Routines<decltype(zero)>::nrm2, &n, &values, &x.step);
    });
}

void axpy(int n, Typed alpha, Typed x, Typed y) {
    computed_as(y.type, [&](auto zero) {
        As<decltype(zero)> factor(alpha), from(x, span(n, x)), to(y, span(n, y));
        call(Routines<decltype(zero)>::axpy, &n, &factor, &from, &x.step, &to, &y.step);
    });
}

void scal(int n, Typed alpha, Typed x) {
    computed_as(x.type, [&](auto zero) {
        As<decltype(zero)> factor(alpha), values(x, span(n, x));
        call(Routines<decltype(zero)>::scal, &n, &factor, &values, &x.step);
    });
}

}  // namespace pk::blas
