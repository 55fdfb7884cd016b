"""One call of a PyTorch extension's function from Python."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from porting_kit.backends.base import Invocation
from porting_kit.errors import InputError
from porting_kit.experiments import hidden_edits
from porting_kit.source import pytorch
from porting_kit.source.files import SYCL_HEADERS, Sources
from porting_kit.source.parse import Function, Parameter, Parsed
from porting_kit.source.tokens import END, arguments
from porting_kit.verdict.reasons import Code, Reason
from porting_kit.verify import harness
from porting_kit.verify.calls import is_pointer, signature
from porting_kit.verify.tensor_arguments import Arguments, Tensor

_BINDING = frozenset({"binding"})  # in place of a function's memory spaces
_TENSOR = re.compile(r"(const )?at::Tensor( &+)?")
_OF_STRIDES = re.compile("contiguous")
_OF_DEVICE = re.compile(r"(Optional)?(CUDA|HIP|Device)Guard\w*|set_device|(cuda|hip)SetDevice")


def bound_functions(parsed: Parsed) -> list[Function]:
    """Each under the name that Python knows, with the parameters of what is bound to it."""
    found = []
    for name, span in pytorch.bound_functions(parsed.tokens).items():
        named = (own for token in span for own in parsed.functions_named.get(token.text, ()) if own.compiled)
        if span.first.text == "[":
            listed = arguments(span.first.partner.next) if span.first.partner else []
            parameters = tuple(Parameter(own.last, "", " ".join(own.words[:-1])) for own in listed)
        elif function := max(named, key=lambda own: (own.name == span.last.text, bool(own.body)), default=None):
            parameters = function.parameters
        else:
            continue
        found.append(Function(name, name, span.first, span.first, END, _BINDING, False, False, (), parameters))
    return found


def takes(parsed: Parsed, function: Function) -> bool:
    """Whether it is called as PyTorch would call it, and not on plain arrays."""
    is_plain = any(map(is_pointer, function.parameters)) and not function.has_tensors
    return function.spaces == _BINDING or (parsed.sources.uses_pytorch and not is_plain)


@dataclass(frozen=True)
class TensorCall:
    """`expression` is its address, for a function that no module binds."""

    function: Function
    expression: str | None
    arguments: Arguments

    @staticmethod
    def of(
        functions: Sequence[Function], template_arguments: str | None, given: Sequence[object], on_host: Sequence[str]
    ) -> "TensorCall":
        if not (function := next((own for own in functions if len(own.parameters) == len(given)), None)):
            shown = "".join(f"\n    {signature(own)}" for own in functions)
            count = len(functions[0].parameters)
            raise InputError(f"{functions[0].name} takes {count} arguments, and was given {len(given)}:{shown}")
        if function.template and not template_arguments:
            raise InputError(f'give its template arguments in the name, as in functions["{function.name}<float>"]')
        names = [own.name.text or f"argument{index}" for index, own in enumerate(function.parameters)]
        taken = Arguments.of(names, given, on_host)
        for parameter, name, value in zip(function.parameters, names, taken.values, strict=True):
            if _TENSOR.fullmatch(parameter.type) and not isinstance(value, Tensor | None):
                raise InputError(f"{name} must be a tensor or a NumPy array:\n    {signature(function)}")
        expression = f"&::{function.qualified}" + f"<{template_arguments}>" * bool(function.template)
        if functions[1:] and not function.template:
            expression = f"pk_torch::Overload<{', '.join(own.type for own in function.parameters)}>::of({expression})"
        return TensorCall(function, None if function.spaces == _BINDING else expression, taken)

    def completing(self, parsed: Parsed, unit: str) -> Callable[[Sources], Sources]:
        """`unit` has the function. The call is made from a file that has the GPU's compiler, and so its runtime."""
        sources = parsed.sources
        caller = next((own for own in sources.units if sources.language(own) == "gpu"), sources.main)
        headers = [pytorch.STAND_IN] * (not any(map(pytorch.is_header, sources.system_headers(caller))))
        binding = f'pk_own.def("{self.function.name}", {self.expression});'
        offer = f'PK_TORCH_MODULE(pk_module_, "", "unbound", pk_own) {{ {binding} }}'

        def complete(port: Sources) -> Sources:
            own = harness.counterpart(port, unit)
            files = (
                replace(file, text=f"{file.text}\n{offer}") if self.expression and file is own else file
                for file in port.files
            )
            first = ["sycl/sycl.hpp"] * bool(port.all_system_headers & SYCL_HEADERS)
            around = harness.around(["return pk_torch::call_from_python();"], caller.name, [*first, *headers])
            return around(replace(port, files=tuple(files), with_bindings=True))

        return complete

    def invocation(self, timeout: float, on_side_stream: bool = False) -> Invocation:
        return Invocation(timeout=timeout, files=self.arguments.files((self.function.name, int(on_side_stream))))

    def gaps(self, translation: Sources, port: Sources) -> Iterator[Reason]:
        """What a port has dropped may matter only to other calls."""
        tensors = (tensor for storage in self.arguments.storages for tensor in storage.tensors)
        is_dense = all(tensor.array.flags.c_contiguous for tensor in tensors)
        if is_dense and hidden_edits.count(port, _OF_STRIDES) < hidden_edits.count(translation, _OF_STRIDES):
            yield Code.STRIDES_UNTRIED()
        if hidden_edits.count(translation, _OF_DEVICE) and not hidden_edits.count(port, _OF_DEVICE):
            yield Code.GUARD_DROPPED()
