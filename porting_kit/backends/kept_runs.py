"""Keeps the original's runs, so that after an edit to a port only that port runs.

A port is always run anew. If something that this misses has changed, the two then differ, and cannot agree by mistake.
"""

import contextlib
import hashlib
import os
import secrets
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec

from porting_kit import settings
from porting_kit.source.files import Sources
from porting_kit.toolchains.cache import bytes_in, private_folder
from porting_kit.toolchains.process import Outcome

# Ways to the rest of the machine that recording/on_cpu/opened_files.cpp does not see.
_UNSEEN_CALLS = frozenset(
    """access chdir creat dlopen execl execlp execv execve execvp faccessat fork freopen fstatat glob link lstat mkdir
    mkstemp nftw openat opendir popen posix_spawn posix_spawnp readlink realpath remove rename scandir shm_open socket
    stat stat64 symlink syscall system unlink vfork""".split()  # noqa: SIM905
)
_OUTCOME, _FILES = "outcome.json", "record"
_LEAST_SECONDS, _BYTES_A_SECOND = 0.05, 500 << 20  # a run that is quicker than this is not worth its room
_SHARE_OF_CACHE, _MOST_RUNS = 4, 512


def may_keep(sources: Sources) -> bool:
    """Whether all that its runs depend on is either given to them or noticed."""
    calls = {token.text for token in sources.tokens if token.next.text == "("}
    has_paths = any(header.endswith("filesystem") for header in sources.all_system_headers)
    return not sources.outside.libraries and not has_paths and calls.isdisjoint(_UNSEEN_CALLS)


@dataclass(frozen=True)
class KeptRun:
    """The place of one run's record, which may be empty."""

    folder: Path

    @staticmethod
    def of(settings_of_run: object, files: Mapping[str, bytes | None]) -> "KeptRun":
        digests = {name: contents is None or hashlib.sha256(contents).digest() for name, contents in files.items()}
        key = hashlib.sha256(ascii((settings_of_run, digests)).encode()).hexdigest()[:24]
        return KeptRun(private_folder("kept-runs") / key)

    def recall(self, into: Path, seconds: float) -> Outcome | None:
        """Puts its record where a run would have left one, if it took no more than `seconds`."""
        linked = into / "recalled"
        try:
            outcome = msgspec.json.decode((self.folder / _OUTCOME).read_bytes(), type=Outcome)
            if outcome.seconds > seconds:
                return None
            shutil.copytree(self.folder / _FILES, linked, copy_function=os.link)
            os.utime(self.folder)  # which fails if it has been dropped meanwhile
        except (OSError, msgspec.DecodeError):
            return None
        for path in _written_in(linked):
            (place := into / path.relative_to(linked)).parent.mkdir(parents=True, exist_ok=True)
            path.replace(place)
        return outcome

    def keep(self, record: Path, outcome: Outcome) -> None:
        written = _written_in(record)
        size, room = sum(path.stat().st_size for path in written), settings.cache_limit() // _SHARE_OF_CACHE
        if outcome.exceeded or outcome.seconds < _LEAST_SECONDS + size / _BYTES_A_SECOND or size > room // 4:
            return
        partial = self.folder.with_suffix(f".{secrets.token_hex(4)}")
        # The verdict does not need it, so a full disk or a file system with no links is no error.
        with contextlib.suppress(OSError):
            for path in written:
                (place := partial / _FILES / path.relative_to(record)).parent.mkdir(parents=True, exist_ok=True)
                os.link(path, place)
            (partial / _OUTCOME).write_bytes(msgspec.json.encode(outcome))
            partial.rename(self.folder)
            _trim(self.folder.parent.iterdir(), room)
        shutil.rmtree(partial, ignore_errors=True)


def _written_in(folder: Path) -> list[Path]:
    """The files that a program is given have no date."""
    return [path for path in folder.rglob("*") if path.is_file() and path.stat().st_mtime and path != folder / "stdin"]


def _trim(folders: Iterable[Path], room: int) -> None:
    for rank, folder in enumerate(sorted(folders, key=lambda path: -path.stat().st_mtime)):
        room -= bytes_in(folder)
        if room < 0 or rank >= _MOST_RUNS:
            # Renamed first, so that half a record is never taken for a whole one.
            shutil.rmtree(folder.rename(folder.with_suffix(f".{secrets.token_hex(4)}")))
