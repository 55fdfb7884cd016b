import pytest

from porting_kit import InputError
from porting_kit.translate.merging import DIVIDER, MINE, THEIRS, has_conflict, merge
from porting_kit.workbench import cell_edits
from tests.workbench.blocks import to_block

# As docs/workbench.md gives it. Cells that users have saved hold this, so it must always be read.
CELL = """int main() {}

//%% hip edits v1
//@@ 2
// one();
//
//-two();
//+TWO();
//+more();
// three();

//%% sycl edits v1 to my header.h
//@@ 1
//+first
"""
TRANSLATION = "zero();\none();\n\ntwo();\nthree();\nfour();\n"


def applied(translation):
    hunks = cell_edits.split("a.cu", CELL)[1]["hip", None]
    return merge(cell_edits.as_edit(hunks, translation), translation)


@pytest.mark.parametrize("cell", [CELL, CELL.replace("\n", "\r\n")])
def test_the_cuda_and_the_edits_come_apart(cell):
    cuda, hunks = cell_edits.split("a.cu", cell)
    assert cuda == "int main() {}\n"
    assert hunks["sycl", "my header.h"] == [cell_edits.Hunk(0, [], ["first"])]
    assert applied(TRANSLATION) == "zero();\none();\n\nTWO();\nmore();\nthree();\nfour();\n"


def test_code_below_the_edits_keeps_its_line_number():
    assert cell_edits.split("a.cu", CELL + "int late;")[0].split("\n")[14] == "int late;"


@pytest.mark.parametrize(
    "old, new",
    [("zero();", "a;\nb;\nc;\nd;"), ("zero();\n", ""), ("one();", "uno();"), ("three();", "between;\nthree();")],
)
def test_an_edit_follows_its_lines_when_those_around_it_change(old, new):
    expected = TRANSLATION.replace("two();", "TWO();\nmore();").replace(old, new)
    assert applied(TRANSLATION.replace(old, new)) == expected


def test_of_two_stretches_that_are_alike_the_nearer_is_edited():
    assert applied(TRANSLATION + TRANSLATION).endswith("more();\nthree();\nfour();\n" + TRANSLATION)


@pytest.mark.parametrize(
    "translation",
    [
        TRANSLATION.replace("two", "dos") + TRANSLATION,
        TRANSLATION.replace("one", "uno") + TRANSLATION.replace("three", "tres"),
        "new();\n" * 4 + TRANSLATION + TRANSLATION,
    ],
)
def test_an_edit_that_could_belong_to_a_twin_is_a_conflict(translation):
    text = applied(translation)
    assert has_conflict(text) and "TWO();" in text.partition(MINE)[2].partition(DIVIDER)[0]
    assert text.partition(MINE)[0] + text.partition(DIVIDER + "\n")[2].replace(THEIRS + "\n", "") == translation


@pytest.mark.parametrize("translation", [TRANSLATION.replace("two", "dos"), "all();\nnew();\n", ""])
def test_an_edit_to_a_line_that_changed_or_went_is_a_conflict(translation):
    text = applied(translation)
    assert has_conflict(text) and "TWO();\nmore();" in text
    assert set(translation.split("\n")) <= set(text.split("\n"))


@pytest.mark.parametrize(
    "cell, message",
    [
        (CELL.replace("//-two", "//two"), "a.cu:7: a line of"),
        (CELL.replace("v1\n", "v3\n"), "a.cu:3: .* later release"),
    ],
)
def test_edits_that_cannot_be_read_are_refused_at_their_line(cell, message):
    with pytest.raises(InputError, match=message):
        cell_edits.split("a.cu", cell)


def test_a_new_signature_at_the_edge_of_a_hunk_is_no_conflict():
    old = "int *make(int count) {\n    int *x;\n    fill(&x, count);\n    return x;\n}\n"
    edited = old.replace("return x;", "return x + 1;")
    hunks = cell_edits.split("a.cu", "\n".join(["//%% hip edits v1", *to_block(old, edited)]))[1]["hip", None]
    assert merge(cell_edits.as_edit(hunks, "static " + old), "static " + old) == "static " + edited
