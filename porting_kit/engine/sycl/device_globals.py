"""DPC++'s library reaches a `device_global` by the name that the image lists for it."""

import string
import struct
from collections.abc import Iterator

from porting_kit.engine import ir
from porting_kit.engine.description import DEVICE_GLOBAL_SIZE, is_of_image
from porting_kit.engine.sycl import builtins
from porting_kit.errors import BuildError

_DIGITS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
_BYTE_ARRAY = 2  # the kind of a property


def symbols(module: ir.Module) -> set[str]:
    return {variable.symbol for variable in _of(module)}


def named(module: ir.Module) -> ir.Module:
    """With that name for each one's symbol."""
    variables = symbols(module)
    for used in map(module.reachable, module.kernels if variables else ()):
        # As a barrier for the whole grid does. Work-groups run in turn, so it would never open.
        if used & variables and {"AtomicLoad", "ControlBarrier"} <= set(map(builtins.name_of, used)):
            raise BuildError("error: the CPU engine cannot run work-groups that wait for each other by a device_global")
    return module.renamed({own.symbol: f"@{module.attribute(own, 'sycl-unique-id')}" for own in _of(module)})


def properties(module: ir.Module) -> str:
    """In the format of clang-offload-wrapper."""
    lines = ["[SYCL/device globals]"]
    for variable in _of(module):
        size = int(module.attribute(variable, DEVICE_GLOBAL_SIZE) or 0)
        value = struct.pack("<QII", 64, size, is_of_image(variable, module))  # after the bits of the two
        lines.append(f"{ir.plain_name(variable.symbol)}={_BYTE_ARRAY}|{_low_bits_first(value)}")
    return "\n".join([*lines, ""])


def _of(module: ir.Module) -> Iterator[ir.Global]:
    return (variable for variable in module.globals if module.attribute(variable, DEVICE_GLOBAL_SIZE))


def _low_bits_first(data: bytes) -> str:
    """DPC++'s own form of base 64."""
    number = int.from_bytes(data, "little")
    return "".join(_DIGITS[number >> shift & 63] for shift in range(0, 8 * len(data), 6))
