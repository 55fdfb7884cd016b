"""Where AMD's runtime answers the same call otherwise than CUDA's."""

from porting_kit.source import syntax
from porting_kit.source.tokens import Span, Token, arguments, skip
from porting_kit.translate.rows import pointee
from porting_kit.translate.rules import rule
from porting_kit.translate.translation import Translation

_READERS = {"cudaGetLastError": "take_last_error", "cudaPeekAtLastError": "peek_at_last_error"}
_ALLOCATIONS = frozenset({"cudaMalloc", "cudaMallocManaged", "cudaMallocHost", "cudaHostAlloc", "cudaHostRegister"})
_ENDS = frozenset({"exit", "abort", "return", "throw", "goto"})
_CAPABILITY = {"major": "device_major", "minor": "device_minor"}
_CAPABILITY_ATTRIBUTES = frozenset({"cudaDevAttrComputeCapabilityMajor", "cudaDevAttrComputeCapabilityMinor"})
_PRINTF_BYTES = "1 << 20"


def rewrite(translation: Translation) -> None:
    """After the tables' rows, whose names it replaces."""
    _keep_last_error(translation)
    for token in filter(translation.is_builtin, translation.names):
        if token.text in _CAPABILITY:
            _pin_capability(translation, token)
        elif token.text == "cudaDeviceGetAttribute" and _asks_capability(token):
            translation.by(rule("compute-capability")).replace(token, translation.helpers.code("device_capability"))
            translation.note(token, "architecture", name="A compute capability")
        elif token.text.startswith("cuda") and token.next.text == "(" and token.next.partner:
            _drop_refused_setting(translation, token, Span(token, token.next.partner))


def _keep_last_error(translation: Translation) -> None:
    """ROCm 6 forgets an error at the next call. That shows where a program tries something, and goes on if it fails."""
    readers = [token for name in _READERS for token in translation.spelled(name) if translation.is_builtin(token)]
    tries = [name for name in translation.names if _may_fail_and_go_on(name)] if readers else []
    for token in tries:
        assert token.next.partner
        translation.by(rule("last-error")).wrap(
            Span(token, token.next.partner), translation.helpers.code("kept_error("), ")"
        )
    erasers = _calls_that_erase_a_launch_error(translation, readers)
    for token in erasers:
        keeping = translation.helpers.code("kept_error(hipGetLastError())")
        translation.by(rule("last-error")).insert_before(token, f"(void){keeping}, ")
    for token in readers if tries or erasers else ():
        translation.by(rule("last-error")).replace(token, translation.helpers.code(_READERS[token.text]))


def _calls_that_erase_a_launch_error(translation: Translation, readers: list[Token]) -> list[Token]:
    """Each unchecked call that stands between a launch and the first reading of the last error after it."""
    macros = [translation.macros.get(token.directive) for token in readers if token.directive]
    names = {*_READERS, *(macro.name.text for macro in macros if macro)}
    found: list[Token] = []
    for launch in (token for token in translation.parsed.tokens if readers and token.text == "<<<"):
        function, calls = translation.function_at(launch), list[Token]()
        if not function or function.on_device or not function.body.partner:
            continue
        for token in Span(launch, function.body.partner):
            if token.text in names:
                found += calls[:1]
                break
            if token.text.startswith("cuda") and token.next.partner and translation.is_builtin(token):
                if not calls and (token.directive or not syntax.is_statement(Span(token, token.next.partner))):
                    break
                calls.append(token)
    return list(dict.fromkeys(found))


def _may_fail_and_go_on(token: Token) -> bool:
    if token.next.text != "(" or not token.next.partner or token.directive or token.previous.text == "::":
        return False
    call = Span(token, token.next.partner)
    is_choice = token.text == "cudaSetDevice" and call.words[2:] != ["0", ")"]
    if not (is_choice or token.text == "cudaDeviceEnablePeerAccess" or token.text in _ALLOCATIONS):
        return False
    if syntax.is_statement(call):
        return token.text not in _ALLOCATIONS  # nothing can go on without its memory
    if token.parent and token.parent.text == "(":
        return token.parent.previous.text in syntax.CONTROL and not _ends_on_failure(token.parent.previous)
    return token.previous.text == "=" and not _ends_on_failure(call.last.next.next, assigned=token.previous.previous)


def _ends_on_failure(test: Token, assigned: Token | None = None) -> bool:
    """A statement that is given the status, as `check(status)` is, is taken to."""
    if test.text != "if" or not test.next.partner:
        return bool(assigned) and test.next.text == "(" and test.next.next.text == (assigned and assigned.text)
    body = skip(test.next)
    words = Span(body, body.partner).words if body.text == "{" and body.partner else syntax.statement_around(body).words
    return not _ENDS.isdisjoint(words)


def _pin_capability(translation: Translation, member: Token) -> None:
    """gfx90a reports 9.0, which would choose the branches for Hopper. Printing it is left as it is."""
    if member.previous.text not in syntax.MEMBER_ACCESS:
        return
    whole = Span(syntax.postfix_start(member), member)
    before, callee = whole.first.previous, syntax.name_before(whole.first.parent or member)
    is_printed = (before.text == "," and member.next.text in {",", ")"} and "printf" in callee.text) or (
        before.text == "<<" and member.next.text in {"<<", ";"}
    )
    if not is_printed and member.next.text not in syntax.ASSIGNMENTS and before.text != "&":
        translation.by(rule("compute-capability")).replace(whole, translation.helpers.code(_CAPABILITY[member.text]))
        translation.note(member, "architecture", name="A compute capability")


def _asks_capability(call: Token) -> bool:
    return any(len(span.words) == 1 and span.first.text in _CAPABILITY_ATTRIBUTES for span in arguments(call.next))


def _drop_refused_setting(translation: Translation, token: Token, call: Span) -> None:
    given = arguments(token.next)
    if token.text == "cudaFuncSetAttribute" and "cudaFuncAttributeMaxDynamicSharedMemorySize" in call.words:
        translation.note(token, "shared-limit")
        translation.drop_call(call, "hipSuccess", rule("shared-limit"))
    elif token.text.endswith("SetLimit") and "cudaLimitPrintfFifoSize" in call.words:
        translation.note(token, "hint", name="The size of printf's buffer")
        translation.drop_call(call, "hipSuccess", rule("printf-limit"))
    elif token.text.endswith("SetLimit") and "cudaLimitPersistingL2CacheSize" in call.words:
        translation.note(token, "hint", name="The size of the persisting L2 cache")
        translation.drop_call(call, "hipSuccess", rule("cache-limit"))
    elif token.text == "cudaDeviceGetLimit" and "cudaLimitPersistingL2CacheSize" in call.words:
        translation.by(rule("cache-limit")).replace(call, "(", *pointee(translation, given[0]), " = 0, hipSuccess)")
    elif token.text == "cudaDeviceGetLimit" and "cudaLimitPrintfFifoSize" in call.words:
        translation.by(rule("printf-limit")).replace(
            call, "(", *pointee(translation, given[0]), f" = {_PRINTF_BYTES}, hipSuccess)"
        )
