"""Finds the files of a program, and how each is compiled: from sources, a folder or its build."""

import contextlib
import itertools
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypedDict, Unpack

from porting_kit.errors import InputError
from porting_kit.source import build_systems, compile_options, database, gathering, hosted
from porting_kit.source.build_systems import setup_script
from porting_kit.source.compile_options import LIBRARY_FILE, Command, Option
from porting_kit.source.files import (
    Defines,
    SourceFile,
    Sources,
    absolute,
    has_main,
    is_source,
    read_text,
    source_file,
)
from porting_kit.source.units import Paths, read_file, sources_of

_MOST_UNITS = 200
_CHOOSE_TARGET = "Choose one with --build-arg NAME for Make, or --build-arg=--target=NAME for CMake"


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
    needs_build: bool = False,
    **build: Unpack[BuildOptions],
) -> Sources:
    """The first source is the main file. With a description of the build, sources that are named too choose from it."""
    if (script := Path(paths[0])).suffix == ".py":
        text, options = hosted.from_script(script.name, read_text(script))
        main = source_file(script.name, text)
        return from_text(main, paths[1:], include, defines, std, options, script.parent, **build)
    commands, remarks = _commands([Path(path) for path in paths], build.get("build_args", ()), needs_build)
    of_build = tuple(dict.fromkeys(define for command in commands for define in command.defines))
    given = _given(paths, folder, build)
    commands = [command.plus(given) for command in commands]
    try:
        sources = sources_of(commands, None, include, defines, std, remarks)
    except gathering.ThroughLink:
        real = [
            Command(own.file.parent.resolve() / own.file.name, tuple(map(_unlinked, own.options))) for own in commands
        ]
        sources = sources_of(real, None, [Path(path).resolve() for path in include], defines, std, remarks)
    return replace(sources, build_defines=of_build)


def load_port(path: Path, generated: Sources) -> Sources:
    """A port with a build of its own has that build's files and macros, and none of the original's build."""
    descriptions = (*databases_in(path), *build_systems.descriptions_in(path)) if path.is_dir() else ()
    if path.suffix != ".json" and not any(map(Path.is_file, descriptions)):
        return load([path], (), generated.defines, generated.std)
    asked = [define for define in generated.defines if define not in generated.build_defines]
    try:
        return replace(load([path], (), asked, generated.std, needs_build=True), stands_alone=True)
    except build_systems.Unreadable as error:
        raise InputError(
            f"{error}\n--build-arg is only for the original. For this port, give its {database.NAME}"
        ) from None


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
    return sources_of([Command(file, tuple(given)) for file in files], main, include_dirs, defines, std, [])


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


def _commands(
    paths: list[Path], build_args: Sequence[str], needs_build: bool = False
) -> tuple[list[Command], list[str]]:
    """And any remarks on how they were found."""
    if not (paths := [path for path in paths if not LIBRARY_FILE.fullmatch(path.name)]):
        raise InputError("no source file is named")
    named = [path for path in paths if path.suffix != ".json" and not path.is_dir()]
    known, remarks = dict[Path, Command](), list[str]()
    for whole in (path for path in paths if path not in named):
        programs, remarks = _programs_in(whole, build_args, needs_build)
        if programs and len(named) <= 1:
            return _one_of(programs, named, whole), remarks
        listed = [command for program in programs.values() for command in program] or _commands_in(whole)
        known |= {command.file: command for command in listed}
    chosen = {absolute(path): known.get(absolute(path)) or Command(path) for path in named} or known
    return _main_first(list(chosen.values()), paths[0], is_named=bool(named)), remarks


def _programs_in(path: Path, build_args: Sequence[str], needs_build: bool) -> tuple[build_systems.Programs, list[str]]:
    """A database comes first. Sources that lie in the folder itself will do if its build cannot be read
    and is not needed.
    """
    if not path.is_dir():
        return {}, []
    if not build_args and (found := next(filter(Path.is_file, databases_in(path)), None)):
        newer = [own.name for own in build_systems.descriptions_in(path) if own.stat().st_mtime > found.stat().st_mtime]
        return {}, [f"The flags are those of {database.NAME}, which is older than {name}." for name in newer]
    if not build_args and (commands := setup_script.commands_in(absolute(path))):
        return {setup_script.NAME: commands}, [setup_script.REMARK]
    try:
        return build_systems.programs_in(absolute(path), build_args), []
    except build_systems.Unreadable as error:
        # A CMakeLists.txt may be only a part of a larger project, beside a Makefile that stands alone.
        with contextlib.suppress(build_systems.Unreadable):
            if not build_args and (programs := build_systems.programs_in(absolute(path), (), skip=1)):
                return programs, [f"The flags are the Makefile's: {error}"]
        if build_args or needs_build or not sources_in(path):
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
    first = next(iter(chosen.values()))
    if any(commands != first for commands in chosen.values()):
        if all(commands[0].file == first[0].file for commands in chosen.values()):
            names = ", ".join(Path(name).name for name in chosen)
            raise InputError(f"{whole}: builds {first[0].file.name} in several ways: {names}. {_CHOOSE_TARGET}")
        mains = ", ".join(os.path.relpath(commands[0].file) for commands in list(chosen.values())[:8])
        raise InputError(f"{whole}: builds several programs. After it, name the main file of one: {mains}")
    return first


def _main_first(commands: list[Command], whole: Path, is_named: bool = False) -> list[Command]:
    if len(commands) > _MOST_UNITS:
        raise InputError(f"{whole}: {len(commands)} source files, and the limit is {_MOST_UNITS}. Name those you need")
    mains = [] if is_named else [own for own in commands if has_main(read_file(own.file, own.file.parent))]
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
    headers = (token for path in found[: _MOST_UNITS + 1] for token in read_file(path, path.parent).headers)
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
