"""Finds the lambdas that host code writes for the device."""

from porting_kit.source.tokens import Span, Token, skip


def device_bodies(tokens: list[Token]) -> list[Span]:
    """Of those that are marked `__device__`."""
    bodies = []
    for token in (token for token in tokens if token.text == "__device__"):
        if (token.previous.previous if token.previous.text == "__host__" else token.previous).text == "]":
            opening = token
            while opening and opening.text not in {"{", ";", "="}:
                opening = skip(opening)
            bodies += [Span(opening, opening.partner)] if opening.text == "{" and opening.partner else []
    return bodies
