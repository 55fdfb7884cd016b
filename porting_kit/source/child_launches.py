"""Finds dynamic parallelism by its tokens: launches and calls of the runtime in device code.

clang refuses a launch there. So in the copy that is built, a macro of pk/device_runtime.h goes around each.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from porting_kit.source import syntax
from porting_kit.source.tokens import Span, Token

# What pk/device_runtime.h gives to device code.
DEVICE_CALLS = frozenset(
    """cudaMalloc cudaFree cudaMemcpyAsync cudaMemsetAsync cudaStreamCreateWithFlags cudaStreamDestroy
    cudaStreamWaitEvent cudaEventCreateWithFlags cudaEventRecord cudaEventDestroy cudaGetLastError cudaPeekAtLastError
    cudaGetErrorString cudaGetErrorName cudaGetDevice cudaDeviceSynchronize""".split()  # noqa: SIM905
)
_SPECIAL_STREAMS = frozenset({"cudaStreamTailLaunch", "cudaStreamFireAndForget"})
_WRAPPER = "PK_CHILD_LAUNCH"


class ChildLaunches:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self._tokens = tokens

    @cached_property
    def launches(self) -> list[syntax.Launch]:
        found = filter(None, map(syntax.launch_at, self._tokens))
        return [launch for launch in found if self.is_in_device_code(launch.opening)]

    @cached_property
    def uses_device_runtime(self) -> bool:
        return bool(self.launches) or any(
            token.text in _SPECIAL_STREAMS or (token.text in DEVICE_CALLS and self.is_in_device_code(token))
            for token in self._tokens
        )

    def is_in_device_code(self, token: Token, open_macros: frozenset[str] = frozenset()) -> bool:
        """Or in a macro that is used there."""
        brace = token.parent
        while brace:
            if brace.text == "{" and self._is_device_body(brace):
                return True
            brace = brace.parent
        if not token.directive or token.directive.next.text != "define":
            return False
        name = token.directive.next.next.text
        uses = self._macro_uses[name] if name not in open_macros else ()
        return any(self.is_in_device_code(use, open_macros | {name}) for use in uses)

    def insertions(self, file: str) -> list[tuple[int, str]]:
        """What the copy gets, and at which characters. A launch whose arguments are out of sight stays as it is."""
        spans = filter(None, (whole(launch) for launch in self.launches if launch.opening.file == file))
        return sorted(edit for span in spans for edit in ((span.first.start, f"{_WRAPPER}("), (span.last.end, ")")))

    def adapted(self, file: str, text: str) -> str:
        for position, inserted in reversed(self.insertions(file)):
            text = text[:position] + inserted + text[position:]
        return text

    def _is_device_body(self, brace: Token) -> bool:
        if brace not in self._bodies:
            head = Span(syntax.statement_start(brace), brace)
            self._bodies[brace] = any(token.text in self._marks and token.parent is brace.parent for token in head)
        return self._bodies[brace]

    @cached_property
    def _bodies(self) -> dict[Token, bool]:
        return {}

    @cached_property
    def _macros(self) -> list[syntax.Macro]:
        return list(filter(None, (syntax.macro_at(token) for token in self._tokens if token.directive is token)))

    @cached_property
    def _marks(self) -> set[str]:
        """The keywords, and the macros that stand for them or for a function's head."""
        marks = {"__global__", "__device__"}
        heads = [macro for macro in self._macros if not _holds(macro.body, {"{", ";"})]
        while fresh := {macro.name.text for macro in heads if _holds(macro.body, marks)} - marks:
            marks |= fresh
        return marks

    @cached_property
    def _macro_uses(self) -> dict[str, list[Token]]:
        names, uses = {macro.name.text for macro in self._macros}, defaultdict(list)
        for token in self._tokens:
            if token.text in names and token.previous.text != "define":
                uses[token.text].append(token)
        return uses


def _holds(tokens: Iterable[Token], words: set[str]) -> bool:
    return any(token.text in words for token in tokens)


def kernel_of(launch: syntax.Launch) -> Span | None:
    """All that stands ahead of the chevrons, if a macro has not parted it from them."""
    first = launch.callee
    if first.text in {")", "]"} or first.previous.text in syntax.MEMBER_ACCESS:
        is_grouped = first.text == ")" and first.partner and first.partner.previous.text in {"else", "return"}
        first = first.partner if is_grouped and first.partner else syntax.postfix_start(first)
    while first.previous.text == "##":
        first = first.previous.previous
    first = syntax.qualified_start(first)
    macro = syntax.macro_at(launch.opening.directive) if launch.opening.directive else None
    return Span(first, launch.opening.previous) if first and (not macro or first in macro.body) else None


def whole(launch: syntax.Launch) -> Span | None:
    kernel = kernel_of(launch)
    return Span(kernel.first, launch.call.partner) if kernel and launch.call.partner else None
