"""A C++ lexer that sees every token as written: in macros, in inactive branches and in any dialect."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

Kind = Literal["name", "number", "literal", "header", "punctuation", "end"]

_GAP = r"(?:[^\S\n]|\\[ \t]*\n|/\*.*?\*/|//(?:\\\n|[^\n])*)+"
_LEXEME = re.compile(
    rf"""(?P<gap>{_GAP})
    |(?P<newline>\n)
    |(?P<literal>(?:u8|[uUL])?(?:R"(?P<fence>[^\s()\\]{{0,16}})\(.*?\)(?P=fence)"
        |"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'))
    |(?P<number>\.?\d(?:[eEpP][+-]|'\w|[\w.])*)
    |(?P<name>[\w$]+)
    |(?P<punctuation><<<|>>>|\.\.\.|<<=|>>=|::|->|\+\+|--|<<|>>|&&|\|\||\#\#|[-+*/%&|^<>=!]=|.)""",
    re.VERBOSE | re.DOTALL,
)
_HEADER = re.compile(r'<[^>\n]*>|"[^"\n]*"')
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


@dataclass(eq=False, slots=True)
class Token:
    """`next` and `previous` stay within a directive, and otherwise step over directives."""

    kind: Kind
    text: str
    file: str
    start: int
    line: int
    column: int
    next: "Token"
    previous: "Token"
    partner: "Token | None" = None  # the matching bracket
    parent: "Token | None" = None  # the innermost bracket that is open here
    directive: "Token | None" = None  # the `#` that begins the directive this is in

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def __bool__(self) -> bool:
        return self.kind != "end"

    def __repr__(self) -> str:
        return f"{self.file}:{self.line}:{self.text!r}"


# Stands before the first token and after the last, so that a look at a neighbour needs no check.
END = Token.__new__(Token)
Token.__init__(END, "end", "", "", -1, 0, 0, END, END)


def tokenize(file: str, text: str) -> list[Token]:
    tokens: list[Token] = []
    code, directive = _Chain(), None
    branches: list[list[Token]] = []
    position, line, line_start, first_on_line = 0, 1, 0, True
    while found := _LEXEME.match(text, position):
        kind = found.lastgroup
        if directive and directive.last.text == "include" and (header := _HEADER.match(text, position)):
            found, kind = header, "header"
        if kind == "newline":
            directive, first_on_line = None, True
        elif kind != "gap":
            token = Token(kind, found[0], file, position, line, position - line_start + 1, END, END)  # type: ignore[arg-type]
            if first_on_line and token.text == "#":
                directive = _Chain(token)
            (directive or code).add(token)
            if directive and token.previous is token.directive:
                _follow_branch(token.text, code, branches)
            tokens.append(token)
            first_on_line = False
        if breaks := found[0].count("\n"):
            line, line_start = line + breaks, position + found[0].rindex("\n") + 1
        position = found.end()
    return tokens


class _Chain:
    """Links tokens to their neighbours and brackets."""

    def __init__(self, directive: Token | None = None) -> None:
        self.last = END
        self.open: list[Token] = []
        self._directive = directive

    def add(self, token: Token) -> None:
        token.directive, token.previous = self._directive, self.last
        if self.last:
            self.last.next = token
        self.last = token
        if self.open and token.text == _CLOSERS[self.open[-1].text]:
            token.partner = self.open.pop()
            token.partner.partner = token
        token.parent = self.open[-1] if self.open else None
        if token.text in _CLOSERS:
            self.open.append(token)


def _follow_branch(keyword: str, code: _Chain, branches: list[list[Token]]) -> None:
    """Each branch of an #if starts with the brackets that were open before it."""
    if keyword.startswith("if"):
        branches.append(list(code.open))
    elif keyword.startswith("el") and branches:
        code.open = list(branches[-1])
    elif keyword == "endif" and branches:
        branches.pop()


def between(first: Token, last: Token) -> Iterator[Token]:
    """From `first` to `last`, both included."""
    token = first
    while token and token.start <= last.start:
        yield token
        token = token.next


def skip(token: Token) -> Token:
    """The next token at this depth: past the whole group, if `token` opens one."""
    return token.partner.next if token.partner and token.text in _CLOSERS else token.next


def skip_back(token: Token) -> Token:
    return token.partner.previous if token.partner and token.text not in _CLOSERS else token.previous


def closing_angle(opening: Token) -> Token:
    """The token that ends the template arguments that `opening` would begin, or END if it cannot begin any."""
    depth, token = 0, opening
    while token and token.text not in {";", ")", "]", "}", "{", "&&", "||", "?", "<<<"}:
        if token.text == "<" and token.previous.kind == "name":
            depth += 1
        elif token.text in {">", ">>", ">>>"}:
            depth -= len(token.text)
            if depth <= 0:
                return token if depth == 0 else END
        token = skip(token)
    return END


@dataclass(frozen=True)
class Span:
    first: Token
    last: Token

    def __iter__(self) -> Iterator[Token]:
        return between(self.first, self.last)

    @property
    def words(self) -> list[str]:
        return [token.text for token in self]


def split_commas(opening: Token, closing: Token) -> list[Span]:
    """The items between two delimiters. A comma inside brackets or template arguments divides nothing."""
    items: list[Span] = []
    first = token = opening.next
    while token and token.start < closing.start:
        if token.text == ",":
            items.append(Span(first, token.previous))
            first = token.next
        elif token.text == "<" and (angle := closing_angle(token)) and angle.start < closing.start:
            # `a < b, c > d` is two comparisons: no operand can follow template arguments in an expression.
            token = angle if angle.next.kind == "punctuation" else token
        token = skip(token)
    return [*items, Span(first, closing.previous)] if first is not closing else items


def arguments(opening: Token) -> list[Span]:
    return split_commas(opening, opening.partner) if opening.partner else []
