"""Asks a project's CMake or Make which programs it builds, and how it compiles each file. Nothing of it is compiled."""

import contextlib
import hashlib
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from pathlib import Path

import msgspec
from filelock import FileLock

from porting_kit import settings
from porting_kit.source.build_systems import cmake, make
from porting_kit.source.build_systems.tools import Programs, Unreadable
from porting_kit.source.compile_options import Command, Option

__all__ = ["Programs", "Unreadable", "descriptions_in", "programs_in", "running_nothing"]

_Kept = dict[str, list[tuple[str, tuple[Option, ...]]]]
_may_run = ContextVar("may_run", default=True)


@contextlib.contextmanager
def running_nothing() -> Iterator[None]:
    """A build's description is a program too. Within this, what it said last is used."""
    token = _may_run.set(False)
    try:
        yield
    finally:
        _may_run.reset(token)


def descriptions_in(folder: Path) -> list[Path]:
    return [folder / name for name in (*cmake.NAMES, *make.NAMES) if (folder / name).is_file()]


def programs_in(folder: Path, args: Sequence[str], skip: int = 0) -> Programs:
    """By the first of CMake and Make that the folder has, after `skip` of them. Empty if none is left."""
    if not (systems := [own for own in (cmake, make) if any((folder / name).is_file() for name in own.NAMES)][skip:]):
        return {}
    work = settings.cache_folder() / "projects" / hashlib.sha256(ascii((folder, list(args))).encode()).hexdigest()[:16]
    work.mkdir(parents=True, exist_ok=True)
    with FileLock(work / "lock"):
        kept = work / "programs.json"
        if _may_run.get():
            kept.unlink(missing_ok=True)
            found: Programs = systems[0].programs(folder, args, work)
            listed = {name: [(str(own.file), own.options) for own in commands] for name, commands in found.items()}
            kept.write_bytes(msgspec.json.encode(listed))
        last = msgspec.json.decode(kept.read_bytes(), type=_Kept) if kept.exists() else {}
    return {name: [Command(Path(file), options) for file, options in commands] for name, commands in last.items()}
