"""Which values may differ between the threads of a block. What is not known to be the same is taken to differ.

A variable is its declaration, as the compiler resolved it. Only in macros and inactive branches does it go by its name.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum

from porting_kit.source import syntax
from porting_kit.source.parse import Function
from porting_kit.source.tokens import END, Span, Token, arguments, skip
from porting_kit.translate import wmma
from porting_kit.translate.sycl.call_graph import BARRIERS, CallGraph, Node
from porting_kit.translate.sycl.control import Control
from porting_kit.translate.translation import Translation


class Differs(IntEnum):
    NOWHERE = 0
    BY_WARP = 1
    BY_LANE = 2


_PER_THREAD = re.compile(
    r"threadIdx|thread_rank|thread_index|meta_group_rank|coalesced_threads|clock(64)?|this|asm|atomic[A-Z]\w*|curand\w*"
)
_OF_WARP = re.compile(r"__(ballot|any|all|activemask|reduce_\w+?)(_sync)?")
_WRITABLE_REFERENCE = re.compile(r"(^|[(,] ?)(?!const )[^(),]*&")
_BY_PRECEDENCE = ["?:", "||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"]
_PRECEDENCE = {operator: rank for rank, group in enumerate(_BY_PRECEDENCE) for operator in group.split()}
_PRECEDENCE |= {"?": 0, ":": 0, ",": -1}
_DEEPEST_MACRO = 8

Variable = Token | tuple[Function, str]


class Uniformity:
    """A fixed point over all device functions. A parameter differs if any call's argument does."""

    def __init__(self, translation: Translation, graph: CallGraph) -> None:
        self._translation, self._graph, self._meanings = translation, graph, translation.parsed.meanings
        functions = [function for function in graph.of_function if function.on_device and function.body.partner]
        self.controls = {function: Control(function) for function in functions}
        self._shared = {declaration.name for declaration in graph.declared}
        self._levels: dict[Variable | Function, Differs] = defaultdict(lambda: Differs.NOWHERE)
        self._by_text: dict[tuple[Function, str], Differs] = defaultdict(lambda: Differs.NOWHERE)
        self._values: dict[Variable, list[Span | None]] = defaultdict(list)
        self._asks = _that_ask_for_the_thread(translation, graph)
        flows = [flow for function in functions for flow in self._flows(function)]
        while any([flow() for flow in flows]):  # noqa: C419
            pass

    def of(self, span: Span, function: Function, depth: int = 0) -> Differs:
        top = list(_top(span))
        if not (operator := _loosest(top)):
            return max((self._of_token(token, function, depth) for token in top), default=Differs.NOWHERE)
        left, right = Span(span.first, operator.previous), Span(operator.next, span.last)
        if self._drops_the_lane(operator, right) and self._counts_lanes(left, function):
            return Differs.BY_WARP
        return max(self.of(left, function, depth), self.of(right, function, depth))

    def of_parameter(self, name: Token) -> Differs:
        return self._levels[name]

    def _of_all(self, spans: Iterable[Span], function: Function, depth: int = 0) -> Differs:
        return max((self.of(span, function, depth) for span in spans), default=Differs.NOWHERE)

    def _of_token(self, token: Token, function: Function, depth: int) -> Differs:
        if token.partner:
            callee = syntax.name_before(token) if token.text == "(" else END
            is_counted = callee.text in BARRIERS | {"sizeof"} or self._of_call(callee, function, depth) is not None
            return Differs.NOWHERE if is_counted else self._of_all(arguments(token), function, depth)
        if token.kind != "name":
            return Differs.NOWHERE
        if (of_call := self._of_call(token, function, depth)) is not None:
            return of_call
        if _PER_THREAD.fullmatch(token.text) or self._is_own_field(token, function):
            return Differs.BY_LANE
        if macros := self._translation.macros_by_name.get(token.text):
            bodies = (Span(macro.body[0], macro.body[-1]) for macro in macros if macro.body)
            return self._of_all(bodies, function, depth + 1) if depth < _DEEPEST_MACRO else Differs.BY_LANE
        if token.previous.text in syntax.MEMBER_ACCESS:
            return Differs.NOWHERE
        if isinstance(variable := self._variable(token, function), Token):
            return max(self._levels[variable], self._levels[function, token.text])
        return self._by_text[variable]

    def _of_call(self, name: Token, function: Function, depth: int) -> Differs | None:
        """None if it is no more than its arguments."""
        if name.kind != "name" or not (opening := syntax.call_opening(name)):
            return None
        if _OF_WARP.fullmatch(name.text):
            return Differs.BY_WARP
        if name in self._graph.collective_at and name.text not in BARRIERS:
            source = arguments(opening)[2:] if name.text == "__shfl_sync" else []
            is_broadcast = len(source) == 1 and self.of(source[0], function, depth) < Differs.BY_LANE
            return Differs.BY_WARP if is_broadcast else Differs.BY_LANE
        if not (callees := self._callees(name)):
            return None
        # Each is a bound: one knows this call's arguments, and the other what the body does with them.
        asks = any(self._graph.of_function[callee] in self._asks or callee.member for callee in callees)
        from_outside = Differs.BY_LANE if asks else self._of_all(arguments(opening), function, depth)
        return min(from_outside, max(self._levels[callee] for callee in callees))

    def _callees(self, name: Token) -> list[Function]:
        namesakes = [own for own in self._translation.parsed.functions_named.get(name.text, ()) if own in self.controls]
        meaning = self._meanings.get(name)
        if meaning and meaning.origin != "user":
            return []
        return [own for own in namesakes if meaning and meaning.declaration is own.at] or namesakes

    def _is_own_field(self, token: Token, function: Function) -> bool:
        meaning = self._meanings.get(token)
        if not function.member or not meaning or token.previous.text in {*syntax.MEMBER_ACCESS, "::"}:
            return False
        declared = meaning.declaration
        is_outside = bool(declared.parent) and self._translation.function_at(declared) is not function
        is_variable = declared.next.text in {";", ",", "=", "["} and token.text not in function.template
        return (
            is_outside and is_variable and syntax.statement_start(declared).text not in {"static", "using", "typedef"}
        )

    def _variable(self, name: Token, function: Function) -> Variable:
        meaning = self._meanings.get(name)
        return meaning.declaration if meaning and meaning.declaration and not name.directive else (function, name.text)

    def _drops_the_lane(self, operator: Token, right: Span) -> bool:
        number = self._number(right) if operator.text in {">>", "/", "<", ">="} else None
        return number is not None and (number >= 5 if operator.text == ">>" else number % 32 == 0)

    def _counts_lanes(self, span: Span, function: Function, depth: int = 0) -> bool:
        """Whether it is the lane's number plus a multiple of 32, as it is in a block of whole warps."""
        span = syntax.without_casts(span)
        if span.words == ["threadIdx", ".", "x"] or depth > _DEEPEST_MACRO:
            return depth <= _DEEPEST_MACRO
        if span.first.partner is span.last:
            return self._counts_lanes(Span(span.first.next, span.last.previous), function, depth + 1)
        if span.first is span.last:
            values = self._values.get(self._variable(span.first, function), [])
            return len(values) == 1 and values[0] is not None and self._counts_lanes(values[0], function, depth + 1)
        if not (plus := _loosest(list(_top(span)))) or plus.text != "+":
            return False
        left, right = Span(span.first, plus.previous), Span(plus.next, span.last)
        return any(
            self._counts_lanes(one, function, depth + 1) and "blockDim" in other.words and not self.of(other, function)
            for one, other in ((left, right), (right, left))
        )

    def _number(self, span: Span, depth: int = 0) -> int | None:
        words = [token for token in span if token.text not in {"(", ")"}]
        if len(words) != 1 or depth > _DEEPEST_MACRO:
            return None
        if (digits := words[0].text.lower().rstrip("ul")).isdecimal() or words[0].text == "warpSize":
            return int(digits) if digits.isdecimal() else 32
        for macro in self._translation.macros_by_name.get(words[0].text, ())[:1]:
            return self._number(Span(macro.body[0], macro.body[-1]), depth + 1) if macro.body else None
        meaning = self._meanings.get(words[0])
        if not meaning or meaning.declaration.next.text != "=" or not (meaning.type or "").startswith("const "):
            return None
        return self._number(syntax.value_after(meaning.declaration.next), depth + 1)

    def _flows(self, function: Function) -> Iterator[Callable[[], bool]]:
        """Each raises a level if need be, and says whether it did."""
        node, control = self._graph.of_function[function], self.controls[function]
        for parameter in function.parameters if not function.is_kernel and not node.passable else ():
            yield self._flow(parameter.name, function, [], Differs.BY_LANE)
        for token in control.body.span:
            if token.text == "return":
                conditions = [decision.condition for decision in control.all_of(token)]
                yield self._into(function, function, [syntax.value_after(token), *conditions])
            elif token.text in syntax.ASSIGNMENTS | {"++", "--"} or (token.text == ":" and _is_of_range(token)):
                yield from self._assignment(token, function)
            elif token.kind == "name":
                yield from self._of_name(token, function)

    def _assignment(self, operator: Token, function: Function) -> Iterator[Callable[[], bool]]:
        is_prefix = operator.text in {"++", "--"} and operator.next.kind == "name"
        root = operator.next if is_prefix else syntax.postfix_start(operator.previous)
        root = root.next if root.text == "(" else root
        meaning = self._meanings.get(root)
        is_declared = bool(meaning and meaning.declaration is root)
        is_pointer = bool(meaning and "*" in (meaning.type or "").rpartition(">")[2] and not meaning.type.endswith("]"))  # type: ignore[union-attr]
        through = root.next.text in {"[", "->"} or (root.previous.text == "*" and not is_declared)
        # All threads see one value at one place in memory, whoever stored it.
        if root.kind != "name" or (is_pointer and through) or (meaning and meaning.declaration in self._shared):
            return
        values = [] if operator.text in {"++", "--"} else [syntax.value_after(operator)]
        self._values[self._variable(root, function)].append(values[0] if operator.text == "=" else None)
        yield self._flow(root, function, values + ([] if is_prefix else [Span(root, operator.previous)]))
        if is_declared and root.previous.text == "&" and not (meaning and (meaning.type or "").startswith("const ")):
            yield self._flow(operator.next, function, [Span(root, root)])

    def _of_name(self, name: Token, function: Function) -> Iterator[Callable[[], bool]]:
        meaning, opening = self._meanings.get(name), syntax.call_opening(name)
        for callee in self._callees(name) if opening else ():
            for parameter, given in zip(callee.parameters, arguments(opening), strict=False):
                yield self._into(parameter.name, function, [given], callee)
        if name.previous.text in syntax.MEMBER_ACCESS or (meaning and meaning.declaration in self._shared):
            return
        is_declared = bool(meaning and meaning.declaration is name)
        if is_declared and name.next.text in {"(", "{"}:
            yield self._flow(name, function, arguments(name.next))
        elif is_declared and name.parent and name.parent.text == "(" and name.parent.previous.text == "]":
            yield self._flow(name, function, [], Differs.BY_LANE)  # a lambda's parameter
        elif not is_declared and self._escapes(name, function):
            yield self._flow(name, function, [], Differs.BY_LANE)
        elif name.parent and name.previous.text in {"(", ","} and name.next.text in {")", ","}:
            callee_name = syntax.name_before(name.parent)
            if self._may_assign(callee_name) and not wmma.only_reads(self._translation, callee_name, name):
                yield self._flow(name, function, [Span(callee_name, name.parent.partner or name)], Differs.BY_LANE)

    def _escapes(self, name: Token, function: Function) -> bool:
        """Whether a pointer is made to a variable of the thread's own."""
        meaning = self._meanings.get(name)
        if not meaning or not meaning.type or self._translation.function_at(meaning.declaration) is not function:
            return False
        if meaning.type.startswith("const ") or name.next.text == "->" or "sizeof" in name.previous.previous.text:
            return False
        before = name.previous.previous
        is_addressed = name.previous.text == "&" and before.kind == "punctuation" and before.text != "]"
        is_addressed &= before.text != ")" or before.previous.text == "*"
        if meaning.type.endswith("]"):
            return is_addressed or name.next.text != "["
        return is_addressed and name.next.text != "["

    def _may_assign(self, callee: Token) -> bool:
        if macros := self._translation.macros_by_name.get(callee.text):
            return any(token.text in syntax.ASSIGNMENTS | {"++", "--"} for macro in macros for token in macro.body)
        if (meaning := self._meanings.get(callee)) and meaning.type and "(" in meaning.type:
            return bool(_WRITABLE_REFERENCE.search(meaning.type[meaning.type.index("(") :]))
        namesakes = self._translation.parsed.functions_named.get(callee.text, ())
        types = (parameter.type for own in namesakes for parameter in own.parameters)
        is_unknown = not namesakes and (callee.previous.text in syntax.MEMBER_ACCESS or callee.text == "swap")
        return is_unknown or any(map(_WRITABLE_REFERENCE.search, types))

    def _flow(
        self, target: Token, function: Function, values: list[Span], least: Differs = Differs.NOWHERE
    ) -> Callable[[], bool]:
        """A variable also differs if only some of the threads that have it assign to it."""
        variable, control = self._variable(target, function), self.controls[function]
        at_declaration = Counter(control.around(variable) if isinstance(variable, Token) else ())
        conditions = [decision.condition for decision in Counter(control.around(target)) - at_declaration]
        return self._into(variable, function, values + conditions, function, least, target.text)

    def _into(
        self,
        key: Variable | Function,
        function: Function,
        values: list[Span],
        owner: Function | None = None,
        least: Differs = Differs.NOWHERE,
        text: str = "",
    ) -> Callable[[], bool]:
        def flow() -> bool:
            if self._levels[key] == Differs.BY_LANE:
                return False
            level = max(least, self._of_all(values, function))
            if level <= self._levels[key]:
                return False
            self._levels[key] = level
            if owner:
                name = owner, text or (key.text if isinstance(key, Token) else "")
                self._by_text[name] = max(self._by_text[name], level)
            return True

        return flow


def _that_ask_for_the_thread(translation: Translation, graph: CallGraph) -> set[Node]:
    asking = (token for token in translation.names if _PER_THREAD.fullmatch(token.text) or token in graph.collective_at)
    return graph.with_callers(set(filter(None, map(graph.node_at, asking))))


def _top(span: Span) -> Iterator[Token]:
    token = span.first
    while token and token.start <= span.last.start:
        yield token
        token = skip(token)


def _loosest(top: list[Token]) -> Token | None:
    """The binary operator that binds last."""
    binary = (token for token in top[1:-1] if token.previous.kind != "punctuation" or token.previous.partner)
    operators = [token for token in binary if token.text in _PRECEDENCE]
    return min(reversed(operators), key=lambda token: _PRECEDENCE[token.text], default=None)


def _is_of_range(colon: Token) -> bool:
    opening = colon.parent or END
    return opening.previous.text == "for" and ";" not in Span(opening, opening.partner or opening).words
