"""Makes every work-item reach each barrier and warp function, as SYCL demands.

A thread that would return early or skip a branch gets a flag instead. It then walks through the same control flow as
the others, and does none of the work. A function is repaired whole or not at all.
"""

import functools
from collections.abc import Callable, Sequence

from porting_kit.source import statements, syntax
from porting_kit.source.parse import Function
from porting_kit.source.statements import Statement
from porting_kit.source.tokens import Span, Token, arguments, split_commas
from porting_kit.translate.edits import Part
from porting_kit.translate.rows import grouped
from porting_kit.translate.rules import rule
from porting_kit.translate.sycl.call_graph import BARRIERS, CallGraph
from porting_kit.translate.sycl.divergence import Divergence, sources_of_divergence
from porting_kit.translate.sycl.effects import Effects
from porting_kit.translate.sycl.lockstep import Store
from porting_kit.translate.translation import Translation

_WAITS = frozenset({"__syncthreads", "__syncwarp", "sync"})
# What an idle thread's vote must be joined with, to count for nothing.
_VOTES = dict.fromkeys(["__ballot", "__any", "__syncthreads_count", "__syncthreads_or"], "({} && (")
_VOTES |= dict.fromkeys(["__all", "__syncthreads_and"], "(!{} || (")
_JUMPS = frozenset({"return", "goto", "break", "continue"})


class _Unsafe(Exception):
    """No repair is known to keep the meaning."""


def repair(translation: Translation, graph: CallGraph, stores: dict[Token, Store]) -> set[Function]:
    """Returns the functions in which all threads now reach every site."""
    sources, sound = sources_of_divergence(translation, graph), set()
    for function, node in graph.of_function.items():
        if not (function.on_device and node.collectives and function.body.partner) or function.body.directive:
            continue
        try:
            edits = _Plan(translation, graph, function, Divergence(graph, function, sources), stores).made()
        except _Unsafe:
            continue
        for edit in edits:
            edit()
        sound |= {function} if edits else set()
    return sound


