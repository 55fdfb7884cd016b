"""Tells the last hunk of a block with no `//%% end` from a comment that the user typed below it.

The first release wrote such blocks. `// note` reads as a kept line and `//- bullet` as a removed one, so the hunk's
shape and the translation decide. Lines are given without their `//`, so that each starts with its sign.
"""

import difflib
import re

from porting_kit.workbench.hunk_places import CONTEXTS

_CHANGE = re.compile(r"-+\+*|\++")


def is_comment(start: int, lines: list[str], rest: list[str]) -> bool:
    """Whether `rest`, whose first line has no sign, is a comment below the hunk, and not a damaged part of it."""
    if not _CHANGE.search(_signs(lines)) or "+" in _signs(rest):
        return False
    if "-" not in _signs(rest):
        return True
    first_removal = len(lines) + _signs(rest).index("-")
    ends = _possible_ends(start, lines + rest, "")
    return bool(ends) and ends[0] <= len(lines) and ends[-1] <= first_removal


def without_comment(start: int, lines: list[str], translation: list[str]) -> list[str]:
    """The lines that are the hunk's own."""
    known = {line.strip() for line in translation}
    # An added line is the only copy of what the user wrote, so it is never taken for a comment.
    ends = [end for end in _possible_ends(start, lines, translation[-1]) if "+" not in _signs(lines[end:])]
    for end in ends:
        quoted = [line[1:] for line in lines[:end] if line[0] != "+"]
        is_rest_blank = not "".join(lines[end:]).strip()
        if quoted == translation[-len(quoted) if is_rest_blank else start :]:
            return lines[:end]  # the file has no more lines to keep or remove
    last_change_end = 0
    for change in _CHANGE.finditer(_signs(lines)):
        # A comment can only start where the hunk could have ended.
        cuts = [end for end in ends if last_change_end <= end <= change.end()]
        for cut in cuts:
            if cut < change.end() and not _is_edit(lines, max(cut, change.start()), change.end(), ends, known):
                return _without_unknown_context(lines[:cut], known)
        last_change_end = change.end()
    return _without_unknown_context(
        lines[: max([end for end in ends if end >= last_change_end] or [len(lines)])], known
    )


def _is_edit(lines: list[str], start: int, end: int, ends: list[int], known: set[str]) -> bool:
    """Whether the removed lines `start` to `end` are about the translation."""
    if lines[start][1:].strip() in known:
        return True
    if ends[-1] < end:
        return False
    quoted = [text for line in lines[start : ends[-1]] if (text := line[1:].strip())]
    return any(difflib.get_close_matches(text, known, 1) for text in quoted)


def _without_unknown_context(lines: list[str], known: set[str]) -> list[str]:
    """Kept lines only serve to find the place, which those that the translation lacks cannot do."""
    end = len(lines)
    while end and lines[end - 1][0] == " " and lines[end - 1][1:].strip() not in known:
        end -= 1
    return lines[:end]


def _possible_ends(start: int, lines: list[str], last_of_file: str) -> list[int]:
    """The lengths that the release could have given the hunk."""
    signs = _signs(lines)
    leading = len(signs) - len(signs.lstrip(" "))
    contexts = [size for size in CONTEXTS if size == leading or (start == 0 and size > leading)]
    ends, kept, last_quoted = [], 0, None
    for length, line in enumerate(lines, 1):
        kept = 0 if line[0] in "-+" else kept + 1
        last_quoted = last_quoted if line[0] == "+" else line[1:]
        ends_file = last_quoted == last_of_file and kept < max(contexts, default=CONTEXTS[0])
        # Added lines at the very end of a file run on as far as they go.
        if length > leading and (kept in contexts or ends_file) and (kept or signs[length : length + 1] != "+"):
            ends.append(length)
    return ends


def _signs(lines: list[str]) -> str:
    return "".join(line[0] for line in lines)
