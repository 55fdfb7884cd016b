"""How long-running work reports its progress and learns that it should stop."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from porting_kit.errors import Stopped


@dataclass(frozen=True)
class Progress:
    """A download: `done` of `total` bytes. `total` is 0 until it is known."""

    title: str
    done: int
    total: int
    finished: bool = False


@dataclass(frozen=True)
class Monitor:
    on_progress: Callable[[Progress], None] = lambda progress: None
    stop: threading.Event = field(default_factory=threading.Event)

    def check(self) -> None:
        if self.stop.is_set():
            raise Stopped("stopped")
