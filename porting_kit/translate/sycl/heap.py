"""`new`, `delete`, `malloc` and `free` in device code, over a heap that the port brings along."""

from porting_kit.source import syntax
from porting_kit.source.tokens import Span, Token, arguments
from porting_kit.translate.rules import rule
from porting_kit.translate.sycl.call_graph import CallGraph
from porting_kit.translate.translation import Translation

_FUNCTIONS = {"malloc": "heap_allocate", "free": "heap_free"}


def rewrite(translation: Translation, graph: CallGraph) -> None:
    """The helpers work on the host too, for code that both sides run."""
    code = translation.helpers.code
    calls = [
        token
        for name in _FUNCTIONS
        for token in translation.spelled(name)
        if token.next.text == "(" and graph.runs_on_device(token) and translation.is_builtin(token, ("cuda", "system"))
    ]
    operators = [token for token in expressions(translation, "new", "delete") if graph.runs_on_device(token)]
    of_runtime = [token for token in translation.claimed if token.text in {"cudaMalloc", "cudaFree"}]
    # Many a function that is marked for both sides allocates only when the host calls it.
    if not (uses := [*operators, *filter(graph.only_on_device, calls), *of_runtime]):
        return
    own = [
        token for name in ("new", "delete") for token in translation.spelled(name) if token.previous.text == "operator"
    ]
    for token in filter(graph.runs_on_device, own):
        translation.note(token, "unsupported", name=f"operator {token.text} in device code")
    translation.note(min(uses, key=lambda token: (token.file, token.start)), "device-heap")
    for token in calls:
        name = Span(syntax.qualified_start(token), token)
        translation.by(rule("heap", name=token.text)).replace(name, code(_FUNCTIONS[token.text]))
    for token in operators:
        if token.text == "delete":
            rewrite_delete(translation, token)
        elif token.next.text == "(" and token.next.partner:
            translation.by(rule("heap", name="new")).replace(Span(token.next, token.next.partner), code("(on_heap)"))
        else:
            translation.by(rule("heap", name="new")).insert_after(token, code(" (on_heap)"))
    _set_size(translation)


def expressions(translation: Translation, *keywords: str) -> list[Token]:
    """Not placement `new`, which SYCL has."""
    found = (token for keyword in keywords for token in translation.spelled(keyword))
    return [
        token for token in found if token.previous.text != "operator" and token.next.text != ";" and not _places(token)
    ]


def _places(keyword: Token) -> bool:
    closing = keyword.next.partner if keyword.text == "new" and keyword.next.text == "(" else None
    return closing is not None and closing.previous.text != "nothrow"


def deleted(keyword: Token) -> Span:
    return syntax.value_after(keyword.next.next if keyword.next.text == "[" else keyword)


def rewrite_delete(translation: Translation, keyword: Token) -> None:
    helper, operand = "delete_array(" if keyword.next.text == "[" else "delete_object(", deleted(keyword)
    first = keyword.previous if keyword.previous.text == "::" else keyword
    translation.by(rule("heap", name="delete")).replace(
        Span(first, operand.last), translation.helpers.code(helper), operand, ")"
    )


def _set_size(translation: Translation) -> None:
    for limit in translation.spelled("cudaLimitMallocHeapSize"):
        opening = limit.parent
        if opening and opening.partner and opening.previous.text.endswith("SetLimit"):
            call, editor = Span(opening.previous, opening.partner), translation.by(rule("heap-size"))
            editor.replace(call, translation.helpers.code("resize_heap("), arguments(opening)[-1], ")")
            if not syntax.is_statement(call):
                editor.wrap(call, translation.helpers.code("SYCL_TRY("), ")")
            translation.claim([call.first, limit])
