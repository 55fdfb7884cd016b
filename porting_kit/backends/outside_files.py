"""Files that a program writes outside its working folder. Runs take turns, and each is undone afterwards.

On the CPU, recording/on_cpu/opened_files.cpp saves a file before the program first changes it. It ends a run that does
not have the turn at that point, so that the run can be made again.
"""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from porting_kit.errors import InputError
from porting_kit.source.files import Sources
from porting_kit.toolchains.cache import private_folder

LOCK = "outside-files"


def named(sources: Sources, args: Sequence[str]) -> list[str]:
    """The absolute paths in its arguments and strings. On a GPU nothing else tells which files it may write."""
    strings = (token.text[1:-1] for token in sources.tokens if token.text.startswith('"/'))
    words = (word.rpartition("=")[2] for word in args)
    paths = {os.path.realpath(path) for path in (*strings, *words) if path.startswith("/")}
    plain = (path for path in paths if not path.startswith(("/proc/", "/sys/", "/dev/")))
    return [path for path in plain if os.path.isfile(path) or not os.path.lexists(path)]  # noqa: PTH113


@dataclass(frozen=True)
class Backup:
    """Its folder has a copy of each file under `saved`, or an empty one under `absent` if there was none."""

    folder: Path

    def add(self, paths: Iterable[str], most_bytes: int) -> None:
        for path in map(Path, paths):
            is_there = os.path.isfile(path)  # noqa: PTH113
            if is_there and (path.stat().st_size > most_bytes or not os.access(path, os.R_OK | os.W_OK)):
                continue
            place = self.folder / ("saved" if is_there else "absent") / path.relative_to("/")
            try:
                place.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(path, place) if is_there else place.touch()
            except OSError:
                if is_there:  # any other string need not be a path at all
                    raise

    def written(self) -> list[Path]:
        made = (path for _, path in self._entries("absent"))
        changed = (path for copy, path in self._entries("saved") if _has_changed(path, copy))
        return sorted(filter(Path.is_file, (*made, *changed)))

    def restore(self) -> None:
        failures = []
        for copy, path in self._entries("saved"):
            try:
                _put_back(copy, path)
            except OSError as error:
                kept = copy.rename(Path(tempfile.mkdtemp(dir=private_folder("not-put-back")), path.name))
                failures.append(
                    f"{path} could not be put back after a run ({error.strerror}). What it held is in {kept}"
                )
        for _, path in self._entries("absent"):
            if path.is_file():
                path.unlink()
        if failures:
            raise InputError("\n".join(failures))

    def _entries(self, kind: str) -> Iterator[tuple[Path, Path]]:
        root = self.folder / kind
        return ((own, "/" / own.relative_to(root)) for own in root.rglob("*") if own.is_file())


def _put_back(copy: Path, path: Path) -> None:
    if _has_changed(path, copy):
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(copy, path)
        with contextlib.suppress(PermissionError):  # it may be another user's
            shutil.copystat(copy, path)


def _has_changed(path: Path, copy: Path) -> bool:
    now, then = path.stat() if path.is_file() else None, copy.stat()
    return now is None or (now.st_mtime_ns, now.st_size) != (then.st_mtime_ns, then.st_size)
