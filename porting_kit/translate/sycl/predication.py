"""Makes every work-item reach each barrier and warp function, as SYCL demands.

A thread that would return early, leave a loop or skip a branch gets a flag instead. It is then idle: it walks through
the same control flow as the others, and does none of the work. A function is repaired whole or not at all.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from porting_kit.source import syntax
from porting_kit.source.statements import Statement
from porting_kit.source.tokens import Span, Token
from porting_kit.translate.rows import grouped
from porting_kit.translate.rules import rule
from porting_kit.translate.sycl.control import condition_of
from porting_kit.translate.sycl.guards import Guards, Unsafe, comma_after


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


class Plan(Guards):
    """Adds the flags, and takes them through branches, loops and jumps."""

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
            is_specialization = Span(syntax.statement_start(function.at), function.at).words[1:3] == ["<", ">"]
            default = " = true" * (function is (*ahead, self.function)[0] and not is_specialization)
            self._do(
                self._editor.insert_before,
                opening.partner,
                f"{comma_after(node, function.parameters)}bool {flag}{default}",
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

    def _leave_at_once(self, flag: str, rest: Sequence[Statement]) -> None:
        if rest and "void" not in Span(self.function.start, self.function.at).words[-2:]:
            raise Unsafe
        if rest:
            self._do(self._editor.insert_after, self.function.body, f" if (!{flag}) return;")

    def _to_the_last_site(self, items: Sequence[Statement], flag: str, rest: Sequence[Statement]) -> None:
        """After it, idle threads may leave."""
        if not items:  # as the instance that ends a template's recursion has none
            return self._leave_at_once(flag, rest)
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
        # Qualifiers such as __launch_bounds__ may stand between the type and the name.
        named = [word for word in head[:-1] if not word.startswith("__")]
        is_void = self.function.is_kernel or named[-1:] == ["void"]
        self._add_line(last.span.last, last.span.first, f"if (!{flag}) return{' {}' * (not is_void)};")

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

    def _with_sites(self, statement: Statement, sites: list[Token], scope: _Scope) -> None:
        by_warp = all(map(self._flow.is_by_warp, sites))
        if statement.kind == "simple":
            self._simple(statement, sites, scope.flag)
        elif statement.kind == "block":
            self._sequence(statement.parts, scope)
        elif statement.kind in {"if", "for", "while"}:
            # A loop's own counter starts afresh, whatever became of an earlier one of its name.
            start = statement.clauses[0] if statement.kind == "for" and len(statement.clauses) == 3 else None
            hidden = self._stale & {name.text for name in start or () if self._effects.declares(Span(name, name))}
            self._stale -= hidden
            self._control(statement, scope, by_warp)
            self._stale |= hidden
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
        if (condition := condition_of(statement)) is None or self._effects.declares(condition):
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
