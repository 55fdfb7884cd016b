"""The user's files that a program may read, which each run gets copies of."""

import itertools
import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from porting_kit.backends.base import LEVELS_ABOVE, MOST_FILE_BYTES, Invocation
from porting_kit.errors import InputError
from porting_kit.source.device_count import device_count
from porting_kit.source.files import Sources
from porting_kit.source.units import Paths
from porting_kit.verify.options import checked_ranks, program_arguments

_MOST_FILES = 5000
_LONGEST_NAME = 200
# Not a message or a format, of which a program has hundreds.
_LIKELY_NAME = re.compile(r"[^%\\\s]+|[^%\\]+\.\w+")
_NOT_DATA = ("/proc/", "/sys/", "/dev/")


def locate(sources: Sources, args: Sequence[str], data: Paths) -> dict[str, Path | None]:
    """By path from the working folder. None stands for a folder, which a file that the program writes may need.

    `data` is always taken. So is what an argument or a string in the source names, from the current folder or else
    from the source's own.
    """
    found: dict[str, Path | None] = {}
    for path in map(Path, data):
        if not path.exists():
            raise InputError(f"{path}: no such data file or folder")
        found |= _contents(os.path.relpath(path) if _is_near(str(path)) else path.name, path)
    for names, takes_folders in ((_words(args), True), (_strings(sources), False)):
        for name in filter(_is_near, names):
            for target, source in _named(posixpath.normpath(name), sources.home, takes_folders).items():
                found.setdefault(target, source)
    sizes = {path: path.stat().st_size for path in found.values() if path}
    if sum(sizes.values()) > MOST_FILE_BYTES:
        largest = max(sizes, key=sizes.__getitem__)
        raise InputError(f"{largest}: the data files pass {MOST_FILE_BYTES >> 20} MB, so use this one's absolute path")
    return found


def absent(sources: Sources, args: Sequence[str]) -> list[Path]:
    """Where a data file was looked for in vain, by the names that could be a file's."""
    names = (posixpath.normpath(name) for name in filter(_is_near, [*_words(args), *_strings(sources)]))
    likely = (name for name in names if _LIKELY_NAME.fullmatch(name))
    return [path for name in likely for _, path in _places(name, sources.home) if not os.path.lexists(path)]


def whole_folders(sources: Sources, args: Sequence[str], data: Paths) -> list[Path]:
    """Those of which a run gets every file."""
    names = (name for name in map(posixpath.normpath, filter(_is_near, _words(args))) if name.strip("./"))
    named = (path for name in names for _, path in _places(name, sources.home))
    return [path for path in (*map(Path, data), *named) if os.path.isdir(path)]


def named_absolutely(sources: Sources, args: Sequence[str]) -> list[Path]:
    """The files that a program may read where they are, of which a run gets no copy."""
    names = {name for name in (*_words(args), *_strings(sources)) if name.startswith("/") and name.isprintable()}
    folders = [Path(name) for name in names & set(_words(args)) if os.path.isdir(name) and name.strip("/")]
    inside = (str(path) for folder in folders for path in itertools.islice(folder.iterdir(), _MOST_FILES))
    return sorted(Path(name) for name in {*names, *inside} if os.path.isfile(name) and not name.startswith(_NOT_DATA))


def read_input(path: Path | None) -> bytes:
    try:
        return path.read_bytes() if path else b""
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def _places(name: str, home: Path) -> list[tuple[str, Path]]:
    # NVIDIA's samples keep their inputs in data/, and look for them there.
    return [(name, Path(name)), (name, home / name), (f"data/{name}", home / "data" / name)]


def _named(name: str, home: Path, takes_folders: bool) -> dict[str, Path | None]:
    for target, path in _places(name, home):
        if os.path.isfile(path) or (takes_folders and os.path.isdir(path) and name.strip("./")):
            return dict(_contents(target, path))
    folders = (folder for folder in (name, posixpath.dirname(name)) if folder.strip("./"))
    return {folder: None for folder in folders if os.path.isdir(folder) or os.path.isdir(home / folder)}


def _contents(name: str, path: Path) -> Iterator[tuple[str, Path | None]]:
    yield name, path if path.is_file() else None
    for count, inner in enumerate(path.rglob("*")):
        if count == _MOST_FILES:
            raise InputError(f"{path}: holds more than {_MOST_FILES} files, so give it by its absolute path")
        if inner.is_file():
            yield f"{name}/{inner.relative_to(path)}", inner


def _is_near(name: str) -> bool:
    is_path = 0 < len(name) <= _LONGEST_NAME and name.isprintable() and not name.startswith("/")
    return is_path and posixpath.normpath(name).split("/").count("..") <= LEVELS_ABOVE


def _words(args: Sequence[str]) -> list[str]:
    return [part for word in args for part in {word, word.partition("=")[2]}]


def _strings(sources: Sources) -> list[str]:
    tokens = (token for file in sources.files for token in file.tokens)
    return list(dict.fromkeys(token.text[1:-1] for token in tokens if token.kind == "literal" and token.text[0] == '"'))


def invocation_for(
    sources: Sources,
    args: Sequence[object],
    stdin: str | bytes,
    data: Sequence[str | Path],
    timeout: float,
    ranks: int = 1,
) -> Invocation:
    words, typed = program_arguments(args), stdin.encode() if isinstance(stdin, str) else stdin
    paths = locate(sources, words, [data] if isinstance(data, str | Path) else data)
    files = {name: read_input(path) if path else None for name, path in paths.items()}
    return Invocation(
        words, typed, timeout, files, devices=device_count(sources.tokens), ranks=checked_ranks(ranks, sources)
    )
