// How the stand-in for PyTorch keeps tensors, and brings their values to the host and back.
#pragma once

#include <cmath>

#include "../../include/common/pk/torch/torch_device.h"
#include "../../include/common/pk/torch/torch_tensor.h"

// For what PyTorch itself would refuse. The user's own checks name their line.
#define REQUIRE(condition, ...) \
    if (!(condition)) throw c10::Error(c10::str(__VA_ARGS__))

namespace pk_torch {

using at::ScalarType;
using at::Tensor;
using Extents = std::vector<int64_t>;
using Number = long double;  // holds every element type exactly
using Numbers = std::vector<Number>;

struct Storage {
    Storage(size_t bytes, ScalarType type, bool on_device, bool is_pinned);
    Storage(void *borrowed, bool on_device) : data(static_cast<char *>(borrowed)), on_device(on_device) {}
    Storage(const Storage &) = delete;
    ~Storage();

    char *data = nullptr;
    size_t bytes = -1;
    bool on_device, is_pinned = false, is_own = false;
};

struct View {
    std::shared_ptr<Storage> storage;
    Extents sizes, strides;
    int64_t offset;
    ScalarType type;
};

// Tells the recorder what the buffer is. One with a name is an argument or a result.
void describe(const Storage &storage, ScalarType type, const std::string &name = "");

int64_t axis_of(int64_t axis, int64_t rank);
int64_t count_of(const Extents &sizes);
Extents dense_strides(const Extents &sizes, at::MemoryFormat format = at::MemoryFormat::Contiguous);
Extents broadcast(const Extents &one, const Extents &other);
int64_t span_of(const Extents &sizes, const Extents &strides);  // in elements, from the first to the last

// In row-major order. These copies stand for a kernel's reads and writes, so they are not recorded.
Numbers read(const Tensor &tensor);
void write(const Tensor &tensor, const Numbers &values);
Tensor made_of(const Numbers &values, const Extents &sizes, const at::TensorOptions &options);

Number value_of(const at::Scalar &scalar);
// In a run that measures rounding noise, as far off as a GPU's own order of summing may leave it.
Number with_noise(Number value, Number magnitude, ScalarType type);

}  // namespace pk_torch
