"""Where a block of edits ends, and what becomes of the comments below it."""

import pytest

from porting_kit import InputError
from porting_kit.translate.merging import has_conflict, merge
from porting_kit.workbench import cell_edits
from tests.workbench.blocks import to_block

CUDA = "int main() {}\n"
BASE = "".join(f"    step_{number}();\n" + "\n" * (number % 7 == 0) for number in range(1, 21)) + "}\n"
EDITED = {
    "first line": BASE.replace("step_1(", "mine("),
    "middle": BASE.replace("step_10(", "mine("),
    "before a blank": BASE.replace("step_13(", "mine("),
    "two in a hunk": BASE.replace("step_8(", "mine(").replace("    step_13();\n", ""),
    "two hunks": BASE.replace("step_2(", "mine(").replace("step_17(", "ours("),
    "last line": BASE.replace("}", "} // mine"),
    "last line deleted": BASE.replace("step_17(", "mine(").replace("}\n", ""),
    "appended": BASE + "mine();\n",
    "appended with no line end": BASE + "mine();\nours();",
    "line end deleted": BASE.removesuffix("\n"),
}
COMMENTS = [
    "// note",
    "//note",
    "//- bullet",
    "//-------",
    "/// doc",
    "//",
    "  // indented",
    "// To do:\n//- one thing\n//- another",
    "//-------\n// A title\n//-------",
    "//-------\n//A title\n//-------",
    "//- bullet\n// that runs\n// over four\n// lines of text",
    "// one\n//\n//- two\n//\n/// three\n\n// four",
]


def cell(text, below):
    return "\n".join([CUDA, "//%% hip edits v1", *to_block(BASE, text), below])


def ported(body, translation):
    cuda, hunks = cell_edits.split("a.cu", body)
    return cuda, merge(cell_edits.as_edit(hunks["hip", None], translation), translation)


@pytest.mark.parametrize("end", ["", "//%% end\n"], ids=["open", "closed"])
@pytest.mark.parametrize("edit", EDITED)
def test_a_comment_below_a_block_changes_neither_the_cuda_nor_the_port(edit, end):
    for comment in COMMENTS:
        body = cell(EDITED[edit], end + comment)
        assert ported(body, BASE) == (CUDA, EDITED[edit]), comment
        moved = [text.replace("step_5();", "step_5();\nnew();") for text in (BASE, EDITED[edit])]
        assert ported(body, moved[0]) == (CUDA, moved[1]), comment


def test_what_follows_the_end_is_no_edit_even_if_it_reads_as_one():
    below = "//%% end\n//@@ 1\n//-    step_1();\n//+other();"
    assert ported(cell(EDITED["middle"], below), BASE) == (CUDA, EDITED["middle"])


def test_a_last_deletion_whose_line_has_changed_is_not_taken_for_a_comment():
    assert has_conflict(ported(cell(EDITED["two in a hunk"], ""), BASE.replace("step_13(", "other("))[1])


def test_with_code_below_a_block_the_comments_there_are_cuda_too():
    body = cell(EDITED["middle"], "//%% end\n// note\nint late;\n// more")
    blanks = "\n" * (body.count("\n") - 3)
    assert cell_edits.split("a.cu", body)[0] == CUDA + blanks + "// note\nint late;\n// more\n"


@pytest.mark.parametrize(
    "edit, below, line",
    [
        ("two in a hunk", "", "//     step_9();"),
        ("two in a hunk", "", "//     step_12();"),
        ("two hunks", "", "//     step_5();"),
        ("middle", "", "//+    mine();"),
        ("middle", "//%% end", "//     step_13();"),
    ],
)
def test_a_malformed_line_within_a_block_is_refused_at_its_line(edit, below, line):
    lines = cell(EDITED[edit], below).split("\n")
    index = lines.index(line)
    lines.insert(index, "//oops")
    with pytest.raises(InputError, match=f"a.cu:{index + 1}: "):
        cell_edits.split("a.cu", "\n".join(lines))
