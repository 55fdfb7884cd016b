#include "calls.h"

#include "pk/not_covered.h"

namespace pk::solver {
namespace {

// The stand-in uses none of it. It asks for some so that a port which drops its workspace fails, as on a GPU.
long least_workspace(long rows) { return rows + 16; }

blas::Shape shape_of(Matrix a, char triangle) {
    if (std::max({a.rows, a.columns, a.leading}) > INT_MAX) not_covered("a solver", "sizes of more than 31 bits");
    blas::Shape shape = blas::matrix(a.rows, a.columns, a.leading);
    return shape.triangle = triangle, shape;
}

}  // namespace

long workspace_count(long rows, size_t element_bytes) {
    return record::workspace_size(least_workspace(rows), element_bytes);
}

double figure_of_library(double own) { return record::figure_of_library(own); }

Operand read(Matrix a, char triangle) { return blas::input(a.address, a.type, shape_of(a, triangle)); }
Operand written(Matrix a, char triangle) { return blas::output(a.address, a.type, shape_of(a, triangle)); }

Call &Call::with(Workspace workspace, Matrix a) {
    const long least = least_workspace(a.rows);
    is_valid &= workspace.address && (workspace.count == -1 || workspace.count >= least);
    if (is_valid && a.rows >= 0)
        require_on_device(name, workspace.address, least * (workspace.in_bytes ? 1 : blas::size_of(a.type)));
    return room = workspace.address, *this;
}

bool Call::accept(std::initializer_list<Operand *> operands) const {
    const int type = (*operands.begin())->type;
    bool fits = is_valid && info && blas::is_floating(type) && blas::size_of(type) >= 4;
    for (const Operand *operand : operands) fits &= operand->shape.is_valid;
    if (!fits) return note_refusal(name), false;
    for (const Operand *operand : operands) {
        const blas::Shape &shape = operand->shape;
        const long span = shape.rows && shape.columns ? (shape.columns - 1) * shape.step + shape.rows : 0;
        require_on_device(name, operand->address, span * blas::size_of(operand->type));
        note_type(operand->address, blas::name_of(operand->type));
    }
    return require_on_device(name, info, sizeof *info), note_type(info, "int"), true;
}

}  // namespace pk::solver
