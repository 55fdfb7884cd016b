"""Code that CUDA allows and SYCL leaves undefined. It may well run right on one device, so only a note can say so."""

from collections.abc import Iterator

from porting_kit.source import syntax
from porting_kit.source.parse import Function
from porting_kit.source.tokens import END, Span, Token, arguments, skip, skip_back
from porting_kit.translate.sycl.reach import BARRIERS, WARP_FUNCTIONS, Node, Reach
from porting_kit.translate.translation import Translation

_PER_THREAD = frozenset({"threadIdx", "thread_rank", "thread_index"})
_FULL_MASKS = frozenset({"0xffffffff", "-1", "~0", "UINT_MAX", "4294967295"})
_WARP_WIDTHS = frozenset({"32", "warpSize", "WARP_SIZE"})


def report(translation: Translation, reach: Reach) -> None:
    per_thread = _functions_of_the_thread(translation, reach)
    for function, node in reach.of_function.items():
        if not function.on_device or not function.body.partner:
            continue
        tokens = list(Span(function.at, function.body.partner))
        if _calls_itself(node):
            translation.note(function.at, "recursion")
        if "__syncwarp" not in node.collectives and any(each.space == "shared" for each in reach.declared):
            for token in [each for each in tokens if each.text == "volatile"][:1]:
                translation.note(token, "lockstep")
        _report_forbidden(translation, function, tokens)
        if node.collectives:
            _report_divergence(translation, function, node, tokens, per_thread)
    for token in translation.names:
        masked = token.text in WARP_FUNCTIONS and token.text.endswith(("_sync", "syncwarp"))
        if masked and (given := arguments(token.next)) and not _is_full_mask(translation, given[0]):
            translation.note(token, "partial-mask")


def _report_forbidden(translation: Translation, function: Function, tokens: list[Token]) -> None:
    parsed = translation.parsed
    for token in tokens:
        meaning = parsed.meanings.get(token)
        is_pointer = meaning is not None and (meaning.type or "").partition("(")[2].startswith("*")
        if token.text == "static" and not {"const", "constexpr", "__shared__"} & set(
            syntax.statement_around(token).words
        ):
            translation.note(token, "unsupported", name="A static variable in device code")
        elif token.next.text == "(" and is_pointer and token.text not in function.template:
            translation.note(token, "unsupported", name="A call through a function pointer")
    for parameter in function.parameters if function.is_kernel else ():
        name = parameter.type.removeprefix("const ")
        copiers = (
            each for each in parsed.functions if each.special and each.body and each.qualified.startswith(f"{name}::")
        )
        if any(
            each.name.startswith("~") or [one.type for one in each.parameters] == [f"const {name} &"]
            for each in copiers
        ):
            translation.note(function.at, "unsupported", name=f"Passing {name}, which has code to copy or destroy it,")


def _calls_itself(node: Node) -> bool:
    """Overloads and templates often call their namesakes, so only a lone plain function counts."""
    definitions = [function for function in node.functions if function.body]
    plain = len(definitions) == 1 and not definitions[0].template and not definitions[0].member
    return plain and any(used is node for _, used in node.uses)


def _functions_of_the_thread(translation: Translation, reach: Reach) -> set[str]:
    holders = {reach.node_at(token) for word in _PER_THREAD for token in translation.spelled(word)}
    return {name for name, node in (reach.named | reach.macros).items() if node in holders and not node.collectives}


def _report_divergence(
    translation: Translation, function: Function, node: Node, tokens: list[Token], per_thread: set[str]
) -> None:
    kinds = {token: used.collectives for token, used in node.uses}
    kinds |= {token: {token.text} for token in tokens if token.text in BARRIERS | WARP_FUNCTIONS}
    kinds |= {token: {"__syncthreads"} for token in tokens if token.text == "sync"}
    for scope in (BARRIERS, WARP_FUNCTIONS):
        by_warp = scope is WARP_FUNCTIONS
        varying = _varying(tokens, per_thread | _PER_THREAD, by_warp)

        def split_at(token: Token, varying: set[str] = varying, by_warp: bool = by_warp) -> Token:
            return next((each.first for each in _conditions(token, function) if _differs(each, varying, by_warp)), END)

        left = END
        for token in tokens:
            if token.text == "return" and split_at(token):
                left = left or token
            elif kinds.get(token, set()) & scope and (cause := split_at(token) or left):
                translation.note(token, "divergent-collective", line=cause.line)


def _varying(tokens: list[Token], sources: set[str], by_warp: bool) -> set[str]:
    """The variables that are computed from the thread's index."""
    varying = set(sources)
    for token in tokens:
        if token.text in syntax.ASSIGNMENTS and token.previous.kind == "name":
            last = token.next
            while skip(last).text not in {";", ",", ")", ""}:
                last = skip(last)
            if _differs(Span(token.next, last.partner or last), varying, by_warp):
                varying.add(token.previous.text)
    return varying


def _differs(expression: Span, varying: set[str], by_warp: bool) -> bool:
    """Within a warp, `t / 32`, `t >> 5` and `t < 32` are the same for every lane."""
    words = expression.words
    tail = words[-2:]
    uniform = (
        by_warp
        and len(tail) == 2
        and ((tail[0] in {"/", "<", ">="} and tail[1] in _WARP_WIDTHS) or tail == [">>", "5"])
    )
    voted = by_warp and bool(WARP_FUNCTIONS.intersection(words[:1])) and not words[0].startswith("__shfl")
    return bool(varying.intersection(words)) and not uniform and not voted


def _conditions(token: Token, function: Function) -> Iterator[Span]:
    """The conditions of the statements that decide whether `token` is reached."""
    while token.parent and token is not function.body:
        start = syntax.statement_start(token) if token.parent.text == "{" else token
        for word in Span(start, token) if start is not token else ():
            if word.text == "else":
                yield from _conditions_before_else(word)
            elif word.text in syntax.CONTROL and word.next.partner and word.next.partner.start < token.start:
                yield _condition(word)
        token = token.parent


def _conditions_before_else(word: Token) -> Iterator[Span]:
    end = word.previous
    start = syntax.statement_start(end.partner if end.partner else end)
    for each in Span(start, skip_back(end)):
        if each.text == "else":
            yield from _conditions_before_else(each)
        elif each.text == "if" and each.next.partner:
            yield _condition(each)


def _condition(keyword: Token) -> Span:
    first, last = keyword.next.next, (keyword.next.partner or keyword.next).previous
    parts = [token for token in Span(first, last) if token.text == ";"]
    return Span(parts[0].next, parts[1].previous) if len(parts) == 2 else Span(first, last)


def _is_full_mask(translation: Translation, mask: Span) -> bool:
    words = [word for word in mask.words if word not in {"(", ")", "unsigned", "int", "uint32_t"}]
    spelled = "".join(words)
    if spelled in _FULL_MASKS or spelled.lower().rstrip("ul") in _FULL_MASKS:
        return True
    if len(words) != 1:
        return False
    name = next(token for token in mask if token.text == spelled)
    if macros := translation.macros_by_name.get(spelled):
        return all(
            each.body
            and spelled not in Span(each.body[0], each.body[-1]).words
            and _is_full_mask(translation, Span(each.body[0], each.body[-1]))
            for each in macros
        )
    meaning = translation.parsed.meanings.get(name)
    if meaning is None or meaning.declaration.next.text != "=" or not (meaning.type or "").startswith("const "):
        return False
    statement = syntax.statement_around(meaning.declaration)
    return _is_full_mask(translation, Span(meaning.declaration.next.next, statement.last.previous))
