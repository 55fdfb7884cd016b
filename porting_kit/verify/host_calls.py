"""One call of a host function from Python."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from porting_kit.errors import InputError
from porting_kit.recording.layout import DeviceCode
from porting_kit.source.parse import Function
from porting_kit.verify import harness
from porting_kit.verify.calls import KernelCall, signature_types


@dataclass(frozen=True)
class HostCall(KernelCall):
    """`on_device` are the indices of the arrays that it takes in device memory."""

    on_device: frozenset[int] = frozenset()

    @staticmethod
    def of(
        functions: Sequence[Function], template_arguments: str | None, given: Sequence[object], on_device: Sequence[str]
    ) -> "HostCall":
        call = HostCall(**vars(KernelCall.choose(functions, template_arguments, (), given)))
        for index, parameter in enumerate(call.function.parameters):
            if "&" in parameter.type:
                raise call._error(
                    index, "is a reference, which cannot be passed from Python. Call it from a function of your own"
                )
        arrays = {call.names[index]: first for index, first in call.arrays.items()}
        if unknown := [name for name in on_device if name not in arrays]:
            raise InputError(f"on_device names {unknown[0]}, and the arrays are: {', '.join(arrays) or 'none'}")
        of_gpu = (first for first in arrays.values() if hasattr(given[first], "__cuda_array_interface__"))
        return replace(call, on_device=frozenset({*of_gpu, *(arrays[name] for name in on_device)}))

    def statements(self) -> list[str]:
        function = f"::{self.expression}"
        if self.overloaded and not self.function.template:
            function = (
                f"pk_harness::HostOverload<{', '.join(own.type for own in self.function.parameters)}>::of({function})"
            )
        return harness.host_call(function, self.names, self.arrays, self.on_device)

    def results(self, code: DeviceCode) -> dict[str, str]:
        """The type of each buffer that the caller gets, by its name."""
        types = [code.layouts[code.layouts[key].element or key].name for key in signature_types(code)]
        return {self.names[index]: types[index] for index in self.arrays.values()} | {harness.RETURNED: types[-1]}
