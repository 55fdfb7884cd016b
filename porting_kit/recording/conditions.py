"""The conditions of one run, which the recorder reads from the environment."""

from dataclasses import dataclass
from typing import Literal

from porting_kit import settings

_MODES = ("plain", "record", "time")
# The steps of the kernels' clock, and of the other clock. The helper in translate/data/sycl/clock.h has the first too.
TICK, OTHER_TICK = 1009, 10007


@dataclass(frozen=True)
class Conditions:
    """`fill` picks one of two patterns for fresh memory. `order`: 0 forward, 1 reverse, above that a shuffle.

    With `waits`, the engine waits for each launch as it is made. A program that was built for several of AMD's
    architectures runs as `architecture`, or else as the first with that many `lanes`.
    """

    mode: Literal["plain", "record", "time"] = "record"
    fill: int = 0
    order: int = 0
    lanes: int = 32
    other_clock: bool = False
    other_device: bool = False
    waits: bool = False
    only_fibers: bool = False
    architecture: str = ""

    @property
    def host_fill(self) -> int:
        """The byte in fresh memory from malloc or new[]; see native/allocations.cpp."""
        return 0xB0 if self.fill else 0x60

    def environment(self) -> dict[str, str]:
        values = {
            "MODE": _MODES.index(self.mode),
            "FILL": self.fill,
            "ORDER": self.order,
            "LANES": self.lanes,
            "OTHER_CLOCK": self.other_clock,
            "TICK": OTHER_TICK if self.other_clock else TICK,
            "OTHER_DEVICE": self.other_device,
            "WAITS": self.waits,
            "ONLY_FIBERS": self.only_fibers,
            "CORES": settings.cores(),
            "RECORD_LIMIT": settings.record_limit(),
            # The rest is for the host's copies of the same data.
            "DEVICE_MEMORY": settings.memory_limit() // 2,
        }
        return {f"PK_{name}": str(int(value)) for name, value in values.items()} | {
            "PK_ARCHITECTURE": self.architecture
        }
