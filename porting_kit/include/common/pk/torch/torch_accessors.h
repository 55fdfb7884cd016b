// Subscripts for a tensor's elements, on the host and in kernels.
#pragma once

#include "torch_basics.h"

namespace at {

template <class Type> struct DefaultPtrTraits {
    using PtrType = Type *;
};
#ifdef PK_TORCH_HAS_KEYWORDS  // as in PyTorch, which has it for no other compiler
template <class Type> struct RestrictPtrTraits {
    using PtrType = Type *__restrict__;
};
#endif

template <class Type, size_t rank, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
class TensorAccessor {
public:
    C10_HOST_DEVICE TensorAccessor(Type *data, const Index *sizes, const Index *strides)
        : data_(data), sizes_(sizes), strides_(strides) {}
    C10_HOST_DEVICE Type *data() const { return data_; }
    C10_HOST_DEVICE Index size(Index axis) const { return sizes_[axis]; }
    C10_HOST_DEVICE Index stride(Index axis) const { return strides_[axis]; }
    C10_HOST_DEVICE __attribute__((always_inline)) decltype(auto) operator[](Index index) const {
        if constexpr (rank == 1)
            return data_[strides_[0] * index];
        else
            return TensorAccessor<Type, rank - 1, Traits, Index>(data_ + strides_[0] * index, sizes_ + 1, strides_ + 1);
    }

private:
    Type *data_;
    const Index *sizes_, *strides_;
};

template <class Type, size_t rank, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
class GenericPackedTensorAccessor {
public:
    template <class Given>
    GenericPackedTensorAccessor(Type *data, const Given *sizes, const Given *strides) : data_(data) {
        for (size_t axis = 0; axis < rank; ++axis) sizes_[axis] = sizes[axis], strides_[axis] = strides[axis];
    }
    C10_HOST_DEVICE Type *data() const { return data_; }
    C10_HOST_DEVICE Index size(Index axis) const { return sizes_[axis]; }
    C10_HOST_DEVICE Index stride(Index axis) const { return strides_[axis]; }
    C10_HOST_DEVICE __attribute__((always_inline)) decltype(auto) operator[](Index index) const {
        return TensorAccessor<Type, rank, Traits, Index>(data_, sizes_, strides_)[index];
    }

private:
    Type *data_;
    Index sizes_[rank], strides_[rank];
};

template <class Type, size_t rank, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
using PackedTensorAccessor = GenericPackedTensorAccessor<Type, rank, Traits, Index>;
template <class Type, size_t rank, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor32 = GenericPackedTensorAccessor<Type, rank, Traits, int32_t>;
template <class Type, size_t rank, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor64 = GenericPackedTensorAccessor<Type, rank, Traits, int64_t>;

}  // namespace at
