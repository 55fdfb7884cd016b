"""One call of a kernel from Python: choosing the kernel, and what the harness is given."""

import operator
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from porting_kit.backends.base import Invocation, LoneKernel
from porting_kit.compare.answers import Answer, WrongType, cast
from porting_kit.compare.elements import NUMBER_TYPES
from porting_kit.errors import InputError
from porting_kit.recording.layout import SIGNATURE_KERNEL, DeviceCode
from porting_kit.source.files import Sources
from porting_kit.source.parse import Function, Parameter
from porting_kit.verify import arguments, harness
from porting_kit.verify.watched_arrays import Stores

Shape = int | Sequence[int]

_C_TYPES = {np.dtype(code): name for name, code in NUMBER_TYPES.items()}
_DECORATION = re.compile(r"\b(?:const|volatile|__restrict)\b|[*\s]+$|\*|\[\d*\]")


def signature(function: Function) -> str:
    template = f"<{', '.join(function.template)}>" if function.template else ""
    listed = (
        f"{parameter.written_type}{'' if parameter.written_type.endswith('*') else ' '}{parameter.name.text}".strip()
        for parameter in function.parameters
    )
    return f"{function.qualified}{template}({', '.join(listed)})"


def signature_types(code: DeviceCode) -> tuple[str, ...]:
    """Of the parameters, as the harness has shown them. A host function's last one points to its result."""
    return next(types for name, types in code.kernels.items() if SIGNATURE_KERNEL in name)


def check_oracle(expected: object) -> None:
    if expected is not None and not callable(expected):
        raise InputError("expected must be a function of the same arguments, such as lambda x, y: x + y")


def bare_type(written: str) -> str:
    return _DECORATION.sub("", written).strip()


def is_pointer(parameter: Parameter) -> bool:
    return "*" in parameter.type or parameter.type.endswith("]")


def extent(shape: Shape, what: str) -> tuple[int, int, int]:
    try:
        sizes = [operator.index(size) for size in (shape if isinstance(shape, Sequence) else [shape])]
    except TypeError:
        sizes = []
    if not 1 <= len(sizes) <= 3 or not all(0 < size < 1 << 32 for size in sizes):
        raise InputError(f"the {what} must be one to three whole numbers above 0, not {shape!r}")
    x, y, z = [*sizes, 1, 1][:3]
    return x, y, z


