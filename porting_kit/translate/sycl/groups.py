"""Cooperative groups. A thread block becomes a sycl::group, unless the program has other groups too."""

from porting_kit.source import syntax
from porting_kit.source.tokens import Span, Token
from porting_kit.translate.groups import FINDS_LANES, apply_helper, group_of, is_of_groups
from porting_kit.translate.rules import of_name, rule
from porting_kit.translate.sycl import indices
from porting_kit.translate.sycl.call_graph import GROUP_INDEX_QUERIES, CallGraph
from porting_kit.translate.sycl.dimensions import Dimensions
from porting_kit.translate.translation import Translation

_MEMBERS = {
    "thread_rank": "get_local_linear_id",
    "size": "get_local_linear_range",
    "num_threads": "get_local_linear_range",
}
STRUCTS = {
    "thread_block": "block_group",
    "this_thread_block": "block_group",
    "thread_group": "any_group",
    "thread_block_tile": "lane_tile",
    "tiled_partition": "tile_of",
    "grid_group": "whole_grid",
    "this_grid": "whole_grid",
    "sync": "sync_group",
    "coalesced_group": "lone_lane",
    "coalesced_threads": "lone_lane",
    "binary_partition": "partition_in_two",
}
_BEYOND_BLOCKS = {*STRUCTS, "dim_threads", "memcpy_async", "make_pipeline"} - {
    "thread_block",
    "this_thread_block",
    "sync",
}


def apply(translation: Translation, graph: CallGraph, dimensions: Dimensions, token: Token) -> bool:
    if "cooperative_groups" not in translation.words:
        return False
    call = syntax.call_opening(token)
    name = Span(syntax.qualified_start(token), token)
    if token.text == "cooperative_groups" and token.next.text == ";":
        translation.by(of_name(token.text)).remove(syntax.statement_around(token))
    elif apply_helper(translation, token):
        pass
    elif not translation.words.isdisjoint(_BEYOND_BLOCKS):
        return _as_struct(translation, graph, token)
    elif token.text == "thread_block" and is_of_groups(translation, token):
        translation.by(of_name(token.text)).replace(name, f"sycl::group<{dimensions.of_helpers.rank}>")
    elif not call.partner or not is_of_groups(translation, token):
        return False
    elif token.text == "this_thread_block":
        translation.by(of_name(token.text)).replace(
            Span(name.first, call.partner), f"{graph.item_at(token)}.get_group()"
        )
    elif token.previous.text in syntax.MEMBER_ACCESS:
        return _member(translation, graph, token, call.partner)
    elif token.text == "sync":
        translation.by(rule("group-sync")).replace(name, "sycl::group_barrier")
    else:
        return False
    return True


def _member(translation: Translation, graph: CallGraph, token: Token, closing: Token) -> bool:
    first = syntax.postfix_start(token)
    if token.text == "sync":
        translation.by(rule("group-sync")).insert_before(first, "sycl::group_barrier(")
        translation.by(rule("group-sync")).replace(Span(token.previous, closing), ")")
    elif token.text in _MEMBERS:
        why = of_name(token.text) if token.text == "thread_rank" else rule("group-size", name=token.text)
        translation.by(why).replace(token, _MEMBERS[token.text])
        translation.by(why).wrap(Span(first, closing), "unsigned(", ")")
    elif token.text in GROUP_INDEX_QUERIES:
        query = f"{graph.item_at(token)}.{GROUP_INDEX_QUERIES[token.text]}"
        translation.by(of_name(token.text)).replace(Span(first, closing), indices.whole(translation, query))
    else:
        return False
    return True


def syncs_grid(translation: Translation) -> bool:
    return any(_is_grid_sync(translation, token) for token in translation.spelled("sync"))


def _is_grid_sync(translation: Translation, token: Token) -> bool:
    group = group_of(token)
    words = {group.partner.previous.text} if group.text == ")" and group.partner else {group.text, group.next.next.text}
    meaning = translation.parsed.meanings.get(group)
    return "this_grid" in words or (meaning is not None and "grid_group" in (meaning.type or ""))


def _as_struct(translation: Translation, graph: CallGraph, token: Token) -> bool:
    """The helpers have CUDA's members, so a template over groups of any kind needs no change."""
    code, call = translation.helpers.code, syntax.call_opening(token)
    if token.text == "sync" and _is_grid_sync(translation, token):
        translation.note(token, "grid-sync")
    if token.previous.text in syntax.MEMBER_ACCESS or not (token.text in STRUCTS and is_of_groups(translation, token)):
        return False
    name = Span(syntax.qualified_start(token), token)
    if token.text == "coalesced_threads" and FINDS_LANES in translation.helpers.features and call.partner:
        editor = translation.by(rule("lanes-together"))
        editor.replace(Span(name.first, call), f"{code('lanes_together')}({graph.item_at(token)}")
        return True
    if token.text == "coalesced_threads":
        translation.note(token, "coalesced")
    if token.text.startswith("this_") and call.partner:
        braces = "{{%s}}" if token.text == "this_thread_block" else "{%s}"
        translation.by(of_name(token.text)).replace(
            Span(name.first, call.partner), code(STRUCTS[token.text]) + braces % graph.item_at(token)
        )
    elif token.text == "coalesced_group" and "lane-sets" in translation.helpers.features:
        _as_lane_set(translation, name)
    else:
        why = rule("group-sync") if token.text == "sync" else of_name(token.text)
        translation.by(why).replace(name, code(STRUCTS[token.text]))
    return True


def _as_lane_set(translation: Translation, name: Span) -> None:
    """If the program has lone lanes too, only an initializer tells which of the two a variable is."""
    after = name.last.next.next if name.last.next.text == "&" else name.last.next
    if "coalesced_threads" not in translation.words or FINDS_LANES in translation.helpers.features:
        translation.by(of_name(name.last.text)).replace(name, translation.helpers.code("lane_set"))
    elif after.next.text == "=" and not (after.parent and after.parent.text == "("):
        translation.by(of_name(name.last.text)).replace(name, "auto")
    else:
        what = "A coalesced_group with no initializer, in a program with both coalesced_threads and parts of tiles,"
        translation.note(name.last, "unsupported", name=what)
