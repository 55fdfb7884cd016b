"""What a kernel is called in a report."""

import re
from collections import Counter
from collections.abc import Callable, Mapping

# A function's name, and a line in it.
Submission = tuple[str, int]

_LIBRARIES = "cub|thrust|hipcub|rocprim"
_TYPE = "typeinfo name for "
_WRAPPER = f"{_TYPE}sycl::"  # DPC++ puts a kernel into one of its own, to round its range or to reduce


def plain_kernel_name(mangled: str) -> str:
    """Without its namespaces and types, which a port may spell otherwise."""
    name, rest = mangled, re.sub("^_ZN?L?", "", mangled)
    while mangled.startswith("_Z") and (length := re.match(r"L?(\d+)", rest)):
        name, rest = rest[length.end() :][: int(length[1])], rest[length.end() + int(length[1]) :]
        if not mangled.startswith("_ZN"):
            break
    return name


def template_of(kernel: str) -> str:
    """Its name without any template arguments."""
    return kernel.partition("<")[0]


def library_kernel_name(recorded: str) -> str:
    """Such as `cub::DeviceScanKernel`, without its pages of template arguments. Nothing for a kernel of the user's."""
    if found := re.match(rf"_ZN\d({_LIBRARIES})\d", recorded):
        return f"{found[1]}::{plain_kernel_name(recorded)}"
    found = re.match(rf"(?:void )?({_LIBRARIES})::(?:\w+::)*(\w+)", recorded)
    return f"{found[1]}::{found[2]}" if found else ""


def kernel_name(recorded: str) -> str:
    """From a kernel's signature; or in SYCL from the type of its lambda, which is in a function of its name."""
    if of_library := library_kernel_name(recorded):
        return of_library
    if "(" not in recorded and not recorded.startswith(_TYPE):
        return recorded
    text, depth, start = recorded.removeprefix(_TYPE).replace("(anonymous namespace)::", ""), 0, 0
    for position, character in enumerate(text):
        depth += (character == "<") - (character == ">")
        if depth == 0 and (character == "(" or text.startswith("::{", position)):
            return text[start:position]
        if depth == 0 and character in " :":
            start = position + 1
    return text[start:]


def is_named_by_line(title: str) -> bool:
    return title.rpartition(":")[2].isdecimal()


def sycl_titles(
    stacks: Mapping[str, tuple[int, ...]], submitted_at: Callable[[tuple[int, ...]], Submission | None]
) -> dict[str, str]:
    """By their lambdas' types. One that is alone in a function has its name, as in CUDA. Others have a line too."""
    titles = {kernel: kernel_name(kernel) for kernel in stacks}
    counts = Counter(titles.values())
    if not any(name == "main" or counts[name] > 1 or kernel.startswith(_WRAPPER) for kernel, name in titles.items()):
        return titles
    places = {
        kernel: (found[0] if kernel.startswith(_WRAPPER) else titles[kernel], found[1])
        for kernel, stack in stacks.items()
        if (found := submitted_at(stack))
    }
    lines = Counter(name for name, _ in set(places.values()))
    return titles | {
        kernel: f"{name}:{line}" if name == "main" or lines[name] > 1 else name
        for kernel, (name, line) in places.items()
    }
