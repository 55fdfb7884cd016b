"""Shows a verification in one cell output, which is redrawn at each step."""

import contextlib
import contextvars
import time
from collections.abc import Iterator

from IPython.display import DisplayHandle

from porting_kit.compare.findings import Findings
from porting_kit.monitor import Monitor, Progress
from porting_kit.verify.watching import Watcher
from porting_kit.view import html
from porting_kit.view.report import Report

_REDRAW_SECONDS = 0.3


class _Slot:
    """An output of the running cell, which any thread can redraw."""

    def __init__(self) -> None:
        self._handle: DisplayHandle | None = None
        self._cell = contextvars.copy_context()

    def draw(self, bundle: dict[str, object]) -> None:
        self._cell.copy().run(self._draw, bundle)

    def _draw(self, bundle: dict[str, object]) -> None:
        if self._handle is None:
            self._handle = DisplayHandle()
            self._handle.display(bundle, raw=True)
        else:
            self._handle.update(bundle, raw=True)


class CellWatcher(Watcher):
    def __init__(self) -> None:
        super().__init__()
        self._report, self._download = _Slot(), _Slot()
        self._drawn = 0.0

    def show(self, findings: Findings) -> None:
        self._report.draw(Report(findings)._repr_mimebundle_())

    @contextlib.contextmanager
    def monitoring(self) -> Iterator[Monitor]:
        yield Monitor(self._on_progress)

    def _on_progress(self, progress: Progress) -> None:
        if progress.finished or time.monotonic() - self._drawn > _REDRAW_SECONDS:
            self._drawn = time.monotonic()
            bar = html.download(progress.title, progress.done, progress.total)
            self._download.draw({"text/plain": progress.title, "text/html": bar})
