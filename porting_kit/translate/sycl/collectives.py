"""Which plain barrier or warp function a call on a cooperative group, or on an object of CUB's, is like."""

from porting_kit.source import syntax
from porting_kit.source.tokens import END, Span, Token
from porting_kit.translate.groups import FINDS_LANES, PARTITIONS, group_of, has_lane_sets, is_of_groups
from porting_kit.translate.translation import Translation

OF_GROUPS = PARTITIONS | frozenset(
    "sync wait wait_prior shfl shfl_up shfl_down shfl_xor ballot any all reduce inclusive_scan exclusive_scan".split()  # noqa: SIM905
)
OF_CUB = frozenset(
    """Sum Reduce InclusiveSum ExclusiveSum InclusiveScan ExclusiveScan Sort SortDescending SortBlockedToStriped
    SortDescendingBlockedToStriped BlockedToStriped StripedToBlocked SubtractLeft SubtractRight FlagHeads
    FlagTails""".split()  # noqa: SIM905
)
_CUB_CLASSES = {
    "__syncthreads": {
        f"Block{name}" for name in ("Reduce", "Scan", "RadixSort", "Exchange", "AdjacentDifference", "Discontinuity")
    },
    "__syncwarp": {"WarpReduce", "WarpScan"},
}


def finds_lanes(translation: Translation, token: Token) -> bool:
    is_asked = token.text == "coalesced_threads" and FINDS_LANES in translation.helpers.features
    return is_asked and is_of_groups(translation, token)


def of_group(translation: Translation, token: Token) -> str | None:
    meanings = translation.parsed.meanings
    meaning = meanings.get(token)
    if not syntax.call_opening(token) or "cooperative_groups" not in translation.words:
        return None
    if meaning and meaning.origin != "cuda":
        return None
    group = meanings.get(group_of(token))
    is_coalesced = group is not None and "coalesced_group" in (group.type or "")
    has_tiles = not translation.words.isdisjoint({"tiled_partition", "thread_block_tile"})
    is_coalesced |= not has_tiles and not token.text.startswith(("sync", "wait"))  # no other group has the rest
    if (is_coalesced or token.text in PARTITIONS) and not has_lane_sets(translation):
        return None  # which is one lane in the port
    if token.text.startswith("wait"):
        if token.previous.text in syntax.MEMBER_ACCESS or not is_of_groups(translation, token):
            return None
        group = meanings.get(syntax.call_opening(token).next)
    elif token.text != "sync":
        return "__shfl_sync" if meaning or token.previous.text in {".", "::"} else None
    return "__syncwarp" if is_coalesced or (group and "tile" in (group.type or "")) else "__syncthreads"


def scopes_in_cub(translation: Translation, member: Token) -> list[str]:
    """What the call may be like, the wider first. With an object of unknown type, any that the program has."""
    meanings = translation.parsed.meanings
    if member in meanings and meanings[member].origin == "user":
        return []
    last = member.previous.previous
    owner = syntax.name_before(last.partner) if last.text == ")" and last.partner else last
    for words in (_words_of_type(translation, owner), translation.words):
        if found := [scope for scope, classes in _CUB_CLASSES.items() if classes & words]:
            return found
    return []


def _words_of_type(translation: Translation, name: Token) -> set[str]:
    """Through the declarations of a variable and of the aliases in its type."""
    meanings, found = translation.parsed.meanings, [name]
    for token in found:
        declared = meanings[token].declaration if token in meanings and not token.directive else END
        if declared.previous.text == "using":
            found += (own for own in syntax.value_after(declared.next) if own not in found)
        elif declared and not (declared.parent and declared.parent.text == "("):
            found += (own for own in Span(syntax.statement_start(declared), declared.previous) if own not in found)
    return {token.text for token in found}
