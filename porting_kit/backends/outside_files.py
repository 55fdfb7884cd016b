"""Files that a program writes outside its working folder. Runs take turns, and each is undone afterwards.

On the CPU, recording/on_cpu/opened_files.cpp logs a file before the program first changes it. It ends a run that does
not have the turn at that point, so that the run can be made again.
"""

import contextlib
import os
import shutil
import stat
import tempfile
from collections.abc import Iterable, Sequence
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
    return [path for path in plain if os.path.isfile(path) or (not os.path.lexists(path) and len(path) < 255)]  # noqa: PTH113


@dataclass(frozen=True)
class _Earlier:
    """What was at a path: a `file`, of which there is a `copy`, a `folder`, or nothing, which is `absent`."""

    kind: str
    mode: int
    owner: tuple[int, int]
    path: Path
    copy: Path

    @property
    def is_rewritten(self) -> bool:
        if self.kind != "file" or not self.path.is_file():
            return (self.kind == "file") != self.path.is_file()
        now, then = self.path.stat(), self.copy.stat()
        return (now.st_mtime_ns, now.st_size) != (then.st_mtime_ns, then.st_size)

    def put_back(self) -> None:
        path = self.path
        if self.kind == "absent":
            if path.is_symlink() or path.is_file():
                path.unlink()
            with contextlib.suppress(OSError):  # another process may have put something into the folder
                path.rmdir()
            return
        if self.kind == "folder":
            path.mkdir(exist_ok=True)
        with contextlib.suppress(PermissionError, FileNotFoundError):
            self._set_owner_and_mode()  # first, in case it was made read-only
        if self.is_rewritten:
            if path.is_symlink() or (path.is_file() and not os.access(path, os.W_OK)):
                path.unlink()
            shutil.copyfile(self.copy, path)
            with contextlib.suppress(PermissionError):  # it may be another user's
                shutil.copystat(self.copy, path)
                self._set_owner_and_mode()

    def _set_owner_and_mode(self) -> None:
        now = self.path.lstat()
        if not stat.S_ISLNK(now.st_mode) and (stat.S_IMODE(now.st_mode), (now.st_uid, now.st_gid)) != (
            self.mode,
            self.owner,
        ):
            self.path.chmod(self.mode)
            os.chown(self.path, *self.owner)


@dataclass(frozen=True)
class UndoLog:
    """Its folder's `log` has an entry for each path before it changed. A copy is named by its entry's offset."""

    folder: Path

    def add(self, paths: Iterable[str], most_bytes: int) -> None:
        with (self.folder / "log").open("ab") as log:
            for path in paths:
                entry = "absent 0 0 0"
                if os.path.isfile(path):  # noqa: PTH113
                    status = Path(path).stat()
                    if status.st_size > most_bytes or not os.access(path, os.R_OK | os.W_OK):
                        continue
                    shutil.copy2(path, self.folder / str(log.tell()))
                    entry = f"file {stat.S_IMODE(status.st_mode)} {status.st_uid} {status.st_gid}"
                log.write(os.fsencode(f"{entry} {path}\0"))

    def changed(self) -> list[Path]:
        """The files that were written or removed."""
        first = {entry.path: entry for entry in reversed(self._entries())}
        return sorted(path for path, entry in first.items() if entry.is_rewritten)

    def undo(self) -> None:
        failures = []
        for entry in reversed(self._entries()):
            try:
                entry.put_back()
            except OSError as error:
                failures.append(f"{entry.path} could not be put back after a run ({error.strerror})")
                if entry.kind == "file":
                    kept = Path(tempfile.mkdtemp(dir=private_folder("not-put-back")), entry.path.name)
                    failures[-1] += f". What it held is in {entry.copy.rename(kept)}"
        if failures:
            raise InputError("\n".join(failures))

    def _entries(self) -> list[_Earlier]:
        entries, offset = [], 0
        for line in (self.folder / "log").read_bytes().split(b"\0")[:-1]:
            kind, mode, user, group, path = os.fsdecode(line).split(" ", 4)
            entries.append(_Earlier(kind, int(mode), (int(user), int(group)), Path(path), self.folder / str(offset)))
            offset += len(line) + 1
        return entries
