"""Host functions that are called from Python, with arrays for arguments."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Unpack

from porting_kit.api import steps
from porting_kit.api.kernels import ByName, unit_of
from porting_kit.api.tensor_functions import TensorFunction
from porting_kit.backends.base import DEFAULT_TIMEOUT
from porting_kit.errors import BuildError, InputError
from porting_kit.source.parse import Function, Parsed
from porting_kit.verify import calls, harness, options, tensor_calls
from porting_kit.verify.host_calls import HostCall
from porting_kit.verify.options import VerifyOptions
from porting_kit.verify.subject import Subject
from porting_kit.view.checks import Check
from porting_kit.view.report import Report

if TYPE_CHECKING:
    from porting_kit.api.program import Program


def functions_of(program: "Program") -> "ByName[HostFunction | TensorFunction]":
    """A name that a PyTorch extension binds comes ahead of a C++ function of that name."""
    parsed = program._parsed
    if parsed.bindings_error:
        raise BuildError(
            f"The host code does not compile with the kit's stand-in for PyTorch:\n{parsed.bindings_error}"
        )
    bound = tensor_calls.bound_functions(parsed) if parsed.sources.uses_pytorch else []
    own = [function for function in _host_functions(parsed) if function.name not in {other.name for other in bound}]

    def make(functions: tuple[Function, ...], template_arguments: str | None) -> HostFunction | TensorFunction:
        kind = TensorFunction if tensor_calls.takes(parsed, functions[0]) else HostFunction
        return kind(program, functions, template_arguments)

    return ByName("host function", [*bound, *own], make)


@dataclass(frozen=True, repr=False)
class HostFunction:
    _program: "Program"
    _functions: tuple[Function, ...]
    _template_arguments: str | None

    def verify(
        self,
        *arguments: object,
        on_device: str | Sequence[str] = (),
        expected: Callable[..., Any] | None = None,
        **given: Unpack[VerifyOptions],
    ) -> Report:
        """Calls it in each dialect on copies of the arrays, and compares those and the number that it returns.

        The arrays are in the host's memory, apart from the parameters that `on_device` names, and CuPy's.
        `expected` is an oracle, as for a kernel.
        """
        calls.check_oracle(expected)
        chosen = options.Options.checked(self._program.dialect, **given)
        return steps.verify(self._subject(arguments, on_device, chosen, expected), chosen)

    def check(
        self,
        *arguments: object,
        on_device: str | Sequence[str] = (),
        dialect: str | None = None,
        timeout: float = DEFAULT_TIMEOUT,
    ) -> Check:
        """As `Program.check`, for one call."""
        return steps.check(
            self._program.dialect,
            dialect,
            lambda chosen: self._subject(arguments, on_device, chosen, None),
            timeout=timeout,
        )

    def _subject(
        self,
        arguments: Sequence[object],
        on_device: str | Sequence[str],
        chosen: options.Options,
        expected: Callable[..., Any] | None,
    ) -> Subject:
        subject = self._program._subject(chosen, lambda code: call.invocation(code, chosen.timeout))
        if not (functions := self._among(subject.parsed)):
            raise InputError(f"with these constants there is no function called {self._functions[0].name}")
        call = HostCall.of(
            functions, self._template_arguments, arguments, [on_device] if isinstance(on_device, str) else on_device
        )
        return replace(
            subject,
            complete=harness.around(call.statements(), unit_of(subject.parsed, call.function)),
            link_flags=harness.LINK_FLAGS,
            called=call.function.name,
            oracle=(lambda _: call.answers_of(expected)) if expected else None,
            shapes=lambda _: {call.names[index]: call.values[index].shape for index in call.arrays},
            results=call.results,
        )

    def _among(self, parsed: Parsed) -> list[Function]:
        names = {function.qualified for function in self._functions}
        return [function for function in _host_functions(parsed) if function.qualified in names]

    def __repr__(self) -> str:
        return "\n".join(map(calls.signature, self._functions))


def _host_functions(parsed: Parsed) -> list[Function]:
    return [
        own
        for own in parsed.functions
        if own.body
        and own.compiled
        and not own.member
        and own.name != "main"
        and not own.name.startswith("pk_module_")  # which PYBIND11_MODULE defines
        and (not own.on_device or "host" in own.spaces)
    ]
