"""A buffer of the original's beside the port's."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from porting_kit.compare.baselines import Expectation
from porting_kit.compare.contents import Contents, View
from porting_kit.compare.numbers import Array
from porting_kit.compare.tolerance import Tolerance
from porting_kit.recording.journal import Bytes


@dataclass(frozen=True, eq=False)
class Comparison:
    expected: Expectation
    actual: Contents
    tolerance: Tolerance
    view: View = "last"

    @cached_property
    def arranged(self) -> Bytes:
        return self.expected.arrange(self.actual.data)

    def values(self, leaf: int) -> Array:
        element = self.expected.element
        return element.view(self.arranged, element.leaves[leaf])

    def value(self, leaf: int, place: tuple[int, ...]) -> Any:
        element, (row, *within) = self.expected.element, place
        return element.view(self.arranged[row * element.size :][: element.size], element.leaves[leaf])[0, *within]
