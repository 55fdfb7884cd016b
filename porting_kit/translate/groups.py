"""Cooperative groups: what both targets need to know of their names."""

from porting_kit.source import syntax
from porting_kit.source.tokens import Span, Token
from porting_kit.translate.rules import of_name
from porting_kit.translate.translation import Translation

_OPERATIONS = ("plus", "less", "greater", "bit_and", "bit_or", "bit_xor")
# Neither ROCm 6 nor SYCL 2020 has these for a tile.
HELPERS = {"reduce": "reduce_tile", "inclusive_scan": "scan_tile", "exclusive_scan": "scan_tile_before"}
HELPERS |= {name: f"combine_{name}" for name in _OPERATIONS}


def is_of_groups(translation: Translation, token: Token) -> bool:
    if meaning := translation.parsed.meanings.get(token):
        return meaning.origin == "cuda"
    # In a template, a call may be unresolved while its object or namespace is known.
    owner = translation.parsed.meanings.get(token.previous.previous)
    if token.previous.text in syntax.MEMBER_ACCESS:
        return owner is not None and "cooperative_groups" in (owner.type or "")
    if token.previous.text == "::":
        return token.previous.previous.text in namespaces(translation)
    return token.text.startswith(("this_", "thread_", "tiled_", "coalesced_", "grid_group")) or (
        token.text in {"sync", *HELPERS} and "" in namespaces(translation) and translation.is_builtin(token)
    )


def group_of(call: Token) -> Token:
    """`g` in `g.sync()` and in `sync(g)`."""
    return call.previous.previous if call.previous.text == "." else call.next.next


def namespaces(translation: Translation) -> set[str]:
    """What the program calls the namespace; "" if it uses it without a name."""
    named = [token for token in translation.spelled("cooperative_groups") if token.next.text == ";"]
    return {
        "cooperative_groups",
        *(token.previous.previous.text if token.previous.text == "=" else "" for token in named),
    }


def apply_helper(translation: Translation, token: Token) -> bool:
    if token.text not in HELPERS or token.previous.text in syntax.MEMBER_ACCESS:
        return False
    if "cooperative_groups" not in translation.words or not is_of_groups(translation, token):
        return False
    translation.by(of_name(token.text)).replace(
        Span(syntax.qualified_start(token), token), translation.helpers.code(HELPERS[token.text])
    )
    return True
