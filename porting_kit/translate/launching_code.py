"""Which kernels and device functions need the list of child launches. Those of one name are taken together."""

from functools import cached_property

from porting_kit.source import syntax
from porting_kit.source.parse import Function
from porting_kit.source.tokens import Span, Token
from porting_kit.translate.translation import Translation

ERROR_READERS = frozenset({"cudaGetLastError", "cudaPeekAtLastError"})
_TRANSFERS = frozenset({"cudaMemcpyAsync", "cudaMemsetAsync"})


class LaunchingCode:
    """`parents` are those kernels' names. `uses_of_functions` are those functions' declarations and calls."""

    def __init__(self, translation: Translation) -> None:
        self._translation, self._found = translation, translation.parsed.sources.child_launches
        self.list_name = translation.helpers.fresh("children")
        calls = [token for name in sorted(ERROR_READERS | _TRANSFERS) for token in self.calls_in_kernels(name)]
        self.reads_errors = any(token.text in ERROR_READERS for token in calls)
        self.parents: dict[str, None] = {}
        self.uses_of_functions: list[Token] = []
        seen: set[str] = set()
        for token in (pending := [*(launch.opening for launch in self._found.launches), *calls]):
            function, macro = translation.function_at(token), translation.macros.get(token.directive or token)
            if function and function.is_kernel:
                self.parents[function.name] = None
            elif function and _can_take_list(function) and function.name not in seen:
                seen.add(function.name)
                self.uses_of_functions += (
                    uses := list(filter(self._means_function, translation.spelled(function.name)))
                )
                pending += uses
            elif macro and not function and macro.name.text not in seen:
                seen.add(macro.name.text)
                pending += translation.spelled(macro.name.text)

    def is_on_device(self, token: Token) -> bool:
        return self._found.is_in_device_code(token)

    def calls_in_kernels(self, name: str) -> list[Token]:
        """Of the runtime's function. Not in code that the host has too, where it may be meant for the host."""
        return [
            token
            for token in self._translation.spelled(name)
            if self._translation.is_builtin(token) and syntax.call_opening(token) and self._is_only_on_device(token)
        ]

    def has_list(self, token: Token) -> bool:
        function = self._translation.function_at(token)
        return function.is_kernel or _can_take_list(function) if function else bool(token.directive)

    def kernels(self, name: Token) -> list[Function]:
        """The declarations that the name may mean."""
        namesakes = self._translation.parsed.functions_named.get(name.text, ())
        return [function for function in namesakes if function.is_kernel] if self.means_kernel(name) else []

    def means_kernel(self, name: Token) -> bool:
        if meaning := self._translation.parsed.meanings.get(name):
            return meaning.declaration in self._kernel_names or self.declares_kernel(meaning.declaration)
        macro = self._translation.macros.get(name.directive or name)
        return name.previous.text not in syntax.MEMBER_ACCESS and not (macro and name.text in macro.parameters)

    def declares_kernel(self, name: Token) -> bool:
        """The parser does not list explicit instantiations."""
        first = syntax.statement_start(name)
        is_instance = first.text in {"template", "extern"} and name.parent is first.parent
        return name in self._kernel_names or (is_instance and "__global__" in Span(first, name).words)

    @cached_property
    def _kernel_names(self) -> set[Token]:
        return {function.at for function in self._translation.parsed.functions if function.is_kernel}

    def _is_only_on_device(self, token: Token) -> bool:
        function = self._translation.function_at(token)
        return self.is_on_device(token) and not (function and "host" in function.spaces) and not token.directive

    def _means_function(self, name: Token) -> bool:
        namesakes = self._translation.parsed.functions_named[name.text]
        declarations = {function.at for function in namesakes if _can_take_list(function)}
        if meaning := self._translation.parsed.meanings.get(name):
            return name in declarations or meaning.declaration in declarations
        return name in declarations or (self.is_on_device(name) and bool(syntax.call_opening(name)))


def _can_take_list(function: Function) -> bool:
    return function.spaces == {"device"} and not function.special and function.at.text == function.name
