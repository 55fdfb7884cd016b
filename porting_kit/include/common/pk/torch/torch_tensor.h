// at::Tensor. Its memory is the device's, but its operations are computed on the host.
#pragma once

#include "torch_accessors.h"
#include "torch_options.h"

namespace pk_torch {
struct Storage;
struct View;
}  // namespace pk_torch

namespace at {

class Tensor;
struct Operand;
using TensorPair = std::tuple<Tensor, Tensor>;
using TensorList = ArrayRef<Tensor>;

namespace indexing {
constexpr std::nullopt_t None = std::nullopt;
struct Slice {
    Slice(optional<int64_t> first = {}, optional<int64_t> end = {}, optional<int64_t> step = {})
        : first(first), end(end), step(step) {}
    optional<int64_t> first, end, step;
};
constexpr struct EllipsisIndexType {
} Ellipsis;
struct TensorIndex;
}  // namespace indexing

// What the deprecated `type()` returns.
struct DeprecatedTypeProperties : TensorOptions {
    ScalarType scalarType() const { return *type; }
    bool is_cuda() const { return place->is_cuda(); }
    bool operator==(const DeprecatedTypeProperties &other) const { return type == other.type && place == other.place; }
    bool operator!=(const DeprecatedTypeProperties &other) const { return !(*this == other); }
};

class Tensor {
public:
    Tensor() = default;
    Tensor(const Tensor &) = default;
    explicit Tensor(pk_torch::View view);
    pk_torch::View &shared_view() const;

    // Assigning to a temporary, as in `x[0] = y`, copies the values.
    Tensor &operator=(const Tensor &) & = default;
    Tensor &operator=(const Tensor &other) && { return copy_(other), *this; }
    Tensor &operator=(const Scalar &value) &&;

    bool defined() const { return bool(view_); }
    IntArrayRef sizes() const;
    IntArrayRef strides() const;
    int64_t size(int64_t axis) const;
    int64_t stride(int64_t axis) const;
    int64_t dim() const;
    int64_t ndimension() const { return dim(); }
    int64_t numel() const;
    int64_t storage_offset() const;
    bool is_contiguous(MemoryFormat format = MemoryFormat::Contiguous) const;
    bool is_same_size(const Tensor &other) const { return sizes() == other.sizes(); }

    ScalarType scalar_type() const;
    TypeMeta dtype() const { return {scalar_type()}; }
    TensorOptions options() const { return c10::device(device()).dtype(scalar_type()); }
    DeprecatedTypeProperties type() const { return {options()}; }
    int64_t element_size() const { return elementSize(scalar_type()); }
    size_t itemsize() const { return element_size(); }
    size_t nbytes() const { return numel() * element_size(); }
    bool is_floating_point() const { return isFloatingType(scalar_type()); }
    Layout layout() const { return kStrided; }
    bool is_sparse() const { return false; }

    Device device() const;
    DeviceIndex get_device() const { return device().index(); }
    bool is_cpu() const { return device().is_cpu(); }
    bool is_cuda() const { return device().is_cuda(); }
    bool is_xpu() const { return device().is_xpu(); }

    // No gradients are kept.
    bool requires_grad() const { return false; }
    const Tensor &requires_grad_(bool = true) const { return *this; }
    const Tensor &set_requires_grad(bool) const { return *this; }
    Tensor detach() const { return as_strided(sizes(), strides()); }
    Tensor data() const { return detach(); }

    void *data_ptr() const;
    void *mutable_data_ptr() const { return data_ptr(); }
    const void *const_data_ptr() const { return data_ptr(); }
    template <class Type> Type *data_ptr() const {
        return static_cast<Type *>(elements(CppTypeToScalarType<std::remove_const_t<Type>>::value));
    }
    template <class Type> Type *data() const { return data_ptr<Type>(); }
    template <class Type> Type *mutable_data_ptr() const { return data_ptr<Type>(); }
    template <class Type> const Type *const_data_ptr() const { return data_ptr<Type>(); }
    Scalar item() const;
    template <class Type> Type item() const { return item().to<Type>(); }

    template <class Type, size_t rank> TensorAccessor<Type, rank> accessor() const {
        return subscripted<TensorAccessor<Type, rank>, Type>(rank);
    }
    template <class Type, size_t rank, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
    auto packed_accessor() const {
        return subscripted<PackedTensorAccessor<Type, rank, Traits, Index>, Type>(rank);
    }
    template <class Type, size_t rank, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
    auto generic_packed_accessor() const {
        return packed_accessor<Type, rank, Traits, Index>();
    }
    template <class Type, size_t rank, template <class> class Traits = DefaultPtrTraits>
    auto packed_accessor32() const {
        return packed_accessor<Type, rank, Traits, int32_t>();
    }
    template <class Type, size_t rank, template <class> class Traits = DefaultPtrTraits>
    auto packed_accessor64() const {
        return packed_accessor<Type, rank, Traits, int64_t>();
    }

#define PK_OPERATION(Result, name, parameters, arguments) Result name parameters const;
#define PK_NULLARY(Result, name) Result name() const;
#include "torch_operations.inc"

