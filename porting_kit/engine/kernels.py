"""What the runtime must know of a kernel, apart from its code."""

from dataclasses import dataclass

from porting_kit.engine import ir, pointer_parameters
from porting_kit.engine.pointer_parameters import Pointers
from porting_kit.recording.kernel_names import library_kernel_name


@dataclass(frozen=True)
class KernelFacts:
    """`pointers` and `local_names` are by parameter. Only SYCL has those names, for its local accessors, and `lanes`,
    for a kernel that requires one size of sub-group.
    """

    name: str
    of_library: bool
    pointers: tuple[Pointers, ...]
    local_names: tuple[str, ...]
    lanes: int = 0


def facts_of(kernel: ir.Function, module: ir.Module, debug: ir.DebugInfo) -> KernelFacts:
    about = debug.of(kernel.node)
    # What a kernel allocates comes from the host's heap, and may rightly be kept in a table.
    follow = "@malloc" not in module.references
    pointers = [pointer_parameters.of(kind, debug.layouts, follow) for kind in debug.parameter_types(about)]
    if len(pointers) != len(kernel.parameters):
        pointers = [Pointers(int(own.stored_type == "ptr")) for own in kernel.parameters]
    name = library_kernel_name(ir.plain_name(kernel.symbol)) or about["name"]
    return KernelFacts(name, debug.is_library(about), tuple(pointers), ("",) * len(pointers))
