"""Edits on tokens. Whatever no edit touches, comments and layout included, comes out as it went in."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from porting_kit.source.files import SourceFile, Sources
from porting_kit.source.tokens import Span, Token
from porting_kit.translate.port import LineMap

Part = str | Span
_Chunk = tuple[str, int | None]  # text, and the source line that it starts on

_COMMENT = re.compile(r"/\*(.*?)\*/|//([^\n]*)", re.DOTALL)
# Marks where text was removed, so that a line left blank by that can go too. No source holds a NUL.
_REMOVED = "\0"


class Editor:
    def __init__(self, sources: Sources) -> None:
        self._files = {file.name: file for file in sources.files}
        self._index = {token: index for file in sources.files for index, token in enumerate(file.tokens)}
        self._replaced: dict[Token, tuple[Token, Sequence[Part]]] = {}
        self._before: dict[Token, list[str]] = defaultdict(list)
        self._after: dict[Token, list[str]] = defaultdict(list)
        self._indents: dict[Token, str] = {}
        self._breaks: dict[Token, str] = {}
        self._line_ends: dict[Token, list[str]] = {}
        self._new_lines: dict[tuple[str, int], list[str]] = defaultdict(list)

    def replace(self, target: Token | Span, *parts: Part) -> None:
        """A Span among `parts` stands for that stretch of the source, with its own edits."""
        span = target if isinstance(target, Span) else Span(target, target)
        self._replaced[span.first] = (span.last, parts)

    def remove(self, target: Token | Span) -> None:
        self.replace(target, _REMOVED)

    def insert_before(self, token: Token, text: str) -> None:
        self._before[token].append(text)

    def insert_after(self, token: Token, text: str) -> None:
        self._after[token].append(text)

    def insert_above(self, token: Token, line: str) -> None:
        """A whole line ahead of the first token of a file, and ahead of a comment that belongs to that token."""
        head = self._files[token.file].text[: token.start]
        comments = [found.span() for found in _COMMENT.finditer(head)]
        blanks = [found.end() for found in re.finditer(r"\n[ \t]*\n", head)]
        outside = [at for at in blanks if not any(start < at < end for start, end in comments)]
        at_directive = token.directive and not head[token.start - token.column + 1 :].strip()
        above = token.line if at_directive else head.count("\n", 0, max(outside, default=0)) + 1
        self._new_lines[token.file, above].append(line)

    def insert_below(self, token: Token, line: str) -> None:
        """A whole line after the directive that ends with `token`, and after any comment on it."""
        text = self._files[token.file].text
        rest = re.compile(r"(?:/\*.*?\*/|[^\n])*", re.DOTALL).match(text, token.end)
        self._new_lines[token.file, token.line + (rest[0].count("\n") if rest else 0) + 1].append(line)

    def insert_after_line(self, token: Token, text: str, first: bool = False) -> None:
        """After `token` and a comment that ends its line. With `first`, ahead of what was put there before."""
        texts = self._line_ends.setdefault(token, [])
        texts.insert(0 if first else len(texts), text)

    def break_before(self, token: Token, margin: str) -> None:
        self._breaks[token] = margin

    def wrap(self, span: Span, opening: str, closing: str) -> None:
        """A later wrap goes inside an earlier one."""
        self._before[span.first].append(opening)
        self._after[span.last].insert(0, closing)

    def indent(self, span: Span, by: str, added_too: bool = False) -> None:
        """Shifts each line that begins before a token of `span`; with `added_too`, also those added so far."""
        tokens = self._files[span.first.file].tokens[self._index[span.first] : self._index[span.last] + 1]
        for token in tokens:
            if token.directive is span.first.directive or token.column > 1:
                self._indents[token] = self._indents.get(token, "") + by
        for token in (token for token in [span.first.previous, *tokens] if token in self._line_ends and added_too):
            self._line_ends[token] = [text.replace("\n", "\n" + by) for text in self._line_ends[token]]

    def text(self, span: Span) -> str:
        """`span` with the edits made so far, on one line."""
        written = "".join(text for text, _ in self._render(span))
        return " ".join(_COMMENT.sub(" ", written).replace("\\\n", " ").replace(_REMOVED, "").split())

    def margin(self, token: Token) -> str:
        """The indentation of the line that `token` is on."""
        line = self._files[token.file].text[token.start - token.column + 1 : token.start]
        return line[: len(line) - len(line.lstrip())]

    def render(self, file: SourceFile) -> tuple[list[str], LineMap]:
        """The edited lines, and the source line of each."""
        chunks: list[_Chunk] = [(file.text, 1)]
        if tokens := file.tokens:
            tail = file.text[tokens[-1].end :], tokens[-1].line
            chunks = [(file.text[: tokens[0].start], 1), *self._render(Span(tokens[0], tokens[-1])), tail]
        lines: list[str] = [""]
        origins: list[int | None] = [None]
        waiting = {line: added for (name, line), added in self._new_lines.items() if name == file.name}

        def add_lines_above(line: int) -> None:
            for added in waiting.pop(line, ()):
                lines.insert(-1, added)
                origins.insert(-1, None)

        add_lines_above(1)
        for text, line in chunks:
            for step, piece in enumerate(text.split("\n")):
                if step:
                    lines.append("")
                    origins.append(None)
                    add_lines_above(line + step if line else 0)
                if line is not None and origins[-1] is None and (piece.strip() or 0 < step < text.count("\n")):
                    origins[-1] = line + step
                lines[-1] += piece
        for added in (added for line in sorted(waiting) for added in waiting[line]):
            lines.append(added)
            origins.append(None)
        kept = [(_tidy(line), origin) for line, origin in zip(lines, origins, strict=True) if not _emptied(line)]
        return [line for line, _ in kept], tuple(origin for _, origin in kept)

    def _render(self, span: Span, within: Token | None = None) -> Iterator[_Chunk]:
        """`within` is the token whose replacement is being written, and which must not be replaced again."""
        tokens = self._files[span.first.file].tokens
        index, stop = self._index[span.first], self._index[span.last]
        while index <= stop:
            token = tokens[index]
            if token is not span.first:
                yield from self._gap(tokens[index - 1], token)
            if token is not within:
                yield from ((_continued(text, token), None) for text in self._before.get(token, ()))
            last, parts = (token, None) if token is within else self._replaced.get(token, (token, None))
            if parts is None:
                yield token.text, token.line
            else:
                yield from self._replacement(Span(token, last), parts)
            yield from ((_continued(text, last), None) for text in self._after.get(last, ()))
            index = self._index[last] + 1

    def _replacement(self, span: Span, parts: Sequence[Part]) -> Iterator[_Chunk]:
        for part in parts:
            if isinstance(part, Span):
                yield from self._render(part, span.first)
            else:
                first, *others = _continued(part, span.first).split("\n")
                yield first, span.first.line
                yield from ((f"\n{self._indents.get(span.first, '')}{other}", None) for other in others)
        kept = {token for part in parts if isinstance(part, Span) for token in part if token is not part.first}
        for token in span:
            if token is not span.first and token not in kept:
                for found in _COMMENT.finditer(self._files[token.file].text[token.previous.end : token.start]):
                    yield f" /*{(found[1] or found[2] or '').replace('*/', '* /').rstrip()} */", token.line

    def _gap(self, left: Token, right: Token) -> Iterator[_Chunk]:
        text, line = self._files[left.file].text[left.end : right.start], left.line + left.text.count("\n")
        if left in self._line_ends:
            comment = re.match(r"[ \t]*//[^\n]*", text)
            yield (comment[0] if comment else ""), line
            yield _continued("".join(self._line_ends[left]), left), None
            text = text[comment.end() if comment else 0 :]
        if by := self._indents.get(right):
            text = re.sub(r"\n(?![ \t]*\n)", "\n" + by, text)
        if right in self._breaks:
            yield text.rstrip(" \t"), line
            yield _continued(f"\n{self._breaks[right]}", right), None
        else:
            yield text, line


def _continued(text: str, token: Token) -> str:
    return text.replace("\n", " \\\n") if token.directive and token.directive.next.text == "define" else text


def _emptied(line: str) -> bool:
    return _REMOVED in line and not line.replace(_REMOVED, "").strip()


def _tidy(line: str) -> str:
    if _REMOVED not in line:
        return line
    return re.sub(rf"{_REMOVED}[ \t]*", "", line).rstrip()
