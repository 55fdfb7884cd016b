"""Random edits to both sides of a merge, and an oracle that knows which line is which and so needs no diff."""

import re
from collections import Counter
from dataclasses import dataclass, replace

CONFLICT = re.compile(r"^<<<<<<< your edit\n(.*?)^=======\n(.*?)^>>>>>>> new translation$\n?", re.M | re.S)
KINDS = ("insert", "delete", "change", "indent", "move", "move and indent")


@dataclass(frozen=True)
class Line:
    """`label` stays the same whatever is done to the line. Braces and blanks do not show theirs."""

    label: str
    text: str


def text_of(lines):
    return "".join(f"{line.text}\n" for line in lines)


def statement(label):
    return Line(label, f"    int {label} = load(data, {label}_at);")


def program(random, functions=4):
    lines = []
    for function in range(functions):
        lines.append(Line(f"f{function}", f"void f{function}(int *data) {{"))
        for index in range(random.randint(3, 10)):
            label = f"b{function}_{index}"
            lines.append(statement(label) if random.random() < 0.7 else Line(label, random.choice(["    }", ""])))
        lines += [Line(f"end{function}", "}"), Line(f"gap{function}", "")]
    return lines


def random_edit(random, side, low, high, kinds=KINDS):
    """(kind, start, count, target, name), with every line that it touches between `low` and `high`."""
    start = random.randrange(low, high)
    count = min(random.choice([1, 1, 1, 2, 4]), high - start)
    return random.choice(kinds), start, count, random.randrange(low, high), f"{side}{random.randrange(10**6)}"


def applied(base, edits):
    """Each edit is in terms of `base`, so that the edits of both sides can be applied together."""
    slots = [[[], line] for line in base]
    for kind, start, count, target, name in edits:
        if kind == "insert":
            slots[start][0] += [statement(f"{name}_{index}") for index in range(count)]
            slots[start][0] += [Line(f"{name}_brace", "    }")] * (count == 2)
            continue
        for slot in slots[start : start + count]:
            if line := slot[1]:
                if kind == "change" and is_labelled(line):
                    line = replace(line, text=line.text.replace("data", f"data, {name}"))
                if "indent" in kind and line.text:
                    line = replace(line, text=("  " if name[0] == "m" else "\t") + line.text)
                slot[1] = line if kind in ("change", "indent") else None
                slots[target][0] += [line] * ("move" in kind)
    return [line for added, own in slots for line in [*added, own] if line]


def is_labelled(line):
    return line.label in line.text


def resolved(merged, side):
    return CONFLICT.sub(lambda conflict: conflict[side + 1], merged)


def faults(base, mine, theirs, merged):
    """What was undone, dropped or duplicated with no conflict to show it."""
    conflicts = list(CONFLICT.finditer(merged))
    settled = CONFLICT.sub("", merged).split("\n")
    shown = "".join(conflict[1] + conflict[2] for conflict in conflicts)
    old, *sides = ({line.label: line.text for line in lines if is_labelled(line)} for lines in (base, mine, theirs))
    found = []
    for label in sorted(old.keys() | sides[0].keys() | sides[1].keys()):
        pattern = re.compile(rf"\b{label}\b")
        there, is_shown = [line for line in settled if pattern.search(line)], bool(pattern.search(shown))
        changed = {side.get(label) for side in sides} - {old.get(label)} or {old[label]}
        if len(there) > 1:
            found.append(f"{label} is duplicated")
        elif is_shown:
            lost = [text for text in changed - {None, old.get(label)} if text not in merged.split("\n")]
            found += [f"{text} is lost" for text in lost]
        elif len(changed) > 1 or there != [text for text in changed if text]:
            found.append(f"{label} is {there}, and was made {changed}")
    return found + ([] if conflicts else _misplaced(base, mine, theirs, settled))


def _misplaced(base, mine, theirs, merged):
    """Two lines of the base must be in the order that a side gave them. If both sides moved lines, none is right."""
    if _has_moves(base, mine) and _has_moves(base, theirs):
        return []
    labels = [[line.label for line in lines if is_labelled(line)] for lines in (base, mine, theirs)]
    labels.append([label[1] for line in merged if (label := re.search(r"(?:int|void) (\w+)", line))])
    old, *sides, now = ({label: at for at, label in enumerate(some)} for some in labels)
    counts = Counter(label for some in labels for label in some)
    shared = [label for label in old if counts[label] == len(labels)]
    return [
        f"{first} and {second} are in the wrong order"
        for index, first in enumerate(shared)
        for second in shared[index + 1 :]
        if (now[first] > now[second]) != any(side[first] > side[second] for side in sides)
    ]


def _has_moves(base, side):
    places = {line.label: at for at, line in enumerate(base)}
    order = [places[line.label] for line in side if line.label in places]
    return order != sorted(order)
