"""Finds the stores through which the lanes of a warp talk, trusting `volatile` and their moving in step."""

from dataclasses import dataclass

from porting_kit.source import statements, syntax
from porting_kit.source.parse import Function
from porting_kit.source.tokens import Span, Token, skip
from porting_kit.translate.translation import Translation

_WAITS = ("__syncthreads", "__syncwarp", "sync")


@dataclass(frozen=True)
class Store:
    """`target operator value;`"""

    target: Span
    operator: Token
    value: Span


def find_stores(translation: Translation) -> dict[Token, Store]:
    """By the token that begins each."""
    functions = (function for function in translation.parsed.functions if function.on_device and function.body.partner)
    return {store.target.first: store for function in functions for store in _in_function(translation, function)}


def _in_function(translation: Translation, function: Function) -> list[Store]:
    tokens = list(Span(function.at, function.body.partner or function.body))
    # With fences or atomics, `volatile` is part of a protocol between blocks.
    if not any(token.text == "volatile" for token in tokens) or any(
        token.text.startswith(("__threadfence", "atomic")) for token in tokens
    ):
        return []
    everything = list(statements.read(function.body).walk())
    simple = (statement.span for statement in everything if statement.kind == "simple")
    loops = [list(statement.span) for statement in everything if statement.kind in {"for", "while", "do"}]
    stores = [store for span in simple if (store := _as_store(translation, span))]
    talking = {store.target.first.text for store in stores if _reads_another_lane(store)}
    return [
        store for store in stores if store.target.first.text in talking and not _is_waited_for(store, tokens, loops)
    ]


def _as_store(translation: Translation, statement: Span) -> Store | None:
    first, meaning = statement.first, translation.parsed.meanings.get(statement.first)
    operator = first.next
    while operator.text == "[":
        operator = skip(operator)
    if operator is first.next or operator.text not in syntax.ASSIGNMENTS or statement.last.text != ";":
        return None
    if meaning is None or "volatile" not in (meaning.type or ""):
        return None
    return Store(Span(first, operator.previous), operator, Span(operator.next, statement.last.previous))


def _reads_another_lane(store: Store) -> bool:
    own = store.target.words
    reads = (token for token in store.value if token.text == own[0] and token.next.text == "[")
    return any(Span(token, store.value.last).words[: len(own)] != own for token in reads)


def _is_waited_for(store: Store, tokens: list[Token], loops: list[list[Token]]) -> bool:
    """Whether a barrier comes before the array is next named."""
    if any(store.operator in loop and not any(token.text.startswith(_WAITS) for token in loop) for loop in loops):
        return False
    later = (token.text for token in tokens if token.start > store.value.last.start)
    return next((text for text in later if text == store.target.first.text or text.startswith(_WAITS)), "").startswith(
        _WAITS
    )
