"""Reads compile_commands.json: which files a build compiles, and with what include folders and defines."""

import json
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from porting_kit.errors import InputError
from porting_kit.source.files import absolute, read_text

NAME = "compile_commands.json"
_OPTION = re.compile(r"(-I|-isystem|-iquote|--include-path|-D|--define-macro|--?std|--options-file|-optf)=?(.*)", re.S)
_KINDS = {"-D": "define", "--define-macro": "define", "-std": "std", "--std": "std"}


@dataclass(frozen=True)
class Command:
    file: Path
    include_dirs: tuple[Path, ...] = ()
    defines: tuple[str, ...] = ()
    std: str = ""


def read(path: Path, suffixes: tuple[str, ...]) -> list[Command]:
    try:
        entries = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}: is not JSON: {error.msg}") from None
    if not isinstance(entries, list):
        raise InputError(f"{path}: is not a list of compile commands")
    commands = [_command(path, number, entry) for number, entry in enumerate(entries, 1)]
    if sources := [command for command in commands if command.file.suffix in suffixes]:
        return sources
    raise InputError(f"{path}: lists no CUDA, C++ or C file")


def _command(path: Path, number: int, entry: object) -> Command:
    match entry:
        case {"file": str(file), "directory": str(directory), "arguments": list(given)}:
            words = [str(word) for word in given]
        case {"file": str(file), "directory": str(directory), "command": str(line)}:
            words = _split(line, f"{path}: entry {number}")
        case _:
            raise InputError(f"{path}: entry {number} must have a file, a directory, and a command or arguments")
    cwd = path.absolute().parent / directory
    return with_options(absolute(cwd / file), words, cwd)


def with_options(file: Path, words: list[str], cwd: Path) -> Command:
    """Options that do not change what the text means are passed over."""
    options = list(_options(words, cwd))
    folders = (absolute(cwd / value) for kind, value in options if kind == "include")
    return Command(
        file,
        tuple(folder for folder in folders if folder.is_dir() and not _is_toolkit(folder)),
        tuple(value for kind, value in options if kind == "define"),
        next((value.replace("gnu", "c") for kind, value in options if kind == "std"), ""),
    )


def other_options(words: list[str]) -> Iterator[str]:
    """Those that `with_options` passes over."""
    rest = iter(words)
    for word in rest:
        if not (found := _OPTION.fullmatch(word)):
            yield word
        elif not found[2]:
            next(rest, "")


def _options(words: list[str], cwd: Path, nested: bool = False) -> Iterator[tuple[str, str]]:
    """CMake passes nvcc its include folders in a file of options."""
    rest = iter(words)
    for word in rest:
        if found := _OPTION.fullmatch(f"-optf={word[1:]}" if word.startswith("@") else word):
            option, value = found[1], found[2] or next(rest, "")
            if option not in {"--options-file", "-optf"}:
                yield _KINDS.get(option, "include"), value
            elif not nested:
                yield from _options(_split(read_text(cwd / value), str(cwd / value)), cwd, nested=True)


def _is_toolkit(folder: Path) -> bool:
    """The machine's own headers are not the program's, and must not be translated with it."""
    return any((folder / name).is_file() for name in ("cuda_runtime_api.h", "hip/hip_runtime_api.h", "stdio.h"))


def _split(line: str, place: str) -> list[str]:
    if "\N{NO-BREAK SPACE}-" in line:
        raise InputError(f"{place}: a no-break space hides the option after it. Retype it as a plain space")
    try:
        return shlex.split(line)
    except ValueError as error:
        raise InputError(f"{place}: {error}") from None
