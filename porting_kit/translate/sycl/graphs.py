"""Graphs: kernels that nodes name, and the launches and library calls that a stream's capture may take."""

import re
from dataclasses import replace
from itertools import takewhile

from porting_kit.source import syntax
from porting_kit.source.tokens import Span, Token, arguments, closing_angle
from porting_kit.translate import tables
from porting_kit.translate.rules import rule
from porting_kit.translate.tables import Row
from porting_kit.translate.translation import Translation

_CAPTURES = ("cudaStreamBeginCapture", "cudaStreamIsCapturing", "cudaStreamGetCaptureInfo")
_ALLOCATES = frozenset({"cudaMallocAsync", "cudaMallocFromPoolAsync"})
_OF_POOLS = re.compile(r"cuda(MemPool(Create|Get\w+|SetAccess)|Device[GS]etMemPool|MallocFromPoolAsync)")
# A library's calls that give no work to a stream.
_ONLY_SETS_UP = re.compile(r"[cC]reate|[dD]estroy|Set|Get|Plan|Init|Estimate|[bB]uffer[sS]ize|Heuristic")
_UNCAPTURED = re.compile(r"par_nosync|cublas[GS]et\w+Async|cudaMemcpy\w*ArrayAsync|cudaMemset3DAsync")
_STREAM_PLACES = {"cublasLtMatmul": 15}  # calls whose handle holds no stream
_PLACEHOLDER = re.compile(r"\$(?:\((?P<grouped>\d)\)|(?P<kind>[a-z*]*)(?P<index>\d+)(?P<rest>\.\.)?)")
_AS_NAME = {"": "{}", "*": "*{}", "m": "for_mkl({})", "q": "queue_of({})", "f": "float({})", "d": "double({})"}


def features(translation: Translation, has_devices: bool) -> dict[str, bool]:
    words = translation.words
    captures = any(word.startswith(_CAPTURES) for word in words)
    allocates = not _ALLOCATES.isdisjoint(words)
    graph_memory = "cudaGraphAddMemAllocNode" in words or (captures and allocates)
    has_pools = graph_memory or (has_devices and allocates) or any(map(_OF_POOLS.fullmatch, words))
    return {"has-capture": captures, "has-graph-memory": graph_memory, "has-pools": has_pools}


def node_kernels(translation: Translation) -> list[Span]:
    """Where a kernel's name is a value, in a program whose nodes may name it by a `void *`."""
    if "cudaKernelNodeParams" not in translation.words:
        return []
    kernels = [function for function in translation.parsed.functions if function.is_kernel]
    found = []
    for token in (token for name in {kernel.name for kernel in kernels} for token in translation.spelled(name)):
        last = (closing_angle(token.next) or token) if token.next.text == "<" else token
        first = syntax.qualified_start(token)
        meaning = translation.parsed.meanings.get(token)
        is_kernel = not meaning or any(meaning.declaration is kernel.at for kernel in kernels)
        is_given_to_api = bool(token.parent) and _is_other_api(token)
        if is_kernel and last.next.text in {")", ",", ";", "}", ":"} and not is_given_to_api:
            found.append(Span(first.previous if first.previous.text == "&" else first, last))
    return found


def _is_other_api(token: Token) -> bool:
    """Such as a query of occupancy, whose row reads the kernel's name."""
    scope = token.parent
    while scope and scope.text == "(" and scope.previous.text not in tables.cuda_names():
        scope = scope.parent
    return bool(scope and scope.text == "(")


def rewrite(translation: Translation) -> None:
    for span in node_kernels(translation):
        translation.by(rule("node-kernel")).wrap(span, translation.helpers.code("node_kernel("), ")")
    if "has-capture" in translation.helpers.features:
        for name in translation.names:
            _capture_algorithm(translation, name)
        _report_uncaptured(translation)


def _capture_algorithm(translation: Translation, name: Token) -> None:
    """One of CUB's for the whole device, if it is given a stream. A DoubleBuffer must change at the call itself."""
    owner = name.previous.previous
    is_of_cub = owner.text.startswith("Device") and owner.text in tables.algorithms("cub")
    if name.next.text != "(" or name.previous.text != "::" or not is_of_cub:
        return
    types = [_type_of(translation, span) for span in arguments(name.next)]
    if types and "Stream" in types[-1] and not any("DoubleBuffer" in own for own in types):
        editor, code = translation.by(rule("captured-call")), translation.helpers.code
        editor.insert_before(syntax.qualified_start(name), code("algorithm_in_stream([](auto &...arguments) { return "))
        editor.insert_after(name.next, code("arguments...); }, "))


