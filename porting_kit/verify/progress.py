"""A verification's results as they stand. Any thread may add to them, and each change is published."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from porting_kit.monitor import Monitor
from porting_kit.verify.results import Results


class LiveResults:
    def __init__(self, first: Results, monitor: Monitor, on_change: Callable[[Results], None]) -> None:
        self.current, self._monitor, self._on_change = first, monitor, on_change
        self._lock = threading.Lock()

    def update(self, finished: str = "", **changes: Any) -> None:
        """A mapping is merged into the one there, and a list is added to the end. `finished` ends that activity."""
        with self._lock:
            self._monitor.check()  # nothing may follow the word that it has stopped
            for name, change in changes.items():
                if isinstance(change, Mapping):
                    changes[name] = getattr(self.current, name) | change
                elif isinstance(change, list):
                    changes[name] = (*getattr(self.current, name), *change)
            activity = changes.get("activity", self.current.activity)
            self._show(changes | {"activity": {name: doing for name, doing in activity.items() if name != finished}})

    def begin(self, name: str, doing: str) -> None:
        self.update(activity={name: doing})

    def remark(self, text: str) -> None:
        self.update(remarks=[text])

    def stop(self) -> None:
        self._monitor.stop.set()
        with self._lock:
            self._show({"activity": dict.fromkeys(self.current.activity or ["timings"], "stopped"), "long_runs": {}})

    def _show(self, changes: dict[str, Any]) -> None:
        self.current = replace(self.current, **changes)
        self._on_change(self.current)
