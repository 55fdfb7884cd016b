"""Shows a verification in one cell output, which is redrawn at each step."""

import contextvars
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from IPython.display import DisplayHandle

from porting_kit.monitor import Progress
from porting_kit.notebook import widget
from porting_kit.view import html
from porting_kit.workbench.attempts import Attempt
from porting_kit.workbench.bench import Bench


class _Slot:
    """An output of the running cell, which any thread can redraw."""

    def __init__(self) -> None:
        self._handle: DisplayHandle | None = None
        self._cell = contextvars.copy_context()

    def draw(self, bundle: dict[str, Any], metadata: dict[str, Any] | None = None) -> None:
        self._cell.copy().run(self._draw, bundle, metadata)

    def _draw(self, bundle: dict[str, Any], metadata: dict[str, Any] | None) -> None:
        if self._handle is None:
            self._handle = DisplayHandle()
            self._handle.display(bundle, raw=True, metadata=metadata)
        else:
            self._handle.update(bundle, raw=True, metadata=metadata)


class CellOutput:
    def __init__(self, shell: InteractiveShell, bench: Bench) -> None:
        self._shell, self._report, self._download = shell, _Slot(), _Slot()
        cell = getattr(shell, "parent_header", {}).get("metadata", {}).get("cellId")
        # One cell may verify several files.
        owner = cell and f"{cell} {bench.line if bench.given.file else ''}"
        self.attempt = Attempt(bench, owner, lambda attempt: self._report.draw(attempt.bundle()), self._on_progress)

    def offer_widget(self) -> None:
        """For front ends that lack the JupyterLab plugin."""
        if self.attempt.results and hasattr(self._shell, "kernel"):
            widget.offer(self._shell, self.attempt.bundle(), self._report.draw)

    def _on_progress(self, progress: Progress) -> None:
        bar = html.download(progress.title, progress.done, progress.total)
        self._download.draw({"text/plain": progress.title, "text/html": bar})