@dataclass(frozen=True)
class KernelCall:
    """`template_arguments` is what the user gave between angle brackets, if anything."""

    function: Function
    overloaded: bool
    template_arguments: str | None
    launch: tuple[int, ...]
    values: tuple[Any, ...]

    @staticmethod
    def choose(
        functions: Sequence[Function], template_arguments: str | None, launch: tuple[int, ...], given: Sequence[object]
    ) -> "KernelCall":
        values = tuple(map(arguments.as_host_value, given))
        fitting = [function for function in functions if len(function.parameters) == len(values)]
        if not fitting:
            counts = " or ".join(str(count) for count in sorted({len(function.parameters) for function in functions}))
            shown = "".join(f"\n    {signature(function)}" for function in functions)
            raise InputError(f"{functions[0].name} takes {counts} arguments, and was given {len(values)}:{shown}")

        def matches(function: Function) -> int:
            pairs = zip(function.parameters, values, strict=True)
            return sum(
                np.dtype(NUMBER_TYPES.get(bare_type(parameter.type), "O")) == np.asarray(value).dtype
                for parameter, value in pairs
                if arguments.is_array(value)
            )

        return KernelCall(max(fitting, key=matches), len(functions) > 1, template_arguments, launch, values)

    @property
    def names(self) -> list[str]:
        return [parameter.name.text or f"argument{index}" for index, parameter in enumerate(self.function.parameters)]

    @property
    def arrays(self) -> dict[int, int]:
        """From each array argument to the first that is the same array."""
        found: dict[int, int] = {}
        for index, value in enumerate(self.values):
            if arguments.is_array(value) and is_pointer(self.function.parameters[index]):
                found[index] = next((first for first in found if np.shares_memory(self.values[first], value)), index)
                if self.values[found[index]].__array_interface__ != value.__array_interface__:
                    raise self._error(index, f"overlaps {self.names[found[index]]} without being the same array")
        return found

    @property
    def expression(self) -> str:
        return self.function.qualified + (
            f"<{self.template_arguments or self._deduce()}>" if self.function.template else ""
        )

    def alone(self, sources: Sources) -> LoneKernel | None:
        """An overloaded name is not enough to find a kernel by, and PyTorch's headers need a host compiler."""
        return (
            None
            if self.overloaded or sources.uses_pytorch
            else LoneKernel(sources, self.expression, tuple(self.names), self.arrays)
        )

    def statements(self) -> list[str]:
        kernel = f"::{self.expression}"
        if self.overloaded and not self.function.template:
            types = ", ".join(parameter.type for parameter in self.function.parameters)
            kernel = f"pk_harness::Overload<{types}>::of({kernel})"
        return harness.call(kernel, self.names, self.arrays)

    def invocation(self, code: DeviceCode, timeout: float) -> Invocation:
        types = signature_types(code)[: len(self.values)]
        files = {"launch": np.array(self.launch, np.uint32).tobytes()}
        for index, (value, type_key) in enumerate(zip(self.values, types, strict=True)):
            try:
                files[str(index)] = arguments.encode(value, code, type_key)
            except arguments.Mismatch as mismatch:
                raise self._error(index, str(mismatch)) from None
        return Invocation(timeout=timeout, files=files)

    def answers_of(self, function: Callable[..., Any]) -> dict[str, Answer]:
        arrays = self.arrays
        copies = {first: Stores(np.array(self.values[first])) for first in sorted(set(arrays.values()))}
        watched = {first: copy.watched() for first, copy in copies.items()}
        try:
            answer = function(
                *(watched[arrays[index]] if index in arrays else value for index, value in enumerate(self.values))
            )
        except WrongType as error:
            raise InputError(f"the function assigned something that {error}") from None
        stores = {self.names[index]: copy for index, copy in copies.items()}
        results = {name: Answer(copy.array.ravel()) for name, copy in stores.items()}
        if answer is not None and not isinstance(answer, Mapping):
            writable = [
                self.names[index] for index in copies if not self.function.parameters[index].type.startswith("const ")
            ]
            if len(writable) != 1:
                raise InputError(
                    f"the function returned one array, but the kernel can write {len(writable)}. Return a dict by name"
                )
            answer = {writable[0]: answer}
        for name, value in (answer or {}).items():
            if name not in stores or np.size(value) != stores[name].array.size:
                sizes = ", ".join(f"{known} has {copy.array.size} elements" for known, copy in stores.items())
                raise InputError(f"the function returned {np.size(value)} elements for {name!r}, but {sizes}")
            try:
                results[name] = cast(value, stores[name].array.dtype)
            except WrongType as error:
                raise InputError(f"the function's answer for {name!r} {error}") from None
        return {
            name: replace(result, rounded=result.rounded or stores[name].rounded, lost_store=stores[name].lost)
            for name, result in results.items()
        }

    def _deduce(self) -> str:
        deduced = []
        for name in self.function.template:
            bound = [
                value
                for parameter, value in zip(self.function.parameters, self.values, strict=True)
                if bare_type(parameter.written_type) == name
            ]
            # An array decides ahead of a plain number.
            dtypes = [
                np.asarray(value).dtype for value in sorted(bound, key=lambda value: not arguments.is_array(value))
            ]
            if not dtypes or dtypes[0] not in _C_TYPES:
                break
            deduced.append(_C_TYPES[dtypes[0]])
        missing = self.function.template[len(deduced) :]
        if missing and not self.function.defaulted.issuperset(missing):
            example = ", ".join([*deduced, *missing])
            raise InputError(
                f"the arguments do not say what {missing[0]} is. Give the template arguments in the name, "
                f'as in kernels["{self.function.name}<{example}>"]:\n    {signature(self.function)}'
            )
        return ", ".join(deduced)

    def _error(self, index: int, problem: str) -> InputError:
        return InputError(f"argument {index + 1}, {self.names[index]}, {problem}:\n    {signature(self.function)}")
