"""A diff for merging. It matches a line only where no other match is as good, so that no edit lands in a twin."""

import functools
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

_Pair = tuple[int, int]
_SIGNATURE = re.compile(r"(?![\s#/])[^=]*?(\w+)\s*\([^(]*(?:(?<![;\s])|})\s*")


@dataclass(frozen=True)
class Change:
    """Lines `start` to `end` of the old text become `lines`."""

    start: int
    end: int
    lines: list[str]


class Resemblance:
    """Whether a line reads as a later form of another. A word counts for more the rarer it is in `lines`."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._counts = Counter(word for line in lines for word in words(line))

    def score(self, old: str, new: str) -> float:
        """0 for lines that are unrelated, and 2 for the same line at any indentation."""
        if old.strip() == new.strip():
            return 2
        before, after = words(old), words(new)
        if 4 * len(before & after) < len(before) + len(after) or not before:
            return 0
        share = self._weight(before & after) / self._weight(before)
        return share if share > 0.5 else 0

    def best(self, olds: Iterable[str], new: str) -> float:
        return max((self.score(old, new) for old in olds), default=0)

    def _weight(self, some: frozenset[str]) -> float:
        return sum(1 / max(1, self._counts[word]) for word in sorted(some))


@functools.lru_cache(maxsize=1 << 14)
def words(line: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", line))


def function_name(line: str) -> str | None:
    """The name, if this line starts a function's definition."""
    return signature[1] if (signature := _SIGNATURE.fullmatch(line)) else None


def changes(old: list[str], new: list[str], resemblance: Resemblance) -> list[Change]:
    """A change spans every place where it could lie, as when one of several braces is deleted."""
    found: list[Change] = []
    start = new_start = 0
    for end, new_end in [*_matches(old, new), (len(old), len(new))]:
        before, after = old[start:end], new[new_start:new_end]
        is_line_by_line = len(before) == len(after) and set(before).isdisjoint(after)
        if is_line_by_line and all(map(resemblance.score, before, after)):
            # So that an edit to one line conflicts with that line alone.
            found += [Change(at, at + 1, [line]) for at, line in enumerate(after, start)]
        elif before != after:
            found.append(Change(start, end, after))
        if old[end : end + 1] != new[new_end : new_end + 1]:
            found.append(Change(end, end + 1, [new[new_end]]))  # re-indented
        start, new_start = end + 1, new_end + 1
    return found


def common_ends(old: list[str], new: list[str]) -> tuple[int, int]:
    """How many lines both start with, and how many of the rest both end with."""
    most = min(len(old), len(new))
    head = next((index for index in range(most) if old[index] != new[index]), most)
    return head, next((index for index in range(most - head) if old[-1 - index] != new[-1 - index]), most - head)


def distance(old: list[str], new: list[str]) -> int:
    """The fewest lines to delete and insert."""
    return len(old) + len(new) - 2 * len(_common_subsequence(old, new))


def _matches(old: list[str], new: list[str]) -> list[_Pair]:
    bare = [line.strip() for line in old], [line.strip() for line in new]
    repeated = {line for lines in bare for line, count in Counter(lines).items() if count > 1}
    shared = set(bare[0]) & set(bare[1])
    placed = _under_landmarks(old, repeated, shared), _under_landmarks(new, repeated, shared)
    in_old, in_new = map(set, placed)
    scoped = in_functions(old), in_functions(new)
    old_functions, new_functions = ({function for function, _ in lines} - {""} for lines in scoped)

    def is_in_twin(at: int, new_at: int) -> bool:
        function, new_function = scoped[0][at][0], scoped[1][new_at][0]
        is_renamed = function not in new_functions and new_function not in old_functions
        if function and new_function and function != new_function and not is_renamed:
            return True
        here, there = placed[0][at], placed[1][new_at]
        return here != there and bool(words(old[at])) and (here in in_new or there in in_old)

    pairs: list[_Pair] = []
    # Each later view of the lines only settles what the earlier ones left open.
    for old_keys, new_keys in (scoped, bare, placed, (old, new)):
        gaps = zip([(-1, -1), *pairs], [*pairs, (len(old), len(new))], strict=True)
        found = [
            (start + 1 + at, new_start + 1 + new_at)
            for (start, new_start), (end, new_end) in gaps
            for at, new_at in _forced_matches(old_keys[start + 1 : end], new_keys[new_start + 1 : new_end])
        ]
        pairs = sorted(pairs + [pair for pair in found if not is_in_twin(*pair)])
    return pairs


def in_functions(lines: list[str]) -> list[tuple[str, str]]:
    """Each line with the name of the function that it is in, going by indentation."""
    scoped, function = [], ""
    for line in lines:
        function = function_name(line) or function
        scoped.append((function, line.strip()))
        if line.startswith("}") or (line[:1].strip() and line.endswith("}")):
            function = ""
    return scoped


def _under_landmarks(lines: list[str], repeated: set[str], shared: set[str]) -> list[tuple[str, str]]:
    """Each repeated line with the last line above it that is not. A statement that only one text has is no landmark."""
    placed, landmark = [], ""
    for above, line in zip(["", *lines], lines, strict=False):
        if not above.strip() and line[:1].strip():
            landmark = ""  # a new definition starts
        if line.strip() not in repeated and (line.strip() in shared or line[:1].strip() or line.endswith("{")):
            landmark = line.strip()
        placed.append((landmark, line.strip()))
    return placed


def _forced_matches(old: Sequence[Hashable], new: Sequence[Hashable]) -> set[_Pair]:
    """The matches of every longest common subsequence, which are those that the two outermost share."""
    return _common_subsequence(old, new) & {(at, new_at) for new_at, at in _common_subsequence(new, old)}


def _common_subsequence(old: Sequence[Hashable], new: Sequence[Hashable]) -> set[_Pair]:
    """The longest one that lies earliest in `new`, by Hyyrö's bit-parallel method. difflib's need not be longest."""
    places: dict[Hashable, int] = {}
    for at, line in enumerate(new):
        places[line] = places.get(line, 0) | 1 << at
    # A row's bit is clear where one more line of `new` makes the subsequence longer.
    rows = [ones := (1 << len(new)) - 1]
    for line in old:
        matched = rows[-1] & places.get(line, 0)
        rows.append((rows[-1] + matched | rows[-1] - matched) & ones)
    pairs, at, new_at = set(), len(old), len(new)
    while at and new_at:
        if rows[at] >> new_at - 1 & 1:
            new_at -= 1
        else:
            at -= 1
            if old[at] == new[new_at - 1]:
                new_at -= 1
                pairs.add((at, new_at))
    return pairs
