"""Which of a program's device code ran."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal

from porting_kit.recording.layout import Region

LineState = Literal["ran", "partly", "never"]


@dataclass(frozen=True)
class Coverage:
    """`ran` are places, which several instances of a template and several builds of one text share."""

    regions: tuple[Region, ...]
    ran: frozenset[tuple[str, int, int]]

    @staticmethod
    def of(regions: tuple[Region, ...], marks: Iterable[str]) -> "Coverage":
        """Each of `marks` is a run's, with a 1 for each region that ran."""
        ran = (region for run in marks for region, mark in zip(regions, run, strict=True) if mark == "1")
        return Coverage(regions, frozenset(place for region in ran for place in region.places))

    def plus(self, other: "Coverage | None") -> "Coverage":
        return Coverage(self.regions, self.ran | other.ran) if other else self

    def of_kernels(self, names: Collection[str]) -> "Coverage":
        return Coverage(tuple(region for region in self.regions if set(region.kernels) & set(names)), self.ran)

    def function_spans(self) -> set[tuple[str, int]]:
        """Each line from a function's first code to its last."""
        found: dict[tuple[str, str], list[int]] = {}
        for region in self.regions:
            for file, line, _ in region.places:
                found.setdefault((region.function, file), []).append(line)
        return {(file, line) for (_, file), lines in found.items() for line in range(min(lines), max(lines) + 1)}

    def lines(self) -> dict[tuple[str, int], LineState]:
        """A line ran partly if some of it did, or if it decides on a branch that was never taken."""
        ran = {place[:2] for region in self.regions for place in region.places if place in self.ran}
        states: dict[tuple[str, int], LineState] = dict.fromkeys(ran, "ran")
        for region in self.regions:
            if missed := [place for place in region.places if place not in self.ran]:
                states |= {place[:2]: "partly" if place[:2] in ran else "never" for place in missed}
                states |= {place[:2]: "partly" for place in region.deciding if place[:2] in ran}
        return dict(sorted(states.items()))
