"""Finds the files of a program: from a list of sources, a folder or a compilation database."""

import itertools
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from porting_kit.errors import InputError
from porting_kit.source import database, hosted
from porting_kit.source.files import Defines, SourceFile, Sources, absolute, has_main, read_text, source_file
from porting_kit.source.tokens import Token

Paths = Sequence[str | os.PathLike[str]]

# The runtimes' headers need C++17, so older code is compiled as that.
STANDARDS = ("c++11", "c++14", "c++17", "c++20")
SOURCE_SUFFIXES = (".cu", ".hip", ".cpp", ".cc", ".cxx", ".c")
_MOST_UNITS = 200
_DEFINE = re.compile(r"[A-Za-z_]\w*(\([\w, .]*\))?(=[^\n]*)?")
_STAND_INS = {path.name: path for path in Path(__file__).with_name("stand_ins").iterdir()}


def load(paths: Paths, include: Paths = (), defines: Defines = (), std: str = "c++17") -> Sources:
    """The first source is the main file. With a database, sources that are named too choose among its entries."""
    if (script := Path(paths[0])).suffix == ".py":
        text, options = hosted.from_script(script.name, read_text(script))
        return from_text(source_file(script.name, text), paths[1:], include, defines, std, options, script.parent)
    commands = _commands([Path(path) for path in paths])
    folder = commands[0].file.parent
    units = [_read(command.file, folder) for command in commands]
    common = [define for define in commands[0].defines if all(define in command.defines for command in commands)]
    own = tuple(tuple(define for define in command.defines if define not in common) for command in commands)
    searched = [*include, *(path for command in commands for path in command.include_dirs)]
    standard = max([_checked_standard(std), *(command.std for command in commands if command.std in STANDARDS)])
    return gather(units, folder, searched, [*common, *checked_defines(defines)], standard, own if any(own) else ())


def names_a_file(word: str) -> bool:
    return word.endswith((*SOURCE_SUFFIXES, ".json"))


def check_further_files(words: Sequence[str]) -> None:
    """A word after the first file is more often a program's argument that has lost its `--`."""
    for word in words:
        if not names_a_file(word):
            raise InputError(f"{word!r} is not a source file. A program's own arguments go after --")


def main_path(paths: Paths) -> Path:
    return _commands([Path(path) for path in paths])[0].file


def from_text(
    main: SourceFile,
    others: Paths,
    include_dirs: Paths,
    defines: Defines,
    std: str,
    options: Sequence[str] = (),
    folder: Path = Path(),
) -> Sources:
    """A cell or a string, with any further files. `options` are a compiler's, as Python code would pass them."""
    command = database.with_options(folder / main.name, [word for option in options for word in option.split()], folder)
    units = [main, *(_read(Path(other), folder) for other in others)]
    standard = max(_checked_standard(std), command.std if command.std in STANDARDS else std)
    return gather(
        units, folder, [*include_dirs, *command.include_dirs], [*command.defines, *checked_defines(defines)], standard
    )


def gather(
    units: Sequence[SourceFile],
    folder: Path,
    include_dirs: Paths = (),
    defines: Defines = (),
    std: str = "c++17",
    own_defines: tuple[tuple[str, ...], ...] = (),
) -> Sources:
    """`units`, named from `folder`, with every local header that any of their branches includes."""
    if not units[0].tokens:
        raise InputError(f"{units[0].name}: has no code in it")
    folder, searched = absolute(folder), list(dict.fromkeys(map(absolute, include_dirs)))
    for path in searched:
        if not path.is_dir():
            raise InputError(f"{path}: no such include folder")
    files, supplied = {absolute(folder / unit.name): unit for unit in units}, []
    for path in (pending := list(files)):
        for token in files[path].headers:
            header = _find(token, path.parent, searched, files)
            if header is None and (stand_in := _STAND_INS.get(token.text[1:-1].rpartition("/")[2])):
                header = absolute((path.parent if token.text[0] == '"' else folder) / token.text[1:-1])
                searched += [folder] if token.text[0] == "<" and folder not in searched else []
                files[header] = SourceFile(os.path.relpath(header, folder), stand_in.read_text())
                supplied.append(files[header].name)
                pending.append(header)
            elif header and header not in files:
                files[header] = source_file(os.path.relpath(header, folder), read_text(header))
                pending.append(header)
    root = os.path.commonpath([*searched, *(path.parent for path in files)])
    return Sources(
        tuple(files.values()),
        os.path.relpath(folder, root),
        tuple(os.path.relpath(path, folder) for path in searched),
        checked_defines(defines),
        _checked_standard(std),
        len(units),
        own_defines,
        tuple(supplied),
        home=folder,
    )


