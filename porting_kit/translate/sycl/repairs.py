"""Chooses each function's repair. predication.py plans them, and none is made until all that it needs is planned."""

from dataclasses import dataclass, field

from porting_kit.source.parse import Function
from porting_kit.source.tokens import Token
from porting_kit.translate.sycl.call_graph import CallGraph, Node
from porting_kit.translate.sycl.divergence import Divergence
from porting_kit.translate.sycl.guards import Unsafe
from porting_kit.translate.sycl.lockstep import Store
from porting_kit.translate.sycl.predication import Plan
from porting_kit.translate.sycl.uniformity import Uniformity
from porting_kit.translate.translation import Translation


@dataclass
class Repairs:
    """In the `repaired` functions all work-items now reach every site. The `narrow` ones need sub-groups of 32.

    `missed` are the sites that are left, each with a cause.
    """

    repaired: set[Function] = field(default_factory=set)
    narrow: set[Node] = field(default_factory=set)
    replaced: set[Token] = field(default_factory=set)
    missed: dict[Token, Token] = field(default_factory=dict)


def repair(translation: Translation, graph: CallGraph, stores: dict[Token, Store]) -> Repairs:
    return _Planner(translation, graph, stores).repair() if graph.collective_at else Repairs()


class _Planner:
    def __init__(self, translation: Translation, graph: CallGraph, stores: dict[Token, Store]) -> None:
        self._translation, self._graph, self._stores = translation, graph, stores
        self._uniformity = Uniformity(translation, graph)
        self._for_idle: dict[Node, tuple[frozenset[int], list[Plan]]] = {}
        self._planning: dict[Node, frozenset[int]] = {}

    def repair(self) -> Repairs:
        graph, made = self._graph, Repairs()
        functions = [function for function in self._uniformity.controls if graph.of_function[function].collectives]
        plans = {function: self._plan(function, None) for function in functions}
        # A function that idle threads call too has a plan of its own for that.
        for plan in (pending := list(filter(None, plans.values()))):
            for own in (own for callee in plan.callees for own in self._for_idle[callee][1]):
                pending += [own] * (own not in pending)
                plans[own.function] = own
        for function, chosen in plans.items():
            for edit in chosen.edits if chosen else ():
                edit()
            made.replaced |= chosen.replaced if chosen else set()
            made.repaired |= {function} if chosen and chosen.edits else set()
            made.narrow |= {graph.of_function[function]} if not chosen or chosen.is_narrow else set()
            missed = Divergence(graph, self._uniformity, function, narrow=True).missed() if not chosen else {}
            made.missed |= {site: causes[0] for site, causes in missed.items()}
        made.narrow = graph.with_callers(made.narrow)
        return made

    def _plan(self, function: Function, stale: frozenset[int] | None) -> Plan | None:
        for narrow in (False, True):
            flow = Divergence(self._graph, self._uniformity, function, narrow)
            try:
                return Plan(self._translation, self._graph, function, flow, narrow, self._stores, self._admit).made(
                    stale
                )
            except Unsafe:
                continue
        return None

    def _admit(self, callee: Node, stale: frozenset[int]) -> bool:
        """Whether idle threads can call it too, with no right values for the `stale` parameters."""
        known, _ = self._for_idle.get(callee, (None, []))
        if known is not None and stale <= known:
            return True
        if callee in self._planning:
            # SYCL has no recursion, so this is another instance of a template, which the same plan serves.
            return callee is next(reversed(self._planning)) and stale <= self._planning[callee]
        stale = self._planning[callee] = stale | (known or frozenset())
        plans = [self._plan(function, stale) for function in callee.functions if function.body]
        del self._planning[callee]
        if plans and all(plans):
            self._for_idle[callee] = stale, list(filter(None, plans))
        return bool(plans) and all(plans)
