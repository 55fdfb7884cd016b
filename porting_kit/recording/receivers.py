"""Finds, in a program's text, the variable that a call gives memory or a copy to."""

import itertools
import re

from porting_kit.source import syntax
from porting_kit.source.tokens import END, Span, Token, arguments, closing_angle

_COPY = re.compile(r"(cuda|hip)Memcpy\w*|memcpy|copy")
_BEFORE_CALLS = frozenset({"return", "else", "do", "new"})


def is_in_vector(line: list[Token]) -> bool:
    """A SYCL port defines its own device_vector, whose members all allocate into one variable."""
    outer = line[0].parent if line else None
    while outer and not (outer.text == "{" and outer.previous.text.rstrip("_") == "device_vector"):
        outer = outer.parent
    return bool(outer)


def last_name(variable: Span) -> tuple[str, int, int] | None:
    tokens = [token for token in variable if token.parent is variable.first.parent]
    name = next((token for token in reversed(tokens) if token.kind == "name"), None)
    if name is None:
        return None
    return name.file, name.start, sum(token.text == "[" and token.start > name.start for token in tokens)


def receiver(call: Token) -> Span | None:
    """`x`, where `call` begins `f(&x, ...)`, `CHECK(f(&x, ...))`, `TRY(x = f(...))` or the call in `x = f(...)`."""
    if vector := _vector_at(call):
        return vector
    callee = call
    while callee.next.text in {"::", ".", "->"}:
        callee = callee.next.next
    opening = syntax.call_opening(callee) if callee.kind == "name" else END
    inner = opening
    while given := arguments(inner):
        first = given[0].first
        if target := syntax.addressed(given[0]):
            return target
        if assignment := next((token for token in given[0] if token.text == "=" and token.parent is inner), None):
            return _assigned(assignment)
        inner = syntax.call_opening(first) if first.kind == "name" else END
    if not opening or callee.text.startswith(("cuda", "hip")):
        return None
    while call.parent and call.parent.text == "(":
        call = call.parent
    assignments = [
        token for token in Span(syntax.statement_start(call), call) if token.text == "=" and token.parent is call.parent
    ]
    if assignments:
        return _assigned(assignments[-1])
    # A macro such as ALLOCATE(x, n).
    named = (
        argument for argument in arguments(opening)[:1] if argument.first.kind == "name" and syntax.is_primary(argument)
    )
    return next(named, None) if callee.text.isupper() else None


def holder(call: Token) -> Span | None:
    """`x`, where `call` is the name in `Buffer x(...)`, in an initializer `x(...)`, or of a method in `x.f(...)`."""
    if call.kind != "name" or call.next.text not in {"(", "{"}:
        return None
    before = call.previous
    if before.text in syntax.MEMBER_ACCESS:
        return Span(syntax.postfix_start(before.previous), before.previous)
    follows_type = before.text in {">", ">>"} or (before.kind == "name" and before.text not in _BEFORE_CALLS)
    in_list = before.text in {",", ":"} and not (call.parent and call.parent.text == "(")
    return Span(call, call) if follows_type or in_list else None


def is_handed_on(variable: Span) -> bool:
    """Whether what it receives may leave its function: it is no local, or it is returned or assigned on."""
    body, outer = END, variable.first.parent
    while outer:
        if outer.text == "{" and outer.previous.text in {")", "}", "const", "noexcept"}:
            body = outer
        outer = outer.parent
    uses = [token for token in (Span(body, body.partner) if body.partner else ()) if token.text == variable.first.text]
    if not uses or not _is_declared(uses[0]):
        return True
    statements = (syntax.statement_around(token) for token in uses[1:] if token.next.text in {";", ")", ",", "}"})
    return any(statement.first.text == "return" or _assigns(statement, uses[0].text) for statement in statements)


def destination(line: list[Token], column: int | None) -> str | None:
    """The host's variable that a copy on this line goes to, with no offset or subscript."""
    calls = [token for token in line if _COPY.fullmatch(token.text) and token.next.text == "("]
    calls = [token for token in calls if column is None or token.column >= column][: None if column is None else 1]
    given = arguments(calls[0].next)[calls[0].text == "copy" :] if len(calls) == 1 else []
    if not given:
        return None
    target = syntax.without_casts(given[0])
    words = itertools.takewhile(_is_in_path, syntax.addressed(target) or target)
    return re.sub(r"(\.|->)(data|get)$", "", "".join(token.text for token in words)) or None


def _is_in_path(token: Token) -> bool:
    return token.kind == "name" or token.text in syntax.MEMBER_ACCESS


def _is_declared(name: Token) -> bool:
    before = name.previous
    while before.text == "*":
        before = before.previous
    return before.text in {",", ">", ">>"} or (before.kind == "name" and before.text not in _BEFORE_CALLS)


def _assigns(statement: Span, name: str) -> bool:
    equals = next((token for token in statement if token.text == "=" and token.parent is statement.first.parent), None)
    last = statement.last.previous if statement.last.text == ";" else statement.last
    return equals is not None and syntax.without_casts(Span(equals.next, last)).words == [name]


def _vector_at(call: Token) -> Span | None:
    """The `device_vector` that is declared or resized here."""
    if call.text == "resize" and call.previous.text in syntax.MEMBER_ACCESS:
        return Span(syntax.postfix_start(call.previous.previous), call.previous.previous)
    while call.parent and call.parent.text == "(":
        call = call.parent
    statement = Span(syntax.statement_start(call), call) if call else ()
    kind = next(
        (token for token in statement if token.text.rstrip("_") == "device_vector" and token.next.text == "<"), None
    )
    if not kind or not (end := closing_angle(kind.next)):
        return None
    names = [
        token
        for token in Span(end, call)
        if token.parent is end.parent and (token.previous is end or token.previous.text == ",")
    ]
    return Span(names[-1], names[-1]) if names and names[-1].kind == "name" and names[-1].start > end.start else None


def _assigned(assignment: Token) -> Span | None:
    first = syntax.postfix_start(assignment.previous)
    through_pointer = first.previous.text == "*" and first.previous.previous.text in {";", "{", "}", "("}
    return None if through_pointer else Span(first, assignment.previous)
