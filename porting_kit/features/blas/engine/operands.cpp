// Checks a call's operands, and rounds them at random in a run that asks for it.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "pk/blas_operands.h"
#include "recorder.h"

namespace pk::blas {
namespace {

void require_array(const char *name, const Operand &operand) {
    if (operand.address) require_on_device(name, operand.address, size_of(operand.type));
    note_type(operand.address, name_of(operand.type));
}

double epsilon_of(int type) {
    return type == real_64 ? 0x1p-52 : type == real_32 ? 0x1p-23 : type == real_16 ? 0x1p-10 : 0x1p-7;
}

// Each real number's address. A routine may be given an array that it never reads, so this keeps to the allocation.
template <class Visit> void for_each_part(const Operand &operand, Visit visit) {
    const Shape &shape = operand.shape;
    const size_t size = size_of(operand.type), part = size_of(real_part_of(operand.type));
    const auto place = record::place_of(operand.address);
    const size_t room = operand.kind == Operand::host_result ? size : place ? place->bytes_left : 0;
    for (long column = 0; column < shape.columns; ++column) {
        const long end = shape.triangle == 'U' ? column + 1 : shape.rows, start = column * std::labs(shape.step);
        const size_t stop = std::min((start + end) * size, room / part * part);
        for (size_t at = (start + (shape.triangle == 'L' ? column : 0)) * size; at < stop; at += part)
            visit((char *)operand.address + at, part);
    }
}

// What an operand's elements hold, to be put back.
class Saved {
public:
    explicit Saved(const Operand &operand) : operand_(operand) {
        for_each_part(operand, [&](const char *part, size_t size) { bytes_.append(part, size); });
    }
    void restore() const {
        size_t at = 0;
        for_each_part(operand_, [&](char *part, size_t size) { at += bytes_.copy(part, size, at); });
    }

private:
    Operand operand_;
    std::string bytes_;
};

}  // namespace

// Shapes say which elements are results. Comparing values could not: a result may equal what it overwrites.
class Perturbation {
public:
    Perturbation(std::initializer_list<Operand> operands, RandomRounding &rounding) : rounding_(rounding) {
        std::vector<Operand> inexact;
        for (const Operand &operand : operands) {
            if (!operand.shape.rows || !operand.shape.columns) return;  // the routine computes nothing
            if (!operand.is_exact && is_floating(operand.type)) inexact.push_back(operand);
            terms_ = std::max(terms_, operand.shape.rows * operand.shape.columns);
        }
        for (const Operand &operand : inexact)
            operand.is_written ? outputs_.push_back(operand) : inputs_.push_back(Saved(operand));
        for (const Operand &operand : inexact) perturb(operand);
    }
    ~Perturbation() {
        // An output may lie over an input.
        const std::vector<Saved> results(outputs_.begin(), outputs_.end());
        for (const Saved &input : inputs_) input.restore();
        for (const Saved &result : results) result.restore();
        for (const Operand &output : outputs_) {
            perturb(output);
            // The errors of a long sum's terms average out, and those of its additions do not. Rounding each of these
            // at random, in 64 running sums, moves the result as far as this does.
            if (output.shape.rows * output.shape.columns == 1)
                for (long round = 0; round < terms_ / (3 * 64 * 64); ++round) perturb(output);
        }
    }

private:
    void perturb(const Operand &operand) {
        const int type = real_part_of(operand.type);
        for_each_part(operand, [&](char *part, size_t size) {
            const double value = read(type, part, 0);
            if (!std::isfinite(value)) return;
            write(type, part, 0, rounding_.perturbed(value, epsilon_of(type), part, size));
            if (!std::isfinite(read(type, part, 0))) write(type, part, 0, value);
        });
    }

    RandomRounding &rounding_;
    long terms_ = 0;
    std::vector<Saved> inputs_;
    std::vector<Operand> outputs_;
};

Operand input(const void *address, int type, Shape shape) {
    return {{address, type, shape.step}, Operand::array, shape};
}

Operand output(const void *address, int type, Shape shape) {
    return {{address, type, shape.step}, Operand::array, shape, true};
}

Operand factor(const void *address, int type, int count) {
    return {{address, type}, Operand::scalar, vector(count, 1), false, true};
}

// The only result of several values is a modified rotation, which begins with a flag.
Operand result(void *address, int type, int count) {
    return {{address, type}, Operand::scalar, vector(count, 1), true, count > 1};
}

Operand value_of(const void *address, int type, int count) {
    Operand made{{nullptr, type}, Operand::value, {}, false, true};
    return std::memcpy(made.copy, address, count * size_of(type)), made;
}

Operand Operand::item(long index) const {
    Operand one = *this;
    if (kind == value)
        one.address = copy;
    else if (kind == table)
        one.address = static_cast<const void *const *>(address)[index];
    else if (address)
        one.address = static_cast<const char *>(address) + index * stride * size_of(type);
    return one;
}

bool accept(const char *name, bool host_mode, int count, std::initializer_list<Operand *> operands) {
    bool is_valid = count >= 0;
    for (Operand *operand : operands) {
        is_valid &= operand->shape.is_valid && (operand->kind != Operand::scalar || operand->address);
        if (operand->kind == Operand::scalar && !host_mode) operand->kind = Operand::array;
        if (count <= 0) continue;
        if (operand->kind == Operand::array) require_array(name, *operand);
        if (operand->kind == Operand::table)
            require_on_device(name, operand->address, count * sizeof(void *)), note_type(operand->address, "workspace");
        if (operand->kind != Operand::scalar || !operand->address) continue;
        require_on_host(name, operand->address);
        if (operand->is_written)
            operand->kind = Operand::host_result;
        else
            *operand = value_of(operand->address, operand->type, operand->shape.columns);
    }
    if (!is_valid) note_refusal(name);
    return is_valid;
}

Working::Working(const char *name, std::initializer_list<Operand> operands, RandomRounding &rounding) : name_(name) {
    long elements = 0;
    for (const Operand &operand : operands) elements += operand.shape.rows * operand.shape.columns;
    choose_threads(elements);
    for (const Operand &operand : operands)
        if (operand.kind == Operand::table || operand.stride) require_array(name, operand);
    for (const Operand &operand : operands)
        if (are_uses_noted() && operand.kind != Operand::value && operand.kind != Operand::host_result)
            for_each_part(operand, [&](const char *part, size_t size) { note_use(part, size, operand.is_written); });
    perturbation_ = rounding ? new Perturbation(operands, rounding) : nullptr;
}

Working::~Working() {
    delete perturbation_;
    if (take_objection()) note_refusal(name_);
}

}  // namespace pk::blas
