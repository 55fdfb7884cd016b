"""Makes a program of a source that has no `main`, or of one kernel of any source."""

import posixpath
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from porting_kit.source.files import SourceFile, Sources
from porting_kit.translate import DIALECTS
from porting_kit.translate.port import port_name

# The program starts here, whether or not it has a `main` of its own.
LINK_FLAGS = ("-Wl,--wrap=main",)
FILE_NAME = "porting-kit-call.cpp"
RETURNED = "return_value"  # the buffer that holds what a host function returns
_SWITCH = re.compile(r"^#define HIP_ENABLE_.*", re.MULTILINE)  # which must come ahead of HIP's header


def counterpart(sources: Sources, unit: str) -> SourceFile:
    """Of the original's file `unit`, in any dialect's sources. Failing that, their main file."""
    names = {unit, *(port_name(unit, to) for to in DIALECTS)}
    return next((file for file in sources.units if file.name in names), sources.main)


def around(
    statements: Sequence[str], unit: str = "", headers: Sequence[str] = ("pk/harness.h",)
) -> Callable[[Sources], Sources]:
    """The statements follow the text of the source file `unit`, whatever its suffix is, or else of the main file."""

    def complete(sources: Sources) -> Sources:
        chosen = counterpart(sources, unit) if unit else sources.main
        # A copy under a plain name, since #include cannot spell every file name. #line keeps the real one in messages.
        lines = [
            *_SWITCH.findall(chosen.text),
            *(f"#include <{header}>" for header in headers),
            f'#line 1 "{chosen.quoted_name}"',
            chosen.text,
            "",
            f'#line 1 "{FILE_NAME}"',
        ]
        driver = "\n".join(['extern "C" int __wrap_main() {', *statements, "}", ""])
        name = posixpath.join(posixpath.dirname(chosen.name), "porting-kit-program.cu")
        files = (SourceFile(name, "\n".join([*lines, driver])) if file is chosen else file for file in sources.files)
        return replace(sources, files=(*files, SourceFile(FILE_NAME, driver), chosen))

    return complete


def around_kernels(statements: Sequence[str], unit: str = "") -> Callable[[Sources], Sources]:
    """Without an extension's host code, which may need more of PyTorch than the kit has, or other files."""
    return lambda sources: around(statements, unit)(replace(sources, with_bindings=not sources.uses_pytorch))


def call(kernel: str, parameters: Sequence[str], arrays: dict[int, int]) -> list[str]:
    """`arrays` leads from each array argument to the first that is the same array."""
    # Each buffer takes its name from the variable here that holds it.
    statements = [f"auto pk_kernel = pk_harness::kernel_of({kernel});"]
    values = []
    for index, name in enumerate(parameters):
        if arrays.get(index) == index:
            statements.append(f"void *{name} = pk_kernel.upload(pk_harness::read_argument({index}));")
        values.append(
            f", &{parameters[arrays[index]]}" if index in arrays else f", pk_harness::read_argument({index}).data"
        )
    return [*statements, f"return pk_harness::run(pk_kernel{''.join(values)});"]


def host_call(
    function: str, parameters: Sequence[str], arrays: dict[int, int], on_device: Collection[int]
) -> list[str]:
    """The recorder does not see plain host memory, so each such array is copied to a buffer after the call."""
    statements, after = [f"auto pk_function = pk_harness::function_of({function});"], []
    for index, name in enumerate(parameters):
        statements.append(f"auto pk_file_{index} = pk_harness::read_argument({index});")
        if arrays.get(index) == index and index in on_device:
            statements.append(f"void *{name} = pk_harness::on_device(pk_file_{index});")
        elif arrays.get(index) == index:
            statements.append(f"void *{name} = pk_harness::for_result(pk_file_{index}.bytes);")
            after.append(f"std::memcpy({name}, pk_file_{index}.data, pk_file_{index}.bytes);")

    def address(index: int) -> str:
        if index not in arrays:
            return f"pk_file_{index}.data"
        return f"&{parameters[arrays[index]]}" if arrays[index] in on_device else f"&pk_file_{arrays[index]}.data"

    statements.append(f"void *{RETURNED} = pk_harness::for_result(pk_function.result_bytes);")
    values = "".join(f", {address(index)}" for index in range(len(parameters)))
    return [*statements, f"pk_function.call({RETURNED}{values});", *after, "return 0;"]
