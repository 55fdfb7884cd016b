"""Writes out a file with its edits. Whatever no edit touches, comments and layout included, comes out as it went in."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from porting_kit.source.files import SourceFile
from porting_kit.source.tokens import Span, Token
from porting_kit.translate.edits import COMMENT, REMOVED, Edits, Replacement
from porting_kit.translate.rules import Change, Rule, Text


@dataclass
class PortLine:
    """`origin` is the line of the CUDA that it comes from. `rules` wrote some of it."""

    text: str = ""
    origin: int | None = None
    rules: list[Rule] = field(default_factory=list)


@dataclass(frozen=True)
class _Chunk:
    """`line` is the source line that it starts on."""

    text: str
    line: int | None
    rule: Rule | None = None


_Output = Iterator[_Chunk | Change]


def render(edits: Edits, file: SourceFile) -> tuple[list[PortLine], list[Change]]:
    output: list[_Chunk | Change] = [_Chunk(file.text, 1)]
    if tokens := file.tokens:
        head, tail = _Chunk(file.text[: tokens[0].start], 1), _Chunk(file.text[tokens[-1].end :], tokens[-1].line)
        output = [head, *_span(edits, Span(tokens[0], tokens[-1])), tail]
    new_lines = {line: added for (name, line), added in edits.new_lines.items() if name == file.name}
    lines = _lines((chunk for chunk in output if isinstance(chunk, _Chunk)), new_lines)
    changes = [change for change in output if isinstance(change, Change)]
    changes += [Change(line.origin, rule) for line in lines if line.origin for rule in line.rules]
    return [PortLine(_tidy(line.text), line.origin, line.rules) for line in lines if not _emptied(line.text)], changes


def text_of(edits: Edits, span: Span) -> str:
    """`span` with the edits made so far, on one line."""
    written = "".join(chunk.text for chunk in _span(edits, span) if isinstance(chunk, _Chunk))
    return " ".join(COMMENT.sub(" ", written).replace("\\\n", " ").replace(REMOVED, "").split())


def _lines(chunks: Iterable[_Chunk], new_lines: dict[int, list[Text]]) -> list[PortLine]:
    def above(number: int) -> list[PortLine]:
        return [PortLine(added.text, None, [added.rule]) for added in new_lines.pop(number, ())]

    lines = [*above(1), PortLine()]
    for chunk in chunks:
        pieces = chunk.text.split("\n")
        for step, piece in enumerate(pieces):
            if step:
                lines += [*above(chunk.line + step if chunk.line else 0), PortLine()]
            line = lines[-1]
            if chunk.line is not None and line.origin is None and (piece.strip() or 0 < step < len(pieces) - 1):
                line.origin = chunk.line + step
            if chunk.rule and piece.strip():
                line.rules.append(chunk.rule)
            line.text += piece
    return lines + [line for number in sorted(new_lines) for line in above(number)]


def _span(edits: Edits, span: Span, outer: Replacement | None = None) -> _Output:
    """`outer` is the replacement that keeps `span` as one of its parts."""
    tokens = edits.files[span.first.file].tokens
    index, stop = edits.index[span.first], edits.index[span.last]
    while index <= stop:
        token, candidates = tokens[index], edits.replacements.get(tokens[index], [])
        if token is not span.first:
            yield from _gap(edits, tokens[index - 1], token)
        if outer and token is outer.span.first:
            narrower = candidates[candidates.index(outer) + 1 :]
            candidates = [inner for inner in narrower if edits.index[inner.span.last] <= stop]
        else:
            yield from _inserted(edits.before.get(token, ()), token)
        last = candidates[0].span.last if candidates else token
        yield from _replacement(edits, candidates[0]) if candidates else [_Chunk(token.text, token.line)]
        yield from _inserted(edits.after.get(last, ()), last)
        index = edits.index[last] + 1


def _replacement(edits: Edits, replacement: Replacement) -> _Output:
    span, rule = replacement.span, None if replacement.changes_nothing else replacement.rule
    for line in range(span.first.line, span.last.line + 1) if rule else ():
        yield Change(line, replacement.rule, continued=line > span.first.line)
    for part in replacement.parts:
        if isinstance(part, Span):
            yield from _span(edits, part, replacement)
        else:
            text, own = (part.text, part.rule) if isinstance(part, Text) else (part, rule)
            first, *others = _continued(text, span.first).split("\n")
            yield _Chunk(first, span.first.line, own)
            yield from (_Chunk(f"\n{edits.indents.get(span.first, '')}{other}", None, own) for other in others)
    spans = [part for part in replacement.parts if isinstance(part, Span)]
    kept = {token for part in spans for token in part}
    with_comments = kept - {part.first for part in spans}
    for token in span:
        if token is span.first:
            continue
        for inner in edits.replacements.get(token, ()):
            if inner.span.last.start > span.last.start:
                edits.on_clash(token, replacement.rule, inner.rule)
            elif token not in kept and not inner.changes_nothing:
                yield Change(token.line, inner.rule, dropped=True)
        gap = "" if token in with_comments else edits.files[token.file].text[token.previous.end : token.start]
        for comment in COMMENT.finditer(gap):
            yield _Chunk(f" /*{(comment[1] or comment[2] or '').replace('*/', '* /').rstrip()} */", token.line)


def _gap(edits: Edits, left: Token, right: Token) -> _Output:
    text, line = edits.files[left.file].text[left.end : right.start], left.line + left.text.count("\n")
    if left in edits.line_ends:
        comment = re.match(r"[ \t]*//[^\n]*", text)
        yield _Chunk(comment[0] if comment else "", line)
        yield from _inserted(edits.line_ends[left], left)
        text = text[comment.end() if comment else 0 :]
    if by := edits.indents.get(right):
        text = re.sub(r"\n(?![ \t]*\n)", "\n" + by, text)
    if right in edits.breaks:
        yield _Chunk(text.rstrip(" \t"), line)
        yield _Chunk(_continued(f"\n{edits.breaks[right]}", right), None)
    else:
        yield _Chunk(text, line)


def _inserted(texts: Iterable[Text], at: Token) -> Iterator[_Chunk]:
    return (_Chunk(_continued(new.text, at), None, new.rule) for new in texts)


def _continued(text: str, token: Token) -> str:
    return text.replace("\n", " \\\n") if token.directive and token.directive.next.text == "define" else text


def _emptied(line: str) -> bool:
    return REMOVED in line and not line.replace(REMOVED, "").strip()


def _tidy(line: str) -> str:
    return re.sub(rf"{REMOVED}[ \t]*", "", line).rstrip() if REMOVED in line else line
