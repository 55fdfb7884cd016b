"""Which expressions are a thread's lane, and which values only the first lane of a warp reads."""

import itertools
import re
from dataclasses import dataclass

from porting_kit.source import statements, syntax
from porting_kit.source.parse import Function
from porting_kit.source.statements import Statement
from porting_kit.source.tokens import Span, Token, arguments
from porting_kit.translate.accesses import is_only_read, keeps_its_value
from porting_kit.translate.sycl.call_graph import CallGraph
from porting_kit.translate.sycl.control import is_in_lambda
from porting_kit.translate.sycl.dimensions import Shape
from porting_kit.translate.translation import Translation

_LANE = re.compile(r"threadIdx \. x (% 32|% warpSize|& 31|& 0x1[fF]|& \( warpSize - 1 \))")
_WIDE_ENOUGH = re.compile(r"(const )?(unsigned )?(int|long|long long)")
_DEEPEST = 8


@dataclass(frozen=True)
class Lanes:
    translation: Translation
    graph: CallGraph
    shape: Shape

    def is_lane(self, span: Span) -> bool:
        """Whether this operand of a comparison, which binds tighter than `&`, is the lane's number."""
        if any(token.text == "&" and token.parent is span.first.parent for token in span):
            return False
        return not self.shape.has_rows and bool(_LANE.fullmatch(self._written_out(span)))

    def only_first_reads(self, function: Function, variable: Token, given: Statement, depth: int = 0) -> bool:
        """Whether no other lane uses the value that `variable` is `given` in that statement."""
        meaning, everything = (
            self.translation.parsed.meanings.get(variable),
            list(statements.read(function.body).walk()),
        )
        if not meaning or self.translation.function_at(meaning.declaration) is not function or depth > _DEEPEST:
            return False
        uses = self.translation.spelled_for(function, variable.text)
        if not _WIDE_ENOUGH.fullmatch(meaning.type or "") or any(self._escapes(function, use) for use in uses):
            return False
        head = Span(syntax.statement_start(meaning.declaration), meaning.declaration)
        if {"static", "__shared__"}.intersection(head.words):
            return False
        repeated = (own.span for own in everything if own.kind in {"for", "while", "do"} and own.span != given.span)
        if "goto" in everything[0].span.words or any(
            meaning.declaration.start < loop.first.start < variable.start < loop.last.start for loop in repeated
        ):
            return False
        by_first = {token for own in everything if self._is_for_first(own) for token in own.parts[0].span}
        end = function.body.partner or function.body
        for use in (use for use in uses if use.start > given.span.last.start):
            if use.start > end.start:
                break
            if use.next.text == "=" and use.previous.text in {";", "{", "}", ")"}:
                is_certain = use.parent is given.span.first.parent and use.previous.text != ")"
                end = syntax.value_after(use.next).last if is_certain else end
            elif use.previous.text == "return" and use.next.text == ";":
                if not self._only_first_takes_result(function, depth):
                    return False
            elif use not in by_first and not _is_broadcast(use):
                return False
        return True

    def _escapes(self, function: Function, use: Token) -> bool:
        """Whether the variable may be read later where its name does not show."""
        if use.directive or is_in_lambda(use, function) or use.previous.text == "&":
            return True
        is_given_a_value = use.next.text in syntax.ASSIGNMENTS or use.start < function.body.start
        return not is_given_a_value and not is_only_read(self.translation, Span(use, use))

    def _only_first_takes_result(self, function: Function, depth: int) -> bool:
        node = self.graph.of_function[function]
        return node.passable and all(
            self._is_taken_by_first(call, depth + 1) for call, callee in self.graph.calls if callee is node
        )

    def _is_taken_by_first(self, call: Token, depth: int) -> bool:
        caller, closing = self.translation.function_at(call), syntax.call_opening(call).partner
        if caller is None or call.directive or not closing or closing.next.text != ";" or depth > _DEEPEST:
            return False
        if call.previous.text == "return":
            return not is_in_lambda(call, caller) and self._only_first_takes_result(caller, depth)
        target = call.previous.previous
        if call.previous.text != "=" or target.previous.text in {*syntax.MEMBER_ACCESS, "*", "="}:
            return False
        ending = (own for own in statements.read(caller.body).walk() if own.span.last is closing.next)
        return any(own.kind == "simple" and self.only_first_reads(caller, target, own, depth) for own in ending)

    def _is_for_first(self, branch: Statement) -> bool:
        condition = branch.clauses[-1] if branch.kind == "if" else None
        if not condition or self.shape.has_rows:
            return False
        top = [token for token in condition if token.parent is branch.opening]
        if {"||", "?", ",", "or", "="}.intersection(token.text for token in top):
            return False
        edges = [condition.first.previous, *(token for token in top if token.text == "&&"), condition.last.next]
        terms = (Span(left.next, right.previous) for left, right in itertools.pairwise(edges))
        tested = (Span(term.first, term.last.previous.previous) for term in terms if term.words[-2:] == ["==", "0"])
        return any(self.is_lane(span) or self._written_out(span) == "threadIdx . x" for span in tested)

    def _written_out(self, span: Span, depth: int = 0) -> str:
        """With the values of variables that keep them. Each of those is an operand that needs no parentheses here."""
        if span.first.text == "(" and span.first.partner is span.last:
            return self._written_out(Span(span.first.next, span.last.previous), depth)
        meaning = self.translation.parsed.meanings.get(span.first)
        name = meaning.declaration if meaning and meaning.origin == "user" else None
        if name and name.next.text == "=" and name.parent and name.parent.text == "{" and depth < _DEEPEST:
            is_number = meaning and _WIDE_ENOUGH.fullmatch(meaning.type or "")
            if is_number and keeps_its_value(self.translation, name):
                value = self._written_out(syntax.value_after(name.next), depth + 1)
                if span.first is span.last or value == "threadIdx . x":
                    return " ".join([value, *span.words[1:]])
        return " ".join(span.words)


def _is_broadcast(use: Token) -> bool:
    """Of the first lane's value, to the whole warp."""
    given = arguments(use.parent) if use.parent and use.parent.previous.text == "__shfl_sync" else []
    return len(given) == 3 and given[1] == Span(use, use) and given[2].words == ["0"]
