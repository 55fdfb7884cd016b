"""Finds the files of a program, and how each is compiled: from sources, a folder or its build."""

import itertools
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict, Unpack, cast

from porting_kit.errors import InputError
from porting_kit.source import build_systems, compile_options, database, gathering, hosted, outside
from porting_kit.source.compile_options import LIBRARY_FILE, Command, Option
from porting_kit.source.files import (
    Defines,
    Language,
    SourceFile,
    Sources,
    UnitOptions,
    absolute,
    has_main,
    is_source,
    read_text,
    source_file,
)

Paths = Sequence[str | os.PathLike[str]]

# The runtimes' headers need C++17, so older code is compiled as that.
STANDARDS = ("c++11", "c++14", "c++17", "c++20")
_MOST_UNITS = 200
_DEFINE = re.compile(r"[A-Za-z_]\w*(\([\w, .]*\))?(=[^\n]*)?")


class BuildOptions(TypedDict, total=False):
    """`flags` are nvcc's, for every file. `build_args` go to CMake or Make, where one of those describes the build."""

    libraries: Sequence[str | Path]
    library_dirs: Sequence[str | Path]
    flags: str | Sequence[str]
    build_args: Sequence[str]


def load(
    paths: Paths,
    include: Paths = (),
    defines: Defines = (),
    std: str = "c++17",
    folder: Path = Path(),
    **build: Unpack[BuildOptions],
) -> Sources:
    """The first source is the main file. With a description of the build, sources that are named too choose from it."""
    if (script := Path(paths[0])).suffix == ".py":
        text, options = hosted.from_script(script.name, read_text(script))
        main = source_file(script.name, text)
        return from_text(main, paths[1:], include, defines, std, options, script.parent, **build)
    commands, remarks = _commands([Path(path) for path in paths], build.get("build_args", ()))
    commands = [command.plus(_given(paths, folder, build)) for command in commands]
    try:
        return _gather(commands, None, include, defines, std, remarks)
    except gathering.ThroughLink:
        real = [
            Command(own.file.parent.resolve() / own.file.name, tuple(map(_unlinked, own.options))) for own in commands
        ]
        return _gather(real, None, [Path(path).resolve() for path in include], defines, std, remarks)


def _unlinked(option: Option) -> Option:
    kind, value = option
    return kind, os.path.realpath(value) if kind in {"include", "system", "forced"} and value[:1] == "/" else value


def names_a_file(word: str) -> bool:
    return is_source(word) or word.endswith(".json") or bool(LIBRARY_FILE.fullmatch(word))


def check_further_files(words: Sequence[str]) -> None:
    """A word after the first file is more often a program's argument that has lost its `--`."""
    for word in words:
        if not names_a_file(word):
            raise InputError(f"{word!r} is not a source file. A program's own arguments go after --")


def main_path(paths: Paths, build_args: Sequence[str] = ()) -> Path:
    return _commands([Path(path) for path in paths], build_args)[0][0].file


def from_text(
    main: SourceFile,
    others: Paths,
    include_dirs: Paths,
    defines: Defines,
    std: str,
    options: Sequence[str] = (),
    folder: Path = Path(),
    **build: Unpack[BuildOptions],
) -> Sources:
    """A cell or a string, with any further files. `options` are a compiler's, as Python code would pass them."""
    given = compile_options.given([word for option in options for word in option.split()], folder)
    given += _given(others, folder, build)
    files = [folder / main.name, *(Path(other) for other in others if not LIBRARY_FILE.fullmatch(str(other)))]
    return _gather([Command(file, tuple(given)) for file in files], main, include_dirs, defines, std, [])


def _given(paths: Paths, folder: Path, build: BuildOptions) -> list[Option]:
    if unknown := sorted(build.keys() - BuildOptions.__optional_keys__):
        raise TypeError(f"there is no option called {unknown[0]}")
    options = compile_options.given(build.get("flags") or (), folder)
    options += [("library_dir", str(absolute(folder / path))) for path in _listed(build.get("library_dirs", ()))]
    options += [("library", str(absolute(path))) for path in paths if LIBRARY_FILE.fullmatch(str(path))]
    for name in _listed(build.get("libraries", ())):
        options.append(("library", str(absolute(folder / name)) if LIBRARY_FILE.fullmatch(name) else name))
    return options


def _listed(given: Any) -> list[str]:
    return [str(given)] if isinstance(given, str | Path) else list(map(str, given))


def _gather(
    commands: list[Command], main: SourceFile | None, include: Paths, defines: Defines, std: str, remarks: list[str]
) -> Sources:
    """With every local header that any of their branches includes. `main` is the first one's text, if it is no file."""
    folder = absolute(commands[0].file.parent)
    units = [main or _read(commands[0].file, folder), *(_read(command.file, folder) for command in commands[1:])]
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
    forced = list(map(gatherer.follow, units, searched, (command.values("forced") for command in commands)))
    searched = [list(dict.fromkeys([*own, *[folder] * gatherer.searches_folder])) for own in searched]
    every = list(dict.fromkeys(itertools.chain(*searched)))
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
        tuple(gatherer.files.values()),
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
    )


def _folders(command: Command) -> list[Path]:
    """Those of -isystem come last. A toolkit's headers are not the program's, and the compilers have their own."""
    folders = map(Path, dict.fromkeys((*command.values("include"), *command.values("system"))))
    marks = "cuda_runtime_api.h", "hip/hip_runtime_api.h", "stdio.h"
    return [path for path in folders if path.is_dir() and not any((path / name).is_file() for name in marks)]


