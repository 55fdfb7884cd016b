// Element types, devices, scalars and a tensor's options.
#pragma once

#include "torch_narrow.h"

// In the order of PyTorch's numbers, which pass over the complex types.
#define PK_TORCH_TYPES(X)   \
    X(uint8_t, Byte, 0)     \
    X(int8_t, Char, 1)      \
    X(int16_t, Short, 2)    \
    X(int32_t, Int, 3)      \
    X(int64_t, Long, 4)     \
    X(::c10::Half, Half, 5) \
    X(float, Float, 6)      \
    X(double, Double, 7)    \
    X(bool, Bool, 11)       \
    X(::c10::BFloat16, BFloat16, 15) X(uint16_t, UInt16, 27) X(uint32_t, UInt32, 28) X(uint64_t, UInt64, 29)

namespace c10 {

#define PK_TORCH_ENUMERATOR(type, name, number) name = number,
enum class ScalarType : int8_t { PK_TORCH_TYPES(PK_TORCH_ENUMERATOR) };

template <class Type> struct CppTypeToScalarType;
namespace impl {
template <ScalarType> struct ScalarTypeToCPPType;
template <ScalarType kind> using ScalarTypeToCPPTypeT = typename ScalarTypeToCPPType<kind>::type;
}  // namespace impl
#define PK_TORCH_TYPE(Type, name, number)                                                                   \
    constexpr ScalarType k##name = ScalarType::name;                                                        \
    template <> struct CppTypeToScalarType<Type> : std::integral_constant<ScalarType, ScalarType::name> {}; \
    template <> struct impl::ScalarTypeToCPPType<ScalarType::name> {                                        \
        using type = Type;                                                                                  \
    };
PK_TORCH_TYPES(PK_TORCH_TYPE)

const char *toString(ScalarType type);
size_t elementSize(ScalarType type);
bool isFloatingType(ScalarType type);
inline std::ostream &operator<<(std::ostream &out, ScalarType type) { return out << toString(type); }

struct TypeMeta {
    ScalarType type;
    ScalarType toScalarType() const { return type; }
    size_t itemsize() const { return elementSize(type); }
    std::string_view name() const { return toString(type); }
    friend bool operator==(TypeMeta one, TypeMeta other) { return one.type == other.type; }
    friend bool operator!=(TypeMeta one, TypeMeta other) { return one.type != other.type; }
    friend bool operator==(TypeMeta one, ScalarType other) { return one.type == other; }
    friend bool operator!=(TypeMeta one, ScalarType other) { return one.type != other; }
    friend bool operator==(ScalarType one, TypeMeta other) { return one == other.type; }
    friend bool operator!=(ScalarType one, TypeMeta other) { return one != other.type; }
    friend std::ostream &operator<<(std::ostream &out, TypeMeta meta) { return out << meta.type; }
};
inline ScalarType typeMetaToScalarType(TypeMeta meta) { return meta.type; }

// ROCm's PyTorch calls its GPUs CUDA devices too.
enum class DeviceType : int8_t { CPU = 0, CUDA = 1, XPU = 12 };
constexpr DeviceType kCPU = DeviceType::CPU, kCUDA = DeviceType::CUDA, kXPU = DeviceType::XPU;
using DeviceIndex = int8_t;

class Device {
public:
    Device(DeviceType type, DeviceIndex index = -1) : type_(type), index_(index) {}
    Device(const std::string &name);
    Device(const char *name) : Device(std::string(name)) {}
    DeviceType type() const { return type_; }
    DeviceIndex index() const { return index_; }
    bool has_index() const { return index_ >= 0; }
    bool is_cpu() const { return type_ == kCPU; }
    bool is_cuda() const { return type_ == kCUDA; }
    bool is_xpu() const { return type_ == kXPU; }
    std::string str() const;
    bool operator==(const Device &other) const { return type_ == other.type_ && index_ == other.index_; }
    bool operator!=(const Device &other) const { return !(*this == other); }

private:
    DeviceType type_;
    DeviceIndex index_;
};
inline std::ostream &operator<<(std::ostream &out, const Device &device) { return out << device.str(); }
inline std::ostream &operator<<(std::ostream &out, DeviceType type) { return out << Device(type); }

// There is one device, so a guard has nothing to do.
struct DeviceGuard {
    explicit DeviceGuard(Device) {}
};
struct OptionalDeviceGuard {
    OptionalDeviceGuard() = default;
    explicit OptionalDeviceGuard(Device) {}
    explicit OptionalDeviceGuard(std::optional<Device>) {}
};

enum class Layout : int8_t { Strided };
constexpr Layout kStrided = Layout::Strided;
enum class MemoryFormat : int8_t { Contiguous, Preserve, ChannelsLast };

// What is not set is left to the call, which may take it from another tensor.
struct TensorOptions {
    std::optional<ScalarType> type;
    std::optional<Device> place;
    std::optional<MemoryFormat> format;
    std::optional<bool> pinned;

