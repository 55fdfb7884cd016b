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
class RunProgress:
    """A program that has run for `seconds` of its `limit`, has `allocated` buffers of these sizes, and has begun so
    many `launches`. If one is running, it has taken `in_kernel` seconds for a `share` of its blocks.
    """

    seconds: float
    limit: float
    allocated: tuple[int, ...] = ()
    launches: int = 0
    kernel: str = ""
    share: float | None = None
    in_kernel: float = 0.0


@dataclass(frozen=True)
class Monitor:
    """`on_run` hears of a long run now and then, and gets None once that has ended."""

    on_progress: Callable[[Progress], None] = lambda progress: None
    stop: threading.Event = field(default_factory=threading.Event)
    on_run: Callable[[RunProgress | None], None] = lambda progress: None

    def check(self) -> None:
        if self.stop.is_set():
            raise Stopped("stopped")
