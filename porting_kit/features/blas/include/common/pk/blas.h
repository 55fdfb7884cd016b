// cuBLAS and hipBLAS on a BLAS for the CPU, by way of its Fortran interface, whose arguments are in the same order.
// LIB(name) and CONSTANT(name) add the library's prefix.
#pragma once

#include <initializer_list>
#include <type_traits>

#include "pk/blas_operands.h"

enum LIB(Operation_t) { CONSTANT(OP_N) = PK_FIRST(111), CONSTANT(OP_T), CONSTANT(OP_C) };
enum LIB(FillMode_t) { CONSTANT(FILL_MODE_LOWER) = PK_EITHER(0, 122), CONSTANT(FILL_MODE_UPPER) = PK_EITHER(1, 121) };
enum LIB(DiagType_t) { CONSTANT(DIAG_NON_UNIT) = PK_FIRST(131), CONSTANT(DIAG_UNIT) };
enum LIB(SideMode_t) { CONSTANT(SIDE_LEFT) = PK_FIRST(141), CONSTANT(SIDE_RIGHT) };
enum LIB(AtomicsMode_t) { CONSTANT(ATOMICS_NOT_ALLOWED), CONSTANT(ATOMICS_ALLOWED) };
enum LIB(PointerMode_t) { CONSTANT(POINTER_MODE_HOST), CONSTANT(POINTER_MODE_DEVICE) };

struct LIB(Context) {
    pk::Stream *stream = nullptr;
    LIB(PointerMode_t) mode = CONSTANT(POINTER_MODE_HOST);
};
using LIB(Handle_t) = LIB(Context) *;

namespace pk::blas {

using Status = LIB(Status_t);
using Handle = LIB(Handle_t);
using Op = LIB(Operation_t);
using Fill = LIB(FillMode_t);
using Diag = LIB(DiagType_t);
using Side = LIB(SideMode_t);
constexpr Status done = CONSTANT(STATUS_SUCCESS), invalid = CONSTANT(STATUS_INVALID_VALUE);

template <class T>
constexpr int type_of = std::is_same_v<T, int>      ? int_32
                        : std::is_same_v<T, float2> ? complex_32
                        : sizeof(T) == 2            ? real_16
                        : sizeof(T) == 4            ? real_32
                        : sizeof(T) == 8            ? real_64
                                                    : complex_64;

// Values that the pointer mode places on the host or on the device.
template <class T, int count = 1> struct Scalar {
    T *address;
    Scalar(T *address) : address(address) {}
};

inline const char *letter(Op op) {
    return op == CONSTANT(OP_N) ? "N" : op == CONSTANT(OP_T) ? "T" : op == CONSTANT(OP_C) ? "C" : "?";
}

// Each argument as Fortran takes it.
inline Operand operand(int number) { return value_of(&number, int_32); }
inline Operand operand(Op op) { return value_of(letter(op), int_8); }
inline Operand operand(Fill fill) { return value_of(fill == CONSTANT(FILL_MODE_LOWER) ? "L" : "U", int_8); }
inline Operand operand(Diag diag) { return value_of(diag == CONSTANT(DIAG_UNIT) ? "U" : "N", int_8); }
inline Operand operand(Side side) { return value_of(side == CONSTANT(SIDE_LEFT) ? "L" : "R", int_8); }
template <class T> Operand operand(const T *values, Shape shape = {}) { return input(values, type_of<T>, shape); }
template <class T> Operand operand(T *values, Shape shape = {}) { return output(values, type_of<T>, shape); }
template <class T, int count> Operand operand(Scalar<const T, count> given) {
    return factor(given.address, type_of<T>, count);
}
template <class T, int count> Operand operand(Scalar<T, count> given) {
    return result(given.address, type_of<T>, count);
}

struct Call {
    const char *name;
    Handle handle;
    int count = 1;          // of a batch
    bool in_parts = false;  // a SYCL port has no single call for it

    // Checks the operands now, and gives them to `work` when the stream gets there, once for each item of the batch.
    template <class Work, class... Operands> Status operator()(Work work, Operands... operands) const {
        if (!handle) return CONSTANT(STATUS_NOT_INITIALIZED);
        if (!accept(name, handle->mode == CONSTANT(POINTER_MODE_HOST), count, {&operands...})) return invalid;
        enqueue_call(name, handle->stream, in_parts,
                     [=, name = name, count = count, rounding = RandomRounding()]() mutable {
                         for (long i = 0; i < count; ++i) {
                             const Working working(name, {operands.item(i)...}, rounding);
                             work(operands.item(i)...);
                         }
                     });
        if (((operands.kind == Operand::host_result) || ...)) wait_for_stream(handle->stream, false);
        return done;
    }

