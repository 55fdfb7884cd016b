"""Kernels that are launched from Python, with arrays for arguments."""

import functools
import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar, Unpack

from porting_kit.api import steps
from porting_kit.backends import choice
from porting_kit.backends.base import DEFAULT_TIMEOUT
from porting_kit.errors import InputError
from porting_kit.source.parse import Function, Parsed
from porting_kit.verify import calls, harness, options, sweeping
from porting_kit.verify.options import VerifyOptions
from porting_kit.verify.subject import Subject
from porting_kit.view.checks import Check
from porting_kit.view.report import Report
from porting_kit.view.sweep import Sweep

if TYPE_CHECKING:
    from porting_kit.api.program import Program

T = TypeVar("T")


class ByName(Mapping[str, T]):
    """Functions of one `kind`. A template's arguments may follow the name: `kernels["scan<float, 256>"]`."""

    def __init__(
        self, kind: str, defined: list[Function], make: Callable[[tuple[Function, ...], str | None], T]
    ) -> None:
        self._kind, self._defined, self._make = kind, defined, make

    def __getitem__(self, name: str) -> T:
        base, angle, rest = name.partition("<")
        functions = [function for function in self._defined if base.strip() in {function.name, function.qualified}]
        if not functions:
            raise KeyError(
                f"there is no {self._kind} called {base}. The {self._kind}s are: {', '.join(self) or 'none'}"
            )
        return self._make(tuple(functions), rest.strip().removesuffix(">") if angle else None)

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys(function.qualified for function in self._defined))

    def __len__(self) -> int:
        return len(list(self.__iter__()))

    def __repr__(self) -> str:
        return "\n".join(map(calls.signature, self._defined))


def kernels_of(program: "Program") -> "ByName[Kernel]":
    return ByName("kernel", _kernels(program._parsed), functools.partial(Kernel, program))


@dataclass(frozen=True, repr=False)
class Kernel:
    """Index it with `[grid, block]` or `[grid, block, shared_bytes]`, then call `verify`."""

    _program: "Program"
    _functions: tuple[Function, ...]
    _template_arguments: str | None
    _launch: tuple[int, ...] = ()

    def __getitem__(self, configuration: tuple[Any, ...]) -> "Kernel":
        if not isinstance(configuration, tuple) or len(configuration) not in {2, 3}:
            raise InputError("a launch is [grid, block] or [grid, block, shared_bytes]")
        grid, block, shared = (*configuration, 0)[:3]
        shared_bytes = calls.extent(shared, "number of shared bytes")[0] if shared != 0 else 0
        return replace(self, _launch=(*calls.extent(grid, "grid"), *calls.extent(block, "block"), shared_bytes))

    def __call__(self, *arguments: object, **given: object) -> NoReturn:
        launch = f'kernels["{self._functions[0].name}"][grid, block]'
        raise TypeError(
            f"a kernel is not called as in Numba or CuPy. Write {launch}.verify(...), with the same arguments"
        )

    def verify(
        self, *arguments: object, expected: Callable[..., Any] | None = None, **given: Unpack[VerifyOptions]
    ) -> Report:
        """Launches the kernel in each dialect on copies of the arrays.

        `expected` is an oracle: it gets copies too, and changes them, or returns the results.
        """
        calls.check_oracle(expected)
        chosen = options.Options.checked(self._program.dialect, **given)
        return steps.verify(self._subject(arguments, chosen, expected), chosen)

    def check(self, *arguments: object, dialect: str | None = None, timeout: float = DEFAULT_TIMEOUT) -> Check:
        """As `Program.check`, for one launch."""
        return steps.check(
            self._program.dialect, dialect, lambda chosen: self._subject(arguments, chosen, None), timeout=timeout
        )

    def _subject(
        self, arguments: Sequence[object], chosen: options.Options, expected: Callable[..., Any] | None
    ) -> Subject:
        if not self._launch:
            raise InputError(f'give the launch first: kernels["{self._functions[0].name}"][grid, block].verify(...)')
        rank = max((index % 3 + 1 for index, size in enumerate(self._launch[:6]) if size != 1), default=1)
        subject = self._program._subject(chosen, lambda code: call.invocation(code, chosen.timeout), rank)
        # A parameter's type may depend on a constant that was set.
        names = {function.qualified for function in self._functions}
        functions = [kernel for kernel in _kernels(subject.parsed) if kernel.qualified in names]
        if not functions:
            raise InputError(f"with these constants there is no kernel called {self._functions[0].name}")
        call = calls.KernelCall.choose(functions, self._template_arguments, self._launch, arguments)
        return replace(
            subject,
            complete=harness.around_kernels(call.statements(), unit_of(subject.parsed, functions[0])),
            lone_kernel=call.alone,
            called=call.function.name,
            link_flags=harness.LINK_FLAGS,
            oracle=(lambda _: call.answers_of(expected)) if expected else None,
            shapes=lambda _: {call.names[index]: call.values[index].shape for index in call.arrays},
        )

    def sweep(
        self,
        grid: Mapping[str, Iterable[object]],
        launch: Callable[..., tuple[Any, ...]],
        arguments: Callable[..., Sequence[object]] | Sequence[object],
        *,
        on: Sequence[choice.Devices] = (),
        **given: Any,
    ) -> Sweep:
        """As `Program.sweep`. `launch` gives (grid, block). It and `arguments` get the settings that they name."""
        name = self._functions[0].qualified + f"<{self._template_arguments}>" * bool(self._template_arguments)

        def verify(program: "Program", point: sweeping.Point, chosen: dict[str, Any]) -> Report:
            values = sweeping.called(arguments, point) if callable(arguments) else arguments
            return program.kernels[name][sweeping.called(launch, point)].verify(*values, **chosen)

        named = {
            parameter
            for function in (launch, arguments)
            if callable(function)
            for parameter in inspect.signature(function).parameters
        }
        return self._program._sweep(grid, named, on, given, verify)

    def __repr__(self) -> str:
        return "\n".join(map(calls.signature, self._functions))


def _kernels(parsed: Parsed) -> list[Function]:
    return [function for function in parsed.functions if function.is_kernel and function.body and function.compiled]


def unit_of(parsed: Parsed, function: Function) -> str:
    return next(
        unit.name
        for unit in (*parsed.units, *parsed.sources.units)
        if any(file.name == function.at.file for file in parsed.sources.closure(unit))
    )
