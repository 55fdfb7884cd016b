"""Parts a type that is defined on the spot from its variable in device memory, since SYCL must name it elsewhere.

`static __shared__ union {...} room;` becomes `union room_type {...}; static __shared__ room_type room;`.
"""

from porting_kit.source import syntax
from porting_kit.source.parse import Parsed
from porting_kit.source.tokens import END, Span, Token, skip
from porting_kit.translate.expansion import Edit, Rewrite, rewritten
from porting_kit.translate.rules import rule

_SPACES = frozenset({"__shared__", "__device__", "__constant__", "__managed__"})
_KINDS = frozenset({"struct", "union", "class", "enum"})
_ALIGNMENTS = frozenset({"__align__", "alignas", "__attribute__"})
_SPECIFIERS = _SPACES | {"static", "extern", "volatile", "const", "inline"}


def with_named_types(parsed: Parsed) -> Rewrite | None:
    taken = {token.text for token in parsed.tokens}
    marks = (token for token in parsed.tokens if token.text in _SPACES and not token.directive)
    kinds = dict.fromkeys(filter(None, map(_definition_after, marks)))
    edits = [edit for kind in kinds for edit in _parted(kind, taken)]
    return rewritten(parsed.sources, {rule("shared-type"): edits}) if edits else None


def _definition_after(space: Token) -> Token:
    """The `struct` or the like that defines a type in the declaration that `space` qualifies."""
    kind = _past_specifiers(space)
    return kind if kind.text in _KINDS and _body(kind) else END


def _past_specifiers(token: Token) -> Token:
    while token.text in _SPECIFIERS | _ALIGNMENTS:
        token = skip(token.next) if token.text in _ALIGNMENTS else token.next
    return token


def _body(kind: Token) -> Token:
    token = _past_specifiers(kind.next)
    token = token.next if token.kind == "name" else token
    return token if token.text == "{" and token.partner else END


def _parted(kind: Token, taken: set[str]) -> list[Edit]:
    opening, first = _body(kind), syntax.statement_start(kind)
    closing, own = opening.partner or END, _past_specifiers(kind.next)
    variable = _past_specifiers(closing.next)
    while variable.text == "*":
        variable = variable.next
    if variable.kind != "name" or _past_specifiers(first) is not kind:
        return []
    name = own.text if own.kind == "name" else f"{variable.text}_type"
    while own.kind != "name" and name in taken:
        name += "_"
    specifiers = "".join(
        token.text + " " * (token.next.start > token.end) for token in Span(first, kind) if token is not kind
    )
    head = Span(first, kind)
    named = kind.text if own.kind == "name" or own is not kind.next else f"{kind.text} {name}"
    edits = [(head, named), (Span(closing, closing), f"}}; {specifiers}{name}")]
    # The name goes after the type's own alignment.
    return edits + [(Span(opening, opening), f"{name} {{")] * (own is opening and own is not kind.next)
