"""Writes Python that launches a program's kernels, for the user to edit."""

import keyword

import numpy as np

from porting_kit.compare.elements import NUMBER_TYPES
from porting_kit.source import syntax
from porting_kit.source.parse import Function, Parsed
from porting_kit.source.tokens import Span
from porting_kit.verify.calls import bare_type, is_pointer

_SIDE, _LENGTH = 64, 1024
_VECTOR_ELEMENTS = {"float": "float32", "double": "float64", "int": "int32", "uint": "uint32", "uchar": "uint8"}


def suggest_calls(parsed: Parsed, variable: str) -> str:
    kernels = [function for function in parsed.functions if function.is_kernel and function.body.partner]
    head = "import numpy as np\nrng = np.random.default_rng(0)"
    return "\n\n".join([head, *(_call(kernel, variable) for kernel in kernels)]) if kernels else ""


def _call(kernel: Function, variable: str) -> str:
    body = list(Span(kernel.body, kernel.body.partner or kernel.body))
    square = any(token.text == "threadIdx" and token.next.next.text == "y" for token in body)
    size, shape = (_SIDE, f"{_SIDE}, {_SIDE}") if square else (_LENGTH, f"{_LENGTH}")
    launch = f"({_SIDE // 16}, {_SIDE // 16}), (16, 16)" if square else f"{_LENGTH // 256}, 256"
    if not any(token.text == "blockIdx" for token in body):
        # Several blocks would probably race on the same elements.
        launch = "1, (16, 16)" if square else "1, 256"
    if any(token.text == "__shared__" and "extern" in syntax.statement_around(token).words for token in body):
        launch += ", 256 * 8"

    lines, passed = [], []
    for index, parameter in enumerate(kernel.parameters):
        name = parameter.name.text or f"argument{index}"
        name += "_" * (keyword.iskeyword(name) or name in {"np", "rng", variable})
        bare = "float" if bare_type(parameter.written_type) in kernel.template else bare_type(parameter.type)
        dtype, lanes = (
            (np.dtype(NUMBER_TYPES[bare]).name, "")
            if bare in NUMBER_TYPES
            else (_VECTOR_ELEMENTS.get(bare[:-1]), f", {bare[-1]}")
        )
        if dtype is None:
            lines.append(f"{name} = ...  # {parameter.written_type}: use a structured dtype with the same fields")
        elif not is_pointer(parameter):
            value = (
                f"np.ones({bare[-1]}, np.{dtype})"
                if lanes
                else "2.0"
                if "float" in dtype
                else "True"
                if dtype == "bool"
                else size
            )
            lines.append(f"{name} = {value}")
        else:
            extent = f"({shape}{lanes})" if square or lanes else shape
            lines.append(
                f"{name} = rng.random({extent}, np.{dtype})"
                if "float" in dtype
                else f"{name} = rng.integers(0, 10, {extent}).astype(np.{dtype})"
            )
        passed.append(name)

    types = {token.next.text for token in Span(kernel.start, kernel.at) if token.text in {"typename", "class"}}
    given = [
        "float" if name in types else "16" if square else "256"
        for name in kernel.template
        if name not in kernel.defaulted
    ]
    name = f"{kernel.qualified}<{', '.join(given)}>" if given else kernel.qualified
    return "\n".join([*lines, f'{variable}.kernels["{name}"][{launch}].verify({", ".join(passed)})'])
