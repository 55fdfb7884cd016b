"""Which rule made an edit. data/why.toml has a sentence for each id."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Rule:
    id: str
    fields: tuple[tuple[str, str], ...] = ()

    def __call__(self, text: str) -> "Text":
        return Text(text, self)


@dataclass(frozen=True)
class Text:
    """New text, with the rule that wrote it."""

    text: str
    rule: Rule


@dataclass(frozen=True)
class Change:
    """A rule's work on one line of the CUDA.

    `continued`: the edit began on an earlier line. `dropped`: it was made, and another edit then removed its text.
    """

    line: int
    rule: Rule
    continued: bool = False
    dropped: bool = False


@dataclass(frozen=True)
class FileRules:
    """`added` has, for each line of the port, the rule behind it if it comes from no line of the CUDA."""

    changes: tuple[Change, ...] = ()
    added: tuple[Rule | None, ...] = ()

    def after(self, earlier: Iterable[Change]) -> "FileRules":
        return FileRules((*self.changes, *earlier), self.added)


def rule(id: str, **fields: object) -> Rule:
    return Rule(id, tuple((name, str(value)) for name, value in fields.items()))


def of_name(name: str, new: str = "", called: bool = False) -> Rule:
    """What the tables do with one of CUDA's names."""
    return rule("name", name=name, new=new, kind="function" if called else "name")
