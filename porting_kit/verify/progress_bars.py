"""Progress bars, on a terminal or in a notebook."""

import contextvars
import time
from typing import Any

from rich.progress import Progress

_REDRAW_SECONDS = 0.3


class ProgressBars(Progress):
    """In a notebook rich draws in a widget, which is dead once the notebook is saved. These draw in a plain output."""

    def __init__(self, *columns: Any, **options: Any) -> None:
        super().__init__(*columns, redirect_stdout=False, **options)
        self._cell, self._drawn = contextvars.copy_context(), 0.0  # any thread may draw in the cell that began it
        self._output: Any = None

    def start(self) -> None:
        if not self.console.is_jupyter:
            return super().start()
        from IPython.display import display

        self._output = self._output or self._cell.copy().run(display, self, display_id=True)

    def stop(self) -> None:
        if not self.console.is_jupyter:
            return super().stop()
        self._draw()
        self._output = None

    def update(self, *arguments: Any, **changes: Any) -> None:
        super().update(*arguments, **changes)
        if time.monotonic() - self._drawn > _REDRAW_SECONDS:
            self._draw()

    def _draw(self) -> None:
        if self._output:
            self._drawn = time.monotonic()
            self._cell.copy().run(self._output.update, self)
