// What passes between Python and a bound function, and the conversions that pybind11 would make.
#pragma once

#include "torch_tensor.h"

namespace pk_torch {

struct Value {
    enum Kind { none, tensor, number, text, type, list } kind = none;
    at::Tensor as_tensor;
    at::Scalar as_number;
    std::string as_text;
    at::ScalarType as_type = at::kFloat;
    std::vector<Value> items;
    std::string name;  // of the parameter

    const Value &expect(bool fits, const char *wanted) const;
    const Value &item(size_t index, size_t count) const {
        return expect(kind == list && items.size() == count, "a list of another length").items[index];
    }
};
using Callable = std::function<Value(const std::vector<Value> &)>;

template <class Type> struct Is {};
template <class Type> constexpr bool is_number = std::is_arithmetic_v<Type> || c10::is_reduced_floating_point_v<Type>;

// Any other type stops only the function that has it, and not the rest of its module.
template <class Type> Type take(const Value &value, Is<Type>) {
    if constexpr (is_number<Type>) {
        // In place of `x.data_ptr()`, which has no meaning in another process.
        if (std::is_integral_v<Type> && sizeof(Type) == 8 && value.kind == Value::tensor)
            return Type(reinterpret_cast<uintptr_t>(value.as_tensor.data_ptr()));
        value.expect(value.kind == Value::number, "a number");
        return value.expect(!std::is_integral_v<Type> || !value.as_number.isFloatingPoint(), "an integer")
            .as_number.template to<Type>();
    } else {
        AT_ERROR(value.name, " has a type that cannot be passed from Python");
    }
}
inline at::Tensor take(const Value &value, Is<at::Tensor>) {
    return value.expect(value.kind == Value::tensor || value.kind == Value::none, "a tensor").as_tensor;
}
inline at::Scalar take(const Value &value, Is<at::Scalar>) {
    return value.expect(value.kind == Value::number, "a number").as_number;
}
inline at::ScalarType take(const Value &value, Is<at::ScalarType>) {
    return value.expect(value.kind == Value::type, "a dtype").as_type;
}
inline std::string_view take(const Value &value, Is<std::string_view>) {
    return value.expect(value.kind == Value::text, "a string").as_text;
}
inline std::string take(const Value &value, Is<std::string>) {
    return std::string(take(value, Is<std::string_view>()));
}
inline const char *take(const Value &value, Is<const char *>) { return take(value, Is<std::string_view>()).data(); }
template <class Item> std::optional<Item> take(const Value &value, Is<std::optional<Item>>) {
    return value.kind == Value::none ? std::nullopt : std::optional<Item>(take(value, Is<Item>()));
}
template <class Item> std::vector<Item> take(const Value &value, Is<std::vector<Item>>) {
    std::vector<Item> items;
    for (const Value &item : value.expect(value.kind == Value::list, "a list").items)
        items.push_back(take(item, Is<Item>()));
    return items;
}
template <class Item> at::ArrayRef<Item> take(const Value &value, Is<at::ArrayRef<Item>>) {
    return take(value, Is<std::vector<Item>>());
}
template <class Item, size_t count> std::array<Item, count> take(const Value &value, Is<std::array<Item, count>>) {
    std::array<Item, count> items;
    for (size_t index = 0; index < count; ++index) items[index] = take(value.item(index, count), Is<Item>());
    return items;
}
template <class... Items> std::tuple<Items...> take(const Value &value, Is<std::tuple<Items...>>) {
    size_t index = 0;
    return {take(value.item(index++, sizeof...(Items)), Is<Items>())...};
}

template <class Type, class = void> constexpr bool is_tuple = false;
template <class Type> constexpr bool is_tuple<Type, std::void_t<decltype(std::tuple_size<Type>::value)>> = true;
template <class Type> constexpr bool is_vector = false;
template <class Item> constexpr bool is_vector<std::vector<Item>> = true;
template <class Type> constexpr bool is_optional = false;
template <class Item> constexpr bool is_optional<std::optional<Item>> = true;

template <class Type> Value give(const Type &result) {
    Value value;
    if constexpr (std::is_same_v<Type, at::Tensor>) {
        value.kind = result.defined() ? Value::tensor : Value::none, value.as_tensor = result;
    } else if constexpr (is_number<Type>) {
        // As a tensor, a float keeps its own tolerance.
        value = give(at::tensor(result, std::is_same_v<Type, double> ? at::dtype(at::kDouble) : at::TensorOptions()));
    } else if constexpr (is_optional<Type>) {
        if (result) value = give(*result);
    } else if constexpr (is_tuple<Type>) {
        value.kind = Value::list;
        std::apply([&](const auto &...items) { (value.items.push_back(give(items)), ...); }, result);
    } else if constexpr (is_vector<Type>) {
        value.kind = Value::list;
        for (const typename Type::value_type &item : result) value.items.push_back(give(item));
    } else {
        AT_ERROR("the function returns a type that cannot be compared");
    }
    return value;
}

template <class Result, class... Parameters> Callable callable(std::function<Result(Parameters...)> function) {
    return [function](const std::vector<Value> &given) {
        TORCH_CHECK(given.size() == sizeof...(Parameters), "the function takes ", sizeof...(Parameters), " arguments");
        [[maybe_unused]] size_t index = 0;
        std::tuple<std::decay_t<Parameters>...> taken{take(given[index++], Is<std::decay_t<Parameters>>())...};
        const auto call = [&](auto &...arguments) -> Result {
            return function(std::forward<Parameters>(arguments)...);
        };
        if constexpr (std::is_void_v<Result>)
            return std::apply(call, taken), Value();
        else
            return give(std::apply(call, taken));
    };
}

template <class... Parameters> struct Overload {
    template <class Result> static auto of(Result (*function)(Parameters...)) { return function; }
};

// Makes the call that verify/tensor_arguments.py wrote.
int call_from_python();

}  // namespace pk_torch
