// The operations that are both a method of Tensor and a function: result, name, parameters, and those as arguments.
// clang-format off
#define PK_UNARY(name) PK_NULLARY(Tensor, name) PK_NULLARY(Tensor, name##_)
#define PK_BINARY(name) \
    PK_OPERATION(Tensor, name, (const Operand &other), (other)) PK_OPERATION(Tensor, name##_, (const Operand &other), (other))
#define PK_SCALED(name) \
    PK_OPERATION(Tensor, name, (const Operand &other, const Scalar &alpha = 1), (other, alpha)) \
    PK_OPERATION(Tensor, name##_, (const Operand &other, const Scalar &alpha = 1), (other, alpha))
#define PK_REDUCTION(name) \
    PK_NULLARY(Tensor, name) PK_OPERATION(Tensor, name, (IntArrayRef axes, bool keep = false), (axes, keep))

// Views.
PK_OPERATION(Tensor, as_strided, (IntArrayRef sizes, IntArrayRef strides, optional<int64_t> offset = {}), (sizes, strides, offset))
PK_OPERATION(Tensor, view, (IntArrayRef sizes), (sizes))
PK_OPERATION(Tensor, reshape, (IntArrayRef sizes), (sizes))
PK_OPERATION(Tensor, flatten, (int64_t first = 0, int64_t last = -1), (first, last))
PK_NULLARY(Tensor, squeeze)
PK_OPERATION(Tensor, squeeze, (int64_t axis), (axis))
PK_OPERATION(Tensor, unsqueeze, (int64_t axis), (axis))
PK_NULLARY(Tensor, t)
PK_OPERATION(Tensor, transpose, (int64_t one, int64_t other), (one, other))
PK_OPERATION(Tensor, permute, (IntArrayRef axes), (axes))
PK_OPERATION(Tensor, expand, (IntArrayRef sizes), (sizes))
PK_OPERATION(Tensor, select, (int64_t axis, int64_t index), (axis, index))
PK_OPERATION(Tensor, narrow, (int64_t axis, int64_t first, int64_t count), (axis, first, count))
PK_OPERATION(Tensor, slice, (int64_t axis = 0, optional<int64_t> first = {}, optional<int64_t> end = {}, int64_t step = 1), (axis, first, end, step))
PK_OPERATION(std::vector<Tensor>, split, (int64_t size, int64_t axis = 0), (size, axis))
PK_OPERATION(std::vector<Tensor>, chunk, (int64_t count, int64_t axis = 0), (count, axis))
PK_OPERATION(std::vector<Tensor>, unbind, (int64_t axis = 0), (axis))

// Copies.
PK_OPERATION(Tensor, clone, (MemoryFormat format = MemoryFormat::Preserve), (format))
PK_OPERATION(Tensor, fill_, (const Operand &value), (value))
PK_NULLARY(Tensor, zero_)
PK_OPERATION(Tensor, repeat, (IntArrayRef counts), (counts))
PK_OPERATION(Tensor, flip, (IntArrayRef axes), (axes))
PK_OPERATION(Tensor, index_select, (int64_t axis, const Tensor &indices), (axis, indices))
PK_OPERATION(Tensor, gather, (int64_t axis, const Tensor &indices), (axis, indices))
PK_OPERATION(Tensor, masked_select, (const Tensor &mask), (mask))
PK_OPERATION(Tensor, constant_pad_nd, (IntArrayRef widths, const Scalar &value = 0), (widths, value))
PK_NULLARY(Tensor, nonzero)

// Element by element.
PK_UNARY(abs) PK_UNARY(neg) PK_UNARY(relu) PK_UNARY(square) PK_UNARY(floor) PK_UNARY(ceil) PK_UNARY(round)
PK_UNARY(sqrt) PK_UNARY(rsqrt) PK_UNARY(reciprocal) PK_UNARY(exp) PK_UNARY(log) PK_UNARY(log2) PK_UNARY(sin) PK_UNARY(cos)
PK_UNARY(tanh) PK_UNARY(sigmoid) PK_UNARY(erf) PK_UNARY(gelu) PK_UNARY(silu)
PK_SCALED(add) PK_SCALED(sub) PK_BINARY(mul) PK_BINARY(div) PK_BINARY(pow) PK_BINARY(clamp_min) PK_BINARY(clamp_max)
PK_BINARY(eq) PK_BINARY(ne) PK_BINARY(lt) PK_BINARY(le) PK_BINARY(gt) PK_BINARY(ge)
PK_OPERATION(Tensor, maximum, (const Tensor &other), (other))
PK_OPERATION(Tensor, minimum, (const Tensor &other), (other))
PK_OPERATION(Tensor, clamp, (const optional<Scalar> &least, const optional<Scalar> &most = {}), (least, most))
PK_OPERATION(Tensor, clamp_, (const optional<Scalar> &least, const optional<Scalar> &most = {}), (least, most))
PK_OPERATION(Tensor, masked_fill, (const Tensor &mask, const Scalar &value), (mask, value))
PK_OPERATION(Tensor, masked_fill_, (const Tensor &mask, const Scalar &value), (mask, value))

// Along axes.
PK_REDUCTION(sum) PK_REDUCTION(mean) PK_REDUCTION(amax) PK_REDUCTION(amin) PK_REDUCTION(any) PK_REDUCTION(all)
PK_NULLARY(Tensor, max) PK_NULLARY(Tensor, min)
PK_OPERATION(TensorPair, max, (int64_t axis, bool keep = false), (axis, keep))
PK_OPERATION(TensorPair, min, (int64_t axis, bool keep = false), (axis, keep))
PK_OPERATION(Tensor, argmax, (optional<int64_t> axis = {}, bool keep = false), (axis, keep))
PK_OPERATION(Tensor, argmin, (optional<int64_t> axis = {}, bool keep = false), (axis, keep))
PK_OPERATION(Tensor, var, (IntArrayRef axes, bool unbiased = true, bool keep = false), (axes, unbiased, keep))
PK_OPERATION(Tensor, cumsum, (int64_t axis, optional<ScalarType> type = {}), (axis, type))
PK_OPERATION(Tensor, softmax, (int64_t axis), (axis))
PK_OPERATION(TensorPair, sort, (int64_t axis = -1, bool descending = false), (axis, descending))
PK_OPERATION(Tensor, argsort, (int64_t axis = -1, bool descending = false), (axis, descending))

// Matrices.
PK_OPERATION(Tensor, matmul, (const Tensor &other), (other))
PK_OPERATION(Tensor, mm, (const Tensor &other), (other))
PK_OPERATION(Tensor, bmm, (const Tensor &other), (other))
PK_OPERATION(Tensor, addmm, (const Tensor &left, const Tensor &right, const Scalar &beta = 1, const Scalar &alpha = 1), (left, right, beta, alpha))
PK_OPERATION(Tensor, addmm_, (const Tensor &left, const Tensor &right, const Scalar &beta = 1, const Scalar &alpha = 1), (left, right, beta, alpha))

#undef PK_UNARY
#undef PK_BINARY
#undef PK_SCALED
#undef PK_REDUCTION
#undef PK_NULLARY
#undef PK_OPERATION
