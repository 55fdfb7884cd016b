"""The functions of a PyTorch extension, called from Python with tensors or arrays."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Unpack

from porting_kit.api import steps
from porting_kit.api.kernels import unit_of
from porting_kit.backends.base import DEFAULT_TIMEOUT
from porting_kit.source.parse import Function
from porting_kit.verify import calls, harness, options, tensor_results
from porting_kit.verify.options import VerifyOptions
from porting_kit.verify.subject import Subject
from porting_kit.verify.tensor_calls import TensorCall
from porting_kit.view.checks import Check
from porting_kit.view.report import Report

if TYPE_CHECKING:
    from porting_kit.api.program import Program


@dataclass(frozen=True, repr=False)
class TensorFunction:
    _program: "Program"
    _functions: tuple[Function, ...]
    _template_arguments: str | None

    def verify(
        self,
        *arguments: object,
        on_host: str | Sequence[str] = (),
        expected: Callable[..., Any] | None = None,
        **given: Unpack[VerifyOptions],
    ) -> Report:
        """Calls it in each dialect on copies of the tensors or arrays, and compares those and all that it returns.

        They are on the device, apart from the parameters that `on_host` names. `expected` is an oracle: it gets
        copies too, and returns and changes what the function should.
        """
        calls.check_oracle(expected)
        chosen = options.Options.checked(self._program.dialect, **given)
        return steps.verify(self._subject(arguments, on_host, chosen, expected), chosen)

    def check(
        self,
        *arguments: object,
        on_host: str | Sequence[str] = (),
        dialect: str | None = None,
        timeout: float = DEFAULT_TIMEOUT,
    ) -> Check:
        """As `Program.check`, for one call."""
        return steps.check(
            self._program.dialect,
            dialect,
            lambda chosen: self._subject(arguments, on_host, chosen, None),
            timeout=timeout,
        )

    def _subject(
        self,
        arguments: Sequence[object],
        on_host: str | Sequence[str],
        chosen: options.Options,
        expected: Callable[..., Any] | None,
    ) -> Subject:
        on_host = [on_host] if isinstance(on_host, str) else on_host
        call = TensorCall.of(self._functions, self._template_arguments, arguments, on_host)
        parsed = self._program._parsed
        invocation = call.invocation(chosen.timeout)
        has_streams = any(token.text == "getCurrentCUDAStream" for token in parsed.tokens)
        return replace(
            self._program._subject(chosen, lambda _: invocation),
            complete=call.completing(parsed, unit_of(parsed, call.function)),
            on_side_stream=call.invocation(chosen.timeout, on_side_stream=True) if has_streams else None,
            gaps=call.gaps,
            link_flags=harness.LINK_FLAGS,
            oracle=functools.partial(tensor_results.answers_of, expected, call.arguments) if expected else None,
            shapes=functools.partial(tensor_results.shapes, call.arguments),
        )

    def __repr__(self) -> str:
        return "\n".join(map(calls.signature, self._functions))
