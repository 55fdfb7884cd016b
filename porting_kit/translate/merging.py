"""Carries a user's edits over to a new translation, and relates the lines of two texts."""

import difflib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from porting_kit.source.files import source_file
from porting_kit.translate import line_diff, three_way
from porting_kit.translate.port import LineMap, Port
from porting_kit.translate.renumbering import renumbered

MINE, DIVIDER, THEIRS = "<<<<<<< your edit", "=======", ">>>>>>> new translation"
_MOST_PAIRS = 10_000


@dataclass(frozen=True)
class Edit:
    """`text` is what the user made of the translation `base`.

    Where `base` is a guess, `rank` may tell how many dimensions its work-items really had.
    """

    base: str
    text: str
    rank: int | None = None


def edited(generated: Port, edits: Mapping[str, Edit]) -> Port:
    """`generated` with the edits to its files merged in."""
    files = tuple(
        source_file(file.name, merge(edits[file.name], file.text)) if file.name in edits else file
        for file in generated.sources.files
    )
    if files == generated.sources.files:
        return generated
    line_maps = tuple(
        tuple(origins[line - 1] if line else None for line in match_lines(before.text, after.text))
        for before, after, origins in zip(generated.sources.files, files, generated.line_maps, strict=True)
    )
    return replace(generated, sources=replace(generated.sources, files=files), line_maps=line_maps, generated=generated)


def merge(edit: Edit, translation: str) -> str:
    """Three ways. Where the two sides' changes cannot both be carried over, both are kept, between conflict markers."""
    if translation == edit.base and not edit.rank:
        return edit.text
    if edit.text in (edit.base, translation):
        return translation
    base = edit.base.split("\n")
    merged: list[str] = []
    position = 0
    regions = three_way.regions(base, edit.text.split("\n"), translation.split("\n"))
    for region in renumbered(base, regions, translation, edit.rank):
        region.merged = None
    for region in regions:
        merged += base[position : region.start]
        mine, theirs = region.sides
        merged += _conflict(_unmarked(mine), theirs) if region.merged is None else _unmarked(region.merged)
        position = region.end
    return "\n".join([*merged, *base[position:]])


def _unmarked(lines: list[str]) -> list[str]:
    return [line.removesuffix(three_way.UNPLACED) for line in lines]


def _conflict(mine: list[str], theirs: list[str]) -> list[str]:
    """The lines that both start and end with stay outside the markers."""
    head, tail = line_diff.common_ends(mine, theirs)
    marked = [MINE, *mine[head : len(mine) - tail], DIVIDER, *theirs[head : len(theirs) - tail], THEIRS]
    return mine if mine == theirs else [*mine[:head], *marked, *mine[len(mine) - tail :]]


def has_conflict(text: str) -> bool:
    return MINE in text.split("\n")


def match_lines(before: str, after: str) -> LineMap:
    """For each line of `after`, the line of `before` that it is or took the place of."""
    old, new = ([line.strip() for line in text.removesuffix("\n").split("\n")] for text in (before, after))
    origins: list[int | None] = [None] * len(new)
    for _, old_start, old_end, new_start, new_end in _opcodes(old, new):
        shift = old_start - new_start + _best_offset(old[old_start:old_end], new[new_start:new_end])
        for line in range(max(new_start, old_start - shift), min(new_end, old_end - shift)):
            origins[line] = line + shift + 1
    return tuple(origins)


def _best_offset(old: list[str], new: list[str]) -> int:
    """Where the lines `new` lie along the lines `old`, going by the words that they share."""
    spare = len(old) - len(new)
    if not spare or abs(spare) * len(new) > _MOST_PAIRS:
        return spare
    before, after = ([set(re.findall(r"\w+", line)) for line in lines] for lines in (old, new))

    def shared(offset: int) -> int:
        return sum(len(a & b) for a, b in zip(before[max(0, offset) :], after[max(0, -offset) :], strict=False))

    # A tie goes to the end, since a port adds its headers and set-up ahead of the line that they serve.
    return max(sorted(range(min(0, spare), max(0, spare) + 1), key=abs, reverse=True), key=shared)


def _opcodes(old: list[str], new: list[str]) -> Iterator[tuple[str, int, int, int, int]]:
    """The common ends are set aside first: difflib is quadratic in lines that repeat, such as braces."""
    head, tail = line_diff.common_ends(old, new)
    yield "equal", 0, head, 0, head
    middle = difflib.SequenceMatcher(None, old[head : len(old) - tail], new[head : len(new) - tail])
    for tag, a, b, c, d in middle.get_opcodes():
        yield tag, a + head, b + head, c + head, d + head
    yield "equal", len(old) - tail, len(old), len(new) - tail, len(new)
