"""Cooperative groups: a thread block becomes a sycl::group."""

from porting_kit.source import syntax
from porting_kit.source.tokens import Span, Token
from porting_kit.translate.sycl import indices
from porting_kit.translate.sycl.reach import GROUP_INDEX_QUERIES, Reach
from porting_kit.translate.translation import Translation

_MEMBERS = {
    "thread_rank": "get_local_linear_id",
    "size": "get_local_linear_range",
    "num_threads": "get_local_linear_range",
}


def apply(translation: Translation, reach: Reach, token: Token) -> bool:
    if "cooperative_groups" not in translation.words:
        return False
    editor, call = translation.editor, syntax.call_opening(token)
    name = Span(syntax.qualified_start(token), token)
    if token.text == "cooperative_groups" and token.next.text == ";":
        editor.remove(syntax.statement_around(token))
    elif token.text == "thread_block" and _is_of_groups(translation, token):
        editor.replace(name, "sycl::group<3>")
    elif not call.partner or not _is_of_groups(translation, token):
        return False
    elif token.text == "this_thread_block":
        editor.replace(Span(name.first, call.partner), f"{reach.item_at(token)}.get_group()")
    elif token.previous.text in syntax.MEMBER_ACCESS:
        return _member(translation, reach, token, call.partner)
    elif token.text == "sync":
        editor.replace(name, "sycl::group_barrier")
    else:
        return False
    return True


def _member(translation: Translation, reach: Reach, token: Token, closing: Token) -> bool:
    editor, first = translation.editor, syntax.postfix_start(token)
    if token.text == "sync":
        editor.insert_before(first, "sycl::group_barrier(")
        editor.replace(Span(token.previous, closing), ")")
    elif token.text in _MEMBERS:
        editor.replace(token, _MEMBERS[token.text])
        editor.wrap(Span(first, closing), "unsigned(", ")")
    elif token.text in GROUP_INDEX_QUERIES:
        query = f"{reach.item_at(token)}.{GROUP_INDEX_QUERIES[token.text]}"
        editor.replace(Span(first, closing), indices.whole(translation, query))
    else:
        return False
    return True


def _is_of_groups(translation: Translation, token: Token) -> bool:
    if meaning := translation.parsed.meanings.get(token):
        return meaning.origin == "cuda"
    # In a template, a call may be unresolved while its object or namespace is known.
    owner = translation.parsed.meanings.get(token.previous.previous)
    if token.previous.text in syntax.MEMBER_ACCESS:
        return owner is not None and "thread_block" in (owner.type or "")
    return token.text != "sync" or token.previous.text == "::"