    Tensor operator[](int64_t index) const { return select(0, index); }
    Tensor index(std::initializer_list<indexing::TensorIndex> indices) const;
    Tensor index_put_(std::initializer_list<indexing::TensorIndex> indices, const Operand &value) const;
    Tensor view(ScalarType type) const;
    Tensor view_as(const Tensor &other) const { return view(other.sizes()); }
    Tensor reshape_as(const Tensor &other) const { return reshape(other.sizes()); }
    Tensor expand_as(const Tensor &other) const { return expand(other.sizes()); }
    Tensor squeeze_(int64_t axis) const { return becomes(squeeze(axis)); }
    Tensor unsqueeze_(int64_t axis) const { return becomes(unsqueeze(axis)); }
    Tensor transpose_(int64_t one, int64_t other) const { return becomes(transpose(one, other)); }
    Tensor resize_(IntArrayRef sizes) const;
    Tensor resize_as_(const Tensor &other) const { return resize_(other.sizes()); }

    Tensor copy_(const Tensor &source, bool non_blocking = false) const;
    Tensor contiguous(MemoryFormat format = MemoryFormat::Contiguous) const {
        return is_contiguous(format) ? *this : clone(format);
    }
    Tensor to(const TensorOptions &options, bool non_blocking = false, bool copy = false) const;
    Tensor to(Device place, ScalarType type, bool non_blocking = false, bool copy = false) const {
        return to(c10::device(place).dtype(type), non_blocking, copy);
    }
    Tensor to(const Tensor &other) const { return to(other.options()); }
    Tensor type_as(const Tensor &other) const { return to(other); }
    Tensor toType(ScalarType type) const { return to(type); }
    Tensor cpu() const { return to(kCPU); }
    Tensor cuda() const { return to(kCUDA); }

    Tensor new_empty(IntArrayRef sizes, const TensorOptions &options = {}) const;
    Tensor new_full(IntArrayRef sizes, const Scalar &value, const TensorOptions &options = {}) const;
    Tensor new_zeros(IntArrayRef sizes, const TensorOptions &options = {}) const { return new_full(sizes, 0, options); }
    Tensor new_ones(IntArrayRef sizes, const TensorOptions &options = {}) const { return new_full(sizes, 1, options); }

    Tensor &operator+=(const Operand &other) { return add_(other), *this; }
    Tensor &operator-=(const Operand &other) { return sub_(other), *this; }
    Tensor &operator*=(const Operand &other) { return mul_(other), *this; }
    Tensor &operator/=(const Operand &other) { return div_(other), *this; }
    Tensor operator-() const { return neg(); }

private:
    void *elements(ScalarType expected) const;
    std::pair<const int64_t *, const int64_t *> extents(size_t rank) const;
    Tensor becomes(const Tensor &other) const;
    template <class Accessor, class Type> Accessor subscripted(size_t rank) const {
        const auto [sizes, strides] = extents(rank);
        return Accessor(data_ptr<Type>(), sizes, strides);
    }

    std::shared_ptr<pk_torch::View> view_;
};
using TensorBase = Tensor;

// A tensor, or a number, which has less say in the result's type.
struct Operand {
    Operand(const Tensor &tensor) : tensor(tensor), is_number(false) {}
    Operand(const Scalar &number);
    template <class Number,
              class = std::enable_if_t<std::is_arithmetic_v<Number> || is_reduced_floating_point_v<Number>>>
    Operand(Number number) : Operand(Scalar(number)) {}

    Tensor tensor;
    bool is_number;
};

struct indexing::TensorIndex {
    enum Kind { integer, slice, none, ellipsis, tensor };
    TensorIndex(int64_t index) : kind(integer), range(index) {}
    TensorIndex(int index) : TensorIndex(int64_t(index)) {}
    TensorIndex(Slice range) : kind(slice), range(range) {}
    TensorIndex(std::nullopt_t) : kind(none) {}
    TensorIndex(EllipsisIndexType) : kind(ellipsis) {}
    TensorIndex(const char *dots) : kind(ellipsis) { TORCH_CHECK(std::string_view(dots) == "..."); }
    TensorIndex(const Tensor &indices) : kind(tensor), indices(indices) {}

