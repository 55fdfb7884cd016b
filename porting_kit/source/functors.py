"""Finds each functor and lambda that Thrust, or CUB over the whole device, may be given.

On the engine these call them from the host, so they are compiled for both sides.
"""

import re
from collections.abc import Iterator, Set

from porting_kit.source import syntax
from porting_kit.source.tokens import Span, Token

# The macros of pk/language.h. Each is as long as the keyword, so that every other byte keeps its place.
_FOR_BOTH = "PK_ON_BOTH"
_TABLES = {"__device__": "PK_A_TABLE", "__constant__": "PK_CONSTANTS"}
_CALLERS = re.compile(r'[<"]thrust/|Device(Reduce|Scan|Select|SegmentedReduce|MergeSort)$')
_SIDES = frozenset({"__CUDA_ARCH__", "__HIP_DEVICE_COMPILE__"})


def marks(tokens: list[Token]) -> dict[Token, str]:
    """The keywords that are to be replaced: those of the functors, and of the const variables that they read."""
    bodies = _bodies(tokens)
    return dict.fromkeys(bodies, _FOR_BOTH) | {token: _TABLES[token.text] for token in _tables(tokens, bodies)}


def lambda_bodies(tokens: list[Token]) -> list[Span]:
    """Of those that are marked as the device's."""
    defined = (_definition(token) for token in tokens if token.text == "__device__")
    return [found[1] for found in defined if found and found[0] == "]"]


def unlike_on_the_host(tokens: list[Token]) -> Token | None:
    """A word that makes a functor do other work on the host than on a GPU."""
    if not (bodies := _bodies(tokens, _qualifying_macros(tokens))):
        return None
    words = {*_SIDES, *_defined_by_side(tokens)}
    tables = set(_tables(tokens, bodies).values())
    for token in tokens:
        if token.text in tables and token.parent and "Symbol" in token.parent.previous.text:
            return token  # the host's copy of a const variable is no symbol
        if token.text in words and any(
            body.first.file == token.file and body.first.start < token.start < body.last.start
            for body in bodies.values()
        ):
            return token
    return None


def _bodies(tokens: list[Token], macros: Set[str] = frozenset()) -> dict[Token, Span]:
    """By their `__device__`, or one of the `macros` for it. Also those of the functions that functors call, by name."""
    if not any(_CALLERS.match(token.text) for token in tokens):
        return {}
    keywords = (
        token for token in tokens if token.text == "__device__" or (token.text in macros and not token.directive)
    )
    defined = {token: found for token in keywords if (found := _definition(token))}
    marked = [mark for mark, (name, _) in defined.items() if name in {"operator", "]"}]
    for mark in marked:
        words = set(defined[mark][1].words)
        marked += [other for other, (name, _) in defined.items() if other not in marked and name in words]
    return {mark: defined[mark][1] for mark in marked}


def _qualifying_macros(tokens: list[Token]) -> set[str]:
    found = {"__device__"}
    for token in tokens:
        if token.text in found and token.directive and token.directive.next.text == "define":
            found.add(token.directive.next.next.text)
    return found


def _definition(mark: Token) -> tuple[str, Span] | None:
    """The function's name, or `]` for a lambda, and its body."""
    before = mark.previous.previous if mark.previous.text == "__host__" else mark.previous
    token, name = mark, "]" if before.text == "]" else ""
    while token and token.text not in {"{", ";", "="}:
        if token.text == "operator" and token.next.text == "(":
            name = "operator"
        name = name or (token.previous.text if token.text == "(" else "")
        token = (token.partner if token.text == "(" and token.partner else token).next
    return (name, Span(token, token.partner)) if token.text == "{" and token.partner and name else None


def _tables(tokens: list[Token], bodies: dict[Token, Span]) -> dict[Token, str]:
    """The keywords of const variables that functors may read, and their names. clang leaves the host's copy unset."""
    words, found = {word for body in bodies.values() for word in body.words}, dict[Token, str]()
    for keyword in (token for token in tokens if words and token.text in _TABLES and not token.directive):
        end = keyword
        while end and end.text not in {"[", "=", "{", "(", ";"}:
            end = end.next
        head = Span(syntax.statement_start(keyword), end).words
        is_const = any(word in {"const", "constexpr"} and "*" not in head[at:] for at, word in enumerate(head))
        if is_const and end.text in {"[", "=", "{"} and "operator" not in head and keyword.previous.text != "]":
            found |= {keyword: end.previous.text} if end.previous.text in words else {}
    return found


def _defined_by_side(tokens: list[Token]) -> Iterator[str]:
    """The macros and functions that are defined under a test for the device's pass."""
    tests: list[bool] = []
    for token in tokens:
        keyword = token.directive.next if token.directive else None
        if token is keyword and token.text.startswith("if"):
            tests.append(False)
        elif token is keyword and token.text == "endif":
            tests = tests[:-1]
        elif keyword and keyword.text.startswith(("if", "elif")) and token.text in _SIDES and tests:
            tests[-1] = True
        elif any(tests) and keyword and keyword.text == "define" and token.previous is keyword:
            yield token.text
        elif any(tests) and token.text == "__device__" and (found := _definition(token)):
            yield from {found[0]} - {"operator", "]"}
