"""Host code: launches, queues and allocations."""

from dataclasses import replace

from porting_kit.features.random import quasi
from porting_kit.source import syntax
from porting_kit.source.device_count import device_count
from porting_kit.source.tokens import Span, Token, arguments, skip
from porting_kit.translate import tables
from porting_kit.translate.edits import Part
from porting_kit.translate.rows import Filler, is_safe_operand, pointee
from porting_kit.translate.rules import of_name, rule
from porting_kit.translate.sycl import errors, graphs
from porting_kit.translate.tables import Row
from porting_kit.translate.translation import Translation

_NULLS = (["0"], ["NULL"], ["nullptr"], ["cudaStreamDefault"], ["cudaStreamLegacy"])
_SYCL_MACROS = frozenset({"SYCL_LANGUAGE_VERSION", "CL_SYCL_LANGUAGE_VERSION", "__SYCL_DEVICE_ONLY__"})
_OF_STREAMS = (
    *("cudaStream_t", "cudaStreamCreate", "cudaStreamAdd", "cudaStreamPerThread"),
    *("cudaGraph", "cudaStreamIsCapturing", "cudaStreamGetCaptureInfo"),
)
_OF_PEERS = frozenset(
    f"cudaDevice{call}" for call in ("CanAccessPeer", "EnablePeerAccess", "DisablePeerAccess", "GetP2PAttribute")
)
_STORAGE = frozenset({"static", "extern", "inline", "thread_local"})


def has_streams(translation: Translation) -> bool:
    launches = filter(None, map(syntax.launch_at, translation.parsed.tokens))
    on_a_stream = any(
        len(launch.configuration) > 3 and launch.configuration[3].words not in _NULLS for launch in launches
    )
    return on_a_stream or _has_devices(translation) or any(word.startswith(_OF_STREAMS) for word in translation.words)


def _has_devices(translation: Translation) -> bool:
    """PyTorch keeps the queues of its devices itself."""
    has_several = device_count(translation.names) > 1 or not _OF_PEERS.isdisjoint(translation.words)
    return has_several and not translation.parsed.sources.uses_pytorch


def features(translation: Translation) -> dict[str, bool]:
    """For the helpers, and for the rows' `sycl_with`."""
    has_devices = _has_devices(translation)
    asks = has_devices and any(name.previous.text in syntax.MEMBER_ACCESS for name in translation.spelled("device"))
    own = {
        "has-devices": has_devices,
        "asks-pointers-device": asks,
        "has-sobol": quasi.has_generator(translation.words),
    }
    return own | graphs.features(translation, has_devices) | errors.features(translation)


def adapted(translation: Translation, name: Token, row: Row) -> Row:
    """`row`, for a program that has several devices, captures streams or keeps pools."""
    has = translation.helpers.features
    entry = next(
        filter(None, (tables.topic_entries(topic).get(name.text) for topic in ("runtime", "graphs", "random"))), {}
    )
    given = arguments(syntax.call_opening(name))
    if name.text == "cudaStreamEndCapture" and given[1:] and given[1].words in _NULLS:
        return replace(row, forms={2: "end_capture($0)"})  # the program has the graph already
    for feature, forms in entry.get("sycl_with", {}).items():
        if feature in has and min(map(int, forms)) <= len(given):
            note = "devices" if row.note == "one-device" else row.note
            row = replace(row, name=None, forms={int(least): form for least, form in forms.items()}, note=note)
    if "has-capture" in has:
        row = graphs.captured_library_call(translation, name, row)
    return row if has & {"has-devices", "has-pytorch"} else errors.with_device_checks(translation, name, row)


def variable_holder(translation: Translation, name: Token, space: str, is_plain: bool) -> str:
    """The helper that makes a device variable. One that is not plain is also reached by other ways than its name."""
    if "has-devices" not in translation.helpers.features or space == "managed":
        return "device_variable"
    if not is_plain:
        translation.note(name, "per-device-variable")
    return "per_device_variable" if is_plain else "device_variable"


def keep_branch(translation: Translation, token: Token) -> bool:
    """What a program has under SYCL's own macros was written for another port, with other types."""
    if token.text not in _SYCL_MACROS or not token.directive or token.directive.next.text == "define":
        return False
    translation.by(of_name(token.text)).replace(token, translation.helpers.fresh("OTHER_SYCL_PORT", reuse=True))
    translation.note(token, "own-branch")
    return True


