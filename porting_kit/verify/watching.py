"""Who is told how a verification is going. By default only downloads are shown, on stderr."""

import contextlib
from collections.abc import Callable, Iterator
from contextvars import ContextVar

from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, MofNCompleteColumn, TaskID, TimeRemainingColumn

from porting_kit.monitor import Monitor, Progress
from porting_kit.verify.progress_bars import ProgressBars
from porting_kit.verify.results import Results


class Watcher:
    first_worker = 0  # of a cluster's like workers, the one to prefer

    def __init__(self) -> None:
        self.console = Console(stderr=True, highlight=False, soft_wrap=True)

    def show(self, results: Results) -> None:
        """Called with each step forward, from any thread."""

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
