import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from porting_kit.compare.diffs import differing_lines


def text(lines):
    return "".join(f"{line}\n" for line in lines)


def test_a_changed_a_dropped_and_an_added_line_with_context():
    rows, left_out = differing_lines(text("abcdefghijklmnop"), text("abcXefghijkmnopqr"))
    assert left_out == 0 and rows == [
        *((2, "b", 2, "b"), (3, "c", 3, "c"), (4, "d", 4, "X"), (5, "e", 5, "e"), (6, "f", 6, "f")),
        *((10, "j", 10, "j"), (11, "k", 11, "k"), (12, "l", None, None), (13, "m", 12, "m"), (14, "n", 13, "n")),
        *((15, "o", 14, "o"), (16, "p", 15, "p"), (None, None, 16, "q"), (None, None, 17, "r")),
    ]


def test_a_long_line_is_cut_to_where_it_differs():
    [(_, ours, _, theirs)], _ = differing_lines("0 " * 5000, "0 " * 2500 + "7 " + "0 " * 2499)
    assert len(ours) == len(theirs) == 300 and "7" in theirs


@settings(derandomize=True, database=None, deadline=None)
@given(*[st.text("ab\n", max_size=40)] * 2)
def test_whatever_is_not_shown_as_differing_is_the_same(one, other):
    rows, _ = differing_lines(one, other)
    kept = []
    for side, lines in ((0, one.split("\n")), (2, other.split("\n"))):
        assert all(lines[row[side] - 1] == row[side + 1] for row in rows if row[side])
        changed = {row[side] for row in rows if row[1] != row[3]}
        kept.append([line for number, line in enumerate(lines, 1) if number not in changed])
    assert kept[0] == kept[1]


@pytest.mark.parametrize("every", [1, 2, 30_011, 700_001])
def test_megabytes_give_the_first_rows_and_a_count(every):
    count = 1_000_000
    ours = text(f"{index % 3}.00000" for index in range(count))
    theirs = text(f"{index % 3}.0000{int((index + 1) % every == 0)}" for index in range(count))
    rows, left_out = differing_lines(ours, theirs)
    differing = [row for row in rows if row[1] != row[3]]
    assert len(rows) <= 100 and differing[0][::2] == (every, every) and len(differing) + left_out == count // every
