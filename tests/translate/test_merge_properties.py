"""Random merges, of a file's edit and of a cell's. MERGE_EXAMPLES=5000 makes a long run.

That finds about one case in 2,000 where a cell's hunks quote too little to tell what the translation did.
"""

import os
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from porting_kit.translate.merging import Edit, has_conflict, merge
from porting_kit.workbench import cell_edits
from tests.translate.merge_cases import KINDS, Line, applied, faults, program, random_edit, resolved, statement, text_of
from tests.workbench.blocks import to_block

EXAMPLES = int(os.environ.get("MERGE_EXAMPLES", "200"))
SEEDED = settings(derandomize=True, deadline=None, max_examples=EXAMPLES)
# As many seeds as examples, so that every version of Hypothesis runs the same merges.
RANDOM = st.integers(0, EXAMPLES - 1).map(Random)


def in_file(base, text, translation):
    return merge(Edit(base, text), translation)


def in_cell(base, text, translation):
    hunks = cell_edits.split("a.cu", "\n".join(["//%% hip edits v1", *to_block(base, text)]))[1]
    return merge(cell_edits.as_edit(hunks["hip", None], translation), translation)


def merged(home, *versions):
    return home(*map(text_of, versions))


def edits(random, side, low, high, kinds=KINDS):
    return [random_edit(random, side, low, high, kinds) for _ in range(random.randint(1, 3))]


homes = pytest.mark.parametrize("home", [in_file, in_cell])


@homes
@SEEDED
@given(random=RANDOM)
def test_each_change_of_either_side_is_carried_over_or_shown(home, random):
    base = program(random, random.randint(1, 4))
    mine, theirs = (applied(base, edits(random, side, 0, len(base))) for side in "mt")
    assert faults(base, mine, theirs, merged(home, base, mine, theirs)) == []


@homes
@SEEDED
@given(random=RANDOM)
def test_a_deleted_line_that_moved_or_was_indented_never_comes_back_unasked(home, random):
    base = program(random)
    at = random.choice([at for at, line in enumerate(base) if line.label in line.text])
    start = max(0, at - random.randrange(3))
    kind = random.choice(["move", "indent", "move and indent"])
    mine = base[:at] + base[at + 1 :]
    theirs = applied(base, [(kind, start, at - start + random.randint(1, 3), random.randrange(len(base)), "t")])
    assert faults(base, mine, theirs, merged(home, base, mine, theirs)) == []


@homes
@SEEDED
@given(random=RANDOM)
def test_edits_far_from_the_translations_changes_merge_cleanly(home, random):
    above, below = program(random, 2), program(random, 5)
    below = below[[line.label for line in below].index("f2") :]
    base = [*above, *(statement(f"apart{index}") for index in range(8)), *below]
    spans = random.sample([(0, len(above)), (len(base) - len(below), len(base))], 2)
    mine, theirs = (edits(random, side, *span) for side, span in zip("mt", spans, strict=True))
    assert merged(home, base, applied(base, mine), applied(base, theirs)) == text_of(applied(base, mine + theirs))


@homes
@SEEDED
@given(random=RANDOM)
def test_an_edit_that_the_translation_has_caught_up_with_leaves_the_translation(home, random):
    above = program(random, 3)
    base = [*above, Line("last", "void last() {"), *(statement(f"apart{index}") for index in range(16))]
    mine = edits(random, "m", 0, len(above))
    further = edits(random, "t", len(base) - 8, len(base), ("delete", "change", "indent", "move"))
    theirs = applied(base, mine + further * random.randrange(2))
    assert merged(home, base, applied(base, mine), theirs) == text_of(theirs)


def repetitive(random, fewest):
    return [random.choice(["a();", "b();", "  a();", "}", "", "void f() {"]) for _ in range(random.randint(fewest, 40))]


def scrambled(random, lines, words):
    lines = list(lines)
    for word in words:
        start = random.randint(0, len(lines))
        lines[start : start + random.randrange(4)] = [*repetitive(random, 2)[: random.randrange(3)], word]
    return "\n".join(lines)


@homes
@SEEDED
@given(random=RANDOM)
def test_among_lines_that_repeat_what_the_user_wrote_is_never_lost(home, random):
    lines, written = repetitive(random, 1), [f"mine{index}();" for index in range(random.randint(1, 3))]
    base, text = "\n".join(lines), scrambled(random, lines, written)
    assert home(base, text, base) == text
    kept = resolved(home(base, text, scrambled(random, lines, ["theirs();"] * random.randint(1, 3))), 0)
    assert [kept.count(line) for line in written] == [text.count(line) for line in written]


@homes
@SEEDED
@given(random=RANDOM)
def test_an_edit_never_lands_in_a_twin(home, random):
    body = [statement(f"b{index}") for index in range(random.randint(4, 20))]

    def twins(names, bodies):
        return [
            line
            for name in names
            for line in [Line(name, f"void {name}(int *data) {{"), *bodies.get(name, body), Line("", "}"), Line("", "")]
        ]

    names = ["one", "two", "three"][: random.randint(1, 3)]
    target = random.choice(names)
    # Twins are added, deleted and reordered, and one of them may change.
    later = random.sample([*names, "copy"], random.randint(1, len(names) + 1))
    if target not in later:
        later = [name for name in later if name != "copy"] or [target]  # a copy would be the target, renamed
    mine = {target: applied(body, [random_edit(random, "m", 0, len(body), ("insert", "delete", "change"))])}
    theirs = {random.choice(names): applied(body, [random_edit(random, "t", 0, len(body), ("insert", "change"))])}
    translation = twins(later, theirs if random.random() < 0.5 else {})
    result = merged(home, twins(names, {}), twins(names, mine), translation)

    def others(text):
        return [function for function in text.strip().split("\n\n") if f"void {target}(" not in function]

    assert others(resolved(result, 1)) == others(text_of(translation))
    is_deleted_anyway = target not in later and len(mine[target]) < len(body)
    assert has_conflict(result) or result != text_of(translation) or is_deleted_anyway


KERNEL = """void step(float *x) {
    load(x);
    barrier();
    scale(x);
    shift(x);
    clamp(x);
    blur(x);
    round(x);
    store(x);
}
"""


@homes
@pytest.mark.parametrize(
    "old, new",
    [
        ("    store(x);", "    barrier();\n    store(x);"),
        ("    scale(x);", "    scale(x);\n    barrier();"),
        ("    load(x);", "    if (x) {\n        load(x);\n        barrier();\n    }"),
        ("    store(x);", "    if (x) {\n        barrier();\n    }\n    store(x);"),
    ],
    ids=["moved far", "moved by one line", "indented", "moved into a block"],
)
def test_the_user_chooses_whether_a_deleted_barrier_comes_back(home, old, new):
    without = KERNEL.replace("    barrier();\n", "")
    result = home(KERNEL, without, without.replace(old, new))
    assert "barrier" not in resolved(result, 0)
    assert resolved(result, 1) == without.replace(old, new)


def test_moves_that_pass_each_other_are_a_conflict():
    def moved(line, below):
        return KERNEL.replace(line, "").replace(below, below + line)

    mine, theirs = moved("    barrier();\n", "    clamp(x);\n"), moved("    round(x);\n", "    scale(x);\n")
    result = in_file(KERNEL, mine, theirs)
    assert (resolved(result, 0), resolved(result, 1)) == (mine, theirs)
