// The operations that make a tensor, or copy one in another order.
#include <algorithm>
#include <numeric>
#include <random>

#include "tensors.h"

namespace at {

using namespace pk_torch;

namespace {

// A number gives its kind, and the default type of that kind.
TensorOptions typed(const TensorOptions &options, const Scalar &value) {
    return dtype(value.isFloatingPoint() ? kFloat : value.type()).with(options);
}

// Dense, with the axes in the order that `other` has them in memory.
Extents strides_like(const Tensor &other) {
    Extents order(other.dim()), strides(other.dim());
    std::iota(order.rbegin(), order.rend(), 0);
    const Extents own = other.strides().vec();
    if (!other.is_contiguous() && !std::count(own.begin(), own.end(), 0))
        std::stable_sort(order.begin(), order.end(), [&](int64_t one, int64_t two) { return own[one] < own[two]; });
    int64_t stride = 1;
    for (int64_t axis : order) strides[axis] = stride, stride *= std::max<int64_t>(other.size(axis), 1);
    return strides;
}

// The same in each dialect, and other numbers than PyTorch's.
template <class Distribution>
Tensor drawn(IntArrayRef sizes, const TensorOptions &options, Distribution distribution = Distribution()) {
    static std::mt19937 random;
    Numbers values(count_of(sizes.vec()));
    for (Number &value : values) value = distribution(random);
    return made_of(values, sizes.vec(), options);
}

}  // namespace

Operand::Operand(const Scalar &number) : tensor(made_of({value_of(number)}, {}, number.type())), is_number(true) {}

Tensor empty_strided(IntArrayRef sizes, IntArrayRef strides, const TensorOptions &options) {
    const Device place = options.device();
    REQUIRE(place.is_cpu() || (place.type() == runtime().type && place.index() <= 0), "this PyTorch has no device ",
            place);
    for (int64_t size : sizes) REQUIRE(size >= 0, "the sizes ", sizes, " are negative");
    const ScalarType type = options.dtype().type;
    const size_t bytes = span_of(sizes.vec(), strides.vec()) * elementSize(type);
    const auto storage =
        std::make_shared<Storage>(bytes, type, !place.is_cpu(), place.is_cpu() && options.pinned == true);
    return Tensor(View{storage, sizes.vec(), strides.vec(), 0, type});
}

Tensor empty(IntArrayRef sizes, const TensorOptions &options) {
    return empty_strided(sizes, dense_strides(sizes.vec(), options.format.value_or(MemoryFormat::Contiguous)), options);
}

Tensor full(IntArrayRef sizes, const Scalar &value, const TensorOptions &options) {
    return empty(sizes, typed(options, value)).fill_(value);
}

Tensor empty_like(const Tensor &other, const TensorOptions &given, optional<MemoryFormat> format) {
    const TensorOptions options = other.options().memory_format(format.value_or(MemoryFormat::Preserve)).with(given);
    return options.format == MemoryFormat::Preserve ? empty_strided(other.sizes(), strides_like(other), options)
                                                    : empty(other.sizes(), options);
}

Tensor full_like(const Tensor &other, const Scalar &value, const TensorOptions &options,
                 optional<MemoryFormat> format) {
    return empty_like(other, options, format).fill_(value);
}

Tensor arange(const Scalar &first, const Scalar &end, const Scalar &step, const TensorOptions &options) {
    REQUIRE(value_of(step) != 0, "arange's step must not be 0");
    Numbers values(std::max(0.0, std::ceil((end.toDouble() - first.toDouble()) / step.toDouble())));
    for (size_t index = 0; index < values.size(); ++index) values[index] = value_of(first) + index * value_of(step);
    const bool is_real = first.isFloatingPoint() || end.isFloatingPoint() || step.isFloatingPoint();
    return made_of(values, {int64_t(values.size())}, dtype(is_real ? kFloat : kLong).with(options));
}

Tensor eye(int64_t size, const TensorOptions &options) {
    const Tensor result = zeros({size, size}, options);
    return result.as_strided({size}, {size + 1}).fill_(1), result;
}

Tensor rand(IntArrayRef sizes, const TensorOptions &options) {
    return drawn<std::uniform_real_distribution<float>>(sizes, options);
}
Tensor randn(IntArrayRef sizes, const TensorOptions &options) {
    return drawn<std::normal_distribution<float>>(sizes, options);
}

Tensor randint(int64_t first, int64_t end, IntArrayRef sizes, const TensorOptions &options) {
    REQUIRE(first < end, "randint's range is empty");
    return drawn(sizes, dtype(kLong).with(options), std::uniform_int_distribution<int64_t>(first, end - 1));
}

Tensor from_blob(void *data, IntArrayRef sizes, const TensorOptions &options) {
    return from_blob(data, sizes, dense_strides(sizes.vec()), options);
}

Tensor from_blob(void *data, IntArrayRef sizes, IntArrayRef strides, const TensorOptions &options) {
    return Tensor(View{std::make_shared<Storage>(data, !options.device().is_cpu()), sizes.vec(), strides.vec(), 0,
                       options.dtype().type});
}

Tensor of_numbers(const std::vector<Scalar> &numbers, const TensorOptions &options) {
    Numbers values;
    for (const Scalar &number : numbers) values.push_back(value_of(number));
    return made_of(values, {int64_t(values.size())}, typed(options, numbers.empty() ? 0.0 : numbers[0]));
}

Tensor Tensor::new_empty(IntArrayRef sizes, const TensorOptions &given) const {
    return empty(sizes, options().with(given));
}
Tensor Tensor::new_full(IntArrayRef sizes, const Scalar &value, const TensorOptions &given) const {
    return new_empty(sizes, given).fill_(value);
}
Tensor Tensor::clone(MemoryFormat format) const { return empty_like(*this, {}, format).copy_(*this); }
Tensor Tensor::zero_() const { return fill_(0); }
Tensor &Tensor::operator=(const Scalar &value) && { return fill_(value), *this; }

Tensor Tensor::to(const TensorOptions &given, bool non_blocking, bool copy) const {
    const TensorOptions wanted = options().with(given);
    const bool has_format = !given.format || given.format == MemoryFormat::Preserve || is_contiguous(*given.format);
    const bool stays = wanted.type == scalar_type() && wanted.place->type() == device().type() && has_format;
    return stays && !copy
               ? *this
               : empty_like(*this, wanted.pinned_memory(non_blocking && !is_cpu())).copy_(*this, non_blocking);
}

Tensor Tensor::resize_(IntArrayRef given) const {
    const Extents sizes = given.vec();
    if (sizes == shared_view().sizes) return *this;
    const int64_t held = view_->storage->bytes / element_size() - view_->offset;
    if (view_->storage->bytes && count_of(sizes) <= held) return becomes(as_strided(sizes, dense_strides(sizes)));
    const Tensor larger = new_empty(sizes);
    if (held > 0) larger.as_strided({held}, {1}).copy_(as_strided({held}, {1}));
    return becomes(larger);
}

Tensor cat(TensorList given, int64_t axis) {
    std::vector<Tensor> parts;
    std::copy_if(given.begin(), given.end(), std::back_inserter(parts),
                 [](const Tensor &part) { return part.numel() || part.dim() != 1; });
    if (parts.empty()) return given.at(0).clone();
    Extents sizes = parts[0].sizes().vec();
    sizes[axis = axis_of(axis, sizes.size())] = 0;
    for (const Tensor &part : parts) {
        REQUIRE(part.type() == parts[0].type(), "porting-kit's cat takes tensors of one type and device");
        sizes[axis] += part.size(axis);
    }
    const Tensor result = parts[0].new_empty(sizes);
    int64_t first = 0;
    for (const Tensor &part : parts) {
        const Tensor place = result.narrow(axis, first, part.size(axis));
        REQUIRE(place.is_same_size(part), "cat's sizes must match, apart from dimension ", axis);
        place.copy_(part), first += part.size(axis);
    }
    return result;
}

Tensor stack(TensorList given, int64_t axis) {
    std::vector<Tensor> parts;
    for (const Tensor &part : given) parts.push_back(part.unsqueeze(axis));
    return cat(parts, axis);
}

Tensor Tensor::repeat(IntArrayRef counts) const {
    REQUIRE(int64_t(counts.size()) >= dim(), "repeat takes a count for each dimension");
    Extents sizes, strides, merged;
    for (int64_t at = 0, axis = dim() - counts.size(); axis < dim(); ++axis, ++at) {
        sizes.insert(sizes.end(), {counts[at], axis < 0 ? 1 : size(axis)});
        strides.insert(strides.end(), {0, axis < 0 ? 0 : stride(axis)});
        merged.push_back(counts[at] * sizes.back());
    }
    return made_of(read(as_strided(sizes, strides)), merged, options());
}

Tensor Tensor::flip(IntArrayRef axes) const {
    Tensor result = cpu();
    for (int64_t axis : axes) result = result.index_select(axis, arange(size(axis) - 1, -1, -1));
    return result.to(options(), false, true);
}

Tensor Tensor::index_select(int64_t axis, const Tensor &indices) const {
    Extents sizes = this->sizes().vec(), strides(dim());
    axis = axis_of(axis, dim());
    sizes[axis] = indices.numel(), strides[axis] = indices.dim() ? indices.stride(0) : 0;
    return gather(axis, indices.as_strided(sizes, strides));
}

Tensor Tensor::gather(int64_t axis, const Tensor &indices) const {
    REQUIRE(indices.dim() == dim() && !indices.is_floating_point(),
            "the indices must be integers, with as many dimensions");
    axis = axis_of(axis, dim());
    const Numbers all = read(*this);
    const Extents strides = dense_strides(sizes().vec()), sizes = indices.sizes().vec();
    Numbers values = read(indices);
    for (size_t at = 0; at < values.size(); ++at) {
        int64_t source = 0;
        for (int64_t own = dim(), rest = at; own--; rest /= sizes[own]) {
            const int64_t index = own == axis ? int64_t(values[at]) : rest % sizes[own];
            REQUIRE(0 <= index && index < size(own), "index ", index, " is out of range for ", this->sizes());
            source += index * strides[own];
        }
        values[at] = all[source];
    }
    return made_of(values, sizes, options());
}

Tensor Tensor::masked_select(const Tensor &mask) const {
    const Extents sizes = broadcast(this->sizes().vec(), mask.sizes().vec());
    const Numbers all = read(expand(sizes)), chosen = read(mask.expand(sizes));
    Numbers values;
    for (size_t at = 0; at < all.size(); ++at)
        if (chosen[at]) values.push_back(all[at]);
    return made_of(values, {int64_t(values.size())}, options());
}

Tensor Tensor::constant_pad_nd(IntArrayRef widths, const Scalar &value) const {
    Extents sizes = this->sizes().vec();
    for (size_t at = 0; at < widths.size(); ++at) sizes.at(dim() - 1 - at / 2) += widths[at];
    const Tensor result = new_full(sizes, value);
    Tensor inside = result;
    for (size_t at = 0; at < widths.size(); at += 2) inside = inside.narrow(-1 - at / 2, widths[at], size(-1 - at / 2));
    return inside.copy_(*this), result;
}

Tensor Tensor::nonzero() const {
    const Numbers all = read(*this);
    const Extents strides = dense_strides(sizes().vec());
    Numbers indices;
    for (size_t at = 0; at < all.size(); ++at)
        for (int64_t axis = 0; axis < dim() && all[at]; ++axis) indices.push_back(at / strides[axis] % size(axis));
    // PyTorch's is column-major.
    const Tensor result = new_empty({dim(), int64_t(all.size()) - std::count(all.begin(), all.end(), 0)}, kLong).t();
    return write(result, indices), result;
}

}  // namespace at
