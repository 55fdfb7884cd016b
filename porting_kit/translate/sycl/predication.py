"""Makes every work-item reach each barrier and warp function, as SYCL demands.

A thread that would return early, leave a loop or skip a branch gets a flag instead. It is then idle: it walks through
the same control flow as the others, and does none of the work. A function is repaired whole or not at all.
"""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from porting_kit.source import syntax
from porting_kit.source.parse import Function
from porting_kit.source.statements import Statement
from porting_kit.source.tokens import Span, Token, arguments, split_commas
from porting_kit.translate.edits import Part
from porting_kit.translate.rows import grouped
from porting_kit.translate.rules import rule
from porting_kit.translate.sycl.call_graph import CallGraph, Node
from porting_kit.translate.sycl.control import JUMPS, condition_of, within_expression
from porting_kit.translate.sycl.divergence import Divergence
from porting_kit.translate.sycl.effects import Effects
from porting_kit.translate.sycl.lockstep import Store
from porting_kit.translate.translation import Translation

_WAITS = frozenset({"__syncthreads", "__syncwarp", "sync"})
# What an idle thread's vote must be joined with, to count for nothing.
_VOTES = dict.fromkeys(["__ballot", "__any", "__syncthreads_count", "__syncthreads_or"], "({} && (")
_VOTES |= dict.fromkeys(["__all", "__syncthreads_and"], "(!{} || (")
_BY_MASK = ("__shfl", "shfl", "__match", "__reduce")  # which take nothing from a lane that is not asked


class Unsafe(Exception):
    """No repair is known to keep the meaning."""


@dataclass(frozen=True)
class _Scope:
    """`flag` is the name that is false for an idle thread, or "" where none is idle.

    `exits` has, for each jump that can be done without, the flags that it clears.
    """

    flag: str = ""
    exits: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def within(self, flag: str, *ending: str) -> "_Scope":
        """The `ending` jumps go no further than this flag."""
        exits = {**self.exits, **dict.fromkeys(ending, ())}
        return _Scope(flag, {jump: (flag, *flags) for jump, flags in exits.items()})


