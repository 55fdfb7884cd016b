"""threadIdx and its kin."""

from porting_kit.source import syntax
from porting_kit.source.tokens import Span, Token, skip, skip_back
from porting_kit.translate.edits import Part
from porting_kit.translate.rules import rule
from porting_kit.translate.sycl.call_graph import INDEX_QUERIES, CallGraph
from porting_kit.translate.translation import Translation

_DIMENSIONS = {"x": 2, "y": 1, "z": 0}
_RULES = {"threadIdx": "thread-index", "blockIdx": "block-index", "blockDim": "block-size", "gridDim": "grid-size"}
_RING = frozenset({"+", "-", "*", "."})
_DIVIDING = frozenset({"/", "%", ">>", "&"})
_COMPARISONS = frozenset({"<", "<=", ">", ">=", "==", "!="})
_CONDITION_EDGES = frozenset({"(", ")", "&&", "||", ";", "?"})
_NARROW = frozenset({"int", "unsigned int", "const int", "const unsigned int"})


def apply(translation: Translation, graph: CallGraph, token: Token) -> bool:
    if token.text not in INDEX_QUERIES or not translation.is_builtin(token):
        return False
    query, member = f"{graph.item_at(token)}.{INDEX_QUERIES[token.text]}", token.next.next
    macro = translation.macros.get(token.directive) if token.directive else None
    if token.next.text == "." and member.text in _DIMENSIONS and not (macro and member.text in macro.parameters):
        span, text = Span(token, member), f"{query}({_DIMENSIONS[member.text]})"
        why = rule(_RULES[token.text], axis=member.text, dimension=_DIMENSIONS[member.text])
        parts: list[Part] = (
            [text] if _width_is_harmless(translation, span) else [rule("index-cast")("unsigned("), text, ")"]
        )
        translation.by(why).replace(span, *parts)
    else:
        translation.by(rule("whole-index", name=token.text)).replace(token, whole(translation, query))
    return True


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
        others = {token.text for token in tokens if token.kind == "name"} - {*INDEX_QUERIES, *_DIMENSIONS, "warpSize"}
        if others or any(token.text == "-" for token in tokens):
            return False
    if left.text in {"=", "+=", "-="} and right.text in {";", ",", ")"}:
        target = translation.parsed.meanings.get(left.previous)
        return target is not None and target.type in _NARROW
    if any(_may_wrap(translation, token) for token in tokens):
        return False
    edges = {left.text, right.text}
    return edges == {"[", "]"} or (bool(edges & _COMPARISONS) and edges <= _COMPARISONS | _CONDITION_EDGES)


def _may_wrap(translation: Translation, token: Token) -> bool:
    """A product with an unsigned factor, as in a hash, may be meant to wrap."""
    if (
        token.kind != "name"
        or "*" not in {token.previous.text, token.next.text}
        or token.text in {*INDEX_QUERIES, *_DIMENSIONS}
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
