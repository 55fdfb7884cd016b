"""PyTorch for CUDA to PyTorch for XPU: devices, guards, streams and checks."""

import re

from porting_kit.source import pytorch, syntax
from porting_kit.source.tokens import Span, Token, arguments
from porting_kit.translate import tables
from porting_kit.translate.rules import rule
from porting_kit.translate.translation import Translation

_RENAMED = {
    "kCUDA": "kXPU",
    "AutogradCUDA": "AutogradXPU",
    "AutocastCUDA": "AutocastXPU",
    "RestrictPtrTraits": "DefaultPtrTraits",
    "CUDA_KERNEL_ASSERT": "SYCL_KERNEL_ASSERT",
}
# What follows at::cuda::, c10::cuda:: or torch::cuda::.
_IN_NAMESPACE = {
    "CUDAGuard": "c10::DeviceGuard",
    "OptionalCUDAGuard": "c10::OptionalDeviceGuard",
    "CUDAStream": "stream_t",
    "ATenCeilDiv": "at::ceil_div",
    "is_available": "at::hasXPU",
    **{name: f"c10::xpu::{name}" for name in ("current_device", "device_count", "set_device")},
}
_WHOLE_CALLS = {
    **dict.fromkeys(("getCurrentCUDAStream", "getDefaultCUDAStream"), "current_stream"),
    **dict.fromkeys(("getCurrentDeviceProperties", "getDeviceProperties"), "current_properties()"),
    **dict.fromkeys(("synchronize", "device_synchronize"), "wait_for_all_queues()"),
}
_CHECKS = frozenset({"C10_CUDA_CHECK", "AT_CUDA_CHECK"})
_ATOMICS = frozenset({"atomicAdd", "gpuAtomicAdd", "gpuAtomicAddNoReturn"})
_WHOLE_HEADERS = frozenset({"torch/extension.h", "torch/torch.h", "torch/all.h", "torch/types.h", "ATen/ATen.h"})
_TAKE_DEVICES = frozenset({"device", "to", "Device", "TensorOptions"})
_DEVICE_TEXT = re.compile(r'"cuda(:\d+)?"')


def has_streams(translation: Translation) -> bool:
    return any(word.endswith("CUDAStream") for word in translation.words)


def rewrite(translation: Translation) -> None:
    """It must come ahead of the tables' rows, which it changes the queue of."""
    if not translation.parsed.sources.uses_pytorch:
        return
    translation.helpers.features.add("has-pytorch")
    translation.helpers.substitute("q", "current_queue()")
    _rewrite_headers(translation)
    has_atomics = pytorch.has_atomics(translation.parsed.sources.all_system_headers)
    claimed = []
    for token in translation.parsed.tokens:
        meaning = translation.parsed.meanings.get(token)
        if meaning and meaning.origin == "user":
            continue
        if token.text in _ATOMICS and has_atomics and token.text not in translation.macros_by_name:
            _rename(translation, Span(token, token), "atomic_add_any")
            claimed.append(token)
        elif meaning and meaning.origin == "cuda":
            _convert_halves(translation, token)
        elif token.previous.text in syntax.MEMBER_ACCESS:
            _rewrite_method(translation, token)
        elif token.text in {*_IN_NAMESPACE, *_WHOLE_CALLS} or _is_in_namespace(token):
            _rewrite_in_namespace(translation, token)
        else:
            _rewrite_name(translation, token)
    translation.claim(claimed)


def _rename(translation: Translation, span: Span, new: str) -> None:
    new = translation.helpers.code(new)
    translation.by(rule("pytorch-name", old="".join(span.words), new=new)).replace(span, new)


def _convert_halves(translation: Translation, callee: Token) -> None:
    """CUDA's functions take at::Half as their own half. The operators that stand for them would not."""
    for span in arguments(callee.next) if callee.text in tables.topic_entries("halves") else ():
        meanings = filter(None, map(translation.parsed.meanings.get, span))
        if any("c10::Half" in (meaning.type or "") for meaning in meanings) and not syntax.call_opening(span.first):
            translation.by(rule("pytorch-half")).wrap(span, "sycl::half(", ")")


def _rewrite_headers(translation: Translation) -> None:
    for file in translation.parsed.files:
        has_tensors = any(header.text[1:-1] in _WHOLE_HEADERS for header in file.headers)
        for header in (header for header in file.headers if pytorch.is_for_cuda(header.text[1:-1])):
            editor = translation.by(rule("pytorch-header", old=header.text[1:-1]))
            if has_tensors:
                editor.remove(Span(header.directive or header, header))
            else:
                editor.replace(header, "<ATen/ATen.h>")
                has_tensors = True


