// cuFFT and hipFFT. LIB(name) and CONSTANT(name) add the library's prefix.
#pragma once

#include "pk/fft_plan.h"

enum LIB(Result_t) {
    CONSTANT(SUCCESS),
    CONSTANT(INVALID_PLAN),
    CONSTANT(ALLOC_FAILED),
    CONSTANT(INVALID_TYPE),
    CONSTANT(INVALID_VALUE),
    CONSTANT(INTERNAL_ERROR),
    CONSTANT(EXEC_FAILED),
    CONSTANT(SETUP_FAILED),
    CONSTANT(INVALID_SIZE),
    CONSTANT(UNALIGNED_DATA),
    CONSTANT(INCOMPLETE_PARAMETER_LIST),
    CONSTANT(INVALID_DEVICE),
    CONSTANT(PARSE_ERROR),
    CONSTANT(NO_WORKSPACE),
    CONSTANT(NOT_IMPLEMENTED),
    CONSTANT(NOT_SUPPORTED) = 16
};
enum LIB(Type_t) {
    CONSTANT(R2C) = 0x2a,
    CONSTANT(C2R) = 0x2c,
    CONSTANT(C2C) = 0x29,
    CONSTANT(D2Z) = 0x6a,
    CONSTANT(Z2D) = 0x6c,
    CONSTANT(Z2Z) = 0x69
};
using LIB(Result) = LIB(Result_t);
using LIB(Type) = LIB(Type_t);
#ifndef PK_PLAN_HANDLE
#define PK_PLAN_HANDLE int
#endif
using LIB(Handle) = PK_PLAN_HANDLE;
using LIB(Real) = float;
using LIB(DoubleReal) = double;
using LIB(Complex) = float2;
using LIB(DoubleComplex) = double2;

inline LIB(Result) LIB(Create)(LIB(Handle) *plan) { return *plan = pk::fft::create(), CONSTANT(SUCCESS); }
inline LIB(Result) LIB(Destroy)(int plan) {
    return pk::fft::find(plan) ? pk::fft::destroy(plan), CONSTANT(SUCCESS) : CONSTANT(INVALID_PLAN);
}
inline LIB(Result) LIB(SetStream)(int plan, pk::Stream *stream) {
    return pk::fft::find(plan) ? pk::fft::find(plan)->stream = stream, CONSTANT(SUCCESS) : CONSTANT(INVALID_PLAN);
}

inline LIB(Result)
    LIB(MakePlanMany)(int handle, int rank, int *lengths, int *in_extents, int in_stride, int in_distance,
                      int *out_extents, int out_stride, int out_distance, LIB(Type) type, int batch, size_t *work) {
    pk::fft::Plan *plan = pk::fft::find(handle);
    if (!plan) return CONSTANT(INVALID_PLAN);
    if (rank < 1 || rank > 3 || batch < 1) return CONSTANT(INVALID_SIZE);
    pk::fft::Plan made{type, rank, batch, {}, {}, {}, plan->stream};
    if (in_extents && out_extents) made.in = {{}, in_stride, in_distance}, made.out = {{}, out_stride, out_distance};
    for (int axis = 0; axis < rank; ++axis) {
        if ((made.lengths[axis] = lengths[axis]) < 1) return CONSTANT(INVALID_SIZE);
        // The first extent is never used, and is often given as 0.
        if (in_extents && out_extents)
            made.in.extents[axis] = axis ? in_extents[axis] : 1, made.out.extents[axis] = axis ? out_extents[axis] : 1;
    }
    if (work) *work = pk::fft::work_bytes;
    return *plan = made, CONSTANT(SUCCESS);
}

inline LIB(Result)
    LIB(MakePlanMany64)(int plan, int rank, long long *lengths, long long *in_extents, long long in_stride,
                        long long in_distance, long long *out_extents, long long out_stride, long long out_distance,
                        LIB(Type) type, long long batch, size_t *work) {
    int narrow[3][3] = {};
    for (int axis = 0; axis < rank && axis < 3; ++axis)
        narrow[0][axis] = lengths[axis], narrow[1][axis] = in_extents ? in_extents[axis] : 0,
        narrow[2][axis] = out_extents ? out_extents[axis] : 0;
    return LIB(MakePlanMany)(plan, rank, narrow[0], in_extents ? narrow[1] : nullptr, in_stride, in_distance,
                             out_extents ? narrow[2] : nullptr, out_stride, out_distance, type, batch, work);
}

