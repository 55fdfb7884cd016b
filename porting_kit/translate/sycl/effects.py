"""What a stretch of device code may read, change or jump to. Where in doubt, the answer is the worse one."""

import re
from collections.abc import Callable, Iterable

from porting_kit.source import syntax
from porting_kit.source.parse import Function
from porting_kit.source.statements import Statement
from porting_kit.source.tokens import END, Span, Token, skip
from porting_kit.translate import tables
from porting_kit.translate.sycl.call_graph import INDEX_QUERIES, CallGraph, Node
from porting_kit.translate.translation import Translation

_CHANGES = syntax.ASSIGNMENTS | {"++", "--"}
_NO_VARIABLE = frozenset({"typedef", "using", "static_assert", "constexpr", "__shared__", "enum", "struct"})
_NUMBER_TYPE = re.compile(r"((const|volatile|unsigned|signed|long|short|int|char|bool|float|double) ?)+")
_PURE_CALL = re.compile(r"sizeof|min|max|abs|make_\w+|__(shfl|ballot|any|all|popc|ffs|clz|syncthreads_|u?mul24)\w*")
_DEEPEST_MACRO = 8


class Effects:
    def __init__(self, translation: Translation, graph: CallGraph) -> None:
        self._translation, self._graph, self._meanings = translation, graph, translation.parsed.meanings
        self._takes_any_values: dict[Node, bool] = {}

    def has_branches(self, function: Function) -> bool:
        """Of the preprocessor, whose statements do not nest as they seem to."""
        words = (token for text in ("if", "ifdef", "ifndef") for token in self._translation.spelled_for(None, text))
        return any(
            word.previous is word.directive and self._translation.function_at(word) is function for word in words
        )

    def declares(self, span: Span) -> bool:
        return any((meaning := self._meanings.get(token)) and meaning.declaration is token for token in _top(span))

    def is_declaration(self, statement: Statement) -> bool:
        return statement.kind == "simple" and (self.is_constant(statement.span) or self.declares(statement.span))

    def is_constant(self, declaration: Span) -> bool:
        return any(token.text in _NO_VARIABLE for token in _top(declaration))

    def is_plain_declarator(self, item: Span) -> bool:
        """With no arguments for a constructor."""
        return not any(token.text in {"(", "{"} for token in _top(item))

    def zero_for(self, name: Token, item: Span) -> str | None:
        """A value for an idle thread's copy of the variable `name`."""
        meaning = self._meanings.get(name)
        if meaning is None or not meaning.type or name.previous.text in {"&", "&&"} or name.next.next.text == "{":
            return None
        if _NUMBER_TYPE.fullmatch(meaning.type) or meaning.type.endswith("*"):
            return "0"
        return None if "auto" in item.words else f"decltype({name.text}){{}}"

    def zero_like(self, parameter_type: str, argument: Span) -> str:
        """An idle thread's argument, or "" if the parameter must refer to something."""
        if parameter_type.endswith("&") and not parameter_type.startswith("const "):
            return ""
        if _NUMBER_TYPE.fullmatch(parameter_type.removesuffix(" &")) or "*" in parameter_type:
            return "0"
        return f"std::decay_t<decltype({self._translation.text_of(argument)})>{{}}" if self._is_plain(argument) else ""

    def _is_plain(self, span: Span) -> bool:
        """No rule edits it, so it can be copied before they have run."""
        return tables.cuda_names().isdisjoint(span.words) and not {*INDEX_QUERIES, *self._graph.named}.intersection(
            span.words
        )

    def changed(self, span: Span) -> set[str]:
        """The variables that it may assign. One that is passed to a function of the user's may be a reference."""
        found = set()
        for token in span:
            after = token.next
            while after.text == ".":
                after = after.next.next
            callee = self._meanings.get(syntax.name_before(token.parent)) if token.parent else None
            passed = token.previous.text in {"(", ","} and token.next.text in {")", ","}
            by_reference = passed and callee and callee.origin != "cuda" and "&" in (callee.type or "&")
            by_macro = token.parent and token.parent.previous.text in self._translation.macros_by_name
            if after.text in _CHANGES or token.previous.text in {"++", "--", "&"} or by_reference or by_macro:
                found |= {token.text} if token.kind == "name" and token.previous.text != "." else set()
            for macro in self._translation.macros_by_name.get(token.text, ()):
                found |= {token.previous.text for token in macro.body if token.text in _CHANGES}
        return found

    def jumps_out(self, *statements: Statement, in_loop: bool = False) -> bool:
        for statement in statements:
            if statement.kind == "simple":
                jumps = {"return", "goto"} if in_loop else {"return", "goto", "break", "continue"}
                macros = (
                    macro for word in statement.span.words for macro in self._translation.macros_by_name.get(word, ())
                )
                if jumps.intersection(statement.span.words) or any(
                    token.text in jumps for macro in macros for token in macro.body
                ):
                    return True
            elif self.jumps_out(*statement.parts, in_loop=in_loop or statement.kind not in {"if", "block"}):
                return True
        return False

    def is_harmless(self, span: Iterable[Token], may_be_zero: Callable[[Span], bool], depth: int = 0) -> bool:
        """Whether any thread may evaluate it: it touches no memory, changes nothing and divides by no zero."""
        for token in span:
            unary = token.previous.kind == "punctuation" and token.previous.text not in {")", "]"}
            addressed = token.text == "[" and token.previous.previous.text == "&" and skip(token).text != "["
            if token.text in _CHANGES | {"->", "["} and not addressed:
                return False
            if token.text == "*" and (unary or self._is_cast(token.previous)) and token.next.text not in {")", ">"}:
                return False
            if token.text in {"/", "%"} and may_be_zero(Span(token.next, token.next.partner or token.next)):
                return False
            if macros := self._translation.macros_by_name.get(token.text):
                bodies = (Span(macro.body[0], macro.body[-1]) for macro in macros if macro.body)
                if depth > _DEEPEST_MACRO or not all(self.is_harmless(body, may_be_zero, depth + 1) for body in bodies):
                    return False
            elif token.kind == "name" and syntax.call_opening(token) and not self._is_pure_call(token):
                return False
        return True

    def is_harmless_header(self, statement: Statement, harmless: Callable[[Span], bool]) -> bool:
        """A `for` may also set and step a counter of its own."""
        clauses = statement.clauses
        own = {token.text for token in clauses[0] or () if len(clauses) == 3 and self.declares(Span(token, token))}
        for clause in filter(None, clauses):
            changes = [token for token in clause if token.text in _CHANGES]
            if any(not own & {token.previous.text, token.next.text} for token in changes):
                return False
            edges = zip([clause.first.previous, *changes], [*changes, clause.last.next], strict=True)
            if not all(harmless(Span(left.next, right.previous)) for left, right in edges):
                return False
        return True

    def only_shuffles(self, call: Token) -> bool:
        """A function of the user's that works on values alone, such as a warp's sum."""
        node = self._graph.callee_at.get(call)
        if node is None or node.needs != {"item"} or not all(name.startswith("__shfl") for name in node.collectives):
            return False
        if node not in self._takes_any_values:
            self._takes_any_values[node] = False  # for a recursive call
            self._takes_any_values[node] = all(map(self._is_safe_on_any_values, node.functions))
        return self._takes_any_values[node]

    def _is_safe_on_any_values(self, function: Function) -> bool:
        """It uses no memory, divides by constants, and has only loops that count by themselves."""
        if any(set("*&[") & set(parameter.type) for parameter in function.parameters):
            return False
        body = list(Span(function.body, function.body.partner or END)) if function.body else []
        for keyword in (token for token in body if token.text in {"for", "while", "do", "goto"}):
            header = Span(keyword.next, keyword.next.partner or END)
            names = [token for token in header if self._is_variable_of(function, token)]
            if keyword.text != "for" or any(self._meanings[name].declaration not in header for name in names):
                return False
        others = (token for token in body if token.text not in {*_CHANGES, *syntax.CONTROL, "return"})
        return self.is_harmless(others, lambda divisor: any(self._is_variable_of(function, own) for own in divisor))

    def _is_variable_of(self, function: Function, name: Token) -> bool:
        meaning = self._meanings.get(name)
        is_own = bool(meaning and self._translation.function_at(meaning.declaration) is function)
        return is_own and name.text not in function.template

    def _is_cast(self, closing: Token) -> bool:
        return (
            closing.text == ")"
            and _NUMBER_TYPE.fullmatch(closing.previous.text) is not None
            and ((closing.partner or END).previous.text != "sizeof")
        )

    def _is_pure_call(self, name: Token) -> bool:
        text, meaning = name.text, self._meanings.get(name)
        if text in tables.math_functions() or text.removesuffix("f") in tables.math_functions():
            return True
        of_groups = meaning is not None and meaning.origin == "cuda" and text not in tables.cuda_names()
        is_cast = text.endswith("_cast") or _NUMBER_TYPE.fullmatch(text) is not None
        return of_groups or is_cast or _PURE_CALL.fullmatch(text) is not None or self.only_shuffles(name)


def _top(span: Span) -> list[Token]:
    return [token for token in span if token.parent is span.first.parent]
