"""The parts of an `asm` statement, and what nvcc takes in one that clang does not."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from porting_kit.source.tokens import END, Span, Token, skip

KEYWORDS = frozenset({"asm", "__asm__", "__asm"})
# Stands for a register's `%` that was not doubled, in the copy that clang reads. Places in the file must hold.
LONE_PERCENT = "`"
_QUALIFIERS = frozenset({"volatile", "__volatile__", "__volatile", "inline"})
_PERCENT = re.compile(r"%%|%(?=[A-Za-z]{2})")


@dataclass(frozen=True)
class Operand:
    constraint: str
    expression: Span


@dataclass(frozen=True)
class Asm:
    """`span` is without the semicolon. One with no colon is `basic`, and its `%` is never doubled."""

    span: Span
    template: tuple[Token, ...]
    operands: tuple[Operand, ...]
    basic: bool
    clobbers_memory: bool


def asm_at(keyword: Token) -> Asm | None:
    opening = keyword.next
    while opening.text in _QUALIFIERS:
        opening = opening.next
    if keyword.text not in KEYWORDS or opening.text != "(" or not (closing := opening.partner):
        return None
    template, operands, token, basic = list[Token](), list[Operand](), opening.next, True
    while token is not closing and token:
        basic &= token.text not in {":", "::"}
        if basic:
            template += Span(token, skip(token).previous or token)
        elif token.kind == "literal" and token.next.text == "(":
            operands.append(Operand(token.text.strip('"'), Span(token.next.next, (token.next.partner or END).previous)))
        token = skip(token)
    whole = Span(keyword, closing)
    return Asm(whole, tuple(template), tuple(operands), basic, '"memory"' in whole.words)


def for_clang(tokens: Iterable[Token]) -> Iterator[tuple[Token, str]]:
    """Tokens to replace by others of the same length."""
    for asm in filter(None, (asm_at(token) for token in tokens if token.text in KEYWORDS)):
        for piece in () if asm.basic else (token for token in asm.template if token.kind == "literal"):
            text = _PERCENT.sub(lambda found: found[0] if found[0] == "%%" else LONE_PERCENT, piece.text)
            if text != piece.text:
                yield piece, text