inline LIB(Result) LIB(GetSize)(int plan, size_t *work) {
    return pk::fft::find(plan) ? *work = pk::fft::work_bytes, CONSTANT(SUCCESS) : CONSTANT(INVALID_PLAN);
}
inline LIB(Result) LIB(SetAutoAllocation)(int plan, int) {
    return pk::fft::find(plan) ? CONSTANT(SUCCESS) : CONSTANT(INVALID_PLAN);
}
inline LIB(Result) LIB(SetWorkArea)(int plan, void *area) {
    return pk::fft::find(plan) ? pk::note_type(area, "workspace"), CONSTANT(SUCCESS) : CONSTANT(INVALID_PLAN);
}
inline LIB(Result) LIB(GetVersion)(int *version) { return *version = 11000, CONSTANT(SUCCESS); }

#define PK_PLAN(name, arguments, rank, batch, ...)                                                                  \
    inline LIB(Result) LIB(MakePlan##name)(int plan, __VA_ARGS__, size_t *work) {                                   \
        int lengths[] = arguments;                                                                                  \
        return LIB(MakePlanMany)(plan, rank, lengths, nullptr, 1, 0, nullptr, 1, 0, type, batch, work);             \
    }                                                                                                               \
    inline LIB(Result) LIB(GetSize##name)(int plan, __VA_ARGS__, size_t *work) { return LIB(GetSize)(plan, work); } \
    inline LIB(Result) LIB(Estimate##name)(__VA_ARGS__, size_t *work) {                                             \
        return *work = pk::fft::work_bytes, CONSTANT(SUCCESS);                                                      \
    }
#define PK_LIST(...) {__VA_ARGS__}
PK_PLAN(1d, PK_LIST(x), 1, batch, int x, LIB(Type) type, int batch)
PK_PLAN(2d, PK_LIST(x, y), 2, 1, int x, int y, LIB(Type) type)
PK_PLAN(3d, PK_LIST(x, y, z), 3, 1, int x, int y, int z, LIB(Type) type)

inline LIB(Result) LIB(Plan1d)(LIB(Handle) *plan, int x, LIB(Type) type, int batch) {
    return LIB(Create)(plan), LIB(MakePlan1d)(*plan, x, type, batch, nullptr);
}
inline LIB(Result) LIB(Plan2d)(LIB(Handle) *plan, int x, int y, LIB(Type) type) {
    return LIB(Create)(plan), LIB(MakePlan2d)(*plan, x, y, type, nullptr);
}
inline LIB(Result) LIB(Plan3d)(LIB(Handle) *plan, int x, int y, int z, LIB(Type) type) {
    return LIB(Create)(plan), LIB(MakePlan3d)(*plan, x, y, z, type, nullptr);
}
inline LIB(Result)
    LIB(PlanMany)(LIB(Handle) *plan, int rank, int *lengths, int *in_extents, int in_stride, int in_distance,
                  int *out_extents, int out_stride, int out_distance, LIB(Type) type, int batch) {
    LIB(Create)(plan);
    return LIB(MakePlanMany)(*plan, rank, lengths, in_extents, in_stride, in_distance, out_extents, out_stride,
                             out_distance, type, batch, nullptr);
}

#define PK_EXECUTE(kind, Real, In, Out, sign, ...)                                                                \
    inline LIB(Result) LIB(Exec##kind)(int handle, In *in, Out *out, ##__VA_ARGS__) {                             \
        const pk::fft::Plan *plan = pk::fft::find(handle);                                                        \
        if (!plan || !plan->rank) return CONSTANT(INVALID_PLAN);                                                  \
        if (plan->type != CONSTANT(kind) || !in || !out || sign * sign != 1) return CONSTANT(INVALID_VALUE);      \
        pk::fft::execute(*plan, (Real *)in, sizeof(In) == sizeof(Real), (Real *)out, sizeof(Out) == sizeof(Real), \
                         sign);                                                                                   \
        return CONSTANT(SUCCESS);                                                                                 \
    }
PK_EXECUTE(C2C, float, float2, float2, sign, int sign)
PK_EXECUTE(R2C, float, float, float2, -1)
PK_EXECUTE(C2R, float, float2, float, 1)
PK_EXECUTE(Z2Z, double, double2, double2, sign, int sign)
PK_EXECUTE(D2Z, double, double, double2, -1)
PK_EXECUTE(Z2D, double, double2, double, 1)

#undef LIB
#undef CONSTANT
