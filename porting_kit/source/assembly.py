"""The parts of an `asm` statement, and what nvcc takes in one that clang does not."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from porting_kit import ptx
from porting_kit.source.syntax import Macro, last_of_directive
from porting_kit.source.tokens import END, Span, Token, skip

KEYWORDS = frozenset({"asm", "__asm__", "__asm"})
# Stands for a register's `%` that was not doubled, in the copy that clang reads. Places in the file must hold.
LONE_PERCENT = "`"
_QUALIFIERS = frozenset({"volatile", "__volatile__", "__volatile", "inline"})
_ESCAPES = {"n": "\n", "t": " ", "r": " ", "\n": ""}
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


def for_clang(text: str, tokens: Iterable[Token]) -> str:
    """Of the same length. nvcc takes a register with a single `%`, and operands with no comma between them."""
    for asm in (asm for token in tokens if token.text in KEYWORDS and (asm := asm_at(token)) and not asm.basic):
        for piece in (token for token in asm.template if token.kind == "literal"):
            plain = _PERCENT.sub(lambda found: found[0] if found[0] == "%%" else LONE_PERCENT, piece.text)
            text = text[: piece.start] + plain + text[piece.end :] if plain != piece.text else text
        for closing in (operand.expression.last.next for operand in asm.operands):
            start = closing.next.start
            if closing.next.kind == "literal" and text[start - 1] in " \t":
                text = text[: start - 1] + "," + text[start:]
    return text


def looks_like_ptx(asm: Asm) -> bool:
    """A lambda, a macro or a function for both sides may hold the host's assembly, whose mnemonics have no dots."""
    text = "".join(token.text for token in asm.template if token.kind == "literal")
    return bool(re.search(r"[a-z0-9]\.[a-z]", text) or re.fullmatch(r'"(trap|exit);"', text))


def block_of(asm: Asm, macros: Mapping[str, Macro]) -> ptx.Block:
    """Raises ptx.Refused."""
    text = "".join(_strings(asm.template, macros, frozenset()))
    if not asm.basic:
        text = re.sub(r"%([%{}|=])", lambda found: found[1].replace("=", "0"), text)
    return ptx.read(text, len(asm.operands))


def _strings(tokens: Iterable[Token], macros: Mapping[str, Macro], open_macros: frozenset[str]) -> Iterator[str]:
    for token in tokens:
        if token.kind == "literal" and token.text.startswith('R"'):
            yield token.text[token.text.index("(") + 1 : token.text.rindex(")")]
        elif token.kind == "literal":
            yield re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), token.text[1:-1], flags=re.DOTALL)
        elif (macro := macros.get(token.text)) and not macro.parameters and token.text not in open_macros:
            yield from _strings(macro.body, macros, open_macros | {token.text})
        else:
            raise ptx.Refused("text that is put together by macros")


def is_for_later_gpus(keyword: Token, tokens: Iterable[Token]) -> bool:
    """Whether it stands under an `#if` that asks for more than compute capability 8.0."""
    asks: list[bool] = []
    for mark in (token for token in tokens if token.directive is token and token.file == keyword.file):
        if mark.start > keyword.start:
            break
        word, condition = mark.next.text, " ".join(Span(mark, last_of_directive(mark)).words)
        del asks[len(asks) - word.startswith(("el", "endif")) :]
        if word.startswith(("if", "el")):
            least = re.search(r"__CUDA_ARCH__ (>=|>|==) (\d+)", condition)
            asks.append(bool(least and "||" not in condition and int(least[2]) + (least[1] == ">") > 800))
    return any(asks)
