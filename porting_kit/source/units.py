"""Makes a program's `Sources` of its compile commands."""

import itertools
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import cast

from porting_kit.errors import InputError
from porting_kit.source import compile_options, gathering, outside, pytorch
from porting_kit.source.compile_options import Command, Option
from porting_kit.source.files import (
    Defines,
    Language,
    SourceFile,
    Sources,
    UnitOptions,
    absolute,
    read_text,
    source_file,
)

Paths = Sequence[str | os.PathLike[str]]

# The runtimes' headers need C++17, so older code is compiled as that.
STANDARDS = ("c++11", "c++14", "c++17", "c++20")
_DEFINE = re.compile(r"[A-Za-z_]\w*(\([\w, .]*\))?(=[^\n]*)?")


def sources_of(
    commands: list[Command], main: SourceFile | None, include: Paths, defines: Defines, std: str, remarks: list[str]
) -> Sources:
    """With every local header that any of their branches includes. `main` is the first one's text, if it is no file."""
    folder = absolute(commands[0].file.parent)
    units = [
        main or read_file(commands[0].file, folder),
        *(read_file(command.file, folder) for command in commands[1:]),
    ]
    if not units[0].tokens:
        raise InputError(f"{units[0].name}: has no code in it")
    if missing := [path for path in map(absolute, include) if not path.is_dir()]:
        raise InputError(f"{missing[0]}: no such include folder")
    commands = [
        Command(own.file, (*(("include", str(absolute(path))) for path in include), *own.options)) for own in commands
    ]
    tree = Path(os.path.commonpath([absolute(command.file.parent) for command in commands]))
    gatherer = gathering.Gatherer(units, folder)
    searched = [[path for path in _folders(command) if _is_own(path, command, tree)] for command in commands]
    is_given = pytorch.INLINE_HEADER in commands[0].values("forced")
    if not is_given and any(pytorch.relies_on_load_inline(unit.tokens) for unit in units):
        commands = [command.plus([("forced", pytorch.INLINE_HEADER)]) for command in commands]
    forced = [
        gatherer.follow(unit, folders, command.values("forced"), (*command.defines, *checked_defines(defines)))
        for unit, folders, command in zip(units, searched, commands, strict=True)
    ]
    searched = [list(dict.fromkeys([*own, *[folder] * gatherer.searches_folder])) for own in searched]
    every = list(dict.fromkeys(itertools.chain(*searched)))
    # Only those that the program asks after, since the libraries' headers would take them for more than is so.
    words = {token.text for file in gatherer.files.values() for token in file.tokens if token.directive}
    words -= {"_OPENMP"} if "omp.h" in gatherer.absent else set()
    commands = [command.plus(_implied_macros(command, words)) for command in commands]
    common = [define for define in commands[0].defines if all(define in command.defines for command in commands)]

    def relative(paths: list[Path]) -> tuple[str, ...]:
        return tuple(os.path.relpath(path, folder) for path in paths)

    options = tuple(
        UnitOptions(
            checked_defines([define for define in command.defines if define not in common]),
            checked_defines(command.undefined),
            tuple(names),
            None if own == every else relative(own),
            cast(Language | None, command.last("language") or None),
            command.values("flag"),
        )
        for command, own, names in zip(commands, searched, forced, strict=True)
    )
    whole = Command(folder, tuple(option for command in commands for option in command.options))
    if relaxing := whole.values("relaxing"):
        remarks = [*remarks, f"{' '.join(relaxing)}: left out of every build, so the verdicts hold without it."]
    standards = [own for command in commands if (own := command.last("std")) in STANDARDS]
    return Sources(
        gatherer.in_order(),
        os.path.relpath(folder, os.path.commonpath([*every, *(path.parent for path in gatherer.files)])),
        relative(every),
        checked_defines([*common, *checked_defines(defines)]),
        max([_checked_standard(std), *standards]),
        len(units),
        options if set(options) != {UnitOptions()} else (),
        tuple(gatherer.supplied),
        outside=_outside(whole, every, gatherer.absent),
        remarks=tuple(remarks),
        home=folder,
        relaxing_flags=relaxing,
    )


def _implied_macros(command: Command, words: set[str]) -> list[Option]:
    given = set(command.values("other"))
    macros = (macro for macro, flags in compile_options.IMPLIED_MACROS.items() if given.intersection(flags))
    return [("define", macro) for macro in macros if macro.partition("=")[0] in words]


def _folders(command: Command) -> list[Path]:
    """Those of -isystem come last. A toolkit's headers are not the program's, and the compilers have their own."""
    folders = map(Path, dict.fromkeys((*command.values("include"), *command.values("system"))))
    marks = "cuda_runtime_api.h", "hip/hip_runtime_api.h", "stdio.h"
    return [path for path in folders if path.is_dir() and not any((path / name).is_file() for name in marks)]


def _is_own(path: Path, command: Command, tree: Path) -> bool:
    """Whether its headers are translated with the program. A project may mark those that it ships as the system's."""
    if outside.is_installed(path) and not path.is_relative_to(tree):
        return False
    has_libraries = any((path.parent / name).is_dir() for name in ("lib", "lib64"))
    return str(path) in command.values("include") or tree.is_relative_to(path.parent) or not has_libraries


def _outside(whole: Command, own_folders: list[Path], headers: set[str]) -> outside.Outside:
    if "mpi.h" in headers and not any("mpi" in Path(name).name for name in whole.values("library")):
        whole = whole.plus(compile_options.read(outside.mpi_words(), absolute, "mpicxx", is_nvcc=False))
    folders = [path for path in _folders(whole) if path not in own_folders]
    return outside.of(headers, folders, whole.values("library"), whole.values("library_dir"))


def read_file(path: Path, folder: Path) -> SourceFile:
    return source_file(os.path.relpath(path, folder), read_text(path))


def checked_defines(defines: Defines) -> tuple[str, ...]:
    listed = [f"{name}={value}" for name, value in defines.items()] if isinstance(defines, Mapping) else defines
    for define in listed:
        if not _DEFINE.fullmatch(define):
            raise InputError(f"a define must be NAME or NAME=VALUE, not {define!r}")
    return tuple(listed)


def _checked_standard(std: str) -> str:
    if std not in STANDARDS:
        raise InputError(f"the standard must be one of {', '.join(STANDARDS)}, not {std!r}")
    return std
