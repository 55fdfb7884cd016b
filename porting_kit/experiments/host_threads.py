"""Edits to OpenMP code. A run has one thread unless the program asks for more, and even then a race seldom shows."""

from porting_kit.source import statements, syntax
from porting_kit.source.files import Sources
from porting_kit.source.tokens import Span, Token

_ORDERS_THREADS = frozenset({"atomic", "barrier", "critical", "flush", "master", "masked", "ordered", "single"})


def changes(translation: Sources, port: Sources) -> list[Token]:
    """The port's parallel regions in which it may have brought a race."""
    known, own = _regions(translation), _regions(port)
    if own and (_orders(port) < _orders(translation) or _static_locals(port) - _static_locals(translation)):
        return [pragma.first for pragma, _ in own]
    bodies = [(pragma.words, body) for pragma, body in known]
    return [
        pragma.first
        for pragma, body in own
        if (pragma.words, body) not in bodies
        and not (_has_threads(port, pragma) and any(pragma.words == words for words, _ in bodies))
    ]


def _pragmas(sources: Sources) -> list[Span]:
    names = (token for token in sources.tokens if token.text == "omp" and token.previous.text == "pragma")
    return [Span(name, syntax.last_of_directive(name)) for name in names]


def _regions(sources: Sources) -> list[tuple[Span, list[str]]]:
    parallel = (pragma for pragma in _pragmas(sources) if "parallel" in pragma.words)
    return [(pragma, statements.read(pragma.last.next).span.words) for pragma in parallel]


def _orders(sources: Sources) -> int:
    pragmas = sum(not _ORDERS_THREADS.isdisjoint(pragma.words) for pragma in _pragmas(sources))
    return pragmas + sum(token.text == "omp_set_lock" for token in sources.tokens)


def _static_locals(sources: Sources) -> set[tuple[str, ...]]:
    """All threads that call the function share one."""
    inside = (token for token in sources.tokens if token.text == "static" and token.parent)
    declarations = (syntax.statement_around(token).words for token in inside)
    return {tuple(words) for words in declarations if {"const", "constexpr", "thread_local"}.isdisjoint(words[:3])}


def _has_threads(sources: Sources, pragma: Span) -> bool:
    words = {token.text for token in sources.tokens}
    return ("num_threads" in pragma.words or "omp_set_num_threads" in words) and "omp_get_max_threads" not in words
