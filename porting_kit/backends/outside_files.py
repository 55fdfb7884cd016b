"""Files that a program writes outside its working folder. All its runs share them, so the runs take turns."""

import contextlib
import hashlib
import os
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from porting_kit.monitor import Monitor
from porting_kit.source.files import Sources
from porting_kit.toolchains.cache import exclusively

_CLOCK_TICK = 0.02  # seconds. A file's time is only that exact
_MOST_LOCKS = 16


def named(sources: Sources, args: Sequence[str]) -> list[str]:
    """The absolute paths in its arguments and strings. On a GPU nothing else tells which files it opens."""
    strings = (token.text[1:-1] for token in sources.tokens if token.text.startswith('"/'))
    paths = {*strings, *(word.rpartition("=")[2] for word in args)}
    return [path for path in paths if path.startswith("/") and not path.startswith(("/proc/", "/sys/", "/dev/std"))]


def states(paths: Iterable[str | Path]) -> dict[str, os.stat_result]:
    return {os.path.realpath(path): Path(path).stat() for path in paths if os.path.isfile(path)}  # noqa: PTH113


def changed(before: Mapping[str, os.stat_result], paths: Iterable[str | Path]) -> list[str]:
    now = states(paths)
    return [path for path in now if path not in before or now[path].st_ctime_ns != before[path].st_ctime_ns]


@contextlib.contextmanager
def turn(paths: Collection[str], monitor: Monitor) -> Iterator[None]:
    with contextlib.ExitStack() as locks:
        for path in sorted(paths)[:_MOST_LOCKS]:
            locks.enter_context(exclusively(f"file-{hashlib.sha256(os.fsencode(path)).hexdigest()[:16]}", monitor))
        time.sleep(_CLOCK_TICK * bool(paths))
        yield
