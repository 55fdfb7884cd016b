"""A task as a Dask worker runs it: under its client's limits, and until the client no longer wants it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from threading import Event, Thread
from typing import Any

from porting_kit import settings
from porting_kit.monitor import Monitor

_POLL_SECONDS = 0.2


@dataclass(frozen=True)
class Task:
    """Calls `function(*arguments, monitor)`. `key` is Dask's name for it."""

    key: str
    function: Callable[..., Any]
    arguments: tuple[object, ...]
    limits: Mapping[str, int]

    def __call__(self) -> Any:
        """Dask cannot stop a task that has begun, so a thread watches for its being cancelled."""
        from distributed import Status, get_worker

        monitor, done, worker = Monitor(), Event(), get_worker()

        def watch() -> None:
            while not done.wait(_POLL_SECONDS):
                state = getattr(worker.state.tasks.get(self.key), "state", "cancelled")
                # A worker that has lost its scheduler closes, and cancels nothing.
                if state == "cancelled" or worker.status in {Status.closing, Status.closed}:
                    monitor.stop.set()

        Thread(target=watch, daemon=True).start()
        try:
            with settings.client_limits(self.limits):
                return self.function(*self.arguments, monitor)
        finally:
            done.set()
