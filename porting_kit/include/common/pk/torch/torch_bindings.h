// PYBIND11_MODULE and TORCH_LIBRARY, which list the functions that Python may call, and autograd's forward pass.
#pragma once

#include <map>

#include "torch_values.h"

namespace pybind11 {
struct arg {
    explicit arg(const char *name) : text(name) {}
    template <class Default> arg &operator=(const Default &value) {
        if constexpr (std::is_arithmetic_v<Default> || std::is_convertible_v<Default, std::string>)
            return text += c10::str('=', value), *this;
        else
            return text += "=object", *this;
    }
    std::string text;
};
}  // namespace pybind11

namespace pk_torch {

// `key` is a dispatch key, or empty. The harness offers a function that no module may bind under "unbound".
class Module {
public:
    using Filler = void (*)(Module &);
    static bool add(Filler filler, const char *space, const char *key);

    template <class Function, class... Extras>
    Module &def(const char *name, Function function, const Extras &...extras) {
        return bind(name, callable(std::function(function)), (std::string() + ... + parameter(extras))), *this;
    }
    template <class Function> Module &impl(const char *name, Function function) { return def(name, function); }
    template <class Function> Module &impl(const char *name, at::DeviceType type, Function function) {
        return is_device(type) ? def(name, function) : *this;
    }
    Module &def(const char *schema) { return bind(schema, nullptr, ""), *this; }
    std::string &doc() { return doc_; }

    // Python code relies on the module's name, and on the schema or the parameters' names and defaults.
    struct Binding {
        Callable function;
        std::string space, signature;
    };
    std::map<std::string, Binding> functions;
    std::string space;

private:
    static std::string parameter(const pybind11::arg &own) { return ',' + own.text; }
    template <class Other> static std::string parameter(const Other &) { return ""; }
    void bind(std::string_view schema, Callable function, const std::string &parameters);
    static bool is_device(at::DeviceType type);
    std::string doc_;
};

}  // namespace pk_torch

#define PK_TORCH_JOINED(one, other) one##other
#define PK_TORCH_NUMBERED(name, number) PK_TORCH_JOINED(name, number)
#define PK_TORCH_MODULE(filler, space, key, variable)                                                  \
    static void filler(::pk_torch::Module &);                                                          \
    static const bool PK_TORCH_NUMBERED(filler, _added) = ::pk_torch::Module::add(filler, space, key); \
    static void filler(::pk_torch::Module &variable)
#define PYBIND11_MODULE(name, variable) PK_TORCH_MODULE(PK_TORCH_NUMBERED(pk_module_, __LINE__), #name, "", variable)
#define TORCH_LIBRARY PYBIND11_MODULE
#define TORCH_LIBRARY_FRAGMENT PYBIND11_MODULE
#define TORCH_LIBRARY_IMPL(name, key, variable) \
    PK_TORCH_MODULE(PK_TORCH_NUMBERED(pk_module_, __LINE__), #name, #key, variable)
#define TORCH_FN(function) function
#define TORCH_SELECTIVE_NAME(name) name
#define TORCH_SELECTIVE_SCHEMA(schema) schema

namespace pybind11 {
using module = pk_torch::Module;
using module_ = pk_torch::Module;
struct none {};
struct gil_scoped_release {
    gil_scoped_release() {}
};
template <class Guard> struct call_guard {};
inline namespace literals {
inline arg operator""_a(const char *name, size_t) { return arg(name); }
}  // namespace literals
}  // namespace pybind11
namespace py = pybind11;

namespace torch {
using Library = pk_torch::Module;
template <class Function> Function wrap_pybind_function(Function function) { return function; }

namespace autograd {
using Variable = at::Tensor;
using variable_list = std::vector<at::Tensor>;
using tensor_list = variable_list;

struct AutogradContext {
    struct Saved : at::Scalar {
        Saved &operator=(const at::Scalar &number) { return Scalar::operator=(number), *this; }
        int64_t toInt() const { return toLong(); }
    };
    std::map<std::string, Saved> saved_data;
    void save_for_backward(variable_list tensors) { saved_ = std::move(tensors); }
    variable_list get_saved_variables() const { return saved_; }
    void mark_non_differentiable(const variable_list &) {}
    void mark_dirty(const variable_list &) {}

private:
    variable_list saved_;
};
template <class Derived> struct Function {
    template <class... Arguments> static auto apply(Arguments &&...arguments) {
        AutogradContext context;
        return Derived::forward(&context, std::forward<Arguments>(arguments)...);
    }
};
}  // namespace autograd
}  // namespace torch
