"""Reads compile_commands.json: which files a build compiles, and how."""

import functools
import itertools
import json
import os
import re
from collections.abc import Callable
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath

from porting_kit.errors import InputError
from porting_kit.source import compile_options
from porting_kit.source.compile_options import Command
from porting_kit.source.files import absolute, is_source, read_text

NAME = "compile_commands.json"
_OF_WINDOWS = re.compile(r"[A-Za-z]:[\\/]|\\\\")


def read(path: Path) -> list[Command]:
    try:
        entries = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}: is not JSON: {error.msg}") from None
    if not isinstance(entries, list):
        raise InputError(f"{path}: is not a list of compile commands")
    commands = [_command(path, f"{path}: entry {number}", entry) for number, entry in enumerate(entries, 1)]
    if sources := [command for command in commands if is_source(command.file.name)]:
        return sources
    raise InputError(f"{path}: lists no CUDA, C++ or C file")


def _command(path: Path, place: str, entry: object) -> Command:
    match entry:
        case {"file": str(file), "directory": str(directory), "arguments": list(given)}:
            words = [str(word) for word in given]
        case {"file": str(file), "directory": str(directory), "command": str(line)}:
            words = compile_options.split(line, place, of_windows=bool(_OF_WINDOWS.match(directory)))
        case _:
            raise InputError(f"{place} must have a file, a directory, and a command or arguments")
    cwd = (
        PureWindowsPath(directory)
        if _OF_WINDOWS.match(directory)
        else PurePosixPath(path.absolute().parent / directory)
    )
    here = _relocation(cwd / file, absolute(path.parent))
    return compile_options.of_compiler(here(cwd / file), words, lambda name: here(cwd / name), place)


def _relocation(source: PurePath, near: Path) -> Callable[[PurePath], Path]:
    """For a database that was made elsewhere, going by where its `source` is now: the longest ending that fits."""
    if isinstance(source, PurePosixPath) and os.path.exists(source):  # noqa: PTH110
        return absolute
    parts = _parts(source)
    for count in range(1, len(parts)):
        for root in (near, *near.parents[:2]):
            if root.joinpath(*parts[count:]).is_file():
                return functools.partial(_moved, parts[:count], root)
    return lambda path: absolute(path.as_posix())


def _moved(old: tuple[str, ...], new: Path, path: PurePath) -> Path:
    """What lay beside the old folder lies beside the new one, unless the two have only the root in common."""
    parts = _parts(path)
    shared = sum(
        1 for _ in itertools.takewhile(bool, (a.lower() == b.lower() for a, b in zip(parts, old, strict=False)))
    )
    if shared < min(2, len(old)):
        return Path("/", *parts[1:])
    return absolute(new.joinpath(*[".."] * (len(old) - shared), *parts[shared:]))


def _parts(path: PurePath) -> tuple[str, ...]:
    return PurePosixPath(os.path.normpath(path.as_posix())).parts
