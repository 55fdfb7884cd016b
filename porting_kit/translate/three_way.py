"""Cuts a base into the regions that either of two sides changed, and settles each or finds it in conflict."""

import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from porting_kit.translate import line_diff
from porting_kit.translate.line_diff import Change, Resemblance, function_name, words

# Stands in a base for lines that are not known. Unless both sides agree there, the user is asked.
UNKNOWN = "\0"
# Ends each line that the user's side has there, so that no diff matches it and it stays within the conflict.
UNPLACED = "\1"

_SideChange = tuple[int, Change]


@dataclass(eq=False)
class Region:
    """`base` is the base's lines from `start` on, and `sides` what each made of them. A conflict has no `merged`."""

    start: int
    base: list[str]
    sides: tuple[list[str], list[str]]
    merged: list[str] | None = None

    @property
    def end(self) -> int:
        return self.start + len(self.base)

    @cached_property
    def added(self) -> list[Counter[str]]:
        """By side, as are `removed` and `only`. Indentation does not count."""
        return [_bare(lines) - _bare(self.base) for lines in self.sides]

    @cached_property
    def removed(self) -> list[Counter[str]]:
        return [_bare(self.base) - _bare(lines) for lines in self.sides]

    @cached_property
    def only(self) -> list[Counter[str]]:
        """The lines that one side added here, and the other did not."""
        return [self.added[side] - self.added[1 - side] for side in (0, 1)]


def regions(base: list[str], mine: list[str], theirs: list[str]) -> list[Region]:
    resemblance = Resemblance(base)
    changes = [
        (side, change)
        for side, lines in enumerate((mine, theirs))
        for change in line_diff.changes(base, lines, resemblance)
    ]
    changes.sort(key=lambda entry: (entry[1].start, entry[1].end))
    found: list[Region] = []
    for neighbours in _grouped(changes, touching=True):
        whole = _settled(base, neighbours, resemblance)
        parts = [_settled(base, group, resemblance) for group in _grouped(neighbours, touching=False)]
        found += [whole] if whole.merged is not None or _add_the_same(parts) else parts
    in_doubt = [*_moved_from_under_an_edit(found, resemblance), *_added_twice(found, mine, theirs)]
    in_doubt += _crossing_moves(found)
    for region in in_doubt:
        region.merged = None
    return found


def _grouped(changes: list[_SideChange], touching: bool) -> Iterator[list[_SideChange]]:
    """Changes that overlap, or also those that touch. Two insertions at one place overlap: their order is unknown."""
    group: list[_SideChange] = []
    end = 0
    for side, change in changes:
        both_insert = bool(group) and group[-1][1].start == group[-1][1].end == change.start == change.end
        if group and change.start >= end + touching and not both_insert:
            yield group
            group = []
        group.append((side, change))
        end = max(end, change.end)
    if group:
        yield group


def _settled(base: list[str], group: list[_SideChange], resemblance: Resemblance) -> Region:
    start, end = group[0][1].start, max(change.end for _, change in group)
    mine, theirs = (_changed(base, start, end, [change for by, change in group if by == side]) for side in (0, 1))
    region = Region(start, base[start:end], (mine, theirs))
    if mine in (region.base, theirs) or _includes(region.base, mine, theirs, resemblance):
        region.merged = theirs
    elif theirs == region.base or _includes(region.base, theirs, mine, resemblance):
        region.merged = mine
    return region


def _changed(base: list[str], start: int, end: int, changes: list[Change]) -> list[str]:
    lines: list[str] = []
    for change in changes:
        lines += [*base[start : change.start], *change.lines]
        start = change.end
    return [*lines, *base[start:end]]


def _includes(base: list[str], part: list[str], whole: list[str], resemblance: Resemblance) -> bool:
    """Whether `whole` has every change that `part` has, and brings back nothing that `part` deleted in a new form."""
    by_way_of_part = line_diff.distance(base, part) + line_diff.distance(part, whole)
    if UNKNOWN in base or by_way_of_part > line_diff.distance(base, whole):
        return False
    had, kept, now = (Counter(line_diff.in_functions(lines)) for lines in (base, part, whole))
    if any(function and now[function, line] > kept[function, line] for function, line in had - kept):
        return False  # `whole` deleted a twin's copy
    gone, added = Counter(base) - Counter(part), Counter(part) - Counter(base)
    replaced, further = Counter(part) - Counter(whole), Counter(whole) - Counter(part)
    # A brace that both added may close two different things.
    has_only_braces = bool("".join(added).strip()) and not any(map(words, added))
    for line in further:
        like_gone = resemblance.best(gone, line)
        is_changed_neighbour = resemblance.best(replaced, line) > like_gone
        if not is_changed_neighbour and (like_gone or gone.total() > added.total() or has_only_braces):
            return False
    return True


def _add_the_same(neighbours: list[Region]) -> bool:
    """Whether merging these one by one would bring in a line twice."""
    return any(
        first.only[0].keys() & second.only[1].keys()
        for first in neighbours
        if first.only[0]
        for second in neighbours
        if second is not first
    )


def _added_twice(found: list[Region], mine: list[str], theirs: list[str]) -> Iterator[Region]:
    """Where each side put its one copy of a line in a different place."""
    counts = _bare(mine), _bare(theirs)
    added = [{line for region in found for line in region.only[side]} for side in (0, 1)]
    twice = {line for line in added[0] & added[1] if words(line) and counts[0][line] == counts[1][line] == 1}
    return (region for region in found if twice & (region.only[0] + region.only[1]).keys())


def _moved_from_under_an_edit(found: list[Region], resemblance: Resemblance) -> Iterator[Region]:
    """Where one side put lines that the other deleted, changed or moved elsewhere.

    A diff shows a move as a deletion, which agrees with the other side's, and an insertion, which meets nothing.
    """
    for side in (0, 1):
        arrivals = [(region, line) for region in found for line in region.only[side]]
        for origin in found:
            if origin.base in origin.sides:
                continue
            left, deleted = origin.removed[side], origin.removed[1 - side]
            for region, line in arrivals:
                score = resemblance.best(left, line)
                if region is origin or not _is_arrival(region, side, line, score, resemblance):
                    continue
                if origin.merged is None or resemblance.best(left & deleted, line) == score:
                    yield region
                elif function_name(line) or not all(map(words, left & deleted)):
                    # What was deleted may have gone along with this line, and be hidden by a twin's lines or braces.
                    yield from (origin, region)


def _crossing_moves(found: list[Region]) -> Iterator[Region]:
    """Both ends of moves by the two sides that pass each other. Together they give an order that neither has."""
    for mine, theirs in itertools.product(_moves(found, 0), _moves(found, 1)):
        if mine[0].start <= theirs[1].end and theirs[0].start <= mine[1].end:
            yield from (*mine, *theirs)


def _moves(found: list[Region], side: int) -> set[tuple[Region, Region]]:
    """The regions between which this side alone moved a line, the upper one first."""
    origins = {line: region for region in found for line in region.removed[side] if words(line)}
    ends = [(origins[line], region) for region in found for line in region.only[side] if line in origins]
    return {(one, other) if one.start < other.start else (other, one) for one, other in ends}


def _is_arrival(region: Region, side: int, line: str, score: float, resemblance: Resemblance) -> bool:
    if not words(line):
        # Braces come and go with all new code, so only one that stands alone has moved.
        return bool(line and score) and not any(map(words, region.added[side]))
    return score > resemblance.best(region.removed[side], line)


def _bare(lines: list[str]) -> Counter[str]:
    return Counter(line.strip() for line in lines)