def _rewrite_name(translation: Translation, token: Token) -> None:
    whole = Span(token, token)
    if token.text in _RENAMED:
        _rename(translation, whole, _RENAMED[token.text])
    elif token.text == "CUDA" and token.next.text == "(" and token.previous.previous.text in pytorch.NAMESPACES:
        _rename(translation, whole, "device(at::kXPU).dtype")
    elif token.text == "CUDA" and _is_dispatch_key(token):
        _rename(translation, whole, "XPU")
    elif _DEVICE_TEXT.fullmatch(token.text) and token.parent and _takes_device(token.parent):
        _rename(translation, whole, token.text.replace("cuda", "xpu"))
    elif token.text in _CHECKS and token.text not in translation.macros_by_name:
        _rename(translation, whole, "check_status")
    elif token.text == "C10_CUDA_KERNEL_LAUNCH_CHECK" and token.next.partner and token.previous.text != "define":
        translation.drop_call(Span(token, token.next.partner), "0", rule("pytorch-launch-check"))


def _is_dispatch_key(token: Token) -> bool:
    in_macro = (token.parent or token).previous.text == "TORCH_LIBRARY_IMPL"
    return in_macro or token.previous.previous.text in {"DeviceType", "DispatchKey", "Backend"}


def _takes_device(opening: Token) -> bool:
    return not _TAKE_DEVICES.isdisjoint({opening.previous.text, opening.previous.previous.text})


def _rewrite_method(translation: Translation, name: Token) -> None:
    if name.next.text != "(" or name.next.next.text != ")":
        return
    access, closing = name.previous, name.next.next
    if name.text == "is_cuda":
        # What type() returns has no is_xpu.
        of_type = access.previous.text == ")" and access.previous.previous.previous.text == "type"
        _rename(translation, Span(access.previous.previous.previous if of_type else name, name), "is_xpu")
    elif name.text == "cuda":
        _rename(translation, Span(name, closing), "to(at::kXPU)")
    elif name.text == "stream" and _is_stream(translation, access.previous):
        translation.by(rule("pytorch-stream")).remove(Span(access, closing))
    elif name.text == "synchronize" and _is_stream(translation, access.previous):
        editor, code = translation.by(rule("pytorch-stream")), translation.helpers.code
        editor.insert_before(syntax.qualified_start(syntax.postfix_start(access.previous)), code("queue_of("))
        editor.replace(Span(access, closing), ").wait_and_throw()")


def _is_stream(translation: Translation, last: Token) -> bool:
    """Whether the expression that ends here is one of PyTorch's. A variable in a template may have no known type."""
    if last.text == ")" and last.partner:
        return last.partner.previous.text.endswith("CUDAStream")
    meaning = translation.parsed.meanings.get(last)
    if meaning and "CUDAStream" in (meaning.type or ""):
        return True
    declared = (own for own in translation.spelled(last.text) if own.next.text == "=")
    return any(word.endswith("CUDAStream") for own in declared for word in syntax.statement_around(own).words)


def _is_in_namespace(token: Token) -> bool:
    space = token.previous.previous
    return token.previous.text == "::" and space.text == "cuda" and space.previous.previous.text in pytorch.NAMESPACES


def _rewrite_in_namespace(translation: Translation, name: Token) -> None:
    if not _is_in_namespace(name) and "CUDA" not in name.text:  # which a using-directive may leave bare
        return
    first = syntax.qualified_start(name)
    if name.text in _WHOLE_CALLS and name.next.partner:
        _rename(translation, Span(first, name.next.partner), _WHOLE_CALLS[name.text])
    elif name.text in _IN_NAMESPACE:
        _rename(translation, Span(first, name), _IN_NAMESPACE[name.text])
        if name.text == "ATenCeilDiv":
            translation.headers.append("#include <ATen/ceil_div.h>")
        elif name.text.endswith("Guard"):
            _give_a_device(translation, name.next.next)
    else:
        translation.note(name, "unsupported")


def _give_a_device(translation: Translation, opening: Token) -> None:
    """CUDA's guards also take a device's number."""
    for given in arguments(opening) if opening.partner else ():
        meaning = translation.parsed.meanings.get(given.last)
        is_named = meaning is not None and "Device" not in (meaning.type or "Device")
        if is_named or given.last.kind == "number" or {"get_device", "index", "current_device"} & set(given.words):
            translation.by(rule("pytorch-guard")).wrap(given, "at::Device(at::kXPU, ", ")")
