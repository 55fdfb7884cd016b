// One call from Python. verify/tensor_arguments.py writes its arguments, and tensor_results.py reads of its results.
#include <deque>
#include <fstream>
#include <iostream>

#include "../../include/common/pk/torch/torch_bindings.h"
#include "tensors.h"

namespace pk_torch {
namespace {

bool side_stream = false;

std::vector<std::tuple<Module::Filler, std::string, std::string>> &fillers() {
    static std::vector<std::tuple<Module::Filler, std::string, std::string>> only;
    return only;
}

Module::Binding find(const std::string &name, std::initializer_list<std::string> keys) {
    Module module;
    for (const std::string &wanted : keys)
        for (const auto &[filler, space, key] : fillers())
            if (key == wanted) module.space = space, filler(module);
    return module.functions[name];
}

std::string contents_of(const std::string &file) {
    std::ifstream bytes(file, std::ios::binary);
    return {std::istreambuf_iterator<char>(bytes), {}};
}

class Arguments {
public:
    explicit Arguments(std::istream &words) : words_(words) {
        for (auto count = next<size_t>(); count--;) {
            const auto name = next<std::string>();
            const auto type = ScalarType(next<int>());
            const bool on_host = next<bool>();
            const std::string &bytes = contents_.emplace_back(contents_of(name + ".tensor"));
            const Tensor &whole =
                storages_.emplace_back(at::empty({int64_t(bytes.size() / elementSize(type))},
                                                 at::device(on_host ? at::kCPU : runtime().type).dtype(type)));
            names_.push_back(name);
            if (bytes.empty()) continue;
            describe(*whole.shared_view().storage, type, name);
            // Nothing waits for this, as nothing would for the kernel that made the argument.
            if (on_host)
                std::memcpy(whole.data_ptr(), bytes.data(), bytes.size());
            else
                runtime().copy(whole.data_ptr(), bytes.data(), bytes.size());
        }
    }

    Value value(const std::string &name) {
        Value value;
        const auto kind = next<std::string>();
        value.name = name;
        if (kind == "tensor") {
            const auto tensor_name = next<std::string>();
            const size_t storage = next<size_t>();
            const Extents sizes = extents(), strides = extents();
            value.kind = Value::tensor,
            value.as_tensor = storages_.at(storage).as_strided(sizes, strides, next<int64_t>());
            given_.push_back({value.as_tensor, value.as_tensor.shared_view(), tensor_name});
        } else if (kind == "list") {
            value.kind = Value::list;
            for (auto count = next<size_t>(); count--;) value.items.push_back(this->value(name));
        } else if (kind == "text") {
            value.kind = Value::text;
            for (int64_t byte : extents()) value.as_text += char(byte);
        } else if (kind == "type") {
            value.kind = Value::type, value.as_type = ScalarType(next<int>());
        } else if (kind != "none") {
            const auto text = next<std::string>();
            value.kind = Value::number;
            value.as_number = kind == "real"   ? at::Scalar(std::strtod(text.c_str(), nullptr))
                              : kind == "bool" ? at::Scalar(text == "1")
                                               : at::Scalar(std::stoll(text));
        }
        return value;
    }

    const auto &given() const { return given_; }

    // The caller sees them all afterwards. One that was resized has other memory by now.
    template <class Keep> void show(Keep keep) const {
        for (size_t index = 0; index < storages_.size(); ++index)
            storages_[index].is_cpu() ? keep(storages_[index], names_[index]) : void(storages_[index].cpu());
        for (const auto &[tensor, before, name] : given_)
            if (tensor.shared_view().sizes != before.sizes || tensor.shared_view().storage != before.storage)
                keep(tensor, name + ".resized");
    }

private:
    template <class Type> Type next() {
        Type word;
        return words_ >> word, word;
    }
    Extents extents() {
        Extents all(next<size_t>());
        for (int64_t &extent : all) extent = next<int64_t>();
        return all;
    }

