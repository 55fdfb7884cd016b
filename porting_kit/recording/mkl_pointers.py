"""Finds the arrays among the arguments of a call into oneMKL. A CPU takes any memory for those, and a GPU only USM."""

import re

_OF_ARRAYS = re.compile(r"oneapi::mkl::(?:blas::\w+_major|lapack|dft)::(\w+)")
_NUMBERS = {"sycl::_V1::detail::half_impl::half": "_Float16", "sycl::_V1::ext::oneapi::bfloat16": "short"}
_PLAIN = re.compile(r"(?:(?:un)?signed )?(?:char|short|int|long)|float|double|bool")
_ENUM = re.compile(r"oneapi::mkl::(?:\w+::)?\w+")


def check(symbol: str, signature: str) -> str:
    """A function with parameters that are passed as the symbol's are, or nothing. `signature` is the demangled one."""
    found, parameters = _OF_ARRAYS.search(signature), _parameters(signature)
    # A batch in groups has its sizes in arrays on the host.
    if not found or "_batch" in found[1] or "sycl::_V1::event" not in parameters[-1]:
        return ""
    types = [*map(_passed_as, parameters)]
    arrays = [f"p{index}" for index, own in enumerate(parameters) if own.endswith("*")]
    if None in types or not arrays:
        return ""
    listed = ", ".join(f"{own} p{index}" for index, own in enumerate(types))
    return f'void check_{symbol}(void *event, {listed}) {{ check_arrays("{found[1]}", {", ".join(arrays)}); }}'


def _parameters(signature: str) -> list[str]:
    parameters, depth = [""], 0
    for character in reversed(signature[:-1]):
        depth += (character in ">)") - (character in "<(")
        if depth < 0:
            break
        if character == "," and not depth:
            parameters.append("")
        else:
            parameters[-1] = character + parameters[-1]
    return [own.strip() for own in reversed(parameters)]


def _passed_as(kind: str) -> str | None:
    if kind.endswith(("*", "&")):
        return "void *"
    if template := re.fullmatch(r"(?:std::(complex)|oneapi::mkl::value_or_pointer)<(.+?) ?>", kind):
        inner = _passed_as(template[2])
        return inner and (f"Pair<{inner}, {inner}>" if template[1] else f"Pair<{inner}, void *>")
    if kind in _NUMBERS or _PLAIN.fullmatch(kind):
        return _NUMBERS.get(kind, kind)
    return "char" if _ENUM.fullmatch(kind) else None