    TensorOptions() = default;
    TensorOptions(ScalarType type) : type(type) {}
    TensorOptions(TypeMeta meta) : type(meta.type) {}
    TensorOptions(Device place) : place(place) {}
    TensorOptions(DeviceType place) : place(place) {}
    TensorOptions(const char *place) : place(place) {}
    TensorOptions(MemoryFormat format) : format(format) {}

    TensorOptions dtype(ScalarType other) const { return with(other); }
    TensorOptions dtype(TypeMeta other) const { return with(other); }
    template <class Type> TensorOptions dtype() const { return with(CppTypeToScalarType<Type>::value); }
    TensorOptions device(Device other) const { return with(other); }
    TensorOptions device(DeviceType other, DeviceIndex index) const { return with(Device(other, index)); }
    TensorOptions memory_format(MemoryFormat other) const { return with(other); }
    TensorOptions layout(Layout) const { return *this; }
    TensorOptions requires_grad(bool) const { return *this; }
    TensorOptions pinned_memory(bool is_pinned) const {
        TensorOptions other = *this;
        return other.pinned = is_pinned, other;
    }
    TypeMeta dtype() const { return {type.value_or(kFloat)}; }
    Device device() const { return place.value_or(kCPU); }
    TensorOptions with(const TensorOptions &other) const;
};
inline TensorOptions dtype(ScalarType type) { return type; }
inline TensorOptions dtype(TypeMeta type) { return type; }
template <class Type> TensorOptions dtype() { return TensorOptions().dtype<Type>(); }
inline TensorOptions device(Device place) { return place; }
inline TensorOptions requires_grad(bool = true) { return {}; }
inline TensorOptions CUDA(ScalarType type) { return device(kCUDA).dtype(type); }
inline TensorOptions CPU(ScalarType type) { return device(kCPU).dtype(type); }

class Scalar {
public:
    Scalar() : Scalar(0) {}
    template <class Number, std::enable_if_t<std::is_integral_v<Number>, int> = 0>
    Scalar(Number value) : type_(std::is_same_v<Number, bool> ? kBool : kLong), whole_(value) {}
    template <class Number,
              std::enable_if_t<std::is_floating_point_v<Number> || is_reduced_floating_point_v<Number>, int> = 0>
    Scalar(Number value) : type_(kDouble), real_(value) {}

    template <class Number> Number to() const { return isFloatingPoint() ? Number(real_) : Number(whole_); }
#define PK_TORCH_CONVERSION(Type, name, number) \
    Type to##name() const { return to<Type>(); }
    PK_TORCH_TYPES(PK_TORCH_CONVERSION)
    ScalarType type() const { return type_; }
    bool isFloatingPoint() const { return type_ == kDouble; }

private:
    ScalarType type_;
    int64_t whole_ = 0;
    double real_ = 0;
};

}  // namespace c10

namespace caffe2 {
using c10::TypeMeta;
}
namespace torch {
using Dtype = c10::ScalarType;
constexpr Dtype kUInt8 = c10::kByte, kInt8 = c10::kChar, kInt16 = c10::kShort, kInt32 = c10::kInt, kInt64 = c10::kLong;
constexpr Dtype kFloat16 = c10::kHalf, kFloat32 = c10::kFloat, kFloat64 = c10::kDouble;
constexpr Dtype kU8 = kUInt8, kI8 = kInt8, kI16 = kInt16, kI32 = kInt32, kI64 = kInt64;
constexpr Dtype kF16 = kFloat16, kF32 = kFloat32, kF64 = kFloat64;
}  // namespace torch
