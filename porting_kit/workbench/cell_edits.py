"""Edits to ports, kept as comments below a cell's CUDA. docs/workbench.md gives the format; the view writes it."""

import difflib
import itertools
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from porting_kit.errors import InputError
from porting_kit.translate.merging import Edit
from porting_kit.workbench import open_blocks

_HEADING = re.compile(r"//%% (?P<dialect>hip|sycl) edits v(?P<version>\d+)(?: to (?P<file>.+?))?\s*")
_HUNK = re.compile(r"//@@ (?P<line>\d{1,9})\s*")
_END = "//%% end"
_VERSION = "1"
# A line that neither side has, so that both seem to have changed it, and the user is asked.
_UNKNOWN = "\0"


@dataclass
class Hunk:
    """From `start` on, the translation had the lines `before`, and the user made them `after`.

    The last hunk of a block with no end may run on into a comment. It keeps its lines, with signs, as `open_lines`.
    """

    start: int
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)
    open_lines: list[str] = field(default_factory=list, compare=False)


Hunks = dict[tuple[str, str | None], list[Hunk]]  # by dialect and header; None is the main file


def split(name: str, text: str) -> tuple[str, Hunks]:
    """The CUDA, with each of its lines where it was, and the edits."""
    lines, found = text.replace("\r\n", "\n").split("\n"), Hunks()
    headings = [(index, heading) for index, line in enumerate(lines) if (heading := _HEADING.fullmatch(line))]
    if not headings:
        return text, found
    for index, heading in headings:
        if heading["version"] != _VERSION:
            raise InputError(f"{name}:{index + 1}: these edits were made by a later release. Upgrade porting-kit")
        block = list(itertools.takewhile(_continues_block, lines[index + 1 :]))
        end = index + 1 + len(block)
        is_closed = end < len(lines) and lines[end].rstrip() == _END
        found.setdefault((heading["dialect"], heading["file"]), []).extend(_hunks(name, index + 2, block, is_closed))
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
    for index, line in enumerate(block):
        if start := _HUNK.fullmatch(line):
            found.append((int(start["line"]) - 1, []))
        elif found and signed[index][0] in " -+":
            found[-1][1].append(signed[index])
        elif is_closed or any(map(_HUNK.fullmatch, block[index:])) or not _is_comment(found, signed[index:]):
            message = "a line of a port's edits must start with //@@, //-, //+ or '// '"
            raise InputError(f"{name}:{first_number + index}: {message}")
        else:
            break
    hunks = [_hunk(*hunk) for hunk in found]
    if hunks and not is_closed:
        hunks[-1].open_lines = found[-1][1]
    return hunks


def _is_comment(found: list[tuple[int, list[str]]], rest: list[str]) -> bool:
    return open_blocks.is_comment(*found[-1], rest) if found else not any(line[0] in "-+" for line in rest)


def _hunk(start: int, signed: list[str]) -> Hunk:
    return Hunk(start, *([line[1:] for line in signed if line[0] != other] for other in "+-"))


def as_edit(hunks: list[Hunk], translation: str) -> Edit:
    """Hunks hold only part of the translation that was edited. The rest is taken to be as in this one."""
    lines = translation.split("\n")
    places = defaultdict(list)
    for index, line in enumerate(lines):
        places[line].append(index)
    base: list[str] = []
    text: list[str] = []
    position = drift = 0
    for hunk in hunks:
        if hunk.open_lines:
            hunk = _hunk(hunk.start, open_blocks.without_comment(hunk.start, hunk.open_lines, lines))
        start, end, is_sure = _locate(hunk.before, lines, places, position, hunk.start + drift)
        base += [*lines[position:start], *(hunk.before if is_sure else [_UNKNOWN])]
        text += [*lines[position:start], *hunk.after]
        position, drift = end, start - hunk.start
    return Edit("\n".join([*base, *lines[position:]]), "\n".join([*text, *lines[position:]]))


def _locate(
    wanted: list[str], lines: list[str], places: dict[str, list[int]], earliest: int, expected: int
) -> tuple[int, int, bool]:
    """The stretch of `lines` that `wanted` has become, and whether no other could be meant, as in a twin kernel.

    It is empty if they are gone, which makes a conflict.
    """
    # Each line votes for where the stretch starts, and the rarer it is, the more it counts.
    votes, shared = Counter[int](), Counter[int]()
    telling = [bool(re.search(r"\w", line)) for line in wanted]
    for offset, line in enumerate(wanted):
        for at in places[line]:
            votes[at - offset] += (at >= earliest) * 1_000_000 // len(places[line])
            shared[at - offset] += (at >= earliest) * telling[offset]
    alike = [at for at, count in shared.items() if 2 * count > sum(telling)]
    exact = [at for at in votes if at >= earliest and lines[at : at + len(wanted)] == wanted]
    if exact:
        start = min(exact, key=lambda at: abs(at - expected))
        has_rival = any(abs(at - expected) < abs(start - expected) for at in alike) or len(exact) > 1
        return start, start + len(wanted), start == expected or not has_rival
    if not +shared:
        start = min(max(earliest, expected), len(lines))
        return start, start, True
    best = max(votes, key=lambda at: (votes[at], -abs(at - expected)))
    best = min(alike or [best], key=lambda at: abs(at - expected))
    if len(alike) > 1:
        return max(earliest, best), min(len(lines), best + len(wanted)), False
    low, high = max(earliest, best - len(wanted)), best + 2 * len(wanted)
    first, *_ = blocks = difflib.SequenceMatcher(None, wanted, lines[low:high], False).get_matching_blocks()[:-1]
    last = blocks[-1]
    end = min(len(lines), low + last.b + len(wanted) - last.a)
    return max(earliest, low + first.b - first.a), end, True
