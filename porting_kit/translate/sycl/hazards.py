"""Code that CUDA allows and SYCL leaves undefined. It may well run right on one device, so only a note can say so."""

from porting_kit.source import syntax
from porting_kit.source.parse import Function
from porting_kit.source.tokens import Span, Token, arguments
from porting_kit.translate.sycl.call_graph import WARP_FUNCTIONS, CallGraph, Node
from porting_kit.translate.sycl.repairs import Repairs
from porting_kit.translate.translation import Translation

_FULL_MASKS = frozenset({"0xffffffff", "-1", "~0", "UINT_MAX", "4294967295"})


def report(translation: Translation, graph: CallGraph, repairs: Repairs, in_step: set[Token]) -> None:
    repaired = repairs.repaired
    for site, cause in repairs.missed.items():
        translation.note(site, "divergent-collective", line=translation.parsed.written_line(cause))
    has_shared = any(declaration.space == "shared" for declaration in graph.declared)
    for function, node in graph.of_function.items():
        if not function.on_device or not function.body.partner:
            continue
        tokens = list(Span(function.at, function.body.partner))
        if _calls_itself(translation, node) or _constructs_its_like(function, tokens):
            translation.note(function.at, "recursion")
        _report_static_variables(translation, tokens)
        _report_locks(translation, tokens)
        if function in repaired:
            continue
        waits = any(token.text.startswith(("__sync", "sync")) for token in tokens)
        if (has_shared and not waits) or not in_step.isdisjoint(tokens):
            for token in [token for token in tokens if token.text == "volatile"][:1]:
                translation.note(token, "lockstep")
    for token in translation.names:
        masked = token.text in WARP_FUNCTIONS and token.text.endswith(("_sync", "syncwarp"))
        given = arguments(token.next) if masked and translation.function_at(token) not in repaired else []
        if given and not is_full_mask(translation, given[0]):
            translation.note(token, "partial-mask")


def _report_locks(translation: Translation, tokens: list[Token]) -> None:
    """A loop that retries with the value it read always ends. One that waits for a constant needs another thread."""
    if any(token.text in {"while", "for"} for token in tokens):
        for token in (token for token in tokens if token.text in {"atomicCAS", "atomicExch"}):
            given, decides = arguments(token.next), token.parent and token.parent.previous.text in {"while", "if"}
            if decides and given[1:] and all(span.first.kind == "number" for span in given[1:]):
                translation.note(token, "spin-lock")


def _report_static_variables(translation: Translation, tokens: list[Token]) -> None:
    for token in (token for token in tokens if token.text == "static"):
        if not {"const", "constexpr", "__shared__"} & set(syntax.statement_around(token).words):
            translation.note(token, "unsupported", name="A static variable in device code")


def _constructs_its_like(function: Function, tokens: list[Token]) -> bool:
    """As a tree's node does its children. DPC++ accepts that recursion without a word."""
    made = (token for token in tokens if token.previous.text == "new" and token.text == function.at.text)
    counts = (len(arguments(syntax.call_opening(name))) for name in made)
    return function.special and len(function.parameters) in counts


def _calls_itself(translation: Translation, node: Node) -> bool:
    """Overloads and templates often call their namesakes, so only a lone plain function counts."""
    definitions = [function for function in node.functions if function.body]
    plain = len(definitions) == 1 and not definitions[0].template and not definitions[0].member
    # A constexpr one is mostly there for the compiler to evaluate, which says so itself where it is not.
    plain = plain and "constexpr" not in Span(syntax.statement_start(definitions[0].at), definitions[0].at).words
    own = {function.at for function in node.functions}
    meanings = (translation.parsed.meanings.get(token) for token, used in node.uses if used is node)
    return plain and any(meaning and meaning.declaration in own for meaning in meanings)


def is_full_mask(translation: Translation, mask: Span) -> bool:
    words = [word for word in mask.words if word not in {"(", ")", "unsigned", "int", "uint32_t"}]
    spelled = "".join(words)
    if spelled in _FULL_MASKS or spelled.lower().rstrip("ul") in _FULL_MASKS:
        return True
    if len(words) != 1:
        return False
    name = next(token for token in mask if token.text == spelled)
    if macros := translation.macros_by_name.get(spelled):
        return all(
            macro.body
            and spelled not in Span(macro.body[0], macro.body[-1]).words
            and is_full_mask(translation, Span(macro.body[0], macro.body[-1]))
            for macro in macros
        )
    meaning = translation.parsed.meanings.get(name)
    if meaning is None or meaning.declaration.next.text != "=" or not (meaning.type or "").startswith("const "):
        return False
    statement = syntax.statement_around(meaning.declaration)
    return is_full_mask(translation, Span(meaning.declaration.next.next, statement.last.previous))
