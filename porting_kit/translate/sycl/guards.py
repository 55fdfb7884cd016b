"""Lets an idle thread through a statement: it joins each barrier and warp function, and does nothing else."""

import functools
from collections.abc import Callable, Sequence

from porting_kit.source import syntax
from porting_kit.source.parse import Function
from porting_kit.source.statements import Statement
from porting_kit.source.tokens import Span, Token, arguments, split_commas
from porting_kit.translate import groups, wmma
from porting_kit.translate.edits import Part
from porting_kit.translate.rows import grouped
from porting_kit.translate.rules import rule
from porting_kit.translate.sycl.call_graph import CallGraph, Node
from porting_kit.translate.sycl.control import JUMPS, within_expression
from porting_kit.translate.sycl.divergence import Divergence
from porting_kit.translate.sycl.effects import Effects
from porting_kit.translate.sycl.lockstep import Store
from porting_kit.translate.translation import Translation

_WAITS = frozenset({"__syncthreads", "__syncwarp", "sync"})
# What an idle thread's vote must be joined with, to count for nothing.
_VOTES = dict.fromkeys(["__ballot", "__any", "__syncthreads_count", "__syncthreads_or"], "({} && (")
_VOTES |= dict.fromkeys(["__all", "__syncthreads_and"], "(!{} || (")
_BY_MASK = ("__shfl", "shfl", "__match", "__reduce")  # which take nothing from a lane that is not asked
_VOTES_OF_GROUPS = frozenset({"ballot", "any", "all"})
_OVER_A_GROUP = frozenset({"reduce", "inclusive_scan", "exclusive_scan", *groups.PARTITIONS})


class Unsafe(Exception):
    """No repair is known to keep the meaning."""


