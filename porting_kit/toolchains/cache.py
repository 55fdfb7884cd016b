"""Build products, kept by a hash of everything that went into them."""

import errno
import functools
import hashlib
import os
import platform
import secrets
import shutil
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from porting_kit import settings
from porting_kit.errors import ToolchainError
from porting_kit.monitor import Monitor

PACKAGE = Path(__file__).parent.parent
# No build imports these layers, and a port's text is among its inputs. Any other file of the kit is in every key.
_NOT_IN_BUILDS = frozenset(
    {"translate", "compare", "verdict", "checks", "experiments", "diagnose", "verify", "health", "view", "api"}
    | {"workbench", "notebook", "notebooks", "cli"}
)
_MAY_BE_IN_USE, _BETWEEN_TRIMS, _ABANDONED = 3600, 300, 7 * 86400  # seconds
_SHARE_OF_KERNELS = 8
_NO_ROOM = errno.ENOSPC, errno.EDQUOT


def cached(
    kind: str, inputs: object, make: Callable[[Path], None], monitor: Monitor, of_the_kit: str | None = None
) -> Path:
    """The folder that `make` filled for these inputs, which are told apart by their repr.

    `of_the_kit` is a digest of those of the kit's files that shape it, if the inputs say all else.
    """
    folder = _folder_for(kind, inputs, of_the_kit)
    try:
        if _renew(folder):
            return folder
        private_folder("builds")
        with _acquire(lock := folder.with_suffix(".lock"), monitor):
            if is_new := not folder.exists():
                _make_whole(folder, make)
            os.utime(folder)
            lock.unlink(missing_ok=True)  # whoever still waits for it will find the folder
        if is_new:
            _trim(folder.parent)
    except OSError as error:
        if error.errno in _NO_ROOM:
            raise disk_full() from error
        raise ToolchainError(f"could not write to the build cache in {folder.parent}: {error}") from error
    return folder


def _renew(folder: Path) -> bool:
    """Marks it as used, if it is there and too young to be dropped meanwhile. That takes no lock."""
    with suppress(FileNotFoundError):
        if _age(folder) < _MAY_BE_IN_USE / 2:
            os.utime(folder)
            return True
    return False


def _folder_for(kind: str, inputs: object, of_the_kit: str | None = None) -> Path:
    key = hashlib.sha256(ascii((inputs, of_the_kit or kit_digest())).encode()).hexdigest()[:24]
    return settings.cache_folder() / "builds" / f"{kind}-{key}"


def exclusively(name: str, monitor: Monitor) -> AbstractContextManager[object]:
    """Waits until no other thread or process of this user holds `name`, and then holds it."""
    return _acquire(private_folder("locks") / f"{name}.lock", monitor)


def private_folder(name: str) -> Path:
    """In the cache, and closed to other users: a build holds its sources."""
    (folder := settings.cache_folder() / name).mkdir(0o700, parents=True, exist_ok=True)
    return folder


@contextmanager
def scratch() -> Iterator[Path]:
    """In the cache and not in /tmp, which is often held in memory. Its lock tells that its process is alive."""
    try:
        runs = private_folder("runs")
        # Only this machine's: a shared file system may keep locks apart by machine.
        machine = f"{zlib.crc32(platform.node().encode()):08x}"
        for left in runs.glob(f"{machine}-*/"):
            _remove_if_abandoned(left)
        folder = runs / f"{machine}-{secrets.token_hex(6)}"
        with FileLock(lock := folder.with_suffix(".lock"), thread_local=False):
            try:
                folder.mkdir()
                yield folder
            finally:
                shutil.rmtree(folder, ignore_errors=True)
                lock.unlink(missing_ok=True)
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        raise disk_full() from error


def _remove_if_abandoned(folder: Path) -> None:
    with suppress(Timeout), FileLock(lock := folder.with_suffix(".lock"), timeout=0):
        shutil.rmtree(folder, ignore_errors=True)
        lock.unlink(missing_ok=True)


def disk_full() -> ToolchainError:
    return ToolchainError(f"the disk is full. Free some of {settings.cache_folder()}, or set PORTING_KIT_CACHE")


def _acquire(path: Path, monitor: Monitor) -> AbstractContextManager[object]:
    lock = FileLock(path)
    while True:
        monitor.check()
        try:
            return lock.acquire(timeout=0.1, poll_interval=0.01)
        except Timeout:
            continue


def _make_whole(folder: Path, make: Callable[[Path], None]) -> None:
    partial = folder.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    try:
        make(partial)
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _trim(builds: Path) -> None:
    """Drops what has gone unused the longest, until the rest fits. A folder's time is that of its last use."""
    if (stamp := builds / "last.trim").exists() and _age(stamp) < _BETWEEN_TRIMS:
        return
    stamp.touch()
    # Whoever else is trimming may take a folder away at any moment, and will finish the job.
    with suppress(FileNotFoundError):
        # What a killed process left, perhaps on another machine.
        entries = list(builds.iterdir())
        for left in (*(path for path in entries if path.suffix), *builds.with_name("runs").glob("*")):
            if _age(left) > _ABANDONED:
                shutil.rmtree(left, ignore_errors=True) if left.is_dir() else left.unlink()
        limit = settings.cache_limit()
        for folder in _beyond(limit, (path for path in entries if not path.suffix)):
            _drop(folder)
        # DPC++ has a folder for each device, and in that one for each program's kernels.
        for folder in _beyond(limit // _SHARE_OF_KERNELS, builds.with_name("sycl").glob("*/*/")):
            if _age(folder) > _MAY_BE_IN_USE:
                shutil.rmtree(folder, ignore_errors=True)


def _beyond(room: int, folders: Iterable[Path]) -> Iterator[Path]:
    """Those that do not fit once all newer ones are kept."""
    for folder in sorted(folders, key=_age):
        room -= bytes_in(folder)
        if room < 0:
            yield folder


def bytes_in(folder: Path | str) -> int:
    with os.scandir(folder) as entries:
        return sum(
            bytes_in(entry.path) if entry.is_dir(follow_symlinks=False) else entry.stat(follow_symlinks=False).st_size
            for entry in entries
        )


def _drop(folder: Path) -> None:
    if _age(folder) <= _MAY_BE_IN_USE:
        return
    with suppress(Timeout), FileLock(folder.with_suffix(".lock"), timeout=0):
        if _age(folder) > _MAY_BE_IN_USE:
            # Renamed first, so that half a product is never taken for a whole one.
            shutil.rmtree(folder.rename(folder.with_suffix(".partial")))


def _age(path: Path) -> float:
    return time.time() - path.stat().st_mtime


@functools.cache
def kit_digest() -> str:
    """Of the kit's own files that can shape a build, so that an upgrade never meets an old one."""
    digest = hashlib.sha256()
    for layer in sorted(path for path in PACKAGE.iterdir() if path.name not in _NOT_IN_BUILDS):
        for path in sorted([layer, *layer.rglob("*")]):
            if path.is_file() and path.suffix != ".pyc":
                digest.update(path.read_bytes())
    return digest.hexdigest()
