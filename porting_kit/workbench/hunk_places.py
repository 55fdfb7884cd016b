"""Finds what a hunk's lines have become in a new translation, and whether a twin could be meant instead."""

import difflib
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

from porting_kit.translate.line_diff import Resemblance, common_ends, function_name, in_functions, words

# The view keeps the first of these that makes each change's lines unique in the translation, or else the last.
CONTEXTS = (3, 6, 12, 24)
_MOST_CANDIDATES = 4


@dataclass(frozen=True)
class Place:
    """Lines `start` to `end` of the translation. `spare` more on each side may belong to the hunk too."""

    start: int
    end: int
    is_sure: bool = True
    spare: tuple[int, int] = (0, 0)


class Finder:
    """`context` is the one of CONTEXTS that the block was written with, or 0 if the view did not write it."""

    def __init__(self, translation: list[str], context: int) -> None:
        self._lines, self._context = translation, context
        self._bare = [line.strip() for line in translation]
        self._places: dict[str, list[int]] = defaultdict(list)
        for index, line in enumerate(self._bare):
            self._places[line].append(index)

    def place(self, before: list[str], after: list[str], expected: int) -> Place:
        def away(place: Place) -> int:
            return abs(place.start - expected)

        if not before:
            return Place(at := min(max(0, expected), len(self._lines)), at)
        untouched, caught_up = self._copies(before), self._copies(after)
        candidates = self._candidates(before, after, expected)
        alike = [place for place in candidates if place.is_sure]
        if untouched:
            found = min(untouched, key=away)
            if whole := [place for place in caught_up if place.start <= found.start and found.end <= place.end]:
                return whole[0]
            has_nearer = any(away(place) < away(found) and not _overlap(place, found) for place in alike)
            has_nearer |= away(found) >= len(before) and self._resembles(before, expected)
            if len(untouched) > 1:
                # Lines that were unique have been copied since, and the copy may well stand where they stood.
                is_sure = not away(found) and (self._context not in CONTEXTS[:-1] or expected == 0)
            else:
                is_sure = not has_nearer or _starts_function(before, after)
            # A hunk with no context on one side was at that end of the file, which may have grown since.
            head, tail = (len(after) * (self._context > 0 and not kept) for kept in common_ends(before, after))
            return replace(found, is_sure=is_sure, spare=(head, tail))
        nearest = min([*caught_up, *alike] or candidates[:1], key=away, default=None)
        if nearest is None:
            return Place(at := min(max(0, expected), len(self._lines)), at, is_sure=False)
        if same := [place for place in caught_up if _overlap(place, nearest) or self._context in CONTEXTS[1:-1]]:
            return same[0]
        return replace(nearest, is_sure=len(alike) == 1 and not self._may_be_twin(before, nearest))

    @cached_property
    def _functions(self) -> list[str]:
        """That of each line."""
        return [name for name, _ in in_functions(self._lines)]

    def within(self, function: str, has_twin: bool, before: list[str], after: list[str], found: Place) -> Place:
        """For a hunk that changed this function. If it had no twin, it may have been renamed or its lines moved out."""
        head, functions = common_ends(before, after)[0], self._functions

        def is_inside(place: Place) -> bool:
            return function in functions[max(0, place.start + head - 1) :][:2]

        copies = self._copies(before)
        if not has_twin and len([*filter(is_inside, copies)] or copies) > 1:
            return replace(found, is_sure=False)  # it has been copied, under its name or with that gone
        if is_inside(found):
            return found
        start = functions.index(function) if function in functions else found.start
        alike = (place for place in self._candidates(before, after, start) if not _overlap(place, found))
        alike = (place for place in alike if place.is_sure or (found.is_sure and found in copies))
        if own := next(filter(is_inside, (*copies, *alike)), None):
            return own
        return replace(found, is_sure=found.is_sure and not has_twin)

    def moved_lines(self, before: list[str], after: list[str], place: Place) -> set[int]:
        """The lines elsewhere that may be those which the hunk had, and its place now lacks."""
        here = Counter(self._bare[place.start : place.end])
        bare = [line.strip() for line in before]
        missing, deleted = Counter(bare) - here, Counter(bare) - Counter(line.strip() for line in after)
        resemblance = Resemblance([*self._lines, *before])
        outside = [at for at in range(len(self._lines)) if not place.start <= at < place.end]
        moved: set[int] = set()
        for line in filter(words, missing):
            copies = [at for at in self._places[line] if not place.start <= at < place.end]
            if not copies and line in deleted:
                copies = [at for at in outside if resemblance.score(line, self._bare[at])]
            # A twin's copy stands among lines that are still here, and one of many copies was there all along.
            neighbours = {at: set(filter(words, self._bare[max(0, at - 1) : at + 2])) - {line} for at in copies}
            copies = [at for at in copies if not neighbours[at] & here.keys() & set(bare) or _is_beside(at, place)]
            moved.update(at for at in copies if len(copies) == 1 or neighbours[at] & missing.keys())
        return moved

    def _copies(self, wanted: list[str]) -> list[Place]:
        starts = self._places[wanted[0].strip()] if wanted else []
        return [Place(at, at + len(wanted)) for at in starts if self._lines[at : at + len(wanted)] == wanted]

    def _candidates(self, before: list[str], after: list[str], expected: int) -> list[Place]:
        """Best first. Those that are sure have most of the hunk's lines, and the signatures among them."""
        remaining: list[str | None] = list(self._bare)
        texts = [[line.strip() for line in lines] for lines in (before, after)]
        found: list[Place] = []
        while len(found) < _MOST_CANDIDATES:
            matches = [match for text in texts if (match := self._best_match(text, remaining, expected))]
            if not matches:
                break
            share = max(share for share, _ in matches)
            place = max(matches, key=lambda match: match[0])[1]
            names = {name for line in before if line in after and (name := function_name(line))}
            # A signature that has changed at the hunk's edge is among the spare lines.
            stretch = self._lines[max(0, place.start - place.spare[0]) : place.end + place.spare[1]]
            has_names = names <= words("\n".join(stretch))
            found.append(replace(place, is_sure=share > 0.5 and has_names))
            remaining[place.start : place.end] = [None] * (place.end - place.start)
        return found

    def _best_match(self, wanted: list[str], lines: list[str | None], expected: int) -> tuple[float, Place] | None:
        """The stretch most like `wanted`, and the share of its lines with words that are there."""
        telling = [bool(words(line)) for line in wanted]
        # Each line votes for where the stretch starts, and the rarer it is, the more it counts.
        votes = Counter[int]()
        for offset, line in enumerate(wanted):
            for at in self._places[line] if telling[offset] else ():
                votes[at - offset] += (lines[at] is not None) * 1_000_000 // len(self._places[line])
        if not +votes:
            return None
        best = max(votes, key=lambda at: (votes[at], -abs(at - expected)))
        # The lines on that diagonal are the seed, and the match grows from them up to a function that the hunk
        # does not name, so that a twin next door cannot draw it away.
        low, high = max(0, best - len(wanted)), min(len(lines), best + 2 * len(wanted))
        pairs = [
            (offset, at)
            for offset, at in enumerate(range(best, best + len(wanted)))
            if low <= at < high and lines[at] == wanted[offset] and telling[offset]
        ]
        (first, first_at), (last, last_at) = pairs[0], pairs[-1]
        names = set(map(function_name, wanted))
        others = [at for at in range(low, high) if function_name(self._lines[at]) not in {None, *names}]
        low = max([low, *(at + 1 for at in others if at < first_at)])
        high = min([high, *(at for at in others if at > last_at)])
        above = _matched(wanted[:first][::-1], lines[low:first_at][::-1])
        between = _matched(wanted[first : last + 1], lines[first_at : last_at + 1])
        below = _matched(wanted[last + 1 :], lines[last_at + 1 : high])
        (up, up_at), (down, down_at) = (side[-1] if side else (-1, -1) for side in (above, below))
        start, end = first_at - up_at - 1, last_at + down_at + 2
        # Where the hunk's outer lines are not found, as many lines may have taken their place.
        spare = first - up - 1, len(wanted) - last - down - 2
        return (len(above) + len(between) + len(below)) / sum(telling), Place(start, end, spare=spare)

    def _resembles(self, before: list[str], start: int) -> bool:
        """Whether most lines from `start` on read as later forms of the hunk's."""
        resemblance = Resemblance(before)
        pairs = zip(before, self._lines[max(0, start) :], strict=False)
        alike = sum(bool(words(old) and resemblance.score(old, new)) for old, new in pairs)
        return 2 * alike > sum(bool(words(line)) for line in before)

    def _may_be_twin(self, before: list[str], place: Place) -> bool:
        """More context than the least means that there was a twin, which is all that may be left."""
        here = set(self._bare[place.start : place.end])
        return self._context > CONTEXTS[0] and any(words(line) and line.strip() not in here for line in before)


def _matched(wanted: list[str], lines: list[str | None]) -> list[tuple[int, int]]:
    """The pairs of equal lines that have words."""
    blocks = difflib.SequenceMatcher[str | None](None, wanted, lines, autojunk=False).get_matching_blocks()
    return [(a + step, b + step) for a, b, size in blocks for step in range(size) if words(wanted[a + step])]


def _starts_function(before: list[str], after: list[str]) -> bool:
    """Whether the hunk shows the signature of the function that it changes first, which tells that from its twins."""
    return bool(in_functions(before[: common_ends(before, after)[0] + 1])[-1][0])


def _overlap(one: Place, other: Place) -> bool:
    return one.start < other.end and other.start < one.end


def _is_beside(at: int, place: Place) -> bool:
    return at in (place.start - 1, place.end)
