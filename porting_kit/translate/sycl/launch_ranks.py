"""In how many dimensions each kernel is launched. What cannot be followed is taken to have three."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from porting_kit.source import syntax
from porting_kit.source.parse import Function
from porting_kit.source.tokens import END, Span, Token, arguments
from porting_kit.translate.accesses import is_only_read
from porting_kit.translate.translation import Translation

AXES = {"x": 1, "y": 2, "z": 3}
_LAUNCHING_CALLS = ("cudaLaunchKernel", "cudaLaunchCooperativeKernel")
_TRIPLE = re.compile(r"\b(dim3|uint3)\b")
_DEPENDENT = re.compile(r"dependent type|type-parameter|\bauto\b")
_ARITHMETIC = frozenset({"+", "-", "*", "/", ">>", "<<"})


@dataclass(frozen=True)
class Ranks:
    grid: int
    block: int


class LaunchRanks:
    def __init__(self, translation: Translation) -> None:
        self._translation, self._meanings = translation, translation.parsed.meanings
        self._kernel_names = {function.at for function in translation.parsed.functions if function.is_kernel}
        self._of_variables: dict[Token, int] = {}
        self._open_macros: set[str] = set()
        self._launches = {callee: Ranks(self._of(grid), self._of(block)) for callee, grid, block in self._found()}
        self._indirect = [callee for callee in self._launches if self._declaration(callee) not in self._kernel_names]
        self._is_pasted = any("##" in {callee.previous.text, callee.next.text} for callee in self._indirect)

    def of_kernel(self, kernel: Function) -> Ranks:
        """One that is named other than in a launch may be the kernel of any launch through a pointer or a macro."""
        uses = [token for token in self._translation.spelled(kernel.name) if token not in self._kernel_names]
        callees = [use for use in uses if use in self._launches]
        if len(callees) < len(uses) and "cudaKernelNodeParams" in self._translation.words:
            return Ranks(3, 3)  # a graph's node may name it
        if len(callees) < len(uses) or self._is_pasted:
            callees += self._indirect
        if not callees:
            return Ranks(3, 3) if uses or not self._translation.parsed.has_main else Ranks(1, 1)
        found = [self._launches[callee] for callee in callees]
        return Ranks(max(ranks.grid for ranks in found), max(ranks.block for ranks in found))

    @cached_property
    def spells_rows(self) -> bool:
        """Whether anything in the text suggests a block of more than one row."""
        for token in self._translation.names:
            opening = token.next if token.next.text in "({" else token.next.next
            opening = opening.next if opening.text == "=" else opening
            if token.text == "dim3" and any(span.words != ["1"] for span in arguments(opening)[1:]):
                return True
            owner = token.previous.previous
            if token.text in {"y", "z"} and token.previous.text == "." and owner.text not in {"blockIdx", "gridDim"}:
                meaning = self._meanings.get(owner)
                if owner.text in {"threadIdx", "blockDim"} or (meaning and "dim3" in (meaning.type or "")):
                    return True
        in_braces = any(block.first.text == "{" for _, _, block in self._found())
        return in_braces or bool(self._translation.words & {"thread_rank", "thread_index"})

    def _found(self) -> Iterator[tuple[Token, Span, Span]]:
        """Each launch's kernel, grid and block. One span stands for both where a macro hides the comma."""
        for launch in filter(None, map(syntax.launch_at, self._translation.parsed.tokens)):
            whole = Span(launch.opening.next, launch.closing.previous)
            grid, block, *_ = launch.configuration if launch.configuration[1:] else (whole, whole)
            yield launch.callee or launch.opening, grid, whole if self._hides_comma(grid) else block
        for name in (token for call in _LAUNCHING_CALLS for token in self._translation.spelled(call)):
            given = arguments(syntax.call_opening(name))
            yield name, *(given[1:3] if given[2:] else [Span(name, name)] * 2)  # type: ignore[misc]

    def _hides_comma(self, span: Span) -> bool:
        """Whether a macro or a pack may make several arguments of it."""
        for token in (pending := [token for token in span if token.parent is span.first.parent]):
            if token.text in {",", "...", "__VA_ARGS__"}:
                return True
            bodies = (macro.body for macro in self._translation.macros_by_name.get(token.text, ()))
            pending += (own for body in bodies for own in body if not own.parent and own not in pending)
        return False

    def _declaration(self, name: Token) -> Token:
        return self._meanings[name].declaration if name in self._meanings and not name.directive else END

    def _of(self, span: Span) -> int:
        first, last = span.first, span.last
        if first.text == "(" and first.partner is last:
            return self._of(Span(first.next, last.previous))
        opening = first.next if first.text == "dim3" else first
        if opening.partner is last and last.text in ")}":
            return self._of_constructor(opening)
        if first is last and first in self._meanings and self._meanings[first].type in {"dim3", "const dim3"}:
            return 3 if first.directive else self._of_variable(first)
        is_sum = any(token.text in _ARITHMETIC and token.parent is first.parent for token in span)
        is_sum &= not {"?", ","}.intersection(token.text for token in span if token.parent is first.parent)
        return max((self._of_token(token, is_sum) for token in span), default=3)

    def _of_constructor(self, opening: Token) -> int:
        given = arguments(opening)
        if any(map(self._hides_comma, given)):
            return 3
        if len(given) == 1:
            return self._of(given[0])
        return max((index for index, span in enumerate(given, 1) if span.words != ["1"]), default=1)

    def _of_token(self, token: Token, is_sum: bool) -> int:
        """1 if it cannot make its expression anything but a number."""
        if token.text == "{" or token.text in _LAUNCHING_CALLS:
            return 3
        if token.kind != "name" or token.next.text in {*syntax.MEMBER_ACCESS, "::"}:
            return 1
        if (macros := self._translation.macros_by_name.get(token.text)) and token.text not in self._open_macros:
            self._open_macros.add(token.text)
            bodies = [[own for own in macro.body if own.text not in macro.parameters] for macro in macros]
            rank = max((self._of_token(own, is_sum) for body in bodies for own in body), default=1)
            self._open_macros.remove(token.text)
            return rank
        if self._translation.words.isdisjoint({"dim3", "uint3", "make_uint3"}):
            return 1
        known = self._meanings[token].type if token in self._meanings else None
        if token.text == "dim3" or _TRIPLE.search(known or "") or self._makes_triples:
            return 3
        return 1 if is_sum or token.text == "sizeof" or (known and not _DEPENDENT.search(known)) else 3

    @cached_property
    def _makes_triples(self) -> bool:
        """By an operator, a conversion or a base class, none of which shows in a name's type."""
        uses = self._translation.spelled("dim3") + self._translation.spelled("uint3")
        return any({"operator", "public", ":"} & {use.previous.text, use.next.text} for use in uses)

    def _of_variable(self, use: Token) -> int:
        translation, name = self._translation, self._declaration(use)
        function = translation.function_at(name)
        is_local = function is not None and function is translation.function_at(use)
        if not name or (name.parent and (name.parent.text == "(" or not is_local)):
            return 3  # a parameter or a member
        if name not in self._of_variables:
            self._of_variables[name] = 3  # for one that is assigned to itself
            uses = translation.spelled_for(function, name.text) if function else translation.spelled(name.text)
            own = (token for token in uses if not function or self._declaration(token) in {name, END})
            self._of_variables[name] = max(map(self._after_use, own), default=3)
        return self._of_variables[name]

    def _after_use(self, use: Token) -> int:
        """The rank that this use may give its variable."""
        after = use.next
        if use.previous.text in syntax.MEMBER_ACCESS or self._is_in_launch(use):
            return 1
        if after.text in {"(", "{"}:
            return self._of_constructor(after)
        if after.text == "=":
            return self._of(syntax.value_after(after))
        if after.text != "." or use.previous.text == "&":
            return 1 if is_only_read(self._translation, Span(use, use)) else 3
        member = after.next
        stays_one = member.next.text == "=" and syntax.value_after(member.next).words == ["1"]
        return 1 if stays_one or is_only_read(self._translation, Span(use, member)) else AXES.get(member.text, 3)

    def _is_in_launch(self, use: Token) -> bool:
        if use.previous.text not in {"<<<", ","} or use.next.text not in {",", ">>>"}:
            return False
        return "<<<" in (token.text for token in Span(syntax.statement_start(use), use) if token.parent is use.parent)
