"""The tolerances that divide `close` from `different`."""

from dataclasses import dataclass, replace

from porting_kit.recording.journal import Allocation

# By the size of the float. docs/comparing.md gives the reasons.
DEFAULT_TOLERANCES = {2: 2e-3, 4: 1e-5, 8: 1e-12}
_BFLOAT_TOLERANCE = 8e-3
# A port may stray this many times as far as the original does: with random rounding, and with another order of atomics.
NOISE_MULTIPLE, SPREAD_MULTIPLE = 2, 8
# A reference that varies by more than this, relatively, cannot vouch for anything.
MOST_SPREAD = 1e-3
# An error within the noise is small up to this share of its value, or of the largest value that rounding moves.
SMALL, SMALL_OF_PEAK = 5e-4, 5e-5


@dataclass(frozen=True)
class Tolerance:
    """With no `rtol`, each type has its own. With no `atol`, each value's rounding noise takes its place.

    `ignore` names buffers, files, `stdout` or `stderr`. `pairs` are buffers of the original's, each with the port's.
    """

    rtol: float | None = None
    atol: float | None = None
    ignore: tuple[str, ...] = ()
    pairs: tuple[tuple[str, str], ...] = ()

    def relative(self, size: int) -> float:
        return DEFAULT_TOLERANCES[size] if self.rtol is None else self.rtol

    def for_bfloat(self) -> "Tolerance":
        """For such values once they are widened to floats."""
        return replace(self, rtol=_BFLOAT_TOLERANCE if self.rtol is None else self.rtol)

    def skips(self, allocation: Allocation) -> bool:
        return allocation.is_workspace or self.ignores(allocation.name)

    def ignores(self, name: str) -> bool:
        return name in self.ignore or name.partition("#")[0] in self.ignore