def _commands(paths: list[Path]) -> list[database.Command]:
    named = [path for path in paths if path.suffix != ".json" and not path.is_dir()]
    wholes = [path for path in paths if path not in named]
    known = {command.file: command for whole in wholes for command in _commands_in(whole)}
    chosen = {absolute(path): known.get(absolute(path)) or database.Command(path) for path in named} or known
    if len(chosen) > _MOST_UNITS:
        raise InputError(f"{paths[0]}: {len(chosen)} source files, and the limit is {_MOST_UNITS}. Name those you need")
    commands = list(chosen.values())
    if not named:
        mains = [command for command in commands if has_main(_read(command.file, command.file.parent))]
        if len(mains) > 1:
            listed = ", ".join(main.file.name for main in mains[:8])
            raise InputError(f"{paths[0]}: holds several programs ({listed}). Name the source files of one")
        commands.sort(key=lambda command: command not in mains)
    # A port's main file is renamed for its dialect, which would not do for C.
    return sorted(commands, key=lambda command: command.file.suffix == ".c")


def databases_in(folder: Path) -> list[Path]:
    """Where a compilation database is looked for."""
    return [folder / database.NAME, folder / "build" / database.NAME]


def _commands_in(path: Path) -> list[database.Command]:
    if not path.is_dir():
        return database.read(path, SOURCE_SUFFIXES)
    for place in databases_in(path):
        if place.is_file():
            return database.read(place, SOURCE_SUFFIXES)
    found = sources_in(path)
    # A file that another one includes is not compiled by itself.
    headers = (token for path in found[: _MOST_UNITS + 1] for token in _read(path, path.parent).headers)
    included = {absolute(path / token.text[1:-1]) for token in headers}
    if commands := [database.Command(path) for path in found if path not in included]:
        return commands
    raise InputError(f"{path}: is a folder with no source file and no {database.NAME} in it")


def sources_in(folder: Path) -> list[Path]:
    """The ports that lie beside CUDA are no part of it."""
    found = [path for path in sorted(absolute(folder).iterdir()) if path.suffix in SOURCE_SUFFIXES and path.is_file()]
    has_cuda = any(path.suffix == ".cu" for path in found)
    return [path for path in found if not (has_cuda and path.name.endswith((".hip", ".sycl.cpp")))]


def absent_headers(sources: Sources) -> list[Path]:
    """Where a header was looked for in vain. A file there would change the program."""
    searched = [absolute(sources.home / include_dir) for include_dir in sources.include_dirs]
    places = (
        _places(header, absolute(sources.home / file.name).parent, searched)
        for file in sources.files
        for header in file.headers
    )
    return [path for place in places for path in itertools.takewhile(lambda path: not os.path.isfile(path), place)]  # noqa: PTH113


def _places(header: Token, beside: Path, searched: list[Path]) -> list[Path]:
    return [absolute(base / header.text[1:-1]) for base in [*([beside] if header.text[0] == '"' else []), *searched]]


def _read(path: Path, folder: Path) -> SourceFile:
    return source_file(os.path.relpath(path, folder), read_text(path))


def _find(header: Token, beside: Path, searched: list[Path], known: Mapping[Path, SourceFile]) -> Path | None:
    name = header.text[1:-1]
    found = next((path for path in _places(header, beside, searched) if path in known or path.is_file()), None)
    if found and Path(name).is_absolute():
        raise InputError(f"{header.file}:{header.line}: include {name} by a relative path, or through -I")
    return found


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
