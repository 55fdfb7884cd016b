// The operations that work element by element, with broadcasting and PyTorch's promotion of types.
#include <algorithm>

#include "tensors.h"

namespace at {

using namespace pk_torch;

namespace {

enum class Result { promoted, real, truth };

int kind_of(ScalarType type) { return isFloatingType(type) ? 2 : type != kBool; }

ScalarType promoted(ScalarType one, ScalarType other) {
    if (kind_of(one) != kind_of(other)) return kind_of(one) > kind_of(other) ? one : other;
    if (one == other || elementSize(one) != elementSize(other))
        return elementSize(one) > elementSize(other) ? one : other;
    return isFloatingType(one) ? kFloat : kShort;
}

// A number, and then a tensor of no dimensions, counts only if it is of a higher kind.
ScalarType result_type(const Operand &one, const Operand &other) {
    const auto say = [](const Operand &operand) { return operand.is_number ? 0 : operand.tensor.dim() ? 2 : 1; };
    const auto type = [](const Operand &operand) {
        return operand.is_number && operand.tensor.is_floating_point() ? kFloat : operand.tensor.scalar_type();
    };
    if (say(one) < say(other)) return result_type(other, one);
    return say(one) > say(other) && kind_of(type(one)) >= kind_of(type(other)) ? type(one)
                                                                               : promoted(type(one), type(other));
}

// Operands are rounded to the common type first, but numbers to no less than float.
Numbers read_as(const Operand &operand, const Extents &sizes, ScalarType type) {
    const Tensor &tensor = operand.tensor;
    if (operand.is_number && isFloatingType(type) && type != kDouble) type = kFloat;
    if (tensor.scalar_type() == type || !isFloatingType(type)) return read(tensor.expand(sizes));
    return read(made_of(read(tensor), tensor.sizes().vec(), type).expand(sizes));
}

// The first operand of the result's size gives it the order of its axes in memory.
Tensor result_for(std::initializer_list<Tensor> operands, ScalarType type) {
    Extents sizes;
    Device place = kCPU;
    for (const Tensor &operand : operands) {
        sizes = broadcast(sizes, operand.sizes().vec());
        if (!operand.is_cpu()) place = operand.device();
    }
    for (const Tensor &operand : operands)
        REQUIRE(operand.device() == place || !operand.dim(), "expected all tensors to be on the same device");
    const auto model =
        std::find_if(operands.begin(), operands.end(), [&](const Tensor &operand) { return operand.sizes() == sizes; });
    return model == operands.end() ? empty(sizes, device(place).dtype(type))
                                   : empty_like(*model, device(place).dtype(type));
}

// With `in_place`, the result is written to the first operand.
Tensor combined(const Operand &one, const Operand &other, Result kind, bool in_place,
                const std::function<Number(Number, Number)> &function) {
    ScalarType common = result_type(one, other);
    if (kind == Result::real && !isFloatingType(common)) common = kFloat;
    const ScalarType type = kind == Result::truth ? kBool : common;
    const Tensor result = in_place ? one.tensor : result_for({one.tensor, other.tensor}, type);
    REQUIRE(kind_of(type) <= kind_of(result.scalar_type()), "a result of type ", type, " cannot be cast to ",
            result.scalar_type());
    const Extents sizes = result.sizes().vec();
    Numbers values = read_as(one, sizes, common);
    std::transform(values.begin(), values.end(), read_as(other, sizes, common).begin(), values.begin(), function);
    return write(result, values), result;
}

Number greater(Number one, Number other) { return one > other || std::isnan(one) ? one : other; }
Number lesser(Number one, Number other) { return one < other || std::isnan(one) ? one : other; }

}  // namespace

#define BOTH_FORMS(name, parameters, other, kind, value)                                                               \
    Tensor Tensor::name parameters const {                                                                             \
        return combined(*this, other, Result::kind, false,                                                             \
                        [&](Number x, [[maybe_unused]] Number y) { return value; });                                   \
    }                                                                                                                  \
    Tensor Tensor::name##_ parameters const {                                                                          \
        return combined(*this, other, Result::kind, true, [&](Number x, [[maybe_unused]] Number y) { return value; }); \
    }
