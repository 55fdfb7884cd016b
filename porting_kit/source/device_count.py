"""How many devices a program is shown on the CPU: two if it can use more than one, and otherwise one."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from porting_kit.source import syntax
from porting_kit.source.tokens import END, Span, Token, arguments

_SETTERS = frozenset({"cudaSetDevice", "hipSetDevice"})
_OF_PEERS = re.compile(
    r"(cuda|hip)(Device(CanAccessPeer|EnablePeerAccess|GetP2PAttribute)|MemcpyPeer(Async)?|MemPoolSetAccess)"
    r"|ext_oneapi_(can_access_peer|enable_peer_access)"
)
_TOO_FEW = (["<", "2"], ["<=", "1"])
_LOOPS = frozenset({"for", "while", "do"})


def device_count(tokens: Iterable[Token]) -> int:
    uses: dict[str, list[Token]] = defaultdict(list)
    for token in tokens:
        if token.kind == "name":
            uses[token.text].append(token)
    program = _Program(uses)
    return 2 if program.needs_two() or program.changes_device() else 1


class _Program:
    def __init__(self, uses: dict[str, list[Token]]) -> None:
        self._uses = uses
        self._choices = {call: given[0] for call, given in self._calls(_SETTERS) if given}

    def needs_two(self) -> bool:
        if any(self._calls(filter(_OF_PEERS.fullmatch, self._uses))):
            return True
        counts = (given[0].last for _, given in self._calls(["cudaGetDeviceCount", "hipGetDeviceCount"]) if given)
        tests = ([use.next.text, use.next.next.text] for count in counts for use in self._uses.get(count.text, ()))
        return any(device.words == ["1"] for device in self._choices.values()) or (
            any(test in _TOO_FEW for test in tests) and bool(self._choices)
        )

    def changes_device(self) -> bool:
        by_function = defaultdict(set)
        variable = {call: device for call, device in self._choices.items() if device.first.kind != "number"}
        for call, device in variable.items():
            by_function[_function_around(call)].add(tuple(device.words))
        if any(len(devices) > 1 for devices in by_function.values()):
            return True
        return any("omp_get_thread_num" in self._uses or self._is_repeated(call, set()) for call in variable)

    def _calls(self, names: Iterable[str]) -> Iterator[tuple[Token, list[Span]]]:
        """Not those in functions that nothing uses, of which the samples' headers have many."""
        for call in (use for name in names for use in self._uses.get(name, ()) if use.next.text == "("):
            function = _function_around(call)
            if not function or function.text == "main" or self._callers(function):
                yield call, arguments(call.next)

    def _callers(self, function: Token) -> list[Token]:
        return [use for use in self._uses.get(function.text, ()) if use.directive or _function_around(use)]

    def _is_repeated(self, token: Token, seen: set[Token]) -> bool:
        """In a loop, or in a function that is used in one."""
        scope = token
        while scope:
            if syntax.statement_start(scope).text in _LOOPS:
                return True
            scope = scope.parent or END
        function = _function_around(token)
        if not function or function in seen:
            return False
        return any(self._is_repeated(use, seen | {function}) for use in self._callers(function))


def _function_around(token: Token) -> Token:
    """The name of the outermost one."""
    name, scope = END, token.parent
    while scope:
        closing = scope.previous.previous if scope.previous.text in {"const", "noexcept"} else scope.previous
        if scope.text == "{" and closing.text == ")" and closing.partner:
            name = closing.partner.previous
        scope = scope.parent
    return name
