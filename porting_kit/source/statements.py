"""The statements of a function's body, from its tokens."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from porting_kit.source.tokens import END, Span, Token, skip


@dataclass(frozen=True, eq=False)
class Statement:
    """`opening` is the `(` of its condition. The `parts` of an `if` are its branches, and of a loop its body."""

    kind: Literal["simple", "block", "if", "for", "while", "do", "switch"]
    span: Span
    parts: tuple["Statement", ...] = ()
    opening: Token = END

    @property
    def clauses(self) -> list[Span | None]:
        """What is in its parentheses: three things for a `for`, and otherwise one."""
        inner = Span(self.opening.next, self.opening.partner or END)
        ends = [token for token in inner if token.text == ";" and token.parent is self.opening]
        edges = zip([self.opening, *ends], [*ends, inner.last], strict=True)
        return [None if left.next is right else Span(left.next, right.previous) for left, right in edges]

    @property
    def items(self) -> tuple["Statement", ...]:
        return self.parts if self.kind == "block" else (self,)

    def walk(self) -> Iterator["Statement"]:
        yield self
        for part in self.parts:
            yield from part.walk()


def read(first: Token) -> Statement:
    """The statement that begins at `first`."""
    opening = first.next.next if first.next.text == "constexpr" else first.next
    if first.text == "{" and first.partner:
        parts, token = [], first.next
        while token and token.start < first.partner.start:
            parts.append(read(token))
            token = parts[-1].span.last.next
        return Statement("block", Span(first, first.partner), tuple(parts))
    if first.text in {"if", "for", "while", "switch"} and opening.partner:
        parts = [read(opening.partner.next)]
        if first.text == "if" and (after := parts[0].span.last.next).text == "else":
            parts.append(read(after.next))
        return Statement(first.text, Span(first, parts[-1].span.last), tuple(parts), opening)  # type: ignore[arg-type]
    if first.text == "do":
        body = read(first.next)
        if (closing := body.span.last.next.next.partner) and closing.partner:
            return Statement("do", Span(first, closing.next), (body,), closing.partner)
    last = first
    while last.text != ";" and skip(last) and skip(last).text != "}":
        last = skip(last)
    return Statement("simple", Span(first, last if last.text == ";" else last.partner or last))
