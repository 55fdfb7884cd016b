"""Where a port that is different first goes wrong."""

from dataclasses import dataclass
from typing import Literal

Cause = Literal["kernel", "copy", "shape", "argument", "other-kernel", "rounding", "fault", "missing-wait", "elsewhere"]


@dataclass(frozen=True)
class WritingThread:
    """The thread that wrote the first wrong element: the port's, or the original's if the port never did."""

    dialect: str
    file: str
    line: int
    block: tuple[int, ...]
    thread: tuple[int, ...]


@dataclass(frozen=True)
class Diagnosis:
    """Launches count from 1. `errors` pair a launch with the largest error after it, relative to its buffer.

    `port_kernel` is that launch's in the port, and `departure` how its shape or an argument differs. A report has
    neither.
    """

    text: str = ""
    cause: Cause | None = None
    launch: int | None = None
    kernel: str = ""
    buffer: str = ""
    element: int | None = None
    writer: WritingThread | None = None
    errors: tuple[tuple[int, float], ...] = ()
    hints: tuple[str, ...] = ()
    port_kernel: str = ""
    departure: str = ""
