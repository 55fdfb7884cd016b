"""Which conditions may differ between the threads of a block, or of a warp. It goes by one function's text."""

from collections.abc import Iterator

from porting_kit.source import syntax
from porting_kit.source.parse import Function
from porting_kit.source.tokens import END, Span, Token, skip, skip_back
from porting_kit.translate.sycl.call_graph import BARRIERS, WARP_FUNCTIONS, CallGraph
from porting_kit.translate.translation import Translation

_PER_THREAD = frozenset({"threadIdx", "thread_rank", "thread_index"})
_WARP_WIDTHS = frozenset({"32", "warpSize", "WARP_SIZE"})


def sources_of_divergence(translation: Translation, graph: CallGraph) -> set[str]:
    """The thread's index, and the functions and macros that give something computed from it."""
    holders = {graph.node_at(token) for word in _PER_THREAD for token in translation.spelled(word)}
    made = (name for name, node in (graph.named | graph.macros).items() if node in holders and not node.collectives)
    return {*_PER_THREAD, *made}


class Divergence:
    """`sites` are the tokens at which a barrier or a warp function is reached, each with the names of those."""

    def __init__(self, graph: CallGraph, function: Function, sources: set[str]) -> None:
        self._function = function
        self.tokens = list(Span(function.at, function.body.partner or END))
        inside = set(self.tokens)
        uses = graph.of_function[function].uses
        self.sites = {token: used.collectives for token, used in uses if used.collectives and token in inside}
        self.sites |= {token: {graph.collective_at[token]} for token in self.tokens if token in graph.collective_at}
        self._varying = {by_warp: _varying(self.tokens, sources, by_warp) for by_warp in (False, True)}

    def differs(self, expression: Span, by_warp: bool) -> bool:
        return _differs(expression, self._varying[by_warp], by_warp)

    def split_at(self, token: Token, by_warp: bool) -> Token:
        """A condition by which only some threads reach `token`, or END."""
        return next(
            (condition.first for condition in _conditions(token, self._function) if self.differs(condition, by_warp)),
            END,
        )

    def missed(self) -> dict[Token, Token]:
        """The sites that only some threads may reach, each with its cause."""
        found = {}
        for scope, by_warp in ((BARRIERS, False), (WARP_FUNCTIONS, True)):
            left = END
            for token in self.tokens:
                if token.text == "return" and not left and self.split_at(token, by_warp):
                    left = token
                elif self.sites.get(token, set()) & scope and (cause := self.split_at(token, by_warp) or left):
                    found[token] = cause
        return found


def _varying(tokens: list[Token], sources: set[str], by_warp: bool) -> set[str]:
    """The variables that are computed from the thread's index."""
    varying = set(sources)
    for token in tokens:
        if token.text in syntax.ASSIGNMENTS and token.previous.kind == "name":
            last = token.next
            while skip(last).text not in {";", ",", ")", ""}:
                last = skip(last)
            if _differs(Span(token.next, last.partner or last), varying, by_warp):
                varying.add(token.previous.text)
    return varying


def _differs(expression: Span, varying: set[str], by_warp: bool) -> bool:
    """Within a warp, `t / 32`, `t >> 5` and `t < 32` are the same for every lane."""
    words = expression.words
    tail = words[-2:]
    uniform = (
        by_warp
        and len(tail) == 2
        and ((tail[0] in {"/", "<", ">="} and tail[1] in _WARP_WIDTHS) or tail == [">>", "5"])
    )
    voted = by_warp and bool(WARP_FUNCTIONS.intersection(words[:1])) and not words[0].startswith("__shfl")
    return bool(varying.intersection(words)) and not uniform and not voted


def _conditions(token: Token, function: Function) -> Iterator[Span]:
    """The conditions of the statements that decide whether `token` is reached."""
    while token.parent and token is not function.body:
        start = syntax.statement_start(token) if token.parent.text == "{" else token
        for word in Span(start, token) if start is not token else ():
            if word.text == "else":
                yield from _conditions_before_else(word)
            elif word.text in syntax.CONTROL and word.next.partner and word.next.partner.start < token.start:
                yield _condition(word)
        token = token.parent


def _conditions_before_else(word: Token) -> Iterator[Span]:
    end = word.previous
    start = syntax.statement_start(end.partner if end.partner else end)
    for token in Span(start, skip_back(end)):
        if token.text == "else":
            yield from _conditions_before_else(token)
        elif token.text == "if" and token.next.partner:
            yield _condition(token)


def _condition(keyword: Token) -> Span:
    first, last = keyword.next.next, (keyword.next.partner or keyword.next).previous
    parts = [token for token in Span(first, last) if token.text == ";"]
    return Span(parts[0].next, parts[1].previous) if len(parts) == 2 else Span(first, last)
