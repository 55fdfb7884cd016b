"""threadIdx and its kin."""

import re

from porting_kit.source import syntax
from porting_kit.source.tokens import Span, Token, arguments, skip, skip_back
from porting_kit.translate.edits import Part
from porting_kit.translate.rules import Rule, rule
from porting_kit.translate.sycl.call_graph import INDEX_QUERIES, CallGraph
from porting_kit.translate.sycl.dimensions import Dimensions, axis_of
from porting_kit.translate.sycl.launch_ranks import AXES
from porting_kit.translate.translation import Translation

_RULES = {"threadIdx": "thread-index", "blockIdx": "block-index", "blockDim": "block-size", "gridDim": "grid-size"}
_RING = frozenset({"+", "-", "*", "."})
_DIVIDING = frozenset({"/", "%", ">>", "&"})
_COMPARISONS = frozenset({"<", "<=", ">", ">=", "==", "!="})
_CONDITION_EDGES = frozenset({"(", ")", "&&", "||", ";", "?"})
_NARROW = frozenset({"int", "unsigned int", "const int", "const unsigned int"})

_WIDE_TYPE = r"(?:std::)?(?:size_t|u?int64_t)|(?:unsigned)?(?:long)+"
_FIRST_OF_BLOCK = r"(?:blockIdx\.@\*blockDim\.@|blockDim\.@\*blockIdx\.@)"
_OFFSET = rf"(?:{_FIRST_OF_BLOCK}|\({_FIRST_OF_BLOCK}\))"
# With a cast, the product is computed in 64 bits, as SYCL's is.
_CAST_OFFSET = rf"\((?:{_WIDE_TYPE})\){_FIRST_OF_BLOCK}"
_GRID_SIZE = r"(?:gridDim\.@\*blockDim\.@|blockDim\.@\*gridDim\.@)"
# The query, whether the CUDA has 64 bits, and the text with @ for the axis.
_GLOBAL_FORMS = [
    ("get_global_id", False, re.compile(rf"{_OFFSET}\+threadIdx\.@|threadIdx\.@\+{_OFFSET}")),
    ("get_global_id", True, re.compile(rf"{_CAST_OFFSET}\+threadIdx\.@|threadIdx\.@\+{_CAST_OFFSET}")),
    ("get_global_range", False, re.compile(_GRID_SIZE)),
    ("get_global_range", True, re.compile(rf"\((?:{_WIDE_TYPE})\){_GRID_SIZE}")),
]
_LONGEST_FORM = 18
_BEGIN_AN_OPERAND = syntax.ASSIGNMENTS | _COMPARISONS | {"(", "[", "{", ",", ";", "?", ":", "&&", "||", "return"}


def rewrite(translation: Translation, graph: CallGraph, dimensions: Dimensions, replaced: set[Token]) -> None:
    done = set(replaced)
    for token in translation.names:
        if token.text in INDEX_QUERIES and token not in done and translation.is_builtin(token):
            done.update(_global_query(translation, graph, dimensions, token) or ())
            if token not in done:
                _query(translation, graph, dimensions, token)


def _query(translation: Translation, graph: CallGraph, dimensions: Dimensions, token: Token) -> None:
    query = f"{graph.item_at(token)}.{INDEX_QUERIES[token.text]}"
    if axis := axis_of(translation, token):
        dimension, span = dimensions.at(token).dimension(axis), Span(token, token.next.next)
        why = rule(_RULES[token.text], axis=axis, dimension=dimension)
        _replace(translation, why, span, f"{query}({dimension})", _width_is_harmless(translation, span))
    else:
        translation.by(rule("whole-index", name=token.text)).replace(token, whole(translation, query))


def _global_query(translation: Translation, graph: CallGraph, dimensions: Dimensions, index: Token) -> Span | None:
    """Rewrites the usual expression for a thread's place in the grid, or for the grid's size, if `index` begins one."""
    axis, shape = axis_of(translation, index), dimensions.at(index)
    if not axis or shape.flat:
        return None
    starts = [index, index.previous] + [index.previous.partner or index] * (index.previous.text == ")")
    for first in starts:
        text, last = "", first
        for _ in range(_LONGEST_FORM):
            text += "@" if last.text == axis and axis_of(translation, last.previous.previous) else last.text
            for query, is_wide, form in _GLOBAL_FORMS if last.text in {axis, ")"} else ():
                if form.fullmatch(text) and _stands_alone(translation, span := Span(first, last), query):
                    dimension = shape.dimension(axis)
                    why = (
                        rule("global-id", axis=axis, dimension=dimension)
                        if query == "get_global_id"
                        else rule("global-range", axis=axis, dimension=dimension)
                    )
                    new = f"{_cast_in(span) if is_wide else ''}{graph.item_at(index)}.{query}({dimension})"
                    _replace(translation, why, span, new, is_wide or _width_is_harmless(translation, span))
                    return span
            last = last.next
    return None


