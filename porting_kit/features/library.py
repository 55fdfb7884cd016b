"""The descriptor of a GPU library. Its folder's other files are found by their names; see docs/architecture.md."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class StandIn:
    """A CPU library from conda-forge that does the work on the engine. Paths are within its installation."""

    name: str
    title: str
    licence: str
    download_mb: int
    packages: tuple[str, ...]
    include: str = "include"
    shared_objects: tuple[str, ...] = ()
    environment: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Calls:
    """The calls that are timed, and that a diagnosis steps through.

    `symbols` pairs a pattern for a shared library's symbols with the name that the engine records for such a call,
    which begins with `prefix`. A call named "" is not compared, but what it allocates counts as workspace.
    `afterwards` gives, for a symbol, the C++ that follows its call; see recording/native/wrapped_solver_call.h.
    """

    prefix: str
    symbols: tuple[tuple[str, Callable[[re.Match[str]], str]], ...]
    afterwards: Callable[[str], str] = lambda _: ""


def with_arguments(code: str, parameters: str, first: int) -> str:
    """For `Calls.afterwards`. Each {name} in `code` becomes the argument of that parameter, counting from `first`."""
    return code.format_map({name: f"given[{place}]" for place, name in enumerate(parameters.split(), first)})


@dataclass(frozen=True, eq=False)
class Library:
    name: str  # of its folder
    cuda: str
    hip: str
    sycl: str
    headers: str  # a pattern for those of CUDA and of HIP
    cmake_target: str  # ROCm's
    rocm_packages: tuple[str, ...]  # Debian's lib*-dev
    rocm_folders: tuple[str, ...]  # in ROCm's `include`
    rocm_may_lack_it: bool = False  # an installed ROCm without it still serves the programs that do not use it
    needs: tuple[str, ...] = ()  # the libraries, by name, whose headers come along with CUDA's
    hip_headers: Mapping[str, str] = field(default_factory=dict)
    headers_not_covered: Mapping[str, str] = field(default_factory=dict)  # that the kit lacks, with HIP's for each
    implied_headers: Mapping[str, str] = field(default_factory=dict)  # by a name in its namespace; any brings these
    standard_headers: Mapping[str, str] = field(default_factory=dict)  # that come along with CUDA's, with their names
    versioned_names: str = ""  # a pattern for those that its macros stand for, with the macro's name as a group
    brings: tuple[str, ...] = ()  # the runtime's headers that come along with CUDA's
    linked: str = ""  # after `cu` or `hip`, both to the linker and in its names. Nothing for templates
    nvidia_download_mb: int = 0  # 0 if it comes in the package of a library that it needs
    on_engine: StandIn | None = None  # otherwise its headers do the work
    mkl_parts: tuple[str, ...] = ()  # that a SYCL port links
    sycl_helpers: tuple[Path, ...] = ()  # in order, if they build on each other
    calls: Calls | None = None
    hooked_in_sycl: str = ""  # a pattern for the definition in a port that `hooks/sycl.h` specializes
    complex_types: Mapping[str, str] = field(default_factory=dict)  # its names for float2 and double2
    takes_complex: str = ""  # a pattern for the functions that take pointers to those
    not_covered: str = ""

    @property
    def folder(self) -> Path:
        return Path(__file__).with_name(self.name)

    @property
    def names(self) -> str:
        """A pattern for CUDA's, if it is linked."""
        return rf"cu{self.linked}[A-Z_]\w+|CU{self.linked.upper()}_\w+"

    def link_name(self, prefix: str) -> str:
        """For the vendor whose libraries begin with `cu` or `hip`. AMD's files have no capitals."""
        return prefix + (self.linked if prefix == "cu" else self.linked.lower())

    @property
    def stand_in(self) -> str:
        if not self.linked:
            return f"NVIDIA's {self.cuda}"
        return f"{self.on_engine.title} on the CPU" if self.on_engine else "the kit's own code"
