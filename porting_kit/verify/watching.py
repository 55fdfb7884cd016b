"""Who is told how a verification is going. By default only downloads and long runs are shown, on stderr."""

import contextlib
import math
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar

from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, MofNCompleteColumn, TaskID, TimeRemainingColumn

from porting_kit.monitor import Monitor, Progress
from porting_kit.verify.progress_bars import ProgressBars
from porting_kit.verify.results import Results

_WORTH_TELLING, _BETWEEN_TELLINGS = 5, 20  # seconds


class Watcher:
    first_worker = 0  # of a cluster's like workers, the one to prefer

    def __init__(self) -> None:
        self.console = Console(stderr=True, highlight=False, soft_wrap=True)
        self._warned: set[str] = set()
        self._last_told = -math.inf

    def show(self, results: Results) -> None:
        """Called with each step forward, from any thread."""
        for name, text in results.activity_in_full.items():
            if not (run := results.long_runs.get(name)):
                continue
            is_due = run.seconds >= _WORTH_TELLING and time.monotonic() - self._last_told >= _BETWEEN_TELLINGS
            if is_due or (run.is_too_long and name not in self._warned):
                self._last_told = time.monotonic()
                self._warned |= {name} if run.is_too_long else set()
                self.console.print(f"{name.upper()} is {text}", markup=False)

    @contextlib.contextmanager
    def monitoring(self) -> Iterator[Monitor]:
        bars = ProgressBars(BarColumn(), DownloadColumn(), TimeRemainingColumn(), console=self.console)
        tasks: dict[str, TaskID] = {}

        def on_progress(progress: Progress) -> None:
            if progress.title not in tasks:
                self.console.print(progress.title, markup=False)
                bars.start()
                tasks[progress.title] = bars.add_task("", total=None)
            bars.update(tasks[progress.title], completed=progress.done, total=progress.total or None)
            if progress.finished:
                bars.stop()
                bars.remove_task(tasks.pop(progress.title))

        yield Monitor(on_progress)

    @contextlib.contextmanager
    def counting(self, title: str) -> Iterator[Callable[[int, int], None]]:
        """Gives what to call with how many things are done, of how many. Only a person is shown that."""
        if not (self.console.is_terminal or self.console.is_jupyter):
            yield lambda done, total: None
            return
        with ProgressBars(title, BarColumn(), MofNCompleteColumn(), console=self.console) as bars:
            task = bars.add_task("", total=None)
            yield lambda done, total: bars.update(task, completed=done, total=total)


_watcher: ContextVar[Watcher] = ContextVar("watcher")


def current() -> Watcher:
    return _watcher.get(None) or Watcher()


@contextlib.contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)
