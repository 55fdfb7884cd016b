"""Tells when a file has changed, and writes a pane's text to it, never over a change that the user has not seen."""

import codecs
import functools
import hashlib
import os
import shutil
import tempfile
import time
from pathlib import Path

from porting_kit.errors import InputError
from porting_kit.source import project
from porting_kit.source.files import read_text

# As the last part of a path, these stand for which source files a folder has, and which files at any depth.
SOURCES, EVERYTHING = "*", "**"
_STAMP_DIGITS = 16
# Two writes this close together may leave a file with the same times.
_CLOCK_TICK_NS = 2 * 10**9


class ChangedOnDisk(InputError):
    """The user must say whether the file may be overwritten."""


def stamp(path: Path) -> str | None:
    """Changes when the file does, or the names in a listing. None if there is no such file."""
    try:
        if path.name in {SOURCES, EVERYTHING} and path.parent.is_dir():
            return _listing(path.parent, path.name == SOURCES)
        if not os.path.isfile(path):  # noqa: PTH113
            return None
        status = path.stat()
        if time.time_ns() - status.st_ctime_ns < _CLOCK_TICK_NS:
            return _digest(path)
        return _remembered_digest(path.absolute(), status.st_ino, status.st_ctime_ns)
    except FileNotFoundError:
        return None


def _listing(folder: Path, only_sources: bool) -> str:
    found = project.sources_in(folder) if only_sources else filter(Path.is_file, folder.rglob("*"))
    names = sorted(os.path.relpath(path, folder) for path in found)
    return hashlib.sha256(os.fsencode("\0".join(names))).hexdigest()[:_STAMP_DIGITS]


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:_STAMP_DIGITS]


@functools.lru_cache(maxsize=8192)
def _remembered_digest(path: Path, *_version: int) -> str:
    """Views ask about every second, and a data file may be large."""
    return _digest(path)


def read(path: Path) -> tuple[str | None, str | None]:
    """A source file's stamp, and the text that has this stamp."""
    while (before := stamp(path)) is not None:
        text = read_text(path)
        if stamp(path) == before:
            return before, text
    return None, None


def require_unchanged(path: Path, seen: str | None) -> None:
    if stamp(path) not in {seen, None}:
        raise ChangedOnDisk(f"{path} on disk is not the text that you edited here.")


def write(path: Path, text: str) -> str:
    """Keeps the file's BOM and line ends, and returns its new stamp.

    A line that was not edited keeps its bytes, which JSON may have lost.
    """
    path = path.resolve()
    old = path.read_bytes() if path.is_file() else b""
    bom = codecs.BOM_UTF8 if old.startswith(codecs.BOM_UTF8) else b""
    kept = {line.decode(errors="replace"): line for line in old.removeprefix(bom).splitlines()}
    lines = (kept.get(line) or line.encode(errors="surrogateescape") for line in text.split("\n"))
    new = bom + (b"\r\n" if b"\r\n" in old else b"\n").join(lines)
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(new)
    elif new != old:
        _replace(path, new)
    return hashlib.sha256(new).hexdigest()[:_STAMP_DIGITS]


def _replace(path: Path, contents: bytes) -> None:
    """Through a second file, so that a full disk cannot cost the first."""
    if not os.access(path, os.W_OK):
        raise InputError(f"{path}: is read-only")
    with tempfile.TemporaryDirectory(prefix=".saving-", dir=path.parent) as folder:
        new = Path(folder, path.name)
        new.write_bytes(contents)
        shutil.copymode(path, new)
        new.replace(path)
