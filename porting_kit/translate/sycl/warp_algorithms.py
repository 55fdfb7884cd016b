"""A loop of shuffles over a whole warp becomes a group algorithm, where no result changes.

So it must combine integers: SYCL leaves the order open, which would change how a sum of floats is rounded.
"""

import re

from porting_kit.source import statements, syntax
from porting_kit.source.parse import Function
from porting_kit.source.statements import Statement
from porting_kit.source.tokens import Span, Token, arguments
from porting_kit.translate.rules import rule
from porting_kit.translate.sycl.call_graph import CallGraph
from porting_kit.translate.sycl.dimensions import Dimensions
from porting_kit.translate.sycl.hazards import is_full_mask
from porting_kit.translate.sycl.lanes import Lanes
from porting_kit.translate.sycl.repairs import Repairs
from porting_kit.translate.translation import Translation

_OPERATIONS = {"+": "plus", "|": "bit_or", "&": "bit_and", "^": "bit_xor", "min": "minimum", "max": "maximum"}
_INTEGER = re.compile(r"(unsigned )?(int|long|long long)")
# In these, `d` is the loop's counter, `v` the value, and `s` what the shuffle gives.
_COUNTER = r"(?:(?:unsigned|int|uint32_t|auto) )+d = "
_HALVING = re.compile(
    rf"{_COUNTER}(?:16|(?:32|warpSize) (?:/ 2|>> 1)) ; d(?: > 0| >= 1| != 0|) ; d (?:/= 2|>>= 1|= d / 2|= d >> 1)"
)
_DOUBLING = re.compile(rf"{_COUNTER}1 ; d (?:< 32|< warpSize|<= 16) ; d (?:\*= 2|<<= 1|= d \* 2|= d << 1)")
_COMBINING = re.compile(r"v (?:([+|&^])= s|= v ([+|&^]) s|= s ([+|&^]) v|= (min|max) \( (?:v , s|s , v) \)) ;")
_SHUFFLES = frozenset({"__shfl_xor_sync", "__shfl_down_sync", "__shfl_up_sync"})


def rewrite(translation: Translation, graph: CallGraph, dimensions: Dimensions, repairs: Repairs) -> set[Token]:
    """Returns the tokens that are gone."""
    gone: set[Token] = set()
    sites = (site for site in graph.collective_at if site.text in _SHUFFLES and site not in repairs.missed)
    for function in dict.fromkeys(map(translation.function_at, sites)):
        if function is None or function.body.directive:
            continue
        for loop in statements.read(function.body).walk():
            if loop.kind == "for" and _is_as_written(translation, loop.span):
                lanes = Lanes(translation, graph, dimensions.at(loop.span.first))
                if repairs.missed.keys().isdisjoint(loop.span) and _replace(translation, graph, lanes, function, loop):
                    gone.update(loop.span)
    return gone


def _is_as_written(translation: Translation, span: Span) -> bool:
    """No repair has edited it, and no directive or macro can change it."""
    edits, tokens = translation.edits, list(span)
    if edits.index[span.last] - edits.index[span.first] >= len(tokens):
        return False
    if any(directive.next.next.text != "unroll" for directive in _directives_above(translation, span.first)):
        return False
    edited = (edits.replacements, edits.before, edits.after, edits.line_ends)
    return not any(own.get(token) for own in edited for token in tokens)


def _directives_above(translation: Translation, token: Token) -> list[Token]:
    index = translation.edits.index
    between = translation.edits.files[token.file].tokens[index[token.previous] + 1 : index[token]]
    return [own for own in between if own.directive is own]


def _replace(translation: Translation, graph: CallGraph, lanes: Lanes, function: Function, loop: Statement) -> bool:
    calls = [token for token in loop.span if token in graph.collective_at]
    if len(calls) != 1 or calls[0].text not in _SHUFFLES or len(given := arguments(calls[0].next)) < 3:
        return False
    shuffle, (mask, value, counter, *width) = calls[0], given
    if not is_full_mask(translation, mask) or any(span.words not in (["32"], ["warpSize"]) for span in width):
        return False
    meaning = translation.parsed.meanings.get(value.first)
    if len(value.words + counter.words) > 2 or not meaning or not _INTEGER.fullmatch(meaning.type or ""):
        return False
    roles = {value.first.text: "v", counter.first.text: "d"}
    header = _pattern(translation, Span(loop.opening.next, loop.parts[0].span.first.previous.previous), roles)
    if shuffle.text == "__shfl_up_sync":
        operation = _DOUBLING.fullmatch(header) and _of_scan(translation, lanes, loop.parts[0], shuffle, roles)
    elif len(loop.parts[0].items) != 1 or not (_HALVING.fullmatch(header) or _DOUBLING.fullmatch(header)):
        return False
    else:
        operation = _operation(_pattern(translation, loop.parts[0].items[0].span, roles, shuffle))
    # After shuffles down only the first lane has the total. The others hold sums that a reduction does not give.
    if not operation or (
        shuffle.text == "__shfl_down_sync" and not lanes.only_first_reads(function, value.first, loop)
    ):
        return False
    is_scan, name = shuffle.text == "__shfl_up_sync", value.first.text
    helper = translation.helpers.code("inclusive_scan_over_warp" if is_scan else "reduce_over_warp")
    editor = translation.by(rule("warp-scan") if is_scan else rule("warp-reduction"))
    call = f"{helper}({graph.item_at(shuffle)}.get_sub_group(), {name}, sycl::{operation}<>())"
    editor.replace(loop.span, f"{name} = {call};")
    for pragma in _directives_above(translation, loop.span.first):
        editor.remove(Span(pragma, syntax.last_of_directive(pragma)))
    return True


def _of_scan(
    translation: Translation, lanes: Lanes, body: Statement, shuffle: Token, roles: dict[str, str]
) -> str | None:
    """For `int s = __shfl_up_sync(mask, v, d); if (lane >= d) v += s;`"""
    if [item.kind for item in body.items] != ["simple", "if"] or shuffle.previous.text != "=":
        return None
    (fetch, branch), name, meanings = body.items, shuffle.previous.previous, translation.parsed.meanings
    own, of_value = meanings.get(name), meanings[arguments(shuffle.next)[1].first]
    if not own or own.declaration is not name or (own.type or "").removeprefix("const ") != of_value.type:
        return None
    condition, *others = branch.clauses
    if fetch.span.last.previous is not shuffle.next.partner or not condition or others or branch.parts[1:]:
        return None
    operator, update = condition.last.previous, branch.parts[0].items
    if operator.text != ">=" or roles.get(condition.last.text) != "d" or len(update) != 1:
        return None
    if not lanes.is_lane(Span(condition.first, operator.previous)):
        return None
    return _operation(_pattern(translation, update[0].span, roles | {name.text: "s"}))


def _pattern(translation: Translation, span: Span, roles: dict[str, str], shuffle: Token | None = None) -> str:
    """Its words, with each variable by its role. A name of the user's with no role matches nothing."""
    call = set(Span(shuffle.next, shuffle.next.partner or shuffle)) if shuffle else set()

    def word(token: Token) -> str:
        if token is shuffle or token.text in roles:
            return "s" if token is shuffle else roles[token.text]
        is_own = token.text in {"d", "v", "s"} or token.text in translation.macros_by_name
        return (
            "?"
            if is_own or (token.text in {"min", "max", "warpSize"} and not translation.is_builtin(token))
            else token.text
        )

    return " ".join(word(token) for token in span if token not in call)


def _operation(pattern: str) -> str | None:
    found = _COMBINING.fullmatch(pattern)
    return _OPERATIONS[found[found.lastindex or 0]] if found else None
