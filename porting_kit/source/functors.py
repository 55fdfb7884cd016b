"""Finds the `__device__` of each functor and lambda that Thrust, or CUB over the whole device, may be given.

On the engine these call them from the host, so they are compiled for both sides.
"""

import re

from porting_kit.source.tokens import Span, Token

# As long as `__device__`, so that every other byte keeps its place.
FOR_BOTH = "PK_ON_BOTH"
_CALLERS = re.compile(r'[<"]thrust/|Device(Reduce|Scan|Select|SegmentedReduce|MergeSort)$')


def device_marks(tokens: list[Token]) -> list[Token]:
    """Also those of the functions that these call, by name."""
    if not any(_CALLERS.match(token.text) for token in tokens):
        return []
    bodies = {token: body for token in tokens if token.text == "__device__" and (body := _definition(token))}
    marked = [mark for mark, (name, _) in bodies.items() if name in {"operator", "]"}]
    for mark in marked:
        marked += [other for other, (name, _) in bodies.items() if other not in marked and name in bodies[mark][1]]
    return marked


def _definition(mark: Token) -> tuple[str, set[str]] | None:
    """The function's name, or `]` for a lambda, and the words of its body."""
    token, name = mark, "]" if mark.previous.text == "]" else ""
    while token and token.text not in {"{", ";", "="}:
        if token.text == "operator" and token.next.text == "(":
            name = "operator"
        name = name or (token.previous.text if token.text == "(" else "")
        token = (token.partner if token.text == "(" and token.partner else token).next
    return (name, set(Span(token, token.partner).words)) if token.text == "{" and token.partner and name else None
