"""Verifications that a view can still ask about: to stop one, judge it again, or map one of its buffers."""

import contextlib
import threading
import time
import uuid
from collections.abc import Callable, Iterator, MutableMapping
from typing import Any

from IPython.core.getipython import get_ipython

from porting_kit.errors import PortingError
from porting_kit.monitor import Monitor, Progress
from porting_kit.verify.results import Results
from porting_kit.verify.watching import Watcher, watched_by
from porting_kit.view import report
from porting_kit.view.plain import plain
from porting_kit.view.report import MIME_TYPE, Report
from porting_kit.workbench.bench import Bench

# Each holds its recorded buffers on disk.
_MOST_KEPT = 32
_PROGRESS_SECONDS = 0.3

_kept: dict[str, "Attempt"] = {}
_lock = threading.Lock()


class Forgotten(PortingError):
    """The run was made by another kernel, or long ago."""


class Attempt(Watcher):
    """One verification. It takes the place of any earlier one with the same `owner`, such as a cell.

    `replaces` holds the ids of those, since a page that is loaded anew knows only the run that was last saved.
    """

    def __init__(
        self,
        bench: Bench | None,
        owner: str | None,
        on_change: Callable[["Attempt"], None],
        on_progress: Callable[[Progress], None] = lambda progress: None,
        replaces: str | None = None,
    ) -> None:
        super().__init__()
        self.id, self.bench = uuid.uuid4().hex, bench
        self.owner = owner or self.id
        self.results: Results | None = None
        self.stop, self.ended = threading.Event(), threading.Event()
        self.replaces = {replaces} if replaces else set()
        self._on_change, self._on_progress, self._progressed = on_change, on_progress, 0.0
        with _lock:
            if earlier := _kept.pop(self.owner, None):
                earlier.stop.set()
                self.replaces |= {earlier.id, *earlier.replaces}
            _kept[self.owner] = self
            for owner in [owner for owner, kept in _kept.items() if kept.ended.is_set()][:-_MOST_KEPT]:
                del _kept[owner]

    def run(self, namespace: MutableMapping[str, Any]) -> None:
        assert self.bench
        try:
            with watched_by(self):
                self.bench.verify(namespace)
        finally:
            self.ended.set()

    def show(self, results: Results) -> None:
        self.results = results
        self._on_change(self)

    @contextlib.contextmanager
    def monitoring(self) -> Iterator[Monitor]:
        yield Monitor(self._progress, self.stop)

    def data(self) -> dict[str, Any]:
        assert self.results
        return Report(self.results).to_dict() | self._links()

    def bundle(self) -> dict[str, Any]:
        assert self.results
        bundle = Report(self.results)._repr_mimebundle_()
        bundle[MIME_TYPE] |= self._links()
        return bundle

    def origin(self) -> Any:
        assert self.bench
        shell = get_ipython()
        return plain(self.bench.describe(shell.starting_dir if shell else self.bench.working_folder))

    def _links(self) -> dict[str, Any]:
        return {"run": self.id} | ({"bench": self.origin()} if self.bench else {})

    def _progress(self, progress: Progress) -> None:
        if progress.finished or time.monotonic() - self._progressed > _PROGRESS_SECONDS:
            self._progressed = time.monotonic()
            self._on_progress(progress)


def find(run: str | None) -> Attempt | None:
    with _lock:
        return next((attempt for attempt in _kept.values() if attempt.id == run), None)


def latest(run: str | None, cell: str) -> Attempt | None:
    """That run, or the one in its place. A copied cell's report names the same run as the original's."""
    with _lock:
        of_cell = [attempt for attempt in _kept.values() if attempt.owner.startswith(cell)]
    return next((attempt for attempt in of_cell if run == attempt.id or run in attempt.replaces), None)


def results_of(run: str) -> Results:
    attempt, shown = find(run), report.SHOWN.get(run)
    if results := attempt.results if attempt else shown and shown._results:
        return results
    raise Forgotten("The Jupyter kernel has lost this run's buffers. Verify again to get them back.")