def _type_of(translation: Translation, span: Span) -> str:
    last = span.last.partner.previous if span.last.text == "]" and span.last.partner else span.last
    meaning = translation.parsed.meanings.get(last)
    return (meaning.type or "") if meaning else ""


def _report_uncaptured(translation: Translation) -> None:
    """Those that stand between a capture's two ends. Any other throws as the port runs."""
    for begin in (name for name in translation.names if name.text.startswith("cudaStreamBeginCapture")):
        function = translation.function_at(begin)
        if not function or not function.body.partner:
            continue
        for token in takewhile(lambda own: own.text != "cudaStreamEndCapture", Span(begin, function.body.partner)):
            if _UNCAPTURED.fullmatch(token.text) or "DoubleBuffer" in _type_of(translation, Span(token, token)):
                translation.note(token, "uncaptured")


def captured_launch(translation: Translation, launch: syntax.Launch) -> tuple[str, str]:
    """What goes ahead of the kernel's name and after it, so that a helper gets the kernel and its arguments."""
    code = translation.helpers.code
    namesakes = [own for own in translation.parsed.functions_named.get(launch.callee.text, ()) if own.body]
    written = arguments(launch.call) if launch.call else []
    is_instance = launch.callee.next.text == "<" and all(
        len(own.template) == _count_between(launch.callee.next, launch.opening.previous) for own in namesakes
    )
    is_one = len(namesakes) == 1 and (is_instance or not namesakes[0].template)
    if is_one and len(written) == len(namesakes[0].parameters):
        return code("launch_in_stream("), ", "
    return code("call_in_stream([=](auto &...arguments) { "), code("(arguments...); }, ")


def _count_between(opening: Token, closing: Token) -> int:
    """A comma in an inner template's arguments counts too, which only takes the longer form."""
    return 1 + sum(token.text == "," and token.parent is opening.parent for token in Span(opening, closing))


def captured_library_call(translation: Translation, name: Token, row: Row) -> Row:
    """The row's call in a lambda, with the arguments beside it, so that a node can keep their values."""
    given = arguments(syntax.call_opening(name))
    fitting = [least for least in row.forms if 0 <= least <= len(given)]
    is_work = row.guard != "SYCL_TRY" and row.returns_status and not _ONLY_SETS_UP.search(name.text)
    if not is_work or not given or not (row.name or fitting):
        return row
    form = f"{row.name}($0$1..)" if row.name else row.forms[max(fitting)]
    used = {0} if name.text in _STREAM_PLACES else set[int]()  # the stream takes the handle's place
    for found in _PLACEHOLDER.finditer(form):
        first = int(found["grouped"] or found["index"])
        used |= {*range(first, len(given))} if found["rest"] else {first}
    names = {index: own for index, own in _parameter_names(translation, given).items() if index in used}
    handle = "$0"
    if place := _STREAM_PLACES.get(name.text):
        form, handle = form.replace(f"${place}", "$0->stream"), f"stream_as_handle(${place})"
        names.pop(place, None)

    def named(found: re.Match[str]) -> str:
        index = int(found["grouped"] or found["index"])
        if found["rest"]:
            return "".join(f", {names.get(later, f'${later}')}" for later in range(index, len(given)))
        return _AS_NAME[found["kind"] or ""].format(names[index]) if index in names else found[0]

    if any((found["kind"] or "") not in _AS_NAME for found in _PLACEHOLDER.finditer(form)):
        return row  # it throws if its stream is being captured
    parameters = ", ".join(f"auto {own}" for own in names.values())
    values = "".join(f", ${index}" if index else f", {handle}" for index in names)
    call = f"library_call_in_stream([]({parameters}) {{ {_PLACEHOLDER.sub(named, form)}; }}{values})"
    return replace(row, name=None, forms={0: call})


def _parameter_names(translation: Translation, given: list[Span]) -> dict[int, str]:
    """For the arguments that are not constants: the variable's own name, where there is just one."""
    names: dict[int, str] = {}
    for index, span in enumerate(given):
        last = span.last
        is_constant = last.kind == "number" or last.text in {"NULL", "nullptr"} or last.text in tables.cuda_names()
        if index and span.first is last and is_constant:
            continue
        is_variable = last.kind == "name" and span.words[:-1] in ([], ["&"]) and not last.directive
        is_free = last.text not in {*names.values(), *translation.macros_by_name, "this"}
        is_plain = is_variable and is_free and translation.helpers.code(last.text) == last.text
        names[index] = last.text if is_plain else translation.helpers.fresh(f"argument{index}", reuse=True)
    return names