    Kind kind;
    Slice range;
    Tensor indices;
};

#define PK_TORCH_LIST(...) __VA_ARGS__
#define PK_OPERATION(Result, name, parameters, arguments) \
    inline Result name(const Tensor &self, PK_TORCH_LIST parameters) { return self.name arguments; }
#define PK_NULLARY(Result, name) \
    inline Result name(const Tensor &self) { return self.name(); }
#include "torch_operations.inc"

#define PK_TORCH_OPERATOR(op, name)                                                               \
    inline Tensor operator op(const Tensor &one, const Tensor &other) { return one.name(other); } \
    inline Tensor operator op(const Tensor &one, const Scalar &other) { return one.name(other); } \
    Tensor operator op(const Scalar &one, const Tensor &other);
#define PK_TORCH_OPERATORS(X) \
    X(+, add) X(-, sub) X(*, mul) X(/, div) X(==, eq) X(!=, ne) X(<, lt) X(<=, le) X(>, gt) X(>=, ge)
PK_TORCH_OPERATORS(PK_TORCH_OPERATOR)

Tensor empty(IntArrayRef sizes, const TensorOptions &options = {});
Tensor empty_strided(IntArrayRef sizes, IntArrayRef strides, const TensorOptions &options = {});
Tensor full(IntArrayRef sizes, const Scalar &value, const TensorOptions &options = {});
inline Tensor zeros(IntArrayRef sizes, const TensorOptions &options = {}) { return full(sizes, 0.0, options); }
inline Tensor ones(IntArrayRef sizes, const TensorOptions &options = {}) { return full(sizes, 1.0, options); }
Tensor empty_like(const Tensor &other, const TensorOptions &options = {}, optional<MemoryFormat> format = {});
Tensor full_like(const Tensor &other, const Scalar &value, const TensorOptions &options = {},
                 optional<MemoryFormat> format = {});
inline Tensor zeros_like(const Tensor &other, const TensorOptions &options = {}, optional<MemoryFormat> format = {}) {
    return full_like(other, 0, options, format);
}
inline Tensor ones_like(const Tensor &other, const TensorOptions &options = {}, optional<MemoryFormat> format = {}) {
    return full_like(other, 1, options, format);
}
Tensor arange(const Scalar &first, const Scalar &end, const Scalar &step, const TensorOptions &options = {});
inline Tensor arange(const Scalar &first, const Scalar &end, const TensorOptions &options = {}) {
    return arange(first, end, 1, options);
}
inline Tensor arange(const Scalar &end, const TensorOptions &options = {}) { return arange(0, end, options); }
Tensor eye(int64_t size, const TensorOptions &options = {});
Tensor rand(IntArrayRef sizes, const TensorOptions &options = {});
Tensor randn(IntArrayRef sizes, const TensorOptions &options = {});
Tensor randint(int64_t first, int64_t end, IntArrayRef sizes, const TensorOptions &options = {});
inline Tensor randint(int64_t end, IntArrayRef sizes, const TensorOptions &options = {}) {
    return randint(0, end, sizes, options);
}
inline Tensor randint_like(const Tensor &other, int64_t end, const TensorOptions &options = {}) {
    return randint(end, other.sizes(), other.options().with(options));
}
inline Tensor rand_like(const Tensor &other) { return rand(other.sizes(), other.options()); }
inline Tensor randn_like(const Tensor &other) { return randn(other.sizes(), other.options()); }
Tensor from_blob(void *data, IntArrayRef sizes, const TensorOptions &options = {});
Tensor from_blob(void *data, IntArrayRef sizes, IntArrayRef strides, const TensorOptions &options = {});
Tensor of_numbers(const std::vector<Scalar> &numbers, const TensorOptions &options);
template <class Number> Tensor tensor(const std::vector<Number> &numbers, const TensorOptions &options = {}) {
    return of_numbers({numbers.begin(), numbers.end()}, options);
}
template <class Number> Tensor tensor(std::initializer_list<Number> numbers, const TensorOptions &options = {}) {
    return of_numbers({numbers.begin(), numbers.end()}, options);
}
inline Tensor tensor(const Scalar &number, const TensorOptions &options = {}) { return full({}, number, options); }
inline Tensor scalar_tensor(const Scalar &number, const TensorOptions &options = {}) {
    return empty({}, options).fill_(number);
}

Tensor cat(TensorList tensors, int64_t axis = 0);
Tensor stack(TensorList tensors, int64_t axis = 0);
Tensor where(const Tensor &condition, const Operand &chosen, const Operand &other);
Tensor linear(const Tensor &input, const Tensor &weight, const optional<Tensor> &bias = {});
inline Tensor max(const Tensor &one, const Tensor &other) { return one.maximum(other); }
inline Tensor min(const Tensor &one, const Tensor &other) { return one.minimum(other); }
inline int64_t size(const Tensor &tensor, int64_t axis) { return tensor.size(axis); }
inline int64_t stride(const Tensor &tensor, int64_t axis) { return tensor.stride(axis); }
inline int64_t numel(const Tensor &tensor) { return tensor.numel(); }
inline optional<Device> device_of(const Tensor &tensor) { return tensor.device(); }

// PyTorch's own checks of arguments.
using CheckedFrom = const char *;
struct TensorArg {
    TensorArg(const Tensor &tensor, const char *name, int) : tensor(tensor), name(name) {}
    const Tensor &tensor;
    const char *name;
};
void checkAllSameGPU(CheckedFrom caller, std::initializer_list<TensorArg> arguments);
void checkAllSameType(CheckedFrom caller, std::initializer_list<TensorArg> arguments);
void checkAllContiguous(CheckedFrom caller, std::initializer_list<TensorArg> arguments);

namespace autocast {
inline bool is_enabled() { return false; }
inline bool is_autocast_enabled(DeviceType) { return false; }
}  // namespace autocast

struct NoGradGuard {
    NoGradGuard() {}
};
struct Context {
    void alertNotDeterministic(std::string_view) const {}
};
inline Context globalContext() { return {}; }

}  // namespace at
