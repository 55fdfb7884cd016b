// A tensor's shape, and the operations that only give another view of its memory.
#include <algorithm>
#include <numeric>

#include "tensors.h"

namespace pk_torch {

int64_t axis_of(int64_t axis, int64_t rank) {
    rank = std::max<int64_t>(rank, 1);
    REQUIRE(-rank <= axis && axis < rank, "dimension ", axis, " is out of range for a tensor that has ", rank);
    return axis < 0 ? axis + rank : axis;
}

int64_t count_of(const Extents &sizes) {
    return std::accumulate(sizes.begin(), sizes.end(), int64_t(1), std::multiplies());
}

Extents dense_strides(const Extents &sizes, at::MemoryFormat format) {
    Extents order(sizes.size()), strides(sizes.size());
    std::iota(order.rbegin(), order.rend(), 0);
    if (format == at::MemoryFormat::ChannelsLast) {
        REQUIRE(sizes.size() == 4, "channels last takes 4 dimensions");
        order = {1, 3, 2, 0};
    }
    int64_t stride = 1;
    for (int64_t axis : order) strides[axis] = stride, stride *= std::max<int64_t>(sizes[axis], 1);
    return strides;
}

Extents broadcast(const Extents &one, const Extents &other) {
    if (one.size() < other.size()) return broadcast(other, one);
    Extents sizes = one;
    for (size_t axis = 0; axis < other.size(); ++axis) {
        int64_t &size = sizes[one.size() - other.size() + axis];
        REQUIRE(size == other[axis] || size == 1 || other[axis] == 1, "the sizes ", at::IntArrayRef(one), " and ",
                at::IntArrayRef(other), " do not match");
        if (size == 1) size = other[axis];
    }
    return sizes;
}

int64_t span_of(const Extents &sizes, const Extents &strides) {
    int64_t last = 0;
    for (size_t axis = 0; axis < sizes.size(); ++axis) last += (sizes[axis] - 1) * strides[axis];
    return count_of(sizes) ? last + 1 : 0;
}

namespace {

Extents inferred(Extents sizes, int64_t count) {
    const auto free = std::find(sizes.begin(), sizes.end(), -1);
    if (free != sizes.end() && count_of(sizes)) *free = count / -count_of(sizes);
    const bool fits =
        count_of(sizes) == count && std::all_of(sizes.begin(), sizes.end(), [](int64_t size) { return size >= 0; });
    REQUIRE(fits, "the shape ", at::IntArrayRef(sizes), " is invalid for ", count, " elements");
    return sizes;
}

// Each run of axes that is contiguous in itself must be divided among whole axes of the new shape.
std::optional<Extents> strides_for(const View &view, const Extents &sizes) {
    if (count_of(sizes) <= 1) return dense_strides(sizes);
    Extents strides(sizes.size());
    int64_t next = sizes.size() - 1, in_run = 1, taken = 1, step = view.strides.back();
    for (int64_t axis = view.sizes.size() - 1; axis >= 0; --axis) {
        in_run *= view.sizes[axis];
        if (axis && (view.sizes[axis - 1] == 1 || view.strides[axis - 1] == in_run * step)) continue;
        for (; next >= 0 && (taken < in_run || sizes[next] == 1); --next)
            strides[next] = taken * step, taken *= sizes[next];
        if (taken != in_run) return std::nullopt;
        if (axis) step = view.strides[axis - 1], in_run = taken = 1;
    }
    return strides;
}

}  // namespace
}  // namespace pk_torch

