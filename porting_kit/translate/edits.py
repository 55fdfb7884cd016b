"""Edits on tokens, each made by a named rule. rendering.py writes them out."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from porting_kit.source.files import Sources
from porting_kit.source.tokens import Span, Token
from porting_kit.translate.rules import Rule, Text

# A Span stands for that stretch of the source, with its own edits. A Text has a rule of its own.
Part = str | Span | Text

COMMENT = re.compile(r"/\*(.*?)\*/|//([^\n]*)", re.DOTALL)
# Marks where text was removed, so that a line left blank by that can go too. No source holds a NUL.
REMOVED = "\0"


@dataclass(frozen=True)
class Replacement:
    span: Span
    parts: tuple[Part, ...]
    rule: Rule

    @property
    def changes_nothing(self) -> bool:
        return self.span.first is self.span.last and self.parts == (self.span.first.text,)


class Edits:
    """All edits of a translation. `on_clash` is told of two that cannot both be made; the later one then stands."""

    def __init__(self, sources: Sources, on_clash: Callable[[Token, Rule, Rule], None]) -> None:
        self.files = {file.name: file for file in sources.files}
        self.index = {token: index for file in sources.files for index, token in enumerate(file.tokens)}
        self.on_clash = on_clash
        self.replacements: dict[Token, list[Replacement]] = defaultdict(list)  # by their first token, widest first
        self.before: dict[Token, list[Text]] = defaultdict(list)
        self.after: dict[Token, list[Text]] = defaultdict(list)
        self.line_ends: dict[Token, list[Text]] = {}
        self.new_lines: dict[tuple[str, int], list[Text]] = defaultdict(list)
        self.indents: dict[Token, str] = {}
        self.breaks: dict[Token, str] = {}

    def add(self, new: Replacement) -> None:
        """A table's row is only a name's default, so any rule may take its place."""
        namesakes = self.replacements[new.span.first]
        for old in [old for old in namesakes if old.span.last is new.span.last]:
            if old.rule.id != "name" and old.parts != new.parts:
                self.on_clash(new.span.first, old.rule, new.rule)
            namesakes.remove(old)
        namesakes.append(new)
        namesakes.sort(key=lambda replacement: -replacement.span.last.start)

    def break_before(self, token: Token, margin: str) -> None:
        self.breaks[token] = margin

    def indent(self, span: Span, by: str, added_too: bool = False) -> None:
        """Shifts each line that begins before a token of `span`; with `added_too`, also those added so far."""
        tokens = self.files[span.first.file].tokens[self.index[span.first] : self.index[span.last] + 1]
        for token in tokens:
            if token.directive is span.first.directive or token.column > 1:
                self.indents[token] = self.indents.get(token, "") + by
        for token in [span.first.previous, *tokens] if added_too else ():
            if token in self.line_ends:
                self.line_ends[token] = [old.rule(old.text.replace("\n", "\n" + by)) for old in self.line_ends[token]]

    def margin(self, token: Token) -> str:
        """The indentation of the line that `token` is on."""
        line = self.files[token.file].text[token.start - token.column + 1 : token.start]
        return line[: len(line) - len(line.lstrip())]


@dataclass(frozen=True)
class Editor:
    """Makes the edits of one rule."""

    edits: Edits
    rule: Rule

    def replace(self, target: Token | Span, *parts: Part) -> None:
        self.edits.add(Replacement(target if isinstance(target, Span) else Span(target, target), parts, self.rule))

    def remove(self, target: Token | Span) -> None:
        self.replace(target, REMOVED)

    def insert_before(self, token: Token, text: str) -> None:
        self.edits.before[token].append(self.rule(text))

    def insert_after(self, token: Token, text: str) -> None:
        self.edits.after[token].append(self.rule(text))

    def wrap(self, span: Span, opening: str, closing: str) -> None:
        """A later wrap goes inside an earlier one."""
        self.insert_before(span.first, opening)
        self.edits.after[span.last].insert(0, self.rule(closing))

    def insert_above(self, token: Token, line: str) -> None:
        """A whole line ahead of the first token of a file, and ahead of a comment that belongs to that token."""
        head = self.edits.files[token.file].text[: token.start]
        comments = [found.span() for found in COMMENT.finditer(head)]
        blanks = [found.end() for found in re.finditer(r"\n[ \t]*\n", head)]
        outside = [at for at in blanks if not any(start < at < end for start, end in comments)]
        at_directive = token.directive and not head[token.start - token.column + 1 :].strip()
        above = token.line if at_directive else head.count("\n", 0, max(outside, default=0)) + 1
        self.edits.new_lines[token.file, above].append(self.rule(line))

    def insert_below(self, token: Token, line: str) -> None:
        """A whole line after the directive that ends with `token`, and after any comment on it."""
        rest = re.compile(r"(?:/\*.*?\*/|[^\n])*", re.DOTALL).match(self.edits.files[token.file].text, token.end)
        below = token.line + (rest[0].count("\n") if rest else 0) + 1
        self.edits.new_lines[token.file, below].append(self.rule(line))

    def insert_after_line(self, token: Token, text: str, first: bool = False) -> None:
        """After `token` and a comment that ends its line. With `first`, ahead of what was put there before."""
        texts = self.edits.line_ends.setdefault(token, [])
        texts.insert(0 if first else len(texts), self.rule(text))
