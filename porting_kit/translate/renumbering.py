"""`get_local_id(1)` is y in an `nd_item<3>` and x in an `nd_item<2>`, so an edit can change its meaning unseen."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from porting_kit.translate.three_way import Region

_ITEM = re.compile(r"\bnd_item<([123])>")
_NAMES_A_DIMENSION = re.compile(
    r"\bget_((local|global|group)_(id|range)|nd_range)\b|\bget_group\b(?!\(\)\s*[,)])"
    r"|\b(nd_item|group)\s*<\s*\d|\.(flat_)?range(_\dd)?\(\)"
)
_NUMBER = re.compile(r"(?<=nd_item<)\d|(?<=\.range)_\dd|(?:(?<=_id\()|(?<=_range\()|(?<=get_group\())\d(?=\))")
_BY_GROUP = r"(?:\1\.get_group\(\)\s*\*\s*\1\.get_local_range\(\)|\1\.get_local_range\(\)\s*\*\s*\1\.get_group\(\))"
_GLOBAL_ID = re.compile(
    rf"(?=(\w+)\.)(?:{_BY_GROUP}\s*\+\s*\1\.get_local_id\(\)|\1\.get_local_id\(\)\s*\+\s*{_BY_GROUP})"
)


def todays_forms(lines: Iterable[str], translation: list[str]) -> dict[str, str]:
    """For `lines` of a translation in three dimensions, the line that each has become, if only one can be meant."""
    forms: dict[str, set[str]] = defaultdict(set)
    for line in translation:
        forms[_without_dimensions(line)].add(line)
    found = {line: forms[_without_dimensions(line)] for line in lines}
    return {line: min(now) for line, now in found.items() if len(now) == 1}


def _without_dimensions(line: str) -> str:
    return _GLOBAL_ID.sub(r"\1.get_global_id()", _NUMBER.sub("", line))


def renumbered(base: list[str], regions: list[Region], translation: str, old_rank: int | None) -> Iterator[Region]:
    """Those where the user names a dimension, under a work-item that now has another number of them.

    `old_rank` is that of all work-items in the translation that was edited, if `base` does not show them.
    """
    new_ranks = set(ranks([translation]))
    is_one_gone = bool(new_ranks) and bool(({old_rank} if old_rank else set(ranks(base))) - new_ranks)
    old, new, position = [0], [0], 0
    for region in regions:
        between, position = ranks(base[position : region.start]), region.end
        old, new = old + between, new + between
        has_changed = bool(new[-1]) and new[-1] != (old_rank or old[-1])
        if (has_changed or is_one_gone) and any(map(names_a_dimension, region.only[0])):
            yield region
        old, new = old + ranks(region.base), new + ranks(region.sides[1])


def ranks(lines: list[str]) -> list[int]:
    return [int(rank) for line in lines for rank in _ITEM.findall(line)]


def names_a_dimension(line: str) -> bool:
    return bool(_NAMES_A_DIMENSION.search(line))
