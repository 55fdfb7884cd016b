"""The runtime's calls in device code, apart from launches, and the limits that the host sets for them."""

from porting_kit.source import syntax
from porting_kit.source.tokens import Span, Token, arguments
from porting_kit.translate.edits import Part
from porting_kit.translate.launching_code import ERROR_READERS, LaunchingCode
from porting_kit.translate.rows import pointee
from porting_kit.translate.rules import rule
from porting_kit.translate.translation import Translation

_RENAMED = {
    "cudaMalloc": "allocate_in_kernel",
    "cudaFree": "free_in_kernel",
    "cudaStreamCreateWithFlags": "create_child_handle",
    "cudaEventCreateWithFlags": "create_child_handle",
}
# The host makes a grid's launches in their order, which is all that these can ask for.
_DROPPED = ("cudaStreamDestroy", "cudaStreamWaitEvent", "cudaEventRecord", "cudaEventDestroy")
_WITH_LIST = ("cudaMemcpyAsync", "cudaMemsetAsync", *sorted(ERROR_READERS))
_SUCCESS = {"hip": "hipSuccess", "sycl": "sycl_success"}
_STREAM = {"hip": "hipStream_t", "sycl": "stream_t"}


def rewrite_limits(translation: Translation) -> None:
    for name in ("cudaLimitDevRuntimeSyncDepth", "cudaLimitDevRuntimePendingLaunchCount"):
        for limit in translation.spelled(name):
            opening, why = limit.parent, rule("child-limit", name=name)
            if not opening or not opening.partner or not opening.previous.text.endswith("SetLimit"):
                translation.note(limit, "unsupported", name=f"This use of {name}")
                translation.claim([limit])
                continue
            call = Span(opening.previous, opening.partner)
            if name.endswith("Depth"):
                translation.drop_call(call, _SUCCESS[translation.dialect], why)
            else:
                allow = translation.helpers.code("allow_child_launches(")
                translation.by(why).replace(call, allow, arguments(opening)[-1], ")")
            translation.claim([call.first, limit])


def rewrite_calls(translation: Translation, code: LaunchingCode) -> None:
    helper, success, claimed = translation.helpers.code, _SUCCESS[translation.dialect], list[Token]()
    for name in (*_RENAMED, *_DROPPED, *_WITH_LIST, "cudaGetDevice", "cudaDeviceSynchronize"):
        for token in code.calls_in_kernels(name):
            claimed.append(token)
            why, opening = rule("device-runtime", name=name), syntax.call_opening(token)
            call = Span(syntax.qualified_start(token), opening.partner or token)
            if name in _RENAMED:
                translation.by(why).replace(token, helper(_RENAMED[name]))
            elif name in _DROPPED:
                translation.drop_call(call, success, why)
            elif name == "cudaGetDevice":
                device = pointee(translation, arguments(opening)[0])
                translation.by(why).replace(call, "(", *device, helper(f" = 0, {success})"))
            elif name == "cudaDeviceSynchronize":
                translation.note(token, "wait-for-children")
            elif code.has_list(token):
                translation.by(why).replace(call, *_with_list(translation, code, token, arguments(opening)))
            else:
                translation.note(token, "unsupported", name=f"{name} in an operator, a constructor or a lambda")
    streams = {"cudaStreamTailLaunch": "tail_stream()", "cudaStreamFireAndForget": f"{_STREAM[translation.dialect]}()"}
    for name, new in streams.items():
        claimed += (tokens := translation.spelled(name))
        for token in tokens:
            translation.by(rule("device-runtime", name=name)).replace(token, helper(new))
    if translation.dialect == "hip":
        claimed += _error_texts(translation, code)
        for name in ("cudaDeviceReset", "cudaThreadExit") if code.parents else ():
            claimed += (resets := translation.spelled(name))
            for token in resets:
                translation.by(rule("child-list")).replace(token, helper("reset_device_and_list"))
    translation.claim(claimed)


def _with_list(translation: Translation, code: LaunchingCode, name: Token, given: list[Span]) -> list[Part]:
    helper = translation.helpers.code
    if name.text in ERROR_READERS:
        return [f"{helper('child_status')}({code.list_name}, {str(name.text == 'cudaGetLastError').lower()})"]
    is_copy = name.text == "cudaMemcpyAsync"
    source: list[Part] = [", ", given[1], ", 0, "] if is_copy else [", nullptr, ", given[1], ", "]
    stream: list[Part] = [part for span in given[3 + is_copy :] for part in (", ", span)]
    return [f"{helper('transfer_as_child')}({code.list_name}, ", given[0], *source, given[2], *stream, ")"]


def _error_texts(translation: Translation, code: LaunchingCode) -> list[Token]:
    """Also in macros and functions that both sides use."""
    found = []
    for name, as_name in (("cudaGetErrorString", "false"), ("cudaGetErrorName", "true")):
        for token in filter(code.is_on_device, translation.spelled(name)):
            if closing := syntax.call_opening(token).partner:
                editor = translation.by(rule("device-runtime", name=name))
                editor.replace(token, translation.helpers.code("error_text_anywhere"))
                editor.insert_before(closing, f", {as_name}")
                found.append(token)
    return found