class Plan:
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

    def made(self, stale: frozenset[int] | None) -> "Plan":
        """With `stale`, idle threads call the function too, and have no right values for those parameters."""
        if stale is None and not self._missed and not self._stores.keys() & self._flow.sites.keys():
            return self
        if self.function.body.directive or (
            (self._missed or stale is not None) and self._effects.has_branches(self.function)
        ):
            raise Unsafe
        items = self._flow.control.body.parts
        last = max((index for index, statement in enumerate(items) if self._sites(statement.span)), default=-1)
        if stale is not None:
            self._stale |= {own.name.text for index, own in enumerate(self.function.parameters) if index in stale}
            self._to_the_last_site(items[: last + 1], self._flag_parameter(), items[last + 1 :])
            return self
        leaving = {cause for causes in self._missed.values() for cause in causes if cause.text == "return"}
        first = next((index for index, statement in enumerate(items) if leaving.intersection(statement.span)), last + 1)
        self._sequence(items[:first], _Scope())
        if first <= last:
            self._after_return(items[first : last + 1], items[last + 1 :])
        return self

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

    def _flag_parameter(self) -> str:
        """It comes last and has a default, so that other calls stay as they are."""
        node, flag = self._graph.of_function[self.function], self._new_flag("active")
        ahead = [function for function in node.functions if not function.body]
        if ahead[1:] or (ahead and len(node.functions) > 2):
            raise Unsafe
        for function in (*ahead, self.function):
            opening = syntax.call_opening(function.at)
            if not opening.partner or {"=", "..."}.intersection(Span(opening, opening.partner).words):
                raise Unsafe
            default = " = true" * (function is (*ahead, self.function)[0])
            self._do(
                self._editor.insert_before, opening.partner, f"{_comma(node, function.parameters)}bool {flag}{default}"
            )
        return flag

    def _after_return(self, items: Sequence[Statement], rest: Sequence[Statement]) -> None:
        flag, head = self._new_flag("active"), items[0]
        self._do(
            self._translation.note, head.span.first, "early-return", what="a barrier or warp function", how="return"
        )
        body = head.parts[0].items if head.kind == "if" and len(head.parts) == 1 else ()
        is_plain = [statement.span.words for statement in body] == [["return", ";"]] and not self._sites(head.span)
        if is_plain and len(head.clauses) == 1 and head.opening.partner:
            returns_again = any("return" in statement.span.words for statement in items[1:])
            self._do(self._editor.replace, head.span, f"{'' if returns_again else 'const '}bool {flag} = !",
                     Span(head.opening, head.opening.partner), ";")  # fmt: skip
        else:
            self._add_line(head.span.first.previous, head.span.first, f"bool {flag} = true;")
            if self._sites(head.span):
                return self._to_the_last_site(items, flag, rest)
            self._clear_on_jumps(head, _Scope(flag, {"return": (flag,)}))
        return self._to_the_last_site(items[1:], flag, rest)

    def _to_the_last_site(self, items: Sequence[Statement], flag: str, rest: Sequence[Statement]) -> None:
        """After it, idle threads may leave."""
        *ahead, last = items
        if last.span.first.text == "return" and not rest:
            self._sequence(ahead, _Scope(flag, {"return": (flag,)}))
            self._value_for_all(Span(last.span.first.next, last.span.last.previous), flag)
            return
        self._sequence(items, _Scope(flag, {"return": (flag,)}))
        if not rest or (rest[0].span.first.text == "return" and self._is_harmless(rest[0].span)):
            return
        head = Span(self.function.start, self.function.at).words
        if {"auto", "decltype", "&"}.intersection(head):
            raise Unsafe
        self._add_line(last.span.last, last.span.first, f"if (!{flag}) return{' {}' * (head[-2:-1] != ['void'])};")

    def _clear_on_jumps(self, statement: Statement, scope: _Scope) -> None:
        """Each jump must be the last thing that the statement does."""
        jump = statement.span.first
        if statement.span.words == [jump.text, ";"] and jump.text in scope.exits:
            self._do(self._editor.replace, jump, " = ".join([*scope.exits[jump.text], "false"]))
            return
        if statement.kind not in {"if", "block"}:
            if self._effects.jumps_out(statement):
                raise Unsafe
            return
        if statement.kind == "block" and self._effects.jumps_out(*statement.parts[:-1]):
            raise Unsafe
        for tail in statement.parts if statement.kind == "if" else statement.parts[-1:]:
            self._clear_on_jumps(tail, scope)

    def _sequence(self, items: Sequence[Statement], scope: _Scope) -> None:
        run: list[Statement] = []
        for statement in items:
            if sites := self._sites(statement.span):
                self._guard(run, scope.flag)
                self._with_sites(statement, sites, scope)
            elif scope.flag and self._effects.is_declaration(statement):
                self._guard(run, scope.flag)
                self._declaration(statement.span, scope.flag)
            elif scope.flag and statement.span.words != [";"]:
                run.append(statement)
                if self._effects.jumps_out(statement):
                    self._clear_on_jumps(statement, scope)
                    self._guard(run, scope.flag)
        self._guard(run, scope.flag)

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

    def _with_sites(self, statement: Statement, sites: list[Token], scope: _Scope) -> None:
        by_warp = all(map(self._flow.is_by_warp, sites))
        if statement.kind == "simple":
            self._simple(statement, sites, scope.flag)
        elif statement.kind == "block":
            self._sequence(statement.parts, scope)
        elif statement.kind in {"if", "for", "while"}:
            self._control(statement, scope, by_warp)
        elif scope.flag or self._missed.keys() & set(sites):
            raise Unsafe
        else:
            self._sequence(statement.parts, scope)

    def _is_taken_alike(self, statement: Statement, flag: str, by_warp: bool) -> bool:
        """Whether all work-items can go through its header as it is written."""
        condition, is_loop = condition_of(statement), statement.kind != "if"
        deciding = [*filter(None, [condition]), *(own.condition for own in self._flow.control.leaving(statement))]
        if any(self._flow.differs(span, by_warp) for span in deciding):
            return False
        if not flag:
            return True
        self._stale |= self._effects.changed(statement.parts[0].span) if is_loop else set()
        words = (word for clause in filter(None, statement.clauses) for word in clause.words)
        if self._stale.intersection(words) or (is_loop and self._effects.jumps_out(*statement.parts)):
            return False
        return self._effects.is_harmless_header(statement, self._is_harmless)

    def _control(self, statement: Statement, scope: _Scope, by_warp: bool) -> None:
        is_alike = self._is_taken_alike(statement, scope.flag, by_warp)
        in_header = [site for clause in filter(None, statement.clauses) for site in self._sites(clause)]
        if in_header and (scope.flag or self._missed.keys() & set(in_header)):
            raise Unsafe
        if is_alike or not any(self._sites(part.span) for part in statement.parts):
            for part in statement.parts:
                self._part(part, scope)
            return
        if (condition := condition_of(statement)) is None:
            raise Unsafe
        if statement.span.first.previous.text not in {";", "{", "}"}:
            self._do(self._editor.wrap, statement.span, "{ ", " }")
        (self._branch if statement.kind == "if" else self._loop)(statement, condition, scope, by_warp)
        how = "skip the branch" if statement.kind == "if" else "leave the loop"
        self._do(self._translation.note, condition.first, "early-return", what="a barrier or warp function", how=how)

    def _part(self, part: Statement, scope: _Scope) -> None:
        """An `if` that is added around a lone statement must not take the `else` that follows."""
        if scope.flag and part.kind != "block" and (part.span.last.next.text == "else" or not self._sites(part.span)):
            self._do(self._editor.wrap, part.span, "{ ", " }")
        self._sequence(part.items, scope)

    def _branch(self, statement: Statement, condition: Span, outer: _Scope, _: bool) -> None:
        taken, *otherwise = statement.parts
        if len(statement.clauses) > 1 or statement.span.first.next is not statement.opening:
            raise Unsafe
        flag, head = self._new_flag("inside"), Span(statement.span.first, condition.last.next)
        self._stale |= self._effects.changed(condition) if outer.flag else set()
        value = [f"{outer.flag} && ", *grouped(self._translation, condition)] if outer.flag else [condition]
        new_line = f"\n{self._translation.edits.margin(head.first)}"
        declaration = f"{'const ' * (not self._effects.jumps_out(taken))}bool {flag} = "
        if taken.kind == "block" and taken.span.first.line == head.last.line:
            self._do(self._editor.replace, Span(head.first, taken.span.first), declaration, *value, f";{new_line}{{")
        else:
            self._do(self._editor.replace, head, declaration, *value, ";")
            if head.first.previous.line < head.first.line == taken.span.first.line:
                self._do(self._translation.edits.break_before, taken.span.first, new_line[1:])
        self._sequence(taken.items, outer.within(flag))
        for alternative in otherwise:
            self._alternative(taken, alternative, f"{outer.flag}{' && ' * bool(outer.flag)}!{flag}", outer)

    def _alternative(self, taken: Statement, alternative: Statement, test: str, outer: _Scope) -> None:
        """A thread that has jumped out of the first branch has cleared the outer flag too."""
        word, new_line = alternative.span.first.previous, f"\n{self._translation.edits.margin(taken.span.last)}"
        flag = self._new_flag("otherwise") if self._sites(alternative.span) else ""
        text = (
            f"{'const ' * (not self._effects.jumps_out(alternative))}bool {flag} = {test};" if flag else f"if ({test})"
        )
        editor = self._translation.by(rule("predicated-else"))
        if taken.kind == "block" and word.line == taken.span.last.line:
            self._do(editor.replace, Span(taken.span.last, word), f"}}{new_line}{text}")
        else:
            self._do(editor.replace, word, text)
        if flag:
            self._sequence(alternative.items, outer.within(flag))
        else:
            self._stale |= self._effects.changed(alternative.span)
            self._clear_on_jumps(alternative, outer)

    def _loop(self, statement: Statement, condition: Span, outer: _Scope, by_warp: bool) -> None:
        """It goes round for as long as any thread of the group wants to."""
        if statement.kind == "for" and len(statement.clauses) != 3:
            raise Unsafe
        first, flag, (body,) = statement.span.first, self._new_flag("inside"), statement.parts
        start, _, step = statement.clauses if statement.kind == "for" else (None, None, None)
        if start and outer.flag and self._effects.declares(start):
            self._declaration(start, outer.flag)
        elif start and outer.flag:
            self._do(self._editor.wrap, start, f"{outer.flag} && (", ")")
        group = f"{self._graph.item_at(first)}.get_{'sub_' * by_warp}group()"
        if first.previous.text in {";", "{", "}"}:
            self._add_line(first.previous, first, f"bool {flag} = {outer.flag or 'true'};")
        else:
            self._do(self._editor.insert_before, first, f"bool {flag} = {outer.flag or 'true'}; ")
        self._conjoin(f"sycl::any_of_group({group}, {flag} = {flag} && ", condition, ")")
        if step:
            self._do(self._editor.wrap, step, f"{flag} && (", ")")
        self._stale |= self._effects.changed(statement.span)
        scope = _Scope("", {jump: flags for jump, flags in outer.exits.items() if jump == "return"})
        scope = scope.within(flag, "break")
        if "continue" in body.span.words and body.kind == "block":
            turn = self._new_flag("this_turn")
            self._add_line(body.span.first, body.span.first.next, f"bool {turn} = {flag};")
            scope = scope.within(turn, "continue")
        self._part(body, scope)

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
        elif sites[1:] or not self._only_waits(sites[0]):
            for site in reversed(sites):
                self._mute(site, flag)
            if self._effects.is_declaration(statement):
                self._declaration(span, flag)
            elif (opening := syntax.call_opening(span.first)) and opening.partner is span.last.previous:
                self._stale |= self._effects.changed(span)
                self._require_harmless(span)
            else:
                self._assignment(span, flag)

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
        opening, callee = syntax.call_opening(site), self._graph.named.get(site.text)
        if any(self._stale.intersection(own.condition.words) for own in within_expression(site)) or not opening.partner:
            raise Unsafe
        if joint := _VOTES.get(site.text.removesuffix("_sync")):
            self._do(self._editor.wrap, arguments(opening)[-1], joint.format(flag), "))")
            self._guarded.update(arguments(opening)[-1])
        elif site.text == "__activemask":
            self.replaced.add(site)
            self._do(self._active_mask, Span(site, opening.partner), flag)
        elif site.text.startswith(_BY_MASK) and not callee:
            self._guard_operands(arguments(opening), flag)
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
        self._do(self._editor.insert_before, opening.partner, _comma(callee, given) + flag)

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


def _comma(callee: Node, others: Sequence[object]) -> str:
    """What the function needs is passed ahead of its own parameters."""
    return ", " * bool(others or callee.needs)
