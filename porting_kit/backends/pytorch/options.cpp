// Element types, devices, and PyTorch's own checks of them.
#include "tensors.h"

namespace c10 {

const char *toString(ScalarType type) {
#define NAME(Type, name, number) \
    case ScalarType::name: return #name;
    switch (type) { PK_TORCH_TYPES(NAME) }
    return "Undefined";
}

bool isFloatingType(ScalarType type) { return type == kHalf || type == kBFloat16 || type == kFloat || type == kDouble; }

Device::Device(const std::string &name) {
    const size_t colon = name.find(':');
    const std::string kind = name.substr(0, colon);
    REQUIRE(kind == "cpu" || kind == "cuda" || kind == "xpu", "there is no device called ", name);
    type_ = kind == "cpu" ? kCPU : kind == "cuda" ? kCUDA : kXPU;
    index_ = colon == name.npos ? -1 : std::stoi(name.substr(colon + 1));
}

std::string Device::str() const {
    return (is_cpu() ? "cpu" : is_cuda() ? "cuda" : "xpu") + (has_index() ? ":" + std::to_string(index_) : "");
}

TensorOptions TensorOptions::with(const TensorOptions &other) const {
    TensorOptions merged = other;
    if (!merged.type) merged.type = type;
    if (!merged.place) merged.place = place;
    if (!merged.format) merged.format = format;
    if (!merged.pinned) merged.pinned = pinned;
    return merged;
}

}  // namespace c10

namespace at {

void checkAllSameGPU(CheckedFrom caller, std::initializer_list<TensorArg> arguments) {
    for (const TensorArg &given : arguments)
        REQUIRE(!given.tensor.is_cpu(), caller, ": ", given.name, " is on the CPU");
}

void checkAllSameType(CheckedFrom caller, std::initializer_list<TensorArg> arguments) {
    for (const TensorArg &given : arguments)
        REQUIRE(given.tensor.type() == arguments.begin()->tensor.type(), caller, ": ", given.name, " has another type");
}

void checkAllContiguous(CheckedFrom caller, std::initializer_list<TensorArg> arguments) {
    for (const TensorArg &given : arguments)
        REQUIRE(given.tensor.is_contiguous(), caller, ": ", given.name, " is not contiguous");
}

}  // namespace at

bool torch::cuda::is_available() { return pk_torch::runtime().type == at::kCUDA; }

void torch::cuda::synchronize(int64_t) {
    REQUIRE(is_available(), "this PyTorch has no CUDA");
    pk_torch::runtime().wait_for_device();
}
