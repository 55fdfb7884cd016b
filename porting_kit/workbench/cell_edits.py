"""Edits to ports, kept as comments below a cell's CUDA. docs/workbench.md gives the format; the view writes it."""

import itertools
import re
from dataclasses import dataclass, field, replace

from porting_kit.errors import InputError
from porting_kit.translate import renumbering
from porting_kit.translate.line_diff import common_ends, words
from porting_kit.translate.merging import Edit
from porting_kit.translate.three_way import UNKNOWN, UNPLACED
from porting_kit.workbench import open_blocks
from porting_kit.workbench.hunk_places import CONTEXTS, Finder, Place

_HEADING = re.compile(r"//%% (?P<dialect>hip|sycl) edits v(?P<version>\d+)(?: to (?P<file>.+?))?\s*")
_HUNK = re.compile(r"//@@ (?P<line>\d{1,9})(?:(?P<only> only)? in (?P<function>\w+))?(?: (?P<rank>[123])D)?\s*")
_FEWER_DIMENSIONS = re.compile(r"nd_item<[12]> \w")
_END = "//%% end"
_VERSIONS = "1", "2"  # in version 1 of a SYCL block, each work-item of the translation had three dimensions


@dataclass
class Hunk:
    """From `start` on, the translation had the lines `before`, and the user made them `after`.

    The last hunk of a block with no end may run on into a comment. It keeps its lines, with signs, as `open_lines`.
    The view gives the `function` and the `own_rank` of its first change. With `has_twin`, another had the same lines.
    """

    start: int
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)
    open_lines: list[str] = field(default_factory=list, compare=False)
    rank: int | None = field(default=None, compare=False)
    function: str | None = field(default=None, compare=False)
    has_twin: bool = field(default=False, compare=False)
    own_rank: int = field(default=0, compare=False)


Hunks = dict[tuple[str, str | None], list[Hunk]]  # by dialect and header; None is the main file


def split(name: str, text: str) -> tuple[str, Hunks]:
    """The CUDA, with each of its lines where it was, and the edits."""
    lines, found = text.replace("\r\n", "\n").split("\n"), Hunks()
    headings = [(index, heading) for index, line in enumerate(lines) if (heading := _HEADING.fullmatch(line))]
    if not headings:
        return text, found
    for index, heading in headings:
        if heading["version"] not in _VERSIONS:
            raise InputError(f"{name}:{index + 1}: these edits were made by a later release. Upgrade porting-kit")
        block = list(itertools.takewhile(_continues_block, lines[index + 1 :]))
        end = index + 1 + len(block)
        is_closed = end < len(lines) and lines[end].rstrip() == _END
        rank = 3 if (heading["dialect"], heading["version"]) == ("sycl", "1") else None
        hunks = (replace(hunk, rank=rank) for hunk in _hunks(name, index + 2, block, is_closed))
        found.setdefault((heading["dialect"], heading["file"]), []).extend(hunks)
        lines[index : end + is_closed] = [""] * (end + is_closed - index)
    first = headings[0][0]
    if all(not line.strip() or line.lstrip().startswith("//") for line in lines[first:]):
        del lines[first:]
    return "\n".join(lines).rstrip("\n") + "\n", found


def _continues_block(line: str) -> bool:
    return line.startswith("//") and line.rstrip() != _END and not _HEADING.fullmatch(line)


def _hunks(name: str, first_number: int, block: list[str], is_closed: bool) -> list[Hunk]:
    found: list[tuple[int, list[str]]] = []
    signed = [line[2:] or " " for line in block]
    headings: list[re.Match[str]] = []
    for index, line in enumerate(block):
        if start := _HUNK.fullmatch(line):
            found.append((int(start["line"]) - 1, []))
            headings.append(start)
        elif found and signed[index][0] in " -+":
            found[-1][1].append(signed[index])
        elif is_closed or any(map(_HUNK.fullmatch, block[index:])) or not _is_comment(found, signed[index:]):
            message = "a line of a port's edits must start with //@@, //-, //+ or '// '"
            message = message if found else "a port's edits begin with //@@. Put a comment above their heading"
            raise InputError(f"{name}:{first_number + index}: {message}")
        else:
            break
    hunks = [
        replace(_hunk(*hunk), function=line["function"], has_twin=bool(line["only"]), own_rank=int(line["rank"] or 0))
        for hunk, line in zip(found, headings, strict=True)
    ]
    if hunks and not is_closed:
        hunks[-1].open_lines = found[-1][1]
    return hunks


def _is_comment(found: list[tuple[int, list[str]]], rest: list[str]) -> bool:
    return open_blocks.is_comment(*found[-1], rest) if found else not any(line[0] in "-+" for line in rest)


def _hunk(start: int, signed: list[str]) -> Hunk:
    before, after = ([line[1:] for line in signed if line[0] != other] for other in "+-")
    return Hunk(start, before, after)


