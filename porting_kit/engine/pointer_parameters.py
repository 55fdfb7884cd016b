"""Where a kernel's parameter holds pointers, so that the runtime can keep the host's memory out of a kernel's reach."""

from collections.abc import Mapping
from dataclasses import dataclass

from porting_kit.recording.layout import Layout

_WORD, _MOST_WORDS = 8, 64


@dataclass(frozen=True)
class Pointers:
    """As masks of words: those in the parameter itself, and those in each element that it points to."""

    own: int = 0
    in_element: int = 0
    element_bytes: int = 0


def of(parameter: str, layouts: Mapping[str, Layout], follow: bool) -> Pointers:
    layout = layouts[parameter]
    if layout.kind == "pointer" and follow:
        return Pointers(1, _mask(layouts[layout.element], layouts), layouts[layout.element].size)
    return Pointers(_mask(layout, layouts))


def _mask(layout: Layout, layouts: Mapping[str, Layout]) -> int:
    """A union is opaque, so an integer is never taken for a pointer."""
    parts = [(field.bit_offset // 8, layouts[field.type]) for field in layout.fields]
    if layout.kind == "array" and (element := layouts[layout.element]).size:
        parts = [(at, element) for at in range(0, min(layout.size, _WORD * _MOST_WORDS), element.size)]
    found = sum(
        _mask(part, layouts) << at // _WORD for at, part in parts if not at % _WORD and at < _WORD * _MOST_WORDS
    )
    return 1 if layout.kind == "pointer" else found % (1 << _MOST_WORDS)
