"""Cooperative groups, where ROCm 6's are not CUDA's."""

import re

from porting_kit.source import syntax
from porting_kit.source.tokens import Span, Token, arguments
from porting_kit.translate import groups
from porting_kit.translate.rules import of_name, rule
from porting_kit.translate.translation import Translation

# ROCm 6's grid_group lacks these.
_OF_GRIDS = {
    "num_blocks": "(1ull * gridDim.x * gridDim.y * gridDim.z)",
    "block_rank": "((1ull * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x)",
}
_OLDER_MEMBERS = {"num_threads": "size", "dim_threads": "group_dim"}
_OF_WIDE_TILES = {"tiled_partition": "tile_of", "thread_block_tile": "any_tile"}
_OF_NUMBERS = re.compile(r"((unsigned|signed|long|short|int|char|bool|float|double) )+\(")
_VOTES_SWITCH = "#define HIP_ENABLE_WARP_SYNC_BUILTINS  // ROCm 6 needs this for a group's votes"


def apply(translation: Translation, token: Token) -> bool:
    if token.previous.text in syntax.MEMBER_ACCESS:
        _member(translation, token)
        return False
    given = arguments(syntax.call_opening(token)) if token.text.startswith(("tiled_", "this_thread_block")) else []
    if token.text in _OF_WIDE_TILES and token.next.text == "<" and "wide-tiles" in translation.helpers.features:
        new = translation.helpers.code(_OF_WIDE_TILES[token.text])
        translation.by(rule("wide-tile", new=new)).replace(Span(syntax.qualified_start(token), token), new)
    elif token.text == "tiled_partition" and token.next.text == "<" and given:
        _divide_block(translation, token, given[0])
    elif token.text == "this_thread_block" and given and groups.is_of_groups(translation, token):
        translation.by(rule("tile-memory")).remove(given[0])
    elif (
        token.text == "coalesced_threads"
        and "warpSize" in translation.words
        and groups.is_of_groups(translation, token)
    ):
        translation.switches.append(rule("group-votes")(_VOTES_SWITCH))
        translation.by(rule("coalesced-warp")).replace(
            Span(syntax.qualified_start(token), token), translation.helpers.code("coalesced_in_warp")
        )
    elif token.text == "binary_partition" and groups.is_of_groups(translation, token):
        translation.switches.append(rule("group-votes")(_VOTES_SWITCH))
        parents = arguments(syntax.call_opening(token))
        if parents and "thread_block_tile" in _type_of(translation, parents[0]):
            translation.by(rule("partition-of-tile")).replace(
                Span(syntax.qualified_start(token), token), translation.helpers.code("partition_in_two")
            )
    return groups.apply_helper(translation, token)


def _type_of(translation: Translation, group: Span) -> str:
    meaning = translation.parsed.meanings.get(group.first)
    return (meaning and meaning.type) or ""


def _divide_block(translation: Translation, call: Token, parent: Span) -> None:
    if "tiled_partition" in parent.words or "thread_block_tile" in _type_of(translation, parent):
        translation.by(rule("tile-of-tile")).replace(parent, "cooperative_groups::this_thread_block()")
        translation.note(call, "tile-of-tile")


def _member(translation: Translation, token: Token) -> None:
    if token.text in _OLDER_MEMBERS and groups.is_of_groups(translation, token):
        translation.by(of_name(token.text)).replace(token, _OLDER_MEMBERS[token.text])
    elif token.text in _OF_GRIDS and token.next.partner and groups.is_of_groups(translation, token):
        translation.by(rule("grid-member", name=token.text)).replace(
            Span(syntax.postfix_start(token), token.next.partner), _OF_GRIDS[token.text]
        )
    elif token.text.startswith("shfl") and groups.is_of_groups(translation, token):
        _shuffle_by_words(translation, token)
    elif token.text in {"ballot", "any", "all"} and groups.is_of_groups(translation, token):
        translation.switches.append(rule("group-votes")(_VOTES_SWITCH))


def _shuffle_by_words(translation: Translation, member: Token) -> None:
    """CUDA's groups shuffle any small type, and ROCm 6's only numbers."""
    meaning, given = translation.parsed.meanings.get(member), arguments(member.next)
    if not meaning or not meaning.type or _OF_NUMBERS.match(meaning.type) or len(given) != 2 or not member.next.partner:
        return
    first, code = syntax.postfix_start(member), translation.helpers.code
    translation.by(rule("shuffle-by-words")).replace(
        Span(first, member.next.partner),
        code("shuffle_words("),
        given[0],
        ", ",
        given[1],
        ", [&](int word_, int lane_) { return ",
        Span(first, member),
        "(word_, lane_); })",
    )
