"""Digests of the kit's own C++, so that what is compiled from it outlives changes to the rest of the kit."""

import functools
import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from porting_kit.toolchains.cache import PACKAGE

_INCLUDED = re.compile(rb"""#\s*include(?:_next)?\s*["<](?:[^">]*/)?([^">/]+)[">]""")
_LAYERS = ("backends", "engine", "features", "include", "recording")


def digest(command: Iterable[str | Path]) -> str:
    """Of the kit's files that a compiler's command names, and of those that they may include."""
    names = (str(word).rpartition("/")[2] for word in command)
    return _digest(frozenset(name for name in names if name in _by_name()))


@functools.cache
def _digest(names: frozenset[str]) -> str:
    seen, waiting = set[Path](), [file for name in names for file in _by_name()[name]]
    while waiting:
        if (file := waiting.pop()) not in seen:
            seen.add(file)
            waiting += _read(file)[1]
    return hashlib.sha256(b"".join(_read(file)[0] for file in sorted(seen))).hexdigest()


@functools.cache
def _read(file: Path) -> tuple[bytes, list[Path]]:
    """An include counts as every file of its name, whichever the search path would find."""
    text = file.read_bytes()
    names = (name.decode() for name in _INCLUDED.findall(text))
    return hashlib.sha256(text).digest(), [found for name in names for found in _by_name().get(name, ())]


@functools.cache
def _by_name() -> dict[str, list[Path]]:
    found = defaultdict(list)
    for path in (path for layer in _LAYERS for path in (PACKAGE / layer).rglob("*")):
        if path.suffix not in {".py", ".pyc", ".toml"} and "helpers" not in path.parts[-3:] and path.is_file():
            found[path.name].append(path)
    return dict(found)
