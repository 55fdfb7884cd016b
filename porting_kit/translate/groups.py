"""Cooperative groups: what both targets need to know of their names."""

import re

from porting_kit.source import syntax
from porting_kit.source.tokens import Span, Token
from porting_kit.translate.helpers import VECTOR_TYPES
from porting_kit.translate.rules import of_name
from porting_kit.translate.translation import Translation

_OPERATIONS = ("plus", "less", "greater", "bit_and", "bit_or", "bit_xor")
# Neither ROCm 6 nor SYCL 2020 has these for a tile.
HELPERS = {"reduce": "reduce_tile", "inclusive_scan": "scan_tile", "exclusive_scan": "scan_tile_before"}
HELPERS |= {name: f"combine_{name}" for name in _OPERATIONS}
HELPERS |= {"labeled_partition": "partition_by_label", "block_tile_memory": "tile_memory"}
PARTITIONS = frozenset({"binary_partition", "labeled_partition"})
FINDS_LANES = "finds-lanes"  # a feature of a SYCL port in which coalesced_threads is a warp function
_WARP = 32


def has_wide_tiles(translation: Translation) -> bool:
    """Where a template's parameter is the size, only the memory that the program sets aside for them shows it."""
    uses = (*translation.spelled("tiled_partition"), *translation.spelled("thread_block_tile"))
    return "block_tile_memory" in translation.words or any(_size_of_tile(translation, use) > _WARP for use in uses)


def _size_of_tile(translation: Translation, name: Token) -> int:
    """0 if it is not known."""
    meaning = translation.parsed.meanings.get(name)
    found = re.match(r"[\w: ]*thread_block_tile<(\d+)", (meaning and meaning.type) or "")
    found = found or re.match(r"<(\d+)", name.next.text + name.next.next.text)
    return int(found[1]) if found else 0


def partitions_tiles(translation: Translation) -> bool:
    """Then a coalesced group may be a part of a tile, whose lanes CUDA does not leave to chance."""
    return "tiled_partition" in translation.words and not PARTITIONS.isdisjoint(translation.words)


def has_lane_sets(translation: Translation) -> bool:
    """Whether a SYCL port's coalesced groups have more lanes than one."""
    return partitions_tiles(translation) or FINDS_LANES in translation.helpers.features


def choose_helpers(translation: Translation) -> None:
    """Ahead of the rules for each name."""
    words, is_hip = translation.words, translation.dialect == "hip"
    if "cooperative_groups" not in words:
        return
    lane_sets = not is_hip and has_lane_sets(translation)
    tilings = (token for token in translation.spelled("tiled_partition") if token.next.text == "<")
    may_be_wide = [token for token in tilings if not 0 < _size_of_tile(translation, token) <= _WARP]
    features = {
        "wide-tiles": has_wide_tiles(translation),
        "open-tile-sizes": bool(may_be_wide),
        "lane-sets": lane_sets,
        "uneven-groups": lane_sets or (is_hip and bool(words & {"coalesced_threads", "coalesced_group", *PARTITIONS})),
        "tile-votes": bool(words & {"ballot", "any", "all"}),
    }
    translation.helpers.features |= {name for name, on in features.items() if on}
    translation.helpers.values["UNEVEN"] = "cooperative_groups::coalesced_group" if is_hip else "lane_set"
    has_aggregates = not words.isdisjoint({"struct", "class", "half", "__half", *VECTOR_TYPES})
    translation.helpers.values["SHUFFLE"] = "shuffle_in_tile(tile, " if is_hip and has_aggregates else "tile.shfl("
    for token in may_be_wide if features["wide-tiles"] else ():
        translation.note(token, "wide-tile")


def is_of_groups(translation: Translation, token: Token) -> bool:
    if meaning := translation.parsed.meanings.get(token):
        return meaning.origin == "cuda"
    # In a template, a call may be unresolved while its object or namespace is known.
    owner = translation.parsed.meanings.get(token.previous.previous)
    if token.previous.text in syntax.MEMBER_ACCESS:
        return owner is not None and "cooperative_groups" in (owner.type or "")
    if token.previous.text == "::":
        return token.previous.previous.text in namespaces(translation)
    is_plain_word = token.text in {"sync", *HELPERS, *PARTITIONS}
    return token.text.startswith(("this_", "thread_", "tiled_", "coalesced_", "grid_group")) or (
        is_plain_word and "" in namespaces(translation) and translation.is_builtin(token)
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
    # Token by token, since SYCL spells out a shared variable's type in that way.
    editor = translation.by(of_name(token.text))
    for qualifier in list(Span(syntax.qualified_start(token), token))[:-1]:
        editor.replace(qualifier, "")
    editor.replace(token, translation.helpers.code(HELPERS[token.text]))
    return True
