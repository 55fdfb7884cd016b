"""Writes a block of edits as `toBlock` in extension/src/model/cellEdits.ts does."""

import re

from porting_kit.translate.line_diff import function_name

CONTEXTS = (3, 6, 12, 24)


def to_block(base, text):
    before, after = base.split("\n"), text.split("\n")
    found = _changes(before, after)
    context = next((size for size in CONTEXTS if all(_is_unique(before, a, b, size) for a, b, _ in found)), 24)
    block, position = [], None
    for start, end, added in found:
        if position is None or start - position > 2 * context:
            if position is not None:
                block += [f"// {line}" for line in before[position : position + context]]
            position = max(0, start - context)
            block.append(f"//@@ {position + 1}{_whereabouts(before, start, end)}")
        for sign, lines in ((" ", before[position:start]), ("-", before[start:end]), ("+", added)):
            block += [f"//{sign}{line}" for line in lines]
        position = end
    return block + [f"// {line}" for line in before[position : position + context]] if found else []


def _whereabouts(lines, start, end):
    first = max((at for at in range(start) if function_name(lines[at]) or lines[at].startswith("}")), default=-1)
    name = function_name(lines[first]) if first >= 0 and not lines[first].endswith("}") else None
    last = next((at + 1 for at in range(end, len(lines)) if lines[at].startswith("}")), len(lines))
    only = "" if _is_unique(lines, max(first + 1, start - 3), min(last, end + 3), 0) else " only"
    ranks = re.findall(r"\bnd_item<([123])>", "\n".join(lines[max(0, first) : start]))
    return (f"{only} in {name}" if name else "") + (
        f" {ranks[-1]}D" if ranks and re.search(r"nd_item<[12]> \w", "\n".join(lines)) else ""
    )


def _is_unique(lines, start, end, context):
    whole, stretch = ("\n" + "\n".join(some) + "\n" for some in (lines, lines[max(0, start - context) : end + context]))
    return whole.find(stretch) == whole.rfind(stretch)


def _changes(before, after):
    """A shortest edit script, as jsdiff's is, with the common ends set aside."""
    head, old_end, new_end = 0, len(before), len(after)
    while head < min(old_end, new_end) and before[head] == after[head]:
        head += 1
    while head < min(old_end, new_end) and before[old_end - 1] == after[new_end - 1]:
        old_end, new_end = old_end - 1, new_end - 1
    common = [[0] * (new_end + 1) for _ in range(old_end + 1)]
    for old in reversed(range(head, old_end)):
        for new in reversed(range(head, new_end)):
            is_same = before[old] == after[new]
            common[old][new] = (
                common[old + 1][new + 1] + 1 if is_same else max(common[old + 1][new], common[old][new + 1])
            )
    found, old, new = [], head, head
    while old < old_end or new < new_end:
        if old < old_end and new < new_end and before[old] == after[new]:
            old, new = old + 1, new + 1
            continue
        if not found or found[-1][1] != old:
            found.append([old, old, []])
        if new == new_end or (old < old_end and common[old + 1][new] >= common[old][new + 1]):
            found[-1][1] = old = old + 1
        else:
            found[-1][2].append(after[new])
            new += 1
    return found