def fillers(translation: Translation, streams: bool) -> dict[str, Filler]:
    code = translation.helpers.code

    def queue(_: Token, given: list[Span], index: str) -> list[Part]:
        stream = given[int(index)] if index and int(index) < len(given) else None
        if not streams:
            return [code("q")]
        return [code("queue_of("), stream, ")"] if stream and stream.words not in _NULLS else [code("queue_of()")]

    def allocator(name: Token, kind: str) -> str:
        kind = "shared" if kind == "device" and "host-reads" in translation.helpers.features else kind
        return code(f"checked_malloc_{kind}") if errors.is_observed(translation, name) else f"sycl::malloc_{kind}"

    def allocation(name: Token, given: list[Span], kind: str) -> list[Part]:
        function = allocator(name, kind)
        target, size, end = syntax.addressed(given[0]), given[1], code(", q)")
        element = _declared_pointee(translation, target) if target else None
        if element is None:
            return ["(decltype(+", *pointee(translation, given[0]), f")){function}(", size, end]
        if element.words == ["void"]:
            return [f"{function}(", size, end]
        if count := _element_count(translation, size, element.words):
            return [f"{function}<", element, rule("element-count")(">(") if count != "1" else ">(", count, end]
        return ["(", element, f" *){function}(", size, end]

    return {"q": queue, "new": allocation, "allocator": lambda name, _, kind: [allocator(name, kind)]}


def keep_properties(translation: Translation, row: Row) -> None:
    """An attribute becomes a field of the device's properties, which the helper must then have."""
    for form in row.forms.values():
        if form.startswith("describe("):
            translation.helpers.features.add(form.rpartition(".")[2].partition("[")[0])


def _declared_pointee(translation: Translation, target: Span) -> Span | None:
    """`float`, as the user spelled it, if `target` is a variable declared as `float *a, *target`."""
    meaning = translation.parsed.meanings.get(target.first)
    name = meaning.declaration if meaning and target.first is target.last and not target.first.directive else None
    if not name or name.previous.text != "*" or name.previous.previous.text == "*":
        return None
    if name.parent and (name.parent.text == "(" or translation.function_at(name) is None):
        return None  # a parameter or a member, whose type may not be in scope here
    first = syntax.statement_start(name)
    while first.text in _STORAGE:
        first = first.next
    if first.kind != "name":
        return None
    last = first
    while last.next.kind == "name" or last.next.text == "::":
        last = last.next
    if last.next.text in {"[", ",", "="}:
        last = last.previous  # that was the name of the first variable, as in `float h[8], *d`
    elif last.next.text != "*":
        return None
    plain = not {"auto", "const", "__device__", "__managed__"} & set(Span(first, last).words)
    return Span(first, last) if plain else None


def _element_count(translation: Translation, size: Span, element: list[str]) -> Part | None:
    """`n`, if `size` is `n * sizeof(element)` either way round."""
    measure = ["sizeof", "(", *element, ")"]
    tokens, words = list(size), size.words
    if words == measure:
        return "1"
    if words[: len(measure) + 1] == [*measure, "*"]:
        factors = _factors(Span(tokens[len(measure) + 1], size.last))[:2]
        count = factors[0] if len(factors) == 1 else None  # several would now multiply as int
    elif words[-len(measure) - 1 :] == ["*", *measure]:
        count = Span(size.first, tokens[-len(measure) - 2])
        factors = _factors(count)
    else:
        return None
    return count if all(is_safe_operand(translation, factor) for factor in factors) else None


def _factors(span: Span) -> list[Span]:
    factors, first, token = [], span.first, span.first
    while token and token.start <= span.last.start:
        if token.text == "*" and token is not first:
            factors.append(Span(first, token.previous))
            first = token.next
        token = skip(token)
    return [*factors, Span(first, span.last)]


def rewrite_launches(translation: Translation, streams: bool) -> None:
    code = translation.helpers.code
    texts = {file.name: file.text for file in translation.parsed.files}
    graphs.rewrite(translation)
    for launch in filter(None, map(syntax.launch_at, translation.parsed.tokens)):
        function = translation.function_at(launch.opening)
        if function and function.on_device:
            continue
        kept = launch.configuration[: 4 if streams else 3]
        ahead, after = "", "("
        if "has-capture" in translation.helpers.features and kept[3:] and kept[3].words not in _NULLS:
            ahead, after = graphs.captured_launch(translation, launch)
        opening: list[Part] = [after + code("launch("), Span(kept[0].first, kept[-1].last), ")"]
        if launch.call:
            # With ##, the comma goes when a macro is given no arguments for the kernel.
            separators: dict[str, Part] = {")": "", "__VA_ARGS__": rule("variadic-launch")(", ##")}
            separator = separators.get(launch.call.next.text, ", ")
            if "#" in texts[launch.opening.file][launch.opening.end : launch.closing.start]:
                # An #if among the sizes must keep its lines.
                translation.by(rule("launch")).replace(launch.opening, opening[0])
                translation.by(rule("launch")).replace(Span(launch.closing, launch.call), ")", separator)
            else:
                translation.by(rule("launch")).replace(Span(launch.opening, launch.call), *opening, separator)
        else:
            # The arguments follow the macro that this is in.
            translation.by(rule("launch-in-macro")).insert_before(
                syntax.postfix_start(launch.callee), code("[&](auto... arguments) { ")
            )
            translation.by(rule("launch")).replace(
                Span(launch.opening, launch.closing), *opening, code(", arguments...); }")
            )
        if ahead:
            translation.by(rule("captured-launch")).insert_before(syntax.postfix_start(launch.callee), ahead)
