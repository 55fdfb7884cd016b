"""Atomics that overwrite without a second try. They lose an update if two threads meet, which a run may not show."""

import re

from porting_kit.source import syntax
from porting_kit.source.files import Sources
from porting_kit.source.tokens import END, Span, Token

_SWAP = re.compile(r"atomicCAS(_\w+)?|(__(hip_)?atomic_)?compare_exchange\w*")
_OVERWRITE = re.compile(r"atomicExch(_\w+)?|__(hip_)?atomic_(exchange|store)(_n)?")
_OVERWRITING_MEMBER = frozenset({"exchange", "store"})


def added(translation: Sources, port: Sources) -> list[Token]:
    """The port's, if it has more of them than a translation that has a compare-and-swap."""
    if not any(_SWAP.fullmatch(token.text) for token in translation.tokens):
        return []
    ours, theirs = _unretried(translation), _unretried(port)
    return theirs if len(theirs) > len(ours) else []


def _unretried(sources: Sources) -> list[Token]:
    calls = (token for token in sources.tokens if token.next.text == "(")
    return [call for call in calls if _overwrites(call) or (_SWAP.fullmatch(call.text) and not _is_retried(call))]


def _overwrites(call: Token) -> bool:
    return bool(_OVERWRITE.fullmatch(call.text)) or (call.text in _OVERWRITING_MEMBER and call.previous.text == ".")


def _is_retried(call: Token) -> bool:
    """Whether it is in a loop other than a plain one over indices."""
    inner = call
    while inner:
        start, end = syntax.statement_start(inner), inner.partner if inner.text == "{" else None
        runs_once = bool(end and end.next.next.next.text in {"0", "false"})
        if start.text == "while" or (start.text == "do" and not runs_once):
            return True
        if start.text == "for":
            body = Span(inner, end) if end else syntax.statement_around(inner)
            return inner is start.next or start.next.next.text == ";" or not {"break", "return"}.isdisjoint(body.words)
        inner = inner.parent or END
    return False
