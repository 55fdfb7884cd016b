"""A fault that the checker found."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Kind = Literal[
    "race",
    "out-of-bounds",
    "uninitialized",
    "use-after-free",
    "barrier-divergence",
    "host-pointer",
    "device-pointer",
    "launch-config",
    "warp-size",
    "missing-wait",
    "invalid-argument",
    "read-only",
    "other-context",
]
Index = tuple[int, ...]
# Each of these often follows from a fault of another kind, and the later ones from the earlier.
_SYMPTOMS: tuple[Kind, ...] = ("race", "warp-size", "uninitialized")


@dataclass(frozen=True)
class Fault:
    """The particulars are of the first of `count` times. `other` is the access or barrier that it is at odds with.

    With `needs_lockstep`, it is a race that a warp which moves in step would not show.
    """

    file: str
    line: int
    kind: Kind
    message: str
    fix: str
    count: int = 1
    kernel: str = ""
    block: Index | None = None
    thread: Index | None = None
    variable: str = ""
    index: Index | None = None
    other: str = ""
    needs_lockstep: bool = False
    other_kernels: frozenset[str] = frozenset()  # that have it too, at the same line

    @property
    def key(self) -> tuple[str, int, str, str]:
        return self.file, self.line, self.kind, self.variable

    def __str__(self) -> str:
        times = f" ({self.count:,} times)" * (self.count > 1)
        return f"{self.file}:{self.line}: {self.kind}: {self.message}{times}. {self.fix}."


def likeliest_cause(faults: Iterable[Fault]) -> Fault | None:
    """The one to fix first, since the others may go with it."""

    def order(fault: Fault) -> tuple[int, str, int]:
        return _SYMPTOMS.index(fault.kind) if fault.kind in _SYMPTOMS else -1, fault.file, fault.line

    return min(faults, key=order, default=None)