    // For operands in the order of one of Fortran's routines, which says what their shapes are.
    template <class Work, class... Operands> Status as_in(const char *routine, Work work, Operands... operands) const {
        return set_shapes(routine, {&operands...}), (*this)(work, operands...);
    }
};

template <class Result, class... Given> Result fortran(void (*routine)(), Given... given) {
    return reinterpret_cast<Result (*)(Given...)>(routine)(given...);
}

struct CallsFortran {
    void (*routine)();
    template <class... Operands> void operator()(const Operands &...given) const {
        fortran<void>(routine, given.address...);
    }
};

template <class... Parameters> struct Routine {
    const char *name;
    void (*routine)();
    Status operator()(Handle handle, Parameters... given) const {
        return Call{name, handle}.as_in(name, CallsFortran{routine}, operand(given)...);
    }
};

// One that Fortran returns the result of.
template <class Result, class... Parameters> struct Reduction {
    const char *name;
    void (*routine)();
    Status operator()(Handle handle, Parameters... given, Scalar<Result> result) const {
        const auto reduce = [routine = routine](Typed into, auto... from) {
            *(Result *)into.address = fortran<Result>(routine, from.address...);
        };
        return Call{name, handle}.as_in(name, reduce, operand(result), operand(given)...);
    }
};

inline Status move(int rows, int columns, int size, const void *from, int from_ld, void *to, int to_ld, Stream *stream,
                   bool async) {
    if (rows < 0 || columns < 0 || size <= 0 || from_ld <= 0 || to_ld <= 0) return invalid;
    // A dense one is one copy, as the port's may be.
    const bool dense = from_ld == rows && to_ld == rows;
    const size_t width = size_t(rows) * size, all = width * columns;
    const Rectangle shape = dense ? Rectangle{all, 1, all, all}
                                  : Rectangle{width, size_t(columns), size_t(to_ld) * size, size_t(from_ld) * size};
    constexpr int any_direction = 4;
    return copy(to, from, shape, any_direction, stream, async) ? CONSTANT(STATUS_MAPPING_ERROR) : done;
}

}  // namespace pk::blas

#include "pk/blas_extensions.h"
#include "pk/blas_routines.h"

#define PK_SETTING(name, parameter, action)                                          \
    inline pk::blas::Status LIB(name)(pk::blas::Handle handle, parameter) {          \
        return handle ? (action, pk::blas::done) : CONSTANT(STATUS_NOT_INITIALIZED); \
    }
PK_SETTING(SetStream, pk::Stream *stream, handle->stream = stream)
PK_SETTING(GetStream, pk::Stream **stream, *stream = handle->stream)
PK_SETTING(SetPointerMode, LIB(PointerMode_t) mode, handle->mode = mode)
PK_SETTING(GetPointerMode, LIB(PointerMode_t) *mode, *mode = handle->mode)
PK_SETTING(SetMathMode, LIB(Math_t), 0)
PK_SETTING(SetAtomicsMode, LIB(AtomicsMode_t), 0)
inline pk::blas::Status LIB(Create)(pk::blas::Handle *handle) { return *handle = new LIB(Context), pk::blas::done; }
inline pk::blas::Status LIB(Destroy)(pk::blas::Handle handle) {
    return pk::wait_for_device(), delete handle, pk::blas::done;
}

#define PK_MOVES(Verb, Async, stream, async, ...)                                                                    \
    inline pk::blas::Status LIB(Verb##Matrix##Async)(int rows, int columns, int size, const void *from, int from_ld, \
                                                     void *to, int to_ld, ##__VA_ARGS__) {                           \
        return pk::blas::move(rows, columns, size, from, from_ld, to, to_ld, stream, async);                         \
    }                                                                                                                \
    inline pk::blas::Status LIB(Verb##Vector##Async)(int n, int size, const void *from, int from_step, void *to,     \
                                                     int to_step, ##__VA_ARGS__) {                                   \
        return pk::blas::move(1, n, size, from, from_step, to, to_step, stream, async);                              \
    }
PK_MOVES(Set, , nullptr, false)
PK_MOVES(Get, , nullptr, false)
PK_MOVES(Set, Async, stream, true, pk::Stream *stream)
PK_MOVES(Get, Async, stream, true, pk::Stream *stream)

#undef LIB
#undef CONSTANT
#undef PK_EITHER
#undef PK_FIRST