#define UNARY(name, kind, value) BOTH_FORMS(name, (), false, kind, value)
#define BINARY(name, kind, value) BOTH_FORMS(name, (const Operand &other), other, kind, value)

UNARY(abs, promoted, std::fabs(x))
UNARY(neg, promoted, -x)
UNARY(relu, promoted, greater(x, 0))
UNARY(square, promoted, (x * x))
UNARY(floor, promoted, std::floor(x))
UNARY(ceil, promoted, std::ceil(x))
UNARY(round, promoted, std::nearbyint(x))
UNARY(sqrt, real, std::sqrt(x))
UNARY(rsqrt, real, 1 / std::sqrt(x))
UNARY(reciprocal, real, 1 / x)
UNARY(exp, real, std::exp(x))
UNARY(log, real, std::log(x))
UNARY(log2, real, std::log2(x))
UNARY(sin, real, std::sin(x))
UNARY(cos, real, std::cos(x))
UNARY(tanh, real, std::tanh(x))
UNARY(sigmoid, real, 1 / (1 + std::exp(-x)))
UNARY(erf, real, std::erf(x))
UNARY(gelu, real, (x * std::erfc(-x / std::sqrt(2.0L)) / 2))
UNARY(silu, real, x / (1 + std::exp(-x)))
BOTH_FORMS(add, (const Operand &other, const Scalar &alpha), other, promoted, x + value_of(alpha) * y)
BOTH_FORMS(sub, (const Operand &other, const Scalar &alpha), other, promoted, x - value_of(alpha) * y)
BINARY(mul, promoted, (x * y))
BINARY(div, real, x / y)
BINARY(pow, promoted, std::pow(x, y))
BINARY(clamp_min, promoted, greater(x, y))
BINARY(clamp_max, promoted, lesser(x, y))
BINARY(eq, truth, x == y)
BINARY(ne, truth, x != y)
BINARY(lt, truth, x < y)
BINARY(le, truth, x <= y)
BINARY(gt, truth, x > y)
BINARY(ge, truth, x >= y)
BOTH_FORMS(clamp, (const optional<Scalar> &least, const optional<Scalar> &most), most.value_or(least.value_or(0)),
           promoted, lesser(least ? greater(x, value_of(*least)) : x, most ? y : INFINITY))

#define REVERSED(op, name)                                                                                        \
    Tensor operator op(const Scalar &one, const Tensor &other) {                                                  \
        const bool is_truth = std::is_same_v<decltype(1.0 op 1.0), bool>, divides = std::string_view(#op) == "/"; \
        const Result kind = is_truth ? Result::truth : divides ? Result::real : Result::promoted;                 \
        return combined(one, other, kind, false, [](Number x, Number y) { return x op y; });                      \
    }
PK_TORCH_OPERATORS(REVERSED)

Tensor Tensor::maximum(const Tensor &other) const { return clamp_min(other); }
Tensor Tensor::minimum(const Tensor &other) const { return clamp_max(other); }
Tensor Tensor::masked_fill(const Tensor &mask, const Scalar &value) const { return clone().masked_fill_(mask, value); }

Tensor Tensor::masked_fill_(const Tensor &mask, const Scalar &value) const {
    return combined(*this, mask, Result::promoted, true,
                    [&](Number x, Number chosen) { return chosen ? value_of(value) : x; });
}

Tensor where(const Tensor &condition, const Operand &chosen, const Operand &other) {
    const Tensor result = result_for({condition, chosen.tensor, other.tensor}, result_type(chosen, other));
    const Numbers holds = read(condition.expand_as(result)), first = read(chosen.tensor.expand_as(result));
    Numbers values = read(other.tensor.expand_as(result));
    for (size_t at = 0; at < values.size(); ++at)
        if (holds[at]) values[at] = first[at];
    return write(result, values), result;
}

}  // namespace at
