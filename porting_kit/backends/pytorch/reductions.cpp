// The operations that work along axes, and the products of matrices.
#include <algorithm>
#include <numeric>

#include "tensors.h"

namespace at {

using namespace pk_torch;

namespace {

// Each row holds the elements along `axes`, or along all if there are none. It gives one element of the result.
Tensor reduced(const Tensor &tensor, IntArrayRef axes, bool keep, ScalarType type,
               const std::function<Number(const Numbers &)> &function) {
    std::vector<bool> is_reduced(std::max<int64_t>(tensor.dim(), 1), axes.empty());
    for (int64_t axis : axes) is_reduced[axis_of(axis, tensor.dim())] = true;
    Extents order(tensor.dim()), sizes;
    std::iota(order.begin(), order.end(), 0);
    for (int64_t axis : order)
        if (keep || !is_reduced[axis]) sizes.push_back(is_reduced[axis] ? 1 : tensor.size(axis));
    std::stable_partition(order.begin(), order.end(), [&](int64_t axis) { return !is_reduced[axis]; });
    const Numbers all = read(tensor.permute(order));
    Numbers values(count_of(sizes));
    for (size_t row = 0; row < values.size(); ++row) {
        const size_t length = all.size() / values.size();
        values[row] = function({all.begin() + row * length, all.begin() + (row + 1) * length});
    }
    return made_of(values, sizes, tensor.options().dtype(type));
}

// Each row along `axis` is changed in place.
Tensor by_rows(const Tensor &tensor, int64_t axis, ScalarType type, const std::function<void(Numbers &)> &function) {
    const Tensor result = tensor.new_empty(tensor.sizes(), type);
    Numbers all = read(tensor.transpose(axis, -1));
    const int64_t length = tensor.dim() ? tensor.size(axis) : 1;
    for (auto first = all.begin(); first != all.end(); first += length) {
        Numbers row(first, first + length);
        function(row), std::copy(row.begin(), row.end(), first);
    }
    return write(result.transpose(axis, -1), all), result;
}

Number total(const Numbers &terms, ScalarType type) {
    const Number squares = std::inner_product(terms.begin(), terms.end(), terms.begin(), Number(0));
    return with_noise(std::accumulate(terms.begin(), terms.end(), Number(0)), std::sqrt(squares), type);
}

ScalarType summed(const Tensor &tensor) { return tensor.is_floating_point() ? tensor.scalar_type() : kLong; }

// The first of the greatest, or with a `sign` of -1 of the least. A NaN counts as both.
size_t extreme(const Numbers &row, int sign) {
    REQUIRE(!row.empty(), "an empty tensor has no greatest or least element");
    const auto is_beaten = [&](Number best, Number other) {
        return !std::isnan(best) && !(sign * other <= sign * best);
    };
    return std::max_element(row.begin(), row.end(), is_beaten) - row.begin();
}

IntArrayRef listed(optional<int64_t> axis) { return axis ? IntArrayRef(*axis) : IntArrayRef(); }

Tensor product(const Tensor &left, const Tensor &right, ScalarType type, Device place) {
    REQUIRE(left.type() == right.type() && left.dim() && right.dim(), "both matrices must have one type and device");
    if (left.dim() == 1) return product(left.unsqueeze(0), right, type, place).squeeze(right.dim() == 1 ? -1 : -2);
    if (right.dim() == 1) return product(left, right.unsqueeze(1), type, place).squeeze(-1);
    REQUIRE(left.size(-1) == right.size(-2), "matrices of ", left.sizes(), " and ", right.sizes(),
            " cannot be multiplied");
    const int64_t rows = left.size(-2), inner = left.size(-1), columns = right.size(-1);
    const Extents batch =
        broadcast(left.sizes().slice(0, left.dim() - 2).vec(), right.sizes().slice(0, right.dim() - 2).vec());
    const auto shape = [&](int64_t one, int64_t other) {
        Extents sizes = batch;
        return sizes.insert(sizes.end(), {one, other}), sizes;
    };
    const Numbers one = read(left.expand(shape(rows, inner))),
                  other = read(right.transpose(-1, -2).expand(shape(columns, inner)));
    Numbers values(count_of(shape(rows, columns))), terms(inner);
    for (size_t at = 0; at < values.size(); ++at) {
        const auto row = one.begin() + at / columns * inner;
        const auto column = other.begin() + (at / columns / rows * columns + at % columns) * inner;
        std::transform(row, row + inner, column, terms.begin(), std::multiplies());
        values[at] = total(terms, left.scalar_type());
    }
    return made_of(values, shape(rows, columns), device(place).dtype(type));
}

// With one rounding, as a GPU's library does it.
Tensor product_plus(const Tensor &left, const Tensor &right, const Tensor &bias, const Scalar &beta,
                    const Scalar &alpha) {
    const Tensor exact = product(left, right, kDouble, kCPU);
    Numbers values = read(exact);
    const Numbers added = read(bias.expand_as(exact));
    for (size_t at = 0; at < values.size(); ++at)
        values[at] = value_of(alpha) * values[at] + (value_of(beta) ? value_of(beta) * added[at] : 0);
    return made_of(values, exact.sizes().vec(), left.options());
}

}  // namespace

#define REDUCTION(name, type, value)                                                        \
    Tensor Tensor::name() const { return name(IntArrayRef()); }                             \
    Tensor Tensor::name(IntArrayRef axes, bool keep) const {                                \
        return reduced(*this, axes, keep, type, [&](const Numbers &row) { return value; }); \
    }
REDUCTION(sum, summed(*this), total(row, scalar_type()))
REDUCTION(mean, scalar_type(), total(row, scalar_type()) / row.size())
REDUCTION(amax, scalar_type(), row[extreme(row, 1)])
REDUCTION(amin, scalar_type(), row[extreme(row, -1)])
REDUCTION(any, kBool, size_t(std::count(row.begin(), row.end(), 0)) < row.size())
REDUCTION(all, kBool, !std::count(row.begin(), row.end(), 0))

Tensor Tensor::max() const { return amax(); }
Tensor Tensor::min() const { return amin(); }
TensorPair Tensor::max(int64_t axis, bool keep) const { return {amax(axis, keep), argmax(axis, keep)}; }
TensorPair Tensor::min(int64_t axis, bool keep) const { return {amin(axis, keep), argmin(axis, keep)}; }

Tensor Tensor::argmax(optional<int64_t> axis, bool keep) const {
    return reduced(*this, listed(axis), keep, kLong, [](const Numbers &row) { return extreme(row, 1); });
}

Tensor Tensor::argmin(optional<int64_t> axis, bool keep) const {
    return reduced(*this, listed(axis), keep, kLong, [](const Numbers &row) { return extreme(row, -1); });
}

Tensor Tensor::var(IntArrayRef axes, bool unbiased, bool keep) const {
    return reduced(*this, axes, keep, scalar_type(), [&](Numbers row) {
        const Number mean = total(row, scalar_type()) / row.size();
        for (Number &value : row) value = (value - mean) * (value - mean);
        return total(row, scalar_type()) / (row.size() - unbiased);
    });
}

Tensor Tensor::cumsum(int64_t axis, optional<ScalarType> given) const {
    const ScalarType type = given.value_or(summed(*this));
    return by_rows(*this, axis, type, [&](Numbers &row) {
        Number sum = 0;
        for (Number &value : row) value = sum = with_noise(sum + value, sum, type);
    });
}

Tensor Tensor::softmax(int64_t axis) const {
    return by_rows(*this, axis, scalar_type(), [&](Numbers &row) {
        const Number most = row[extreme(row, 1)];
        for (Number &value : row) value = std::exp(value - most);
        const Number sum = total(row, scalar_type());
        for (Number &value : row) value /= sum;
    });
}

Tensor Tensor::argsort(int64_t axis, bool descending) const {
    return by_rows(*this, axis, kLong, [&](Numbers &row) {
        const Numbers keys = row;
        const auto precedes = [](Number one, Number other) { return !std::isnan(one) && !(other <= one); };
        std::iota(row.begin(), row.end(), 0);
        std::stable_sort(row.begin(), row.end(), [&](size_t one, size_t other) {
            return descending ? precedes(keys[other], keys[one]) : precedes(keys[one], keys[other]);
        });
    });
}

TensorPair Tensor::sort(int64_t axis, bool descending) const {
    const Tensor order = argsort(axis, descending);
    return {gather(axis, order), order};
}

Tensor Tensor::matmul(const Tensor &other) const { return product(*this, other, scalar_type(), device()); }

Tensor Tensor::mm(const Tensor &other) const {
    REQUIRE(dim() == 2 && other.dim() == 2, "mm takes two matrices");
    return matmul(other);
}

Tensor Tensor::bmm(const Tensor &other) const {
    REQUIRE(dim() == 3 && other.dim() == 3 && size(0) == other.size(0), "bmm takes two batches of one size");
    return matmul(other);
}

Tensor Tensor::addmm(const Tensor &left, const Tensor &right, const Scalar &beta, const Scalar &alpha) const {
    return product_plus(left, right, *this, beta, alpha);
}

Tensor Tensor::addmm_(const Tensor &left, const Tensor &right, const Scalar &beta, const Scalar &alpha) const {
    return copy_(addmm(left, right, beta, alpha));
}

Tensor linear(const Tensor &input, const Tensor &weight, const optional<Tensor> &bias) {
    return bias && bias->defined() ? product_plus(input, weight.t(), *bias, 1, 1) : input.matmul(weight.t());
}

}  // namespace at
