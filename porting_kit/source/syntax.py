"""Small questions about the tokens around a name."""

from dataclasses import dataclass

from porting_kit.source.tokens import END, Span, Token, closing_angle, skip, skip_back, split_commas

ASSIGNMENTS = frozenset({"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="})
MEMBER_ACCESS = frozenset({".", "->"})
CONTROL = frozenset({"if", "for", "while", "switch"})
_POSTFIX = MEMBER_ACCESS | {"::", "(", "["}
_CASTS = frozenset({"reinterpret_cast", "static_cast", "const_cast"})


@dataclass(frozen=True)
class Macro:
    name: Token
    parameters: frozenset[str]
    body: list[Token]


def macro_at(directive: Token) -> Macro | None:
    name = directive.next.next
    if directive.next.text != "define" or name.kind != "name":
        return None
    first, parameters = name.next, frozenset[str]()
    if first.text == "(" and first.start == name.end and first.partner:
        parameters = frozenset(Span(first, first.partner).words)
        first = first.partner.next
    return Macro(name, parameters, list(Span(first, last_of_directive(directive))))


def last_of_directive(token: Token) -> Token:
    while token.next:
        token = token.next
    return token


def call_opening(name: Token) -> Token:
    """The `(` of a call or declaration of `name`, past any template arguments; or END."""
    after = closing_angle(name.next).next if name.next.text == "<" else name.next
    return after if after.text == "(" and after.partner else END


def name_before(opening: Token) -> Token:
    """What is called at `opening`: the token ahead of it and of any template arguments."""
    last = token = opening.previous
    if last.text not in {">", ">>", ">>>"}:
        return last
    while token and token.text != ";" and not (token.text == "<" and closing_angle(token) is last):
        token = skip_back(token)
    return token.previous


def qualified_start(name: Token) -> Token:
    while name.previous.text == "::":
        outer = name.previous.previous
        name = outer if outer.kind == "name" and outer.text not in {"return", "else"} else name.previous
    return name


def starts_statement(token: Token) -> bool:
    before = token.previous
    if before.text == ")":
        return before.partner is not None and before.partner.previous.text in CONTROL
    if before.text == ":":
        return not any(token.text == "?" for token in Span(statement_start(before), before))
    return before.text in {";", "{", "}", "else", "do"} and (token.parent is None or token.parent.text == "{")


def is_statement(span: Span) -> bool:
    return starts_statement(span.first) and span.last.next.text == ";"


def statement_start(token: Token) -> Token:
    first = token
    while (before := first.previous) and not _ends_statement(before) and not _ends_macro_head(before):
        first = before.partner if before.partner and before.text in ")]}" else before
    return first


def _ends_statement(token: Token) -> bool:
    if token.text == "}" and token.partner:
        return token.next.text not in {",", ")"} and token.partner.previous.text != "="  # else it ends an initialiser
    return token.text in {";", "{"}


def statement_around(token: Token) -> Span:
    """The declaration or expression statement that `token` is in, with its `;`."""
    last = token
    while last.text != ";" and skip(last):
        last = skip(last)
    return Span(statement_start(token), last)


def value_after(operator: Token) -> Span:
    """What is assigned or returned there."""
    last = operator
    while skip(last).text not in {";", ",", ")", "]", "}", ""}:
        last = skip(last)
    return Span(operator.next, last.partner or last)


def _ends_macro_head(token: Token) -> bool:
    if token.directive is None:
        return False
    name = token.directive.next.next
    return token is (name.next.partner if name.next.text == "(" and name.next.start == name.end else name)


def is_primary(span: Span) -> bool:
    """Whether any operator can be applied to `span` without parentheses."""
    if span.first.kind == "punctuation" and span.first.text != "(":
        return False
    token = skip(span.first)
    while token and token.start <= span.last.start:
        if token.text not in _POSTFIX and token.previous.text not in _POSTFIX:
            return False
        token = skip(token)
    return span.first.text != "(" or span.first.partner is span.last


def without_casts(span: Span) -> Span:
    first, last = span.first, span.last
    if first.text in _CASTS:
        return without_casts(Span(closing_angle(first.next).next, last)) if closing_angle(first.next) else span
    if first.text == "(" and first.partner is last:
        return without_casts(Span(first.next, last.previous))
    if first.text == "(" and first.partner and first.partner.previous.text == "*":
        return without_casts(Span(first.partner.next, last))
    return span


def addressed(span: Span) -> Span | None:
    """`x`, if `span` is `&x` under any casts."""
    inner = without_casts(span)
    if inner.first.text != "&" or not is_primary(target := Span(inner.first.next, inner.last)):
        return None
    return without_casts(target)


def postfix_start(last: Token) -> Token:
    """The first token of the expression, such as `a.b[i]->c`, that ends at `last`."""
    while True:
        if last.text in {"]", ")"} and last.partner:
            if skip_back(last).kind != "name" and skip_back(last).text != "]":
                return last.partner
            last = skip_back(last)
        elif last.previous.text in MEMBER_ACCESS | {"::"}:
            last = last.previous.previous
        else:
            return last


@dataclass(frozen=True)
class Launch:
    """`<<<configuration>>>`. `call` is the `(` after it, or END where a macro stops short of the arguments."""

    opening: Token
    closing: Token
    configuration: list[Span]
    call: Token

    @property
    def callee(self) -> Token:
        return name_before(self.opening)


def launch_at(opening: Token) -> Launch | None:
    if opening.text != "<<<" or opening.previous.text == "operator":
        return None
    closing = opening
    while closing and closing.text != ">>>":
        closing = skip(closing)
    if not closing:
        return None
    return Launch(opening, closing, split_commas(opening, closing), closing.next if closing.next.text == "(" else END)
