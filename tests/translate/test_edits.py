"""The editor alone, with no parser."""

import pytest

from porting_kit.source import project
from porting_kit.source.files import source_file
from porting_kit.source.tokens import Span
from porting_kit.translate import rendering
from porting_kit.translate.edits import Editor, Edits
from porting_kit.translate.rules import Change, of_name, rule

ONE, OTHER = rule("one"), rule("other")


class Scene:
    def __init__(self, text):
        sources = project.from_text(source_file("a.cu", text), (), (), (), "c++17")
        self.file, self.clashes = sources.main, []
        self.edits = Edits(sources, lambda token, *rules: self.clashes.append(rules))

    def span(self, first, last):
        return Span(self.file.tokens[first], self.file.tokens[last])

    def replace(self, why, first, last, *parts):
        Editor(self.edits, why).replace(self.span(first, last), *parts)

    def text(self):
        return "\n".join(line.text for line in rendering.render(self.edits, self.file)[0])


@pytest.mark.parametrize("order", [1, -1])
def test_an_edit_inside_another_is_kept_whichever_came_first(order):
    scene = Scene("a = b;")
    for edit in [(ONE, 0, 3, "if (on) ", scene.span(0, 3)), (OTHER, 0, 0, "x")][::order]:
        scene.replace(*edit)
    assert (scene.text(), scene.clashes) == ("if (on) x = b;", [])


@pytest.mark.parametrize(("first", "last"), [(0, 2), (1, 3)], ids=["same tokens", "overlapping"])
def test_two_edits_that_cannot_both_be_made_clash(first, last):
    scene = Scene("a = b;")
    scene.replace(ONE, 0, 2, "x")
    scene.replace(OTHER, first, last, "y")
    scene.text()
    assert scene.clashes == [(ONE, OTHER)]


def test_a_rule_may_take_the_place_of_a_tables_row():
    scene = Scene("a = b;")
    scene.replace(of_name("a"), 0, 0, "x")
    scene.replace(ONE, 0, 0, "y")
    assert (scene.text(), scene.clashes) == ("y = b;", [])


def test_each_line_knows_the_rules_that_made_it():
    scene = Scene("f(a,\n  b);")
    scene.replace(of_name("b"), 4, 4, "x")
    scene.replace(ONE, 0, 5, "g(", scene.span(2, 2), ")", OTHER("\n.wait()"))
    lines, changes = rendering.render(scene.edits, scene.file)
    assert [line.text for line in lines] == ["g(a)", ".wait();"] and lines[1].rules == [OTHER]
    assert {Change(1, ONE), Change(2, ONE, continued=True), Change(2, of_name("b"), dropped=True)} <= set(changes)