namespace at {

using namespace pk_torch;

Tensor::Tensor(View view) : view_(std::make_shared<View>(std::move(view))) {}

View &Tensor::shared_view() const {
    REQUIRE(view_, "the tensor is undefined");
    return *view_;
}

IntArrayRef Tensor::sizes() const { return view_ ? view_->sizes : Extents{0}; }
IntArrayRef Tensor::strides() const { return shared_view().strides; }
int64_t Tensor::size(int64_t axis) const { return sizes()[axis_of(axis, dim())]; }
int64_t Tensor::stride(int64_t axis) const { return strides()[axis_of(axis, dim())]; }
int64_t Tensor::dim() const { return sizes().size(); }
int64_t Tensor::numel() const { return count_of(sizes().vec()); }
int64_t Tensor::storage_offset() const { return shared_view().offset; }
ScalarType Tensor::scalar_type() const { return shared_view().type; }
Device Tensor::device() const { return view_ && view_->storage->on_device ? Device(runtime().type, 0) : kCPU; }
void *Tensor::data_ptr() const { return numel() ? view_->storage->data + view_->offset * element_size() : nullptr; }

void *Tensor::elements(ScalarType expected) const {
    REQUIRE(scalar_type() == expected, "expected scalar type ", expected, " but found ", scalar_type());
    return data_ptr();
}

std::pair<const int64_t *, const int64_t *> Tensor::extents(size_t rank) const {
    REQUIRE(size_t(dim()) == rank, "the accessor expects ", rank, " dimensions, but the tensor has ", dim());
    return {shared_view().sizes.data(), view_->strides.data()};
}

bool Tensor::is_contiguous(MemoryFormat format) const {
    if (format == MemoryFormat::ChannelsLast && dim() != 4) return false;
    const Extents dense = dense_strides(sizes().vec(), format);
    for (int64_t axis = 0; axis < dim() && numel(); ++axis)
        if (size(axis) != 1 && stride(axis) != dense[axis]) return false;
    return true;
}

Tensor Tensor::becomes(const Tensor &other) const { return shared_view() = other.shared_view(), *this; }

Tensor Tensor::as_strided(IntArrayRef sizes, IntArrayRef strides, optional<int64_t> offset) const {
    View view{shared_view().storage, sizes.vec(), strides.vec(), offset.value_or(view_->offset), scalar_type()};
    const int64_t span = span_of(view.sizes, view.strides);
    REQUIRE(!span || size_t((view.offset + span) * element_size()) <= view.storage->bytes,
            "the view lies outside its storage");
    return Tensor(view);
}

Tensor Tensor::view(IntArrayRef given) const {
    const Extents sizes = inferred(given.vec(), numel());
    const auto strides = strides_for(shared_view(), sizes);
    REQUIRE(strides, "the view's size is not compatible with the tensor's strides. Use reshape");
    return as_strided(sizes, *strides);
}

Tensor Tensor::view(ScalarType type) const {
    View view = shared_view();
    const int64_t from = element_size(), to = elementSize(type);
    if (from != to) {
        REQUIRE(dim() && stride(-1) == 1 && size(-1) * from % to == 0, "the last dimension cannot be viewed as ", type);
        for (int64_t &stride : view.strides) stride = stride * from / to;
        view.strides.back() = 1, view.sizes.back() = size(-1) * from / to, view.offset = view.offset * from / to;
    }
    return view.type = type, Tensor(view);
}

Tensor Tensor::reshape(IntArrayRef sizes) const {
    return (strides_for(shared_view(), inferred(sizes.vec(), numel())) ? *this : contiguous()).view(sizes);
}

Tensor Tensor::flatten(int64_t first, int64_t last) const {
    if (!dim()) return view({1});
    Extents sizes = shared_view().sizes;
    const auto begin = sizes.begin() + axis_of(first, dim()), end = sizes.begin() + axis_of(last, dim()) + 1;
    *begin = count_of({begin, end});
    sizes.erase(begin + 1, end);
    return reshape(sizes);
}

Tensor Tensor::squeeze() const {
    Tensor result = detach();
    for (int64_t axis = dim(); axis--;) result = result.squeeze(axis);
    return result;
}

Tensor Tensor::squeeze(int64_t axis) const { return dim() && size(axis) == 1 ? select(axis, 0) : detach(); }

Tensor Tensor::unsqueeze(int64_t axis) const {
    View view = shared_view();
    axis = axis_of(axis, dim() + 1);
    view.strides.insert(view.strides.begin() + axis, axis < dim() ? size(axis) * stride(axis) : 1);
    view.sizes.insert(view.sizes.begin() + axis, 1);
    return Tensor(view);
}

Tensor Tensor::t() const {
    REQUIRE(dim() <= 2, "t() takes at most 2 dimensions");
    return dim() == 2 ? transpose(0, 1) : detach();
}

Tensor Tensor::transpose(int64_t one, int64_t other) const {
    View view = shared_view();
    one = axis_of(one, dim()), other = axis_of(other, dim());
    if (one != other) std::swap(view.sizes[one], view.sizes[other]), std::swap(view.strides[one], view.strides[other]);
    return Tensor(view);
}

Tensor Tensor::permute(IntArrayRef axes) const {
    REQUIRE(int64_t(axes.size()) == dim(), "permute takes each dimension once");
    Extents sizes, strides;
    for (int64_t axis : axes) sizes.push_back(size(axis)), strides.push_back(stride(axis));
    return as_strided(sizes, strides);
}

Tensor Tensor::expand(IntArrayRef given) const {
    Extents sizes = given.vec(), strides(sizes.size());
    REQUIRE(int64_t(sizes.size()) >= dim(), "the sizes ", this->sizes(), " cannot be expanded to ", given);
    for (int64_t axis = 0, at = sizes.size() - dim(); axis < dim(); ++axis, ++at) {
        if (sizes[at] == -1) sizes[at] = size(axis);
        REQUIRE(size(axis) == 1 || size(axis) == sizes[at], "the sizes ", this->sizes(), " cannot be expanded to ",
                given);
        strides[at] = size(axis) == sizes[at] ? stride(axis) : 0;
    }
    return as_strided(sizes, strides);
}

Tensor Tensor::select(int64_t axis, int64_t index) const {
    View view = shared_view();
    axis = axis_of(axis, dim());
    REQUIRE(dim() && -size(axis) <= index && index < size(axis), "index ", index, " is out of range for ", sizes());
    view.offset += (index < 0 ? index + size(axis) : index) * stride(axis);
    view.sizes.erase(view.sizes.begin() + axis), view.strides.erase(view.strides.begin() + axis);
    return Tensor(view);
}

Tensor Tensor::narrow(int64_t axis, int64_t first, int64_t count) const {
    if (first < 0) first += size(axis);
    REQUIRE(first >= 0 && count >= 0 && first + count <= size(axis), "narrow reaches outside ", sizes());
    return slice(axis, first, first + count);
}

Tensor Tensor::slice(int64_t axis, optional<int64_t> first, optional<int64_t> end, int64_t step) const {
    REQUIRE(step > 0, "a slice's step must be positive");
    View view = shared_view();
    const int64_t whole = size(axis = axis_of(axis, dim()));
    const auto within = [&](int64_t index) { return std::clamp<int64_t>(index < 0 ? index + whole : index, 0, whole); };
    const int64_t from = within(first.value_or(0)), to = std::max(from, within(end.value_or(whole)));
    view.offset += from * stride(axis), view.sizes[axis] = (to - from + step - 1) / step, view.strides[axis] *= step;
    return Tensor(view);
}

std::vector<Tensor> Tensor::split(int64_t count, int64_t axis) const {
    REQUIRE(count > 0, "the parts' size must be positive");
    std::vector<Tensor> parts;
    for (int64_t first = 0; first < size(axis); first += count) parts.push_back(slice(axis, first, first + count));
    return parts;
}

std::vector<Tensor> Tensor::chunk(int64_t count, int64_t axis) const {
    return split(ceil_div(size(axis), count), axis);
}

std::vector<Tensor> Tensor::unbind(int64_t axis) const {
    std::vector<Tensor> parts;
    for (int64_t index = 0; index < size(axis); ++index) parts.push_back(select(axis, index));
    return parts;
}

Tensor Tensor::index(std::initializer_list<indexing::TensorIndex> indices) const {
    using Index = indexing::TensorIndex;
    const auto count = [&](Index::Kind kind) {
        return std::count_if(indices.begin(), indices.end(), [&](const Index &index) { return index.kind == kind; });
    };
    REQUIRE(count(Index::tensor) <= 1, "porting-kit's tensors take only one tensor as an index");
    Tensor result = detach();
    int64_t axis = 0;
    for (const Index &index : indices) {
        const auto &[first, end, step] = index.range;
        if (index.kind == Index::integer) result = result.select(axis, *first);
        if (index.kind == Index::slice) result = result.slice(axis++, first, end, step.value_or(1));
        if (index.kind == Index::none) result = result.unsqueeze(axis++);
        if (index.kind == Index::ellipsis) axis += dim() - (indices.size() - count(Index::none) - 1);
        if (index.kind != Index::tensor) continue;
        REQUIRE(index.indices.dim() == 1, "porting-kit's tensors take only a vector as an index");
        const Tensor given = index.indices.scalar_type() == kBool ? index.indices.nonzero().view({-1}) : index.indices;
        result = result.index_select(axis, where(given < 0, given + result.size(axis), given).to(device())), ++axis;
    }
    return result;
}

Tensor Tensor::index_put_(std::initializer_list<indexing::TensorIndex> indices, const Operand &value) const {
    const Tensor part = index(indices);
    REQUIRE(part.shared_view().storage == view_->storage,
            "porting-kit's tensors take no tensor as an index to write by");
    return part.copy_(value.tensor), *this;
}

}  // namespace at
