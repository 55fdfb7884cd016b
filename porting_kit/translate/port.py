"""The result of a translation."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath

from porting_kit.source.files import Sources
from porting_kit.source.notes import Note
from porting_kit.translate.rules import FileRules

LineMap = tuple[int | None, ...]

_SUFFIXES = {"cuda": ".cu", "hip": ".hip", "sycl": ".sycl.cpp"}


@dataclass(frozen=True)
class Port:
    """A program in another dialect. Notes refer to the lines of the CUDA.

    `generated` is the translation that it was made from, if it has been edited since.
    """

    dialect: str
    sources: Sources
    line_maps: tuple[LineMap, ...] = ()
    notes: tuple[Note, ...] = ()
    generated: "Port | None" = None
    rules: tuple[FileRules, ...] = field(default=(), compare=False, repr=False)  # by file, as it was generated

    @property
    def code(self) -> str:
        """The main file."""
        return self.sources.main.text

    @property
    def files(self) -> dict[str, str]:
        """Its source files and their local headers, by name."""
        return {file.name: file.text for file in self.sources.files}

    @property
    def line_map(self) -> LineMap:
        """For each line of `code`, the CUDA line that it came from, or None if it is new."""
        return self.line_maps[0] if self.line_maps else ()


def port_name(cuda_name: str, dialect: str) -> str:
    """HIP that is kept in a .cu file must not give its name to its port."""
    stem = str(PurePosixPath(cuda_name).with_suffix(""))
    return stem + ".cuda" * (dialect == "cuda" and cuda_name.lower().endswith(".cu")) + _SUFFIXES[dialect]


def port_names(sources: Sources, dialect: str) -> dict[str, str]:
    """What each file is called in the port. One that another includes keeps its name, as do C and C++ files."""
    included = {found.name for file in sources.files for header in file.headers if (found := sources.resolve(header))}
    names = {file.name: file.name for file in sources.files}
    for unit in sources.units:
        if unit is sources.main or (sources.language(unit) == "gpu" and unit.name not in included):
            plain = port_name(unit.name, dialect)
            names[unit.name] = unit.name + _SUFFIXES[dialect] if plain in names.values() else plain
    return names


def helpers_name(sources: Sources, dialect: str) -> str:
    name = f"{dialect}_helpers"
    while any(file.name == f"{name}.h" for file in sources.files):
        name += "_"
    return f"{name}.h"


def all_names(sources: Sources, dialect: str) -> set[str]:
    """Of every file that a port may have."""
    return {*port_names(sources, dialect).values(), helpers_name(sources, dialect), helpers_name(sources, "ptx")}