    std::istream &words_;
    std::deque<std::string> contents_;
    std::vector<Tensor> storages_;
    std::vector<std::string> names_;
    std::vector<std::tuple<Tensor, View, std::string>> given_;  // each with its view as it was passed
};

// Each becomes a buffer of its own, in row-major order, which is copied to the host.
class Results {
public:
    void add(const Value &value, const std::string &name) {
        if (value.kind == Value::tensor) return note_memory(value.as_tensor, name), keep(value.as_tensor, name);
        shapes << name << (value.kind == Value::list ? " list\n" : " none\n");
        for (size_t index = 0; index < value.items.size(); ++index) add(value.items[index], c10::str(name, '_', index));
    }

    // A caller can tell strides, and which tensors share memory. An axis of one element has any stride.
    void note_memory(const Tensor &tensor, const std::string &name) {
        if (!tensor.defined() || !tensor.numel()) return;
        const View &view = tensor.shared_view();
        shapes << name << " strides";
        for (size_t axis = 0; axis < view.sizes.size(); ++axis)
            if (view.sizes[axis] > 1) shapes << ' ' << view.strides[axis];
        const auto &[owner, offset] = owners_.try_emplace(view.storage.get(), name, view.offset).first->second;
        shapes << " in " << owner << " at " << view.offset - offset << '\n';
    }

    void keep(const Tensor &tensor, const std::string &name) {
        shapes << name << ' ' << tensor.scalar_type() << (tensor.is_cpu() ? " cpu" : " gpu");
        for (int64_t size : tensor.sizes()) shapes << ' ' << size;
        shapes << '\n';
        const Tensor &copy =
            kept_.emplace_back(at::empty(tensor.sizes(), at::device(runtime().type).dtype(tensor.dtype())));
        describe(*copy.shared_view().storage, copy.scalar_type(), name);
        // A copy from the host would count as an input, and a probe would replace it.
        tensor.is_cpu() ? write(copy, read(tensor)) : void(copy.copy_(tensor));
        copy.cpu();
    }

    std::ofstream shapes{"returned.txt"};

private:
    std::vector<Tensor> kept_;
    std::map<const Storage *, std::pair<std::string, int64_t>> owners_;  // the first tensor in each, and its offset
};

}  // namespace

bool is_on_side_stream() { return side_stream; }

const Value &Value::expect(bool fits, const char *wanted) const {
    REQUIRE(fits, name, " must be ", wanted);
    return *this;
}

bool Module::add(Filler filler, const char *space, const char *key) {
    return fillers().emplace_back(filler, space, key), true;
}
bool Module::is_device(at::DeviceType type) { return type == runtime().type; }

// Of "space::name(Tensor x) -> Tensor", the name.
void Module::bind(std::string_view schema, Callable function, const std::string &parameters) {
    const std::string_view name = schema.substr(0, schema.find('('));
    Binding &binding = functions[std::string(name.substr(name.rfind(':') + 1))];
    if (function) binding.function = std::move(function), binding.space = space;
    for (char letter : std::string(schema.substr(name.size())) + parameters)
        if (!std::isspace(letter)) binding.signature += letter;
}

int call_from_python() try {
    std::ifstream words("call");
    std::string name;
    words >> name >> side_stream;
    const std::string device = runtime().type == at::kXPU ? "XPU" : "CUDA";
    // A kernel for the device takes the place of one for all.
    const Module::Binding bound = find(name, {"", "CompositeImplicitAutograd", "CompositeExplicitAutograd", device});
    const Callable function = bound.function ? bound.function : find(name, {"unbound"}).function;
    REQUIRE(function, "nothing is bound as ", name, " for ", device);

    Arguments arguments(words);
    std::vector<Value> given;
    for (std::string parameter; words >> parameter;) given.push_back(arguments.value(parameter));
    const Value returned = function(given);

    Results results;
    results.shapes << name << (bound.function ? " bound " : " unbound ") << bound.space << bound.signature << '\n';
    for (const auto &[tensor, before, name] : arguments.given()) results.note_memory(tensor, name);
    results.add(returned, "return_value");
    arguments.show([&](const Tensor &tensor, const std::string &name) { results.keep(tensor, name); });
    return 0;
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}

}  // namespace pk_torch
