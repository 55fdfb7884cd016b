"""Work that is begun early, in case it is needed."""

import contextlib
import contextvars
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from porting_kit.monitor import Monitor


@contextlib.contextmanager
def in_background(jobs: Sequence[Callable[[Monitor], None]], monitor: Monitor) -> Iterator[Callable[[], None]]:
    """Gives the function that starts them, once. What is unfinished at the end is stopped.

    They only fill the build cache. Their errors are dropped, since whoever needs the build will meet the same one.
    """
    own, waiting = replace(monitor, stop=threading.Event()), list(jobs)

    def start() -> None:
        while waiting:
            pool.submit(contextvars.copy_context().run, waiting.pop(0), own)

    with ThreadPoolExecutor(1) as pool:
        try:
            yield start
        finally:
            own.stop.set()
