"""The barriers and warp functions of one function that only some work-items of their group may reach."""

from porting_kit.source.parse import Function
from porting_kit.source.tokens import Span, Token
from porting_kit.translate import wmma
from porting_kit.translate.sycl.call_graph import BARRIERS, WHOLE_WARP, CallGraph
from porting_kit.translate.sycl.uniformity import Differs, Uniformity


class Divergence:
    """`sites` are the tokens at which a barrier or a warp function is reached, each with the names of those.

    A sub-group may hold two warps, unless it is `narrow`.
    """

    def __init__(self, graph: CallGraph, uniformity: Uniformity, function: Function, narrow: bool) -> None:
        self._uniformity, self._function, self._narrow = uniformity, function, narrow
        self.control = uniformity.controls[function]
        inside = dict.fromkeys(self.control.body.span)
        uses = graph.of_function[function].uses
        self.sites = {token: used.collectives for token, used in uses if used.collectives and token in inside}
        self.sites |= {token: {graph.collective_at[token]} for token in inside if token in graph.collective_at}
        if narrow:  # then a whole sub-group skips it, as it may any other work
            self.sites = {site: reached for site, reached in self.sites.items() if reached != {WHOLE_WARP}}

    def differs(self, expression: Span, by_warp: bool) -> bool:
        allowed = Differs.BY_WARP if by_warp and self._narrow else Differs.NOWHERE
        return self._uniformity.of(expression, self._function) > allowed

    def parameter_differs(self, name: Token) -> bool:
        """Then its function's own repair already allows for any value."""
        return self._uniformity.of_parameter(name) == Differs.BY_LANE

    def is_by_warp(self, site: Token) -> bool:
        return self.sites[site].isdisjoint(BARRIERS)

    def missed(self) -> dict[Token, list[Token]]:
        """Each with the conditions and jumps that are its causes."""
        found = {
            site: [own.cause for own in self.control.all_of(site) if self.differs(own.condition, self.is_by_warp(site))]
            for site in self.sites
            if not (self._narrow and self.sites[site] <= wmma.COLLECTIVES)  # which CUDA makes a whole warp reach
        }
        return {site: causes for site, causes in found.items() if causes}
