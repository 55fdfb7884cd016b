// A tensor's memory, and the copies into and out of it.
#include <algorithm>
#include <random>

#include "recorder.h"
#include "tensors.h"

namespace pk_torch {
namespace {

template <class Visit> auto with_type(ScalarType type, Visit visit) {
#define CASE(Type, name, number) \
    case ScalarType::name: return visit(Type());
    switch (type) { PK_TORCH_TYPES(CASE) }
    std::abort();
}

template <class Type> Type converted(Number value) {
    if constexpr (std::is_same_v<Type, bool> || !std::is_integral_v<Type>)
        return Type(value);
    else if (std::is_same_v<Type, uint64_t> && value >= 0 && value < 0x1p64L)
        return Type(value);
    else  // integers wrap
        return Type(std::fabs(value) < 0x1p63L ? int64_t(value) : std::numeric_limits<int64_t>::min());
}

// Each element's offset from the first.
Extents offsets(const View &view) {
    Extents all{0};
    for (size_t axis = 0; axis < view.sizes.size(); ++axis) {
        Extents longer;
        longer.reserve(all.size() * view.sizes[axis]);
        for (int64_t start : all)
            for (int64_t index = 0; index < view.sizes[axis]; ++index)
                longer.push_back(start + index * view.strides[axis]);
        all = std::move(longer);
    }
    return all;
}

// A tensor's bytes, where the host can reach them.
class Mirror {
public:
    Mirror(const Tensor &tensor, bool is_read) : start_(tensor.data_ptr()), on_device_(!tensor.is_cpu()) {
        const View &view = tensor.shared_view();
        if (on_device_) bytes_.resize(span_of(view.sizes, view.strides) * tensor.element_size());
        if (is_read) copy(bytes_.data(), start_);
    }
    void *data() { return on_device_ ? bytes_.data() : start_; }
    void write_back() { copy(start_, bytes_.data()); }

private:
    void copy(void *to, const void *from) {
        if (bytes_.empty()) return;
        runtime().wait();
        const pk::record::Unrecorded quietly(start_);
        runtime().copy(to, from, bytes_.size()), runtime().wait();
    }
    void *start_;
    bool on_device_;
    std::vector<char> bytes_;
};

// As compare/elements.py calls it.
const char *element_name(ScalarType type) {
    switch (type) {
        case at::kByte: return "unsigned char";
        case at::kChar: return "signed char";
        case at::kShort: return "short";
        case at::kInt: return "int";
        case at::kLong: return "long";
        case at::kUInt16: return "unsigned short";
        case at::kUInt32: return "unsigned int";
        case at::kUInt64: return "unsigned long";
        case at::kHalf: return "__half";
        case at::kBFloat16: return "__nv_bfloat16";
        case at::kFloat: return "float";
        case at::kDouble: return "double";
        default: return "bool";
    }
}

}  // namespace

void fail(const char *file, int line, const char *what, const std::string &message) {
    throw c10::Error(c10::str(file, ':', line, ": ", message.empty() ? what : message));
}

uint16_t half_bits(float value) {
    const uint16_t sign = std::signbit(value) << 15;
    if (std::isnan(value)) return sign | 0x7E00;
    if (std::fabs(value) >= 65520) return sign | 0x7C00;
    // A significand that rounds up to 2 carries into the exponent.
    const int exponent = std::max(value == 0 ? -14 : std::ilogb(value), -14);
    return sign | (((exponent + 14) << 10) + int(std::nearbyint(std::ldexp(std::fabs(value), 10 - exponent))));
}

float half_value(uint16_t bits) {
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    const float finite = std::ldexp(fraction + (exponent ? 1024 : 0), std::max(exponent, 1) - 25);
    return std::copysign(exponent < 31 ? finite : fraction ? NAN : INFINITY, bits >> 15 ? -1 : 1);
}

Storage::Storage(size_t bytes, ScalarType type, bool on_device, bool is_pinned)
    : bytes(bytes), on_device(on_device), is_pinned(is_pinned), is_own(bytes) {
    if (!bytes) return;
    data = static_cast<char *>(on_device || is_pinned ? runtime().allocate(bytes, is_pinned) : std::malloc(bytes));
    REQUIRE(data, "there is no room for a tensor of ", bytes, " bytes");
    describe(*this, type);
}

Storage::~Storage() {
    if (is_own) on_device || is_pinned ? runtime().release(data, is_pinned) : std::free(data);
}

void describe(const Storage &storage, ScalarType type, const std::string &name) {
    if (const auto place = pk::record::recording() ? pk::record::place_of(storage.data) : std::nullopt)
        pk::record::Entry("tensor")
            .number("allocation", place->allocation)
            .text("type", element_name(type))
            .text("name", name);
}

Numbers read(const Tensor &tensor) {
    Mirror mirror(tensor, true);
    Numbers values;
    with_type(tensor.scalar_type(), [&](auto zero) {
        // A bool that was never set may be any byte.
        using Type = std::conditional_t<std::is_same_v<decltype(zero), bool>, uint8_t, decltype(zero)>;
        for (int64_t offset : offsets(tensor.shared_view()))
            values.push_back(static_cast<Type *>(mirror.data())[offset]);
    });
    return values;
}

void write(const Tensor &tensor, const Numbers &values) {
    const View &view = tensor.shared_view();
    Mirror mirror(tensor, span_of(view.sizes, view.strides) != tensor.numel());
    with_type(view.type, [&](auto zero) {
        auto value = values.begin();
        for (int64_t offset : offsets(view))
            static_cast<decltype(zero) *>(mirror.data())[offset] = converted<decltype(zero)>(*value++);
    });
    mirror.write_back();
}

Tensor made_of(const Numbers &values, const Extents &sizes, const at::TensorOptions &options) {
    const Tensor result = at::empty(sizes, options);
    return write(result, values), result;
}

Number value_of(const at::Scalar &scalar) {
    return scalar.isFloatingPoint() ? Number(scalar.toDouble()) : scalar.toLong();
}

Number with_noise(Number value, Number magnitude, ScalarType type) {
    const int seed = pk::record::conditions().rounding;
    if (!seed || !at::isFloatingType(type) || !std::isfinite(magnitude)) return value;
    static std::mt19937 random(seed);
    return value +
           magnitude * (type == at::kDouble ? 0x1p-52L : 0x1p-23L) * std::uniform_real_distribution<>(-3, 3)(random);
}

}  // namespace pk_torch