class Guards:
    """The `edits` for one function. Its `callees` must take a flag too, which `admit` has planned."""

    def __init__(
        self,
        translation: Translation,
        graph: CallGraph,
        function: Function,
        flow: Divergence,
        is_narrow: bool,
        stores: dict[Token, Store],
        admit: Callable[[Node, frozenset[int]], bool],
    ) -> None:
        self.function, self.is_narrow = function, is_narrow
        self.edits: list[Callable[[], object]] = []
        self.callees: set[Node] = set()
        self.replaced: set[Token] = set()  # names that no row must translate again
        self._translation, self._graph, self._admit = translation, graph, admit
        self._flow, self._stores, self._editor = flow, stores, translation.by(rule("predicate"))
        self._effects = Effects(translation, graph)
        self._missed = flow.missed()
        self._stale: set[str] = set()  # variables that idle threads do not keep up to date
        self._guarded: set[Token] = (
            set()
        )  # in operands that idle threads do not evaluate, and calls that allow for them
        self._flags: set[str] = set()

    def _do(self, edit: Callable[..., object], *given: object, **named: object) -> None:
        self.edits.append(functools.partial(edit, *given, **named))

    def _sites(self, span: Span) -> list[Token]:
        return [token for token in span if token in self._flow.sites]

    def _new_flag(self, name: str) -> str:
        while name in self._flags or name in self._translation.words:
            name += "_"
        self._flags.add(name)
        return name

    def _add_line(self, after: Token, like: Token, text: str) -> None:
        self._do(self._editor.insert_after_line, after, f"\n{self._translation.edits.margin(like)}{text}")

    def _guard(self, run: list[Statement], flag: str) -> None:
        """Lets only the threads that are not idle do `run`, and empties it."""
        if not run:
            return
        first, last = run[0].span.first, run[-1].span.last
        self._stale |= self._effects.changed(Span(first, last))
        alone = run[0] if len(run) == 1 and first.text not in self._translation.macros_by_name else None
        condition = alone.clauses[0] if alone and alone.kind == "if" and first.next is alone.opening else None
        if alone and condition and len(alone.parts) == len(alone.clauses) == 1:
            self._conjoin(f"{flag} && ", condition)
        elif alone and alone.kind == "simple":
            self._do(self._editor.insert_before, first, f"if ({flag}) ")
        else:
            self._add_line(first.previous, first, f"if ({flag}) {{")
            self._do(self._translation.edits.indent, Span(first, last), "    ")
            self._add_line(last, first, "}")
        run.clear()

    def _conjoin(self, before: str, condition: Span, after: str = "") -> None:
        loose = {"||", "?", ",", "or", *syntax.ASSIGNMENTS, *self._translation.macros_by_name}.intersection(
            condition.words
        )
        self._do(self._editor.wrap, condition, before + "(" * bool(loose), ")" * bool(loose) + after)

    def _declaration(self, span: Span, flag: str) -> None:
        """It must stay in scope, so only an initialiser that could fault or change something is guarded."""
        if self._effects.is_constant(span):
            return
        for item in split_commas(span.first.previous, span.last if span.last.text == ";" else span.last.next):
            equals = next((token for token in item if token.text == "=" and token.parent is item.first.parent), None)
            if equals is None:
                if not self._effects.is_plain_declarator(item):
                    raise Unsafe
                continue
            name, value = equals.previous, Span(equals.next, item.last)
            if self._stale.intersection(value.words) or self._sites(value):
                self._stale.add(name.text)
            if self._is_harmless(value):
                continue
            if self._sites(value) or (zero := self._effects.zero_for(name, item)) is None:
                raise Unsafe
            self._stale.add(name.text)
            self._conjoin(f"{flag} ? ", value, f" : {zero}")

    def _is_harmless(self, span: Span) -> bool:
        tokens = [token for token in span if token not in self._guarded]
        return self._effects.is_harmless(tokens, lambda divisor: not self._is_uniform(divisor, by_warp=False))

    def _is_uniform(self, span: Span, by_warp: bool) -> bool:
        return not self._flow.differs(span, by_warp) and not self._stale.intersection(span.words)

    def _simple(self, statement: Statement, sites: list[Token], flag: str) -> None:
        span = statement.span
        if any(
            self._flow.differs(own.condition, self._flow.is_by_warp(site))
            for site in sites
            for own in within_expression(site)
        ):
            raise Unsafe
        if store := self._stores.get(span.first):
            self._store(span, store, flag)
        elif not flag:
            if self._missed.keys() & set(sites):
                raise Unsafe
        elif JUMPS.intersection(span.words) or span.last.text != ";":
            raise Unsafe
        elif not sites[1:] and wmma.is_collective(self._translation, sites[0]):
            self._matrix_call(span, sites[0], flag)
        elif sites[1:] or not self._only_waits(sites[0]):
            for site in reversed(sites):
                self._mute(site, flag)
            if self._effects.is_declaration(statement):
                self._declaration(span, flag)
            elif any(_is_whole_call(name, span) for name in (span.first, sites[0])):
                self._stale |= self._effects.changed(span)
                self._require_harmless(span)
            else:
                self._assignment(span, flag)

    def _matrix_call(self, statement: Span, site: Token, flag: str) -> None:
        """The helpers touch no fragment of an idle thread's, so its indices need not be in range."""
        opening = syntax.call_opening(site)
        fragments, others = wmma.operands(site)
        if statement != Span(syntax.qualified_start(site), (opening.partner or opening).next) or not fragments:
            raise Unsafe
        self._guarded.update(token for span in fragments for token in span if token.parent is opening)
        for fragment in fragments:
            self._require_harmless(fragment)
            self._stale.add(fragment.first.text)
        self._guard_operands(others, flag, ["0", "0", f"{wmma.namespace(self._translation)}::mem_row_major"])
        self.replaced.add(site)
        self._do(self._editor.insert_after, opening, f"{{{self._graph.item_at(site)}, {flag}}}, ")

    def _value_for_all(self, value: Span, flag: str) -> None:
        for site in reversed(self._sites(value)):
            if any(within_expression(site)):
                raise Unsafe
            self._mute(site, flag)
        self._require_harmless(value)

    def _require_harmless(self, span: Span) -> None:
        if not self._is_harmless(span):
            raise Unsafe

    def _only_waits(self, site: Token) -> bool:
        bodies = [[token.text for token in macro.body] for macro in self._translation.macros_by_name.get(site.text, ())]
        return site.text in _WAITS or (
            bool(bodies) and all(body[:1] == ["__syncthreads"] and len(body) <= 4 for body in bodies)
        )

    def _mute(self, site: Token, flag: str) -> None:
        opening, callee = syntax.call_opening(site), self._graph.callee_at.get(site)
        if any(self._stale.intersection(own.condition.words) for own in within_expression(site)) or not opening.partner:
            raise Unsafe
        if joint := _VOTES.get(site.text.removesuffix("_sync")):
            self._do(self._editor.wrap, arguments(opening)[-1], joint.format(flag), "))")
            self._guarded.update(arguments(opening)[-1])
        elif site.text == "__activemask":
            self.replaced.add(site)
            self._do(self._active_mask, Span(site, opening.partner), flag)
        elif site.text == "coalesced_threads" and not callee:
            self._do(self._editor.insert_before, opening.partner, f", {flag}")
        elif (site.text.startswith(_BY_MASK) or site.text in _VOTES_OF_GROUPS) and not callee:
            self._guard_operands(arguments(opening), flag)
        elif site.text in _OVER_A_GROUP and not callee and groups.is_of_groups(self._translation, site):
            self._guard_operands(arguments(opening)[1:2], flag)  # a group's lanes are all idle, or none is
            if site.text in groups.PARTITIONS:
                self._do(self._editor.insert_before, opening.partner, f", {flag}")
        elif callee and callee.passable:
            self._call(site, callee, flag)
        else:
            raise Unsafe
        self._guarded.add(site)

    def _active_mask(self, call: Span, flag: str) -> None:
        ballot = self._translation.helpers.code("warp_ballot")
        self._editor.replace(call, f"{ballot}({self._graph.item_at(call.first)}, {flag})")

    def _guard_operands(self, operands: Sequence[Span], flag: str, zeros: Sequence[str] = ()) -> set[int]:
        """Returns those for which an idle thread has no right value."""
        stale = set()
        for index, operand in enumerate(operands):
            if not self._sites(operand) and not self._is_harmless(operand):
                self._stale |= self._effects.changed(operand)
                self._conjoin(f"{flag} ? ", operand, f" : {zeros[index] if zeros else 0}")
                self._guarded.update(operand)
                stale.add(index)
            elif self._stale.intersection(operand.words):
                stale.add(index)
        return stale

    def _call(self, site: Token, callee: Node, flag: str) -> None:
        opening = syntax.call_opening(site)
        given = arguments(opening)
        namesakes = [function for function in callee.functions if len(function.parameters) == len(given)]
        if not namesakes or not opening.partner:
            raise Unsafe
        zeros = [
            self._effects.zero_like(own.type, span) for own, span in zip(namesakes[0].parameters, given, strict=True)
        ]
        if any(not zero and not self._is_harmless(span) for zero, span in zip(zeros, given, strict=True)):
            raise Unsafe
        stale = self._guard_operands(given, flag, zeros)
        steers = any(
            not self._flow.parameter_differs(function.parameters[index].name)
            for function in namesakes
            for index in stale
        )
        if self._effects.only_shuffles(site) and not steers:
            return
        if not self._admit(callee, frozenset(stale)):
            raise Unsafe
        self.callees.add(callee)
        self._do(self._editor.insert_before, opening.partner, comma_after(callee, given) + flag)

    def _assignment(self, span: Span, flag: str) -> None:
        """All threads compute the value, and only those that are not idle keep it."""
        operator = next(
            (token for token in span if token.text in syntax.ASSIGNMENTS and token.parent is span.first.parent), None
        )
        if operator is None:
            raise Unsafe
        target, value = Span(span.first, operator.previous), Span(operator.next, span.last.previous)
        if self._sites(target) or not self._is_harmless(value):
            raise Unsafe
        self._stale |= self._effects.changed(span)
        result = self._new_flag("lanes_result")
        self._flags.remove(result)
        self._do(
            self._editor.replace,
            span,
            f"if (const auto {result} = ",
            value,
            f"; {flag}) ",
            Span(span.first, operator),
            f" {result};",
        )

    def _store(self, span: Span, store: Store, flag: str) -> None:
        code, item = self._translation.helpers.code, self._graph.item_at(span.first)
        value: list[Part] = [store.value]
        if store.operator.text != "=":
            if self._effects.changed(store.target):
                raise Unsafe
            value = [store.target, f" {store.operator.text[:-1]} ", *grouped(self._translation, store.value)]
        if flag:
            self._stale |= self._effects.changed(store.value)
            name = self._translation.helpers.fresh("value", reuse=True)
            parts: list[Part] = [
                f"{code('store_in_step_if')}({item}, {flag}, [&] {{ return ",
                *value,
                f"; }}, [&](auto {name}) {{ ",
            ]
            parts += [store.target, f" = {name}; }});"]
        else:
            parts = [f"{code('store_in_step')}({item}, ", store.target, ", ", *value, ");"]
        self._do(self._translation.by(rule("store-in-step")).replace, span, *parts)
        self._do(self._translation.note, span.first, "in-step")


def comma_after(callee: Node, others: Sequence[object]) -> str:
    """What the function needs is passed ahead of its own parameters."""
    return ", " * bool(others or callee.needs)


def _is_whole_call(name: Token, statement: Span) -> bool:
    """Whether the statement is only a call of `name`, which may be a static function of a class template's."""
    first = name
    while first.previous.text == "::" and first is not statement.first:
        first = syntax.name_before(first.previous)
    return first is statement.first and syntax.call_opening(name).partner is statement.last.previous