class _Plan:
    """The edits for one function. `flag` is the name that is false for an idle thread, or "" where none is idle."""

    def __init__(
        self,
        translation: Translation,
        graph: CallGraph,
        function: Function,
        flow: Divergence,
        stores: dict[Token, Store],
    ) -> None:
        self._translation, self._graph, self._function = translation, graph, function
        self._flow, self._stores, self._editor = flow, stores, translation.by(rule("predicate"))
        self._effects = Effects(translation, graph)
        self._missed = flow.missed()
        self._stale: set[str] = set()  # variables that idle threads do not keep up to date
        self._guarded: set[Token] = set()  # in operands that idle threads do not evaluate
        self._flags: set[str] = set()
        self._edits: list[Callable[[], object]] = []

    def made(self) -> list[Callable[[], object]]:
        if not self._missed and not self._stores.keys() & self._flow.sites.keys():
            return []
        if self._missed and self._effects.has_branches(self._function):
            raise _Unsafe
        items = statements.read(self._function.body).parts
        last = max((index for index, statement in enumerate(items) if self._sites(statement.span)), default=-1)
        leaving = {cause for cause in self._missed.values() if cause.text == "return"}
        first = next(
            (index for index, statement in enumerate(items[:last]) if leaving.intersection(statement.span)), last + 1
        )
        self._sequence(items[:first], "")
        if first <= last:
            self._after_return(items[first : last + 1], more_follows=last + 1 < len(items))
        return self._edits

    def _do(self, edit: Callable[..., object], *given: object, **named: object) -> None:
        self._edits.append(functools.partial(edit, *given, **named))

    def _sites(self, span: Span) -> list[Token]:
        return [token for token in span if token in self._flow.sites]

    def _new_flag(self, name: str) -> str:
        while name in self._flags or name in self._translation.words:
            name += "_"
        self._flags.add(name)
        return name

    def _add_line(self, after: Token, like: Token, text: str) -> None:
        self._do(self._editor.insert_after_line, after, f"\n{self._translation.edits.margin(like)}{text}")

    def _after_return(self, items: Sequence[Statement], more_follows: bool) -> None:
        flag, head = self._new_flag("active"), items[0]
        if self._sites(head.span):
            raise _Unsafe
        self._do(
            self._translation.note, head.span.first, "early-return", what="a barrier or warp function", how="return"
        )
        body = head.parts[0].items if head.kind == "if" and len(head.parts) == 1 else ()
        if (
            [statement.span.words for statement in body] == [["return", ";"]]
            and len(head.clauses) == 1
            and head.opening.partner
        ):
            returns_again = any("return" in statement.span.words for statement in items[1:])
            self._do(self._editor.replace, head.span, f"{'' if returns_again else 'const '}bool {flag} = !",
                     Span(head.opening, head.opening.partner), ";")  # fmt: skip
        else:
            self._add_line(head.span.first.previous, head.span.first, f"bool {flag} = true;")
            self._clear_on_return(head, flag)
        self._sequence(items[1:], flag, top=True)
        if more_follows:
            self._add_line(items[-1].span.last, items[-1].span.first, f"if (!{flag}) return;")

    def _clear_on_return(self, statement: Statement, flag: str) -> None:
        """Each return must be the last thing that the statement does."""
        if statement.span.words == ["return", ";"]:
            self._do(self._editor.replace, statement.span.first, f"{flag} = false")
            return
        tails = {"if": statement.parts, "block": statement.parts[-1:]}.get(statement.kind, ())
        if sum(tail.span.words.count("return") for tail in tails) != statement.span.words.count("return"):
            raise _Unsafe
        for tail in tails:
            self._clear_on_return(tail, flag)

    def _sequence(self, items: Sequence[Statement], flag: str, top: bool = False) -> None:
        run: list[Statement] = []
        for statement in items:
            if sites := self._sites(statement.span):
                self._guard(run, flag)
                self._with_sites(statement, sites, flag)
            elif flag and self._effects.is_declaration(statement):
                self._guard(run, flag)
                self._declaration(statement.span, flag)
            elif flag and statement.span.words != [";"]:
                run.append(statement)
                if top and "return" in statement.span.words:
                    self._clear_on_return(statement, flag)
                    self._guard(run, flag)
                elif self._effects.jumps_out(statement):
                    raise _Unsafe
        self._guard(run, flag)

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
                    raise _Unsafe
                continue
            name, value = equals.previous, Span(equals.next, item.last)
            if self._stale.intersection(value.words) or self._sites(value):
                self._stale.add(name.text)
            if self._is_harmless(value):
                continue
            if self._sites(value) or (zero := self._effects.zero_for(name, item)) is None:
                raise _Unsafe
            self._stale.add(name.text)
            self._conjoin(f"{flag} ? ", value, f" : {zero}")

    def _is_harmless(self, span: Span) -> bool:
        tokens = [token for token in span if token not in self._guarded]
        return self._effects.is_harmless(tokens, lambda divisor: not self._is_uniform(divisor, by_warp=False))

    def _is_uniform(self, span: Span, by_warp: bool) -> bool:
        return not self._flow.differs(span, by_warp) and not self._stale.intersection(span.words)

    def _with_sites(self, statement: Statement, sites: list[Token], flag: str) -> None:
        by_warp = not any(self._flow.sites[site] & BARRIERS for site in sites)
        if statement.kind == "simple":
            self._simple(statement, sites, flag)
        elif statement.kind == "block":
            self._sequence(statement.parts, flag)
        elif statement.kind in {"if", "for", "while"}:
            self._control(statement, flag, by_warp)
        elif flag or self._missed.keys() & set(sites):
            raise _Unsafe
        else:
            self._sequence(statement.parts, flag)

    def _control(self, statement: Statement, flag: str, by_warp: bool) -> None:
        clauses = [clause for clause in statement.clauses if clause]
        if flag and statement.kind != "if":
            self._stale |= self._effects.changed(statement.parts[0].span)
        condition = statement.clauses[len(statement.clauses) // 2]
        uniform = not condition or not self._flow.differs(condition, by_warp)
        if flag:
            uniform &= not self._stale.intersection(word for clause in clauses for word in clause.words)
            uniform &= self._effects.is_harmless_header(statement, self._is_harmless)
        if (flag or not uniform) and (any(map(self._sites, clauses)) or self._effects.jumps_out(*statement.parts)):
            raise _Unsafe
        if uniform:
            for part in statement.parts:
                if flag and part.kind != "block" and not self._sites(part.span):
                    raise _Unsafe
                self._sequence(part.items, flag)
        elif condition is None or statement.span.first.previous.text not in {";", "{", "}"}:
            raise _Unsafe
        else:
            (self._branch if statement.kind == "if" else self._loop)(statement, condition, flag, by_warp)
            how = "skip the branch" if statement.kind == "if" else "leave the loop"
            self._do(
                self._translation.note, condition.first, "early-return", what="a barrier or warp function", how=how
            )

    def _branch(self, statement: Statement, condition: Span, outer: str, _: bool) -> None:
        taken, *otherwise = statement.parts
        if len(statement.clauses) > 1 or any(self._sites(statement.span) for statement in otherwise):
            raise _Unsafe
        flag, head = self._new_flag("inside"), Span(statement.span.first, condition.last.next)
        self._stale |= self._effects.changed(condition) if outer else set()
        value = [f"{outer} && ", *grouped(self._translation, condition)] if outer else [condition]
        new_line = f"\n{self._translation.edits.margin(head.first)}"
        if taken.kind == "block" and taken.span.first.line == head.last.line:
            self._do(
                self._editor.replace,
                Span(head.first, taken.span.first),
                f"const bool {flag} = ",
                *value,
                f";{new_line}{{",
            )
        else:
            self._do(self._editor.replace, head, f"const bool {flag} = ", *value, ";")
        self._sequence(taken.items, flag)
        for alternative in otherwise:
            self._stale |= self._effects.changed(alternative.span)
            word, test = alternative.span.first.previous, f"if ({outer}{' && ' * bool(outer)}!{flag})"
            editor = self._translation.by(rule("predicated-else"))
            if taken.kind == "block" and word.line == taken.span.last.line:
                self._do(editor.replace, Span(taken.span.last, word), f"}}{new_line}{test}")
            else:
                self._do(editor.replace, word, test)

    def _loop(self, statement: Statement, condition: Span, outer: str, by_warp: bool) -> None:
        """It goes round for as long as any thread of the group wants to."""
        first, flag = statement.span.first, self._new_flag("inside")
        start, _, step = statement.clauses if statement.kind == "for" else (None, None, None)
        if start and outer and self._effects.declares(start):
            self._declaration(start, outer)
        elif start and outer:
            self._do(self._editor.wrap, start, f"{outer} && (", ")")
        group = f"{self._graph.item_at(first)}.get_{'sub_' * by_warp}group()"
        self._add_line(first.previous, first, f"bool {flag} = {outer or 'true'};")
        self._conjoin(f"sycl::any_of_group({group}, {flag} = {flag} && ", condition, ")")
        if step:
            self._do(self._editor.wrap, step, f"{flag} && (", ")")
        self._stale |= self._effects.changed(statement.span)
        self._sequence(statement.parts[0].items, flag)

    def _simple(self, statement: Statement, sites: list[Token], flag: str) -> None:
        span = statement.span
        if store := self._stores.get(span.first):
            self._store(span, store, flag)
        elif not flag:
            if any(self._missed.get(site, span.first).text == "return" for site in sites):
                raise _Unsafe
        elif _JUMPS.intersection(span.words) or span.last.text != ";":
            raise _Unsafe
        elif sites[1:] or not self._only_waits(sites[0]):
            for site in sites:
                self._mute(site, flag)
            if self._effects.is_declaration(statement):
                self._declaration(span, flag)
            else:
                self._assignment(span, flag)

    def _only_waits(self, site: Token) -> bool:
        bodies = [[token.text for token in macro.body] for macro in self._translation.macros_by_name.get(site.text, ())]
        return site.text in _WAITS or (
            bool(bodies) and all(body[:1] == ["__syncthreads"] and len(body) <= 4 for body in bodies)
        )

    def _mute(self, site: Token, flag: str) -> None:
        if joint := _VOTES.get(site.text.removesuffix("_sync")):
            self._do(self._editor.wrap, arguments(site.next)[-1], joint.format(flag), "))")
            self._guarded.update(arguments(site.next)[-1])
        elif not site.text.startswith("__shfl") and not self._effects.only_shuffles(site):
            raise _Unsafe
        else:
            for operand in arguments(syntax.call_opening(site)):
                if not self._sites(operand) and not self._is_harmless(operand):
                    self._stale |= self._effects.changed(operand)
                    self._conjoin(f"{flag} ? ", operand, " : 0")
                    self._guarded.update(operand)

    def _assignment(self, span: Span, flag: str) -> None:
        """All threads compute the value, and only those that are not idle keep it."""
        operator = next(
            (token for token in span if token.text in syntax.ASSIGNMENTS and token.parent is span.first.parent), None
        )
        if operator is None:
            raise _Unsafe
        target, value = Span(span.first, operator.previous), Span(operator.next, span.last.previous)
        if self._sites(target) or not self._is_harmless(value):
            raise _Unsafe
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
        if span.last.next.text == "else":
            raise _Unsafe

    def _store(self, span: Span, store: Store, flag: str) -> None:
        code, item = self._translation.helpers.code, self._graph.item_at(span.first)
        value: list[Part] = [store.value]
        if store.operator.text != "=":
            if self._effects.changed(store.target):
                raise _Unsafe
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
