// c10's macros, errors and small containers.
#pragma once

#if defined(SYCL_LANGUAGE_VERSION)
#include <sycl/sycl.hpp>
#define PK_TORCH_HAS_DEVICE
#elif defined(__HIPCC__)
#include <hip/hip_runtime.h>
#define PK_TORCH_HAS_DEVICE
#define PK_TORCH_HAS_KEYWORDS
#elif defined(__CUDACC__)
#define PK_TORCH_HAS_DEVICE
#define PK_TORCH_HAS_KEYWORDS
#endif

#include <array>
#include <cstdint>
#include <cstring>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#ifdef PK_TORCH_HAS_KEYWORDS
#define C10_HOST_DEVICE __host__ __device__
#define C10_DEVICE __device__
#define C10_HOST __host__
#define C10_LAUNCH_BOUNDS_0 __launch_bounds__(256)
#define C10_LAUNCH_BOUNDS_1(threads) __launch_bounds__(threads)
#define C10_LAUNCH_BOUNDS_2(threads, blocks) __launch_bounds__(threads, blocks)
#else
#define C10_HOST_DEVICE
#define C10_DEVICE
#define C10_HOST
#endif
#ifdef __HIPCC__
#define C10_WARP_SIZE warpSize
#else
#define C10_WARP_SIZE 32
#endif
#define C10_ALWAYS_INLINE inline __attribute__((always_inline))
#define C10_RESTRICT __restrict
#define C10_UNUSED __attribute__((unused))
#define C10_LIKELY(condition) (condition)
#define C10_UNLIKELY(condition) (condition)
#define TORCH_API
#define CUDA_KERNEL_ASSERT(condition) assert(condition)
#define SYCL_KERNEL_ASSERT(condition) assert(condition)

#define PK_TORCH_FAIL(what, ...) ::pk_torch::fail(__FILE__, __LINE__, what, ::c10::str(__VA_ARGS__))
#define TORCH_CHECK(condition, ...)                         \
    if (!(condition)) {                                     \
        PK_TORCH_FAIL("expected " #condition, __VA_ARGS__); \
    }
#define TORCH_CHECK_VALUE TORCH_CHECK
#define TORCH_CHECK_TYPE TORCH_CHECK
#define TORCH_CHECK_INDEX TORCH_CHECK
#define TORCH_CHECK_NOT_IMPLEMENTED TORCH_CHECK
#define TORCH_CHECK_EQ(one, other) TORCH_CHECK((one) == (other))
#define TORCH_CHECK_NE(one, other) TORCH_CHECK((one) != (other))
#define TORCH_CHECK_LE(one, other) TORCH_CHECK((one) <= (other))
#define TORCH_CHECK_LT(one, other) TORCH_CHECK((one) < (other))
#define TORCH_CHECK_GE(one, other) TORCH_CHECK((one) >= (other))
#define TORCH_CHECK_GT(one, other) TORCH_CHECK((one) > (other))
#define TORCH_INTERNAL_ASSERT TORCH_CHECK
#define AT_ASSERT(...)           \
    do {                         \
        TORCH_CHECK(__VA_ARGS__) \
    } while (false)
#define AT_ASSERTM AT_ASSERT
#define AT_ERROR(...) PK_TORCH_FAIL("", __VA_ARGS__)
#define TORCH_WARN(...) void(::c10::str(__VA_ARGS__))
#define TORCH_WARN_ONCE TORCH_WARN

namespace pk_torch {
[[noreturn]] void fail(const char *file, int line, const char *what, const std::string &message);
}

namespace c10 {

using std::make_optional;
using std::nullopt;
using std::optional;
using std::string_view;

struct Error : std::runtime_error {
    using runtime_error::runtime_error;
};

template <class... Parts> std::string str(const Parts &...parts) {
    std::ostringstream text;
    (void)(text << ... << parts);
    return text.str();
}

// Unlike PyTorch's, it keeps a copy.
template <class Item> class ArrayRef {
public:
    using value_type = Item;

    ArrayRef() = default;
    ArrayRef(const Item &item) : items_{item} {}
    ArrayRef(std::initializer_list<Item> items) : items_(items) {}
    ArrayRef(const std::vector<Item> &items) : items_(items) {}
    ArrayRef(const Item *first, size_t count) : items_(first, first + count) {}
    template <size_t count> ArrayRef(const Item (&items)[count]) : ArrayRef(items, count) {}
    template <size_t count> ArrayRef(const std::array<Item, count> &items) : ArrayRef(items.data(), count) {}

    const Item *data() const { return items_.data(); }
    const Item *begin() const { return data(); }
    const Item *end() const { return data() + size(); }
    size_t size() const { return items_.size(); }
    bool empty() const { return items_.empty(); }
    const Item &operator[](size_t index) const { return at(index); }
    const Item &at(size_t index) const { return items_.at(index); }
    const Item &front() const { return at(0); }
    const Item &back() const { return at(size() - 1); }
    ArrayRef slice(size_t first) const { return slice(first, size() - first); }
    ArrayRef slice(size_t first, size_t count) const { return ArrayRef(data() + first, count); }
    std::vector<Item> vec() const { return items_; }
    bool equals(const ArrayRef &other) const { return items_ == other.items_; }
    friend bool operator==(const ArrayRef &one, const ArrayRef &other) { return one.equals(other); }
    friend bool operator!=(const ArrayRef &one, const ArrayRef &other) { return !one.equals(other); }
    friend std::ostream &operator<<(std::ostream &out, const ArrayRef &list) {
        out << '[';
        for (size_t index = 0; index < list.size(); ++index) out << (index ? ", " : "") << list[index];
        return out << ']';
    }

private:
    std::vector<Item> items_;
};
using IntArrayRef = ArrayRef<int64_t>;
using IntList = IntArrayRef;

template <class Integer> std::vector<Integer> irange(std::common_type_t<Integer> first, Integer end) {
    std::vector<Integer> numbers;
    while (first < end) numbers.push_back(first++);
    return numbers;
}
template <class Integer> std::vector<Integer> irange(Integer end) { return irange<Integer>(0, end); }

}  // namespace c10

namespace at {
using namespace c10;
template <class Integer> C10_HOST_DEVICE Integer ceil_div(Integer one, Integer other) {
    return (one + other - 1) / other;
}
}  // namespace at
namespace torch {
using namespace at;
}
