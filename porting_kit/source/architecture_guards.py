"""Finds the tests such as `#if __CUDA_ARCH__ >= 700` that guard device code alone.

They are false while the host's half is compiled, but nothing of the host's depends on that. So the parser takes them as
the device does, to know that code. So does a SYCL port, whose two passes must agree on what a kernel captures.
"""

from collections.abc import Iterator

from porting_kit.source import syntax
from porting_kit.source.tokens import Span, Token

IN_BOTH_PASSES = "PK_BOTH_ARCH_"  # of pk/language.h. It is as long as CUDA's name, so that every byte keeps its place


def find(tokens: list[Token]) -> set[Token]:
    """Each `__CUDA_ARCH__` in them. None if another outside functions guards what they may rely on."""
    found = set[Token]()
    for tests, guarded in _conditionals(tokens) if any(token.text == "__CUDA_ARCH__" for token in tokens) else ():
        code = [token for token in guarded if not token.directive]
        others = {token.directive.next.text for token in guarded if token.directive} - {"include", "pragma"}
        is_compared = any(token.kind == "number" for test in tests for token in _line(test))
        if code and code[0].parent and _function_spaces(code[0]):
            found |= set(tests) if is_compared and _is_of_device(code[0]) and "define" not in others else set()
        elif (
            is_compared
            and "define" not in others
            and all(_is_of_device(token) for token in code if token.parent is code[0].parent)
        ):
            found |= set(tests)
        elif code or "define" in others:
            return set()
    return found


def _line(token: Token) -> Span:
    return Span(token.directive or token, syntax.last_of_directive(token))


def _conditionals(tokens: list[Token]) -> Iterator[tuple[list[Token], list[Token]]]:
    """Of each #if that names the architecture: where it does, and all that is in its branches."""
    unclosed: list[tuple[int, list[Token]]] = []
    for index, token in enumerate(tokens):
        keyword = token.directive.next.text if token.directive else ""
        if token.directive is token and keyword.startswith("if"):
            unclosed.append((index, []))
        elif token.text == "__CUDA_ARCH__" and keyword.startswith(("if", "elif")) and unclosed:
            unclosed[-1][1].append(token)
        elif token.directive is token and keyword == "endif" and unclosed:
            start, tests = unclosed.pop()
            if tests:
                yield tests, tokens[start:index]


def _function_spaces(token: Token) -> set[str]:
    """Of the function whose definition holds it."""
    place: Token | None = token.partner if token.partner and token.text in ")]}" else token
    while place:
        last = place
        while last and last.text not in {"{", ";"}:
            last = last.next
        if spaces := {"__global__", "__device__", "__host__"}.intersection(
            Span(syntax.statement_start(place), last).words
        ):
            return spaces
        place = place.parent
    return set()


def _is_of_device(token: Token) -> bool:
    spaces = _function_spaces(token)
    return bool(spaces) and "__host__" not in spaces