def _is_own(path: Path, command: Command, tree: Path) -> bool:
    """Whether its headers are translated with the program. A project may mark those that it ships as the system's."""
    if outside.is_installed(path) and not path.is_relative_to(tree):
        return False
    is_of_a_prefix = any((path.parent / name).is_dir() for name in ("lib", "lib64")) and not tree.is_relative_to(
        path.parent
    )
    return str(path) in command.values("include") or not is_of_a_prefix


def _outside(whole: Command, own_folders: list[Path], headers: set[str]) -> outside.Outside:
    if "mpi.h" in headers and not any("mpi" in Path(name).name for name in whole.values("library")):
        whole = whole.plus(compile_options.read(outside.mpi_words(), absolute, "mpicxx", is_nvcc=False))
    folders = [path for path in _folders(whole) if path not in own_folders]
    return outside.of(headers, folders, whole.values("library"), whole.values("library_dir"))


def _commands(paths: list[Path], build_args: Sequence[str]) -> tuple[list[Command], list[str]]:
    """And any remarks on how they were found."""
    if not (paths := [path for path in paths if not LIBRARY_FILE.fullmatch(path.name)]):
        raise InputError("no source file is named")
    named = [path for path in paths if path.suffix != ".json" and not path.is_dir()]
    known, remarks = dict[Path, Command](), list[str]()
    for whole in (path for path in paths if path not in named):
        programs, remarks = _programs_in(whole, build_args)
        if programs and len(named) <= 1:
            return _one_of(programs, named, whole), remarks
        listed = [command for program in programs.values() for command in program] or _commands_in(whole)
        known |= {command.file: command for command in listed}
    chosen = {absolute(path): known.get(absolute(path)) or Command(path) for path in named} or known
    return _main_first(list(chosen.values()), paths[0], is_named=bool(named)), remarks


def _programs_in(path: Path, build_args: Sequence[str]) -> tuple[build_systems.Programs, list[str]]:
    """A database comes first. Sources that lie in the folder itself will do if its build cannot be read."""
    if not path.is_dir() or any(place.is_file() for place in databases_in(path)):
        return {}, []
    try:
        return build_systems.programs_in(absolute(path), build_args), []
    except build_systems.Unreadable as error:
        if build_args or not sources_in(path):
            raise
        return {}, [f"The folder's source files were taken without their build's flags: {error}"]


def _one_of(programs: build_systems.Programs, named: list[Path], whole: Path) -> list[Command]:
    """The one that has the named file, or else the one that has CUDA."""

    def is_wanted(command: Command) -> bool:
        if named:
            return command.file.resolve() == named[0].resolve()
        return command.file.suffix.lower() == ".cu" or command.last("language") == "gpu"

    chosen = {name: commands for name, commands in programs.items() if any(map(is_wanted, commands))}
    if named and not chosen:
        raise InputError(f"{named[0]}: is in none of the programs that {whole} builds")
    chosen = {name: _main_first(commands, whole) for name, commands in (chosen or programs).items()}
    if len({tuple(command.file for command in commands) for commands in chosen.values()}) > 1:
        mains = ", ".join(os.path.relpath(commands[0].file) for commands in list(chosen.values())[:8])
        raise InputError(f"{whole}: builds several programs. After it, name the main file of one: {mains}")
    return next(iter(chosen.values()))


def _main_first(commands: list[Command], whole: Path, is_named: bool = False) -> list[Command]:
    if len(commands) > _MOST_UNITS:
        raise InputError(f"{whole}: {len(commands)} source files, and the limit is {_MOST_UNITS}. Name those you need")
    mains = [] if is_named else [own for own in commands if has_main(_read(own.file, own.file.parent))]
    if len(mains) > 1:
        listed = ", ".join(main.file.name for main in mains[:8])
        raise InputError(f"{whole}: holds several programs ({listed}). Name the source files of one")
    # A port's main file is renamed for its dialect, which would not do for C.
    return sorted(
        commands, key=lambda own: (own.file.suffix == ".c" and own.last("language") in {"", "c"}, own not in mains)
    )


def databases_in(folder: Path) -> list[Path]:
    """Where a compilation database is looked for."""
    return [folder / database.NAME, folder / "build" / database.NAME]


def _commands_in(path: Path) -> list[Command]:
    if not path.is_dir():
        return database.read(path)
    for place in databases_in(path):
        if place.is_file():
            return database.read(place)
    found = sources_in(path)
    # A file that another one includes is not compiled by itself.
    headers = (token for path in found[: _MOST_UNITS + 1] for token in _read(path, path.parent).headers)
    included = {absolute(path / token.text[1:-1]) for token in headers}
    if commands := [Command(path) for path in found if path not in included]:
        return commands
    raise InputError(f"{path}: is a folder with no source file and no {database.NAME} in it")


def sources_in(folder: Path) -> list[Path]:
    """The ports that lie beside CUDA are no part of it."""
    found = [path for path in sorted(absolute(folder).iterdir()) if is_source(path.name) and path.is_file()]
    has_cuda = any(path.suffix.lower() == ".cu" for path in found)
    return [path for path in found if not (has_cuda and path.name.endswith((".hip", ".sycl.cpp")))]


def absent_headers(sources: Sources) -> list[Path]:
    """Where a header was looked for in vain. A file there would change the program."""
    searched = [absolute(sources.home / include_dir) for include_dir in sources.include_dirs]
    places = (
        map(absolute, gathering.places(header, absolute(sources.home / file.name).parent, searched))
        for file in sources.files
        for header in file.headers
    )
    return [path for place in places for path in itertools.takewhile(lambda path: not os.path.isfile(path), place)]  # noqa: PTH113


def _read(path: Path, folder: Path) -> SourceFile:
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