def _cast_in(span: Span) -> str:
    opening = next(token for token in span if token.text == "(")
    name = " ".join(arguments(opening)[0].words).replace(" :: ", "::")
    return "" if name.endswith("size_t") else f"({name})"


def _stands_alone(translation: Translation, span: Span, query: str) -> bool:
    """Whether it is an operand as a whole, and all its names are CUDA's."""
    before, after = span.first.previous, span.last.next
    macro = translation.macros.get(span.first.directive) if span.first.directive else None
    if macro and (span.first is macro.body[0] or not after):
        return False  # what is next to the macro's use may bind tighter
    if span.first.text == "(" and (before.kind == "name" and before.text != "return"):
        return False
    begins = before.text in _BEGIN_AN_OPERAND or (query == "get_global_range" and before.text in {"+", "-"})
    ends = query == "get_global_range" or after.text not in {"*", "/", "%"}
    return begins and ends and all(translation.is_builtin(token) for token in span if token.text in INDEX_QUERIES)


def _replace(translation: Translation, why: Rule, span: Span, text: str, has_its_type: bool) -> None:
    parts: list[Part] = [text] if has_its_type else [rule("index-cast")("unsigned("), text, ")"]
    translation.by(why).replace(span, *parts)


def whole(translation: Translation, query: str) -> str:
    return f"{translation.helpers.code('dim3')}({query}(2), {query}(1), {query}(0))"


def _width_is_harmless(translation: Translation, span: Span) -> bool:
    """SYCL's indices have 64 bits and CUDA's have 32. True where that cannot change a result, so no cast is needed."""
    first, last = span.first, span.last
    while True:
        while _is_arithmetic(first.previous, leftward=True):
            first = skip_back(first.previous).next
        while _is_arithmetic(last.next, leftward=False):
            last = skip(last.next).previous if skip(last.next) else last.next.partner or last.next
        left, right = first.previous, last.next
        if (
            left.text != "("
            or left.partner is not right
            or left.previous.kind == "name"
            or left.previous.text in {">", ")"}
        ):
            break
        first, last = left, right

    tokens = list(Span(first, last))
    if any(token.kind == "number" and not _is_small(token) for token in tokens):
        return False
    if any(token.text in _DIVIDING for token in tokens):
        # Sums and products agree modulo 2^32; a quotient agrees only if nothing is negative or wraps.
        others = {token.text for token in tokens if token.kind == "name"} - {*INDEX_QUERIES, *AXES, "warpSize"}
        if others or any(token.text == "-" for token in tokens):
            return False
    if left.text in {"=", "+=", "-="} and right.text in {";", ",", ")"}:
        target = translation.parsed.meanings.get(left.previous)
        is_deduced = target is not None and target.declaration is left.previous and _has_auto(left.previous)
        return target is not None and target.type in _NARROW and not is_deduced
    if any(_may_wrap(translation, token) for token in tokens):
        return False
    edges = {left.text, right.text}
    return edges == {"[", "]"} or (bool(edges & _COMPARISONS) and edges <= _COMPARISONS | _CONDITION_EDGES)


def _has_auto(name: Token) -> bool:
    head = Span(syntax.statement_start(name), name).words
    is_capture = name.parent is not None and name.parent.text == "["
    return is_capture or not {"auto", "decltype"}.isdisjoint(head)


def _may_wrap(translation: Translation, token: Token) -> bool:
    """A product with an unsigned factor, as in a hash, may be meant to wrap."""
    if (
        token.kind != "name"
        or "*" not in {token.previous.text, token.next.text}
        or token.text in {*INDEX_QUERIES, *AXES}
    ):
        return False
    if macros := translation.macros_by_name.get(token.text):
        return any(token.kind == "number" and not _is_small(token) for macro in macros for token in macro.body)
    meaning = translation.parsed.meanings.get(token)
    return meaning is None or "unsigned int" in (meaning.type or "unsigned int")


def _is_small(number: Token) -> bool:
    return number.text.isdecimal() and len(number.text) < 6


def _is_arithmetic(token: Token, leftward: bool) -> bool:
    if token.text in (")]" if leftward else "([") and token.partner:
        return not (leftward and token.partner.previous.text in syntax.CONTROL)
    operand = token.kind == "number" or (token.kind == "name" and token.text not in {"return", "else", "case"})
    return operand or token.text in _RING | _DIVIDING