def as_edit(hunks: list[Hunk], translation: str) -> Edit:
    """Hunks hold only part of the translation that was edited. The rest is taken to be as in this one."""
    lines = translation.split("\n")
    placed, moved = _placed([_without_comment(_in_todays_forms(hunk, lines), lines) for hunk in hunks], lines)
    known = {line.strip() for line in lines}
    base: list[str] = []
    text: list[str] = []
    position = claimed = 0

    def copy_up_to(end: int) -> None:
        for at in range(position, end):
            base.extend(moved.get(at, [lines[at]]))
            text.extend([lines[at]] * (at not in moved))

    starts = [*(place.start for place, _ in placed), len(lines)]
    for (place, hunk), next_start in zip(placed, starts[1:], strict=True):
        start, end = place.start - place.spare[0], place.end + place.spare[1]
        if place.is_sure and place.start >= claimed:
            copy_up_to(start)
            base += hunk.before
            text += hunk.after
        else:
            # A brace or blank next to the conflict could be matched with one inside it, and so cut it in two.
            above = _without_words(lines[position : max(0, start)][::-1])[::-1]
            below = _without_words(lines[max(position, end) : next_start])
            copy_up_to(start - len(above))
            # The user may have moved a line to another hunk, which the translation has changed or deleted.
            base += [UNKNOWN, *(line for line in hunk.before if line not in hunk.after and line.strip() not in known)]
            text += [line + UNPLACED for line in [*above, *hunk.after, *below]]
            end = max(position, end) + len(below)
        position, claimed = max(position, end), max(claimed, place.end)
    copy_up_to(len(lines))
    rank = next((hunk.rank for hunk in hunks if hunk.rank), None) if _FEWER_DIMENSIONS.search(translation) else None
    return Edit("\n".join(base), "\n".join(text), rank)


def _placed(hunks: list[Hunk], lines: list[str]) -> tuple[list[tuple[Place, Hunk]], dict[int, list[str]]]:
    """The hunks in the order of their places, and what the base has instead of each line that moved out of one.

    With that line left out of the base, the merge sees the move.
    """
    finder = Finder(lines, _context(hunks))
    placed: list[tuple[Place, Hunk]] = []
    moved: dict[int, list[str]] = {}
    drift = 0
    for hunk in hunks:
        place = finder.place(hunk.before, hunk.after, hunk.start + drift)
        if hunk.function:
            place = finder.within(hunk.function, hunk.has_twin, hunk.before, hunk.after, place)
        if _is_renumbered(hunk, lines[: place.start + common_ends(hunk.before, hunk.after)[0]]):
            place = replace(place, is_sure=False)
        placed.append((place, hunk))
        for at in finder.moved_lines(hunk.before, hunk.after, place):
            if place.is_sure:
                moved[at] = []
            elif lines[at].strip() not in map(str.strip, hunk.after):
                moved[at] = [UNKNOWN]
        if place.is_sure:
            drift = place.end + place.spare[1] - hunk.start - len(hunk.before)
    return sorted(placed, key=lambda entry: entry[0].start), moved


def _is_renumbered(hunk: Hunk, above: list[str]) -> bool:
    """Whether it names a dimension, under a work-item that now has another number of them."""
    if not hunk.own_rank or not any(map(renumbering.names_a_dimension, set(hunk.after) - set(hunk.before))):
        return False
    return renumbering.ranks(above)[-1:] != [hunk.own_rank]


def _without_words(lines: list[str]) -> list[str]:
    """Those up to the first that has a word."""
    return list(itertools.takewhile(lambda line: not words(line), lines))


def _in_todays_forms(hunk: Hunk, translation: list[str]) -> Hunk:
    """The lines that it keeps only tell its place, and may have other dimensions by now."""
    now = renumbering.todays_forms(set(hunk.before) & set(hunk.after), translation) if hunk.rank else {}
    before, after = ([now.get(line, line) for line in lines] for lines in (hunk.before, hunk.after))
    open_lines = [" " + now.get(line[1:], line[1:]) if line[0] == " " else line for line in hunk.open_lines]
    return replace(hunk, before=before, after=after, open_lines=open_lines)


def _without_comment(hunk: Hunk, translation: list[str]) -> Hunk:
    if not hunk.open_lines:
        return hunk
    own = _hunk(hunk.start, open_blocks.without_comment(hunk.start, hunk.open_lines, translation))
    return replace(hunk, before=own.before, after=own.after, open_lines=[])


def _context(hunks: list[Hunk]) -> int:
    """How many lines the view kept around each change. At the top of the file, only those below a change tell."""
    kept = [common_ends(hunk.before, hunk.after)[hunk.start == 0] for hunk in hunks]
    return max((size for size in CONTEXTS if size <= min(kept, default=0)), default=0)
