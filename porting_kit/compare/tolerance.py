"""The tolerances that divide `close` from `different`."""

from dataclasses import dataclass, replace

from porting_kit.recording.journal import Allocation

# By the size of the float. docs/comparing.md gives the reasons.
DEFAULT_TOLERANCES = {2: 2e-3, 4: 1e-5, 8: 1e-12}
_BFLOAT_TOLERANCE = 8e-3
# A port may stray this many times as far as the reference does from itself, where atomics reorder its sums.
SPREAD_MULTIPLE = 8
# A reference that varies by more than this, relatively, cannot vouch for anything.
MOST_SPREAD = 1e-3


@dataclass(frozen=True)
class Tolerance:
    """None means the default for each type. `ignore` names buffers, or `stdout`."""

    rtol: float | None = None
    atol: float | None = None
    ignore: tuple[str, ...] = ()

    @property
    def is_default(self) -> bool:
        return self.rtol is None and self.atol is None

    def relative(self, size: int) -> float:
        return DEFAULT_TOLERANCES[size] if self.rtol is None else self.rtol

    def absolute(self, size: int, scale: float) -> float:
        return DEFAULT_TOLERANCES[size] * scale if self.atol is None else self.atol

    def for_bfloat(self, scale: float) -> "Tolerance":
        """For such values once they are widened to floats."""
        rtol = _BFLOAT_TOLERANCE if self.rtol is None else self.rtol
        return replace(self, rtol=rtol, atol=_BFLOAT_TOLERANCE * scale if self.atol is None else self.atol)

    def skips(self, allocation: Allocation) -> bool:
        return allocation.is_workspace or self.ignores(allocation.name)

    def ignores(self, name: str) -> bool:
        return name in self.ignore or name.partition("#")[0] in self.ignore