size_t c10::elementSize(ScalarType type) {
    return pk_torch::with_type(type, [](auto zero) { return sizeof zero; });
}

namespace at {

using namespace pk_torch;

Tensor Tensor::copy_(const Tensor &source, bool non_blocking) const {
    Tensor given = source.expand(sizes());
    // PyTorch converts on the device, and then copies.
    if (non_blocking && is_cpu() && !given.is_cpu()) given = given.to(scalar_type()).contiguous();
    // Only such a copy lets the checker follow what is unset, and the recorder see what the host gives and gets.
    const bool is_plain = given.scalar_type() == scalar_type() && is_contiguous() && given.is_contiguous();
    if (!numel()) return *this;
    if (is_plain && !(is_cpu() && given.is_cpu())) {
        runtime().copy(data_ptr(), given.data_ptr(), nbytes());
        const Storage &hosts = *(is_cpu() ? *this : given).shared_view().storage;
        if (!hosts.on_device && !(non_blocking && hosts.is_pinned)) runtime().wait();
    } else {
        write(*this, read(given));
    }
    return *this;
}

Tensor Tensor::fill_(const Operand &value) const {
    const Number number = value_of(value.tensor.item());
    if (number == 0 && !std::signbit(number) && !is_cpu() && is_contiguous() && numel())
        runtime().fill(data_ptr(), 0, nbytes());
    else
        write(*this, Numbers(numel(), number));
    return *this;
}

Scalar Tensor::item() const {
    REQUIRE(numel() == 1, "a tensor with ", numel(), " elements cannot be converted to a scalar");
    const Number value = read(*this)[0];
    return is_floating_point()      ? Scalar(double(value))
           : scalar_type() == kBool ? Scalar(value != 0)
                                    : Scalar(int64_t(value));
}

}  // namespace at
